"""From a page's statements to a verdict on each step."""

from derive.notes.judging.document import judge_document

__all__ = ["judge_document"]

"""From a page's claims to a verdict on each step."""

from derive.documents.verdicts.document import judge_document

__all__ = ["judge_document"]

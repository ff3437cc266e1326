import re
from pathlib import Path


def test_the_examples_in_the_python_manual_run():
    page = (Path(__file__).parents[1] / "docs/python.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    names["test_the_bound"]()

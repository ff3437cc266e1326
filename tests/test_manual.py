import re
from pathlib import Path

import pytest


def test_the_examples_in_the_python_manual_run():
    page = (Path(__file__).parents[1] / "docs/python.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    names["test_the_bound"]()


def test_the_examples_of_emitted_code_run():
    page = (Path(__file__).parents[1] / "docs/emitted-code.md").read_text(encoding="utf-8")
    examples, names = re.findall(r"```python\n(.*?)```", page, re.DOTALL), {}
    exec("\n".join(code for code in examples if 'target="torch"' not in code), names)
    assert names["softplus"](1000) == 1000 and names["ratio"].shortfalls


def test_the_examples_of_functions_run():
    page = (Path(__file__).parents[1] / "docs/functions.md").read_text(encoding="utf-8")
    examples, names = re.findall(r"```python\n(.*?)```", page, re.DOTALL), {}
    exec("\n".join(examples), names)
    assert str(names["smooth_max"]) == "logsumexp(u)"


@pytest.mark.parametrize("name", ["probability", "matrices"])
def test_the_examples_of_a_topic_run(name):
    page = (Path(__file__).parents[1] / f"docs/{name}.md").read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {})

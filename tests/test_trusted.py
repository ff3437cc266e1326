"""docs/architecture.md lists exactly the files on which a proof rests."""

import re
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[1]


def listed():
    """The modules in each of the two tables."""
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    section = page[page.index("## What is trusted") : page.index("### The cache")]
    return [
        {
            f"{folder.replace('/', '.')}{name}"
            for folder, files in re.findall(r"^\| `(\S+/)` \| (.*?) \|", table, re.M)
            for name in re.findall(r"`(\w+)`", files)
        }
        for table in section.split("also imports these")
    ]


def test_the_list_is_what_the_kernel_imports():
    graph = grimp.build_graph("derive", exclude_type_checking_imports=True, cache_dir=None)
    own = graph.find_descendants("derive.kernel") | graph.find_descendants("derive.theories")
    reached = own.union(*map(graph.find_upstream_modules, own))
    modules = {name for name in reached if (ROOT / f"{name.replace('.', '/')}.py").exists()}
    trusted, others = listed()
    assert trusted | others == modules
    assert own & modules <= trusted and not trusted & others

"""index.html, which needs no script and no network."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader

from derive.display.html import environment
from derive.report.view import Report


def document(report: Report) -> str:
    return render("page.html", report=report)


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    loaders = [PackageLoader("derive.report"), PackageLoader("derive.display")]
    return environment().overlay(loader=ChoiceLoader(loaders))

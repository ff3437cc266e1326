"""index.html, which needs no script and no network."""

from derive.display.html import render
from derive.report.view import Report


def document(report: Report) -> str:
    return render("derive.report", "page.html", report=report)

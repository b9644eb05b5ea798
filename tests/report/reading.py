"""A report as its reader sees it."""

import html
import re


def words_of(page):
    """The visible text, with a bar between a table's cells."""
    body = re.sub(r"(?s)<style>.*</style>", "", page)
    body = re.sub(r"</t[dh]>", " | ", body)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def report_of(project, folder, **options):
    project.report(folder / "report.html", **options)
    return words_of((folder / "report.html").read_text(encoding="utf-8"))

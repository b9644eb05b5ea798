"""The files that can go out beside the cleaned table."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.io.atomic_write import require_extension
from workbench.wording import quoted

if TYPE_CHECKING:
    from workbench.history.revision import Revision, Summary


@dataclass(frozen=True)
class Companion:
    title: str
    # The ending that replaces the table's own in the companion's file name.
    ending: str
    # Whether it holds the cells as they were, and so would undo a privacy step.
    holds_source: bool = False


COMPANIONS = {
    "report": Companion("Report of what was done", ".report.html"),
    "pdf": Companion("The report as PDF", ".report.pdf"),
    "ledger": Companion("Ledger of every change", ".ledger.csv", holds_source=True),
    "changed": Companion("Changed rows only", ".changed.csv"),
    "removed": Companion("Removed rows", ".removed.csv", holds_source=True),
    "findings": Companion("Problems left open", ".problems.csv"),
    "marked": Companion("Workbook with problem cells coloured", ".marked.xlsx"),
    "recipe": Companion("Recipe, to replay the steps", ".recipe.json"),
    "prov": Companion("Provenance as W3C PROV-JSON", ".prov.json"),
}


def companion(name: str) -> Companion:
    if name not in COMPANIONS:
        raise WorkbenchError(
            f"An export has no file called {quoted(name)}. There are: {', '.join(COMPANIONS)}."
        )
    return COMPANIONS[name]


def companion_path(table: Path, name: str) -> Path:
    return table.parent / (table.stem + companion(name).ending)


def summary_paths(table: Path, revision: Revision) -> dict[str, Path]:
    """Give each summary a file beside the table, in its format, unless that has sheets for them."""
    from workbench.io.writing import format_of

    summaries = () if format_of(table).has_sheets else revision.summaries
    return {
        summary.name: table.with_suffix(f".summary.{word}{table.suffix}")
        for summary, word in zip(summaries, summary_words(summaries), strict=True)
    }


def summary_words(summaries: Iterable[Summary]) -> list[str]:
    """Give each summary a different word that suits a file's name."""
    from workbench.table.table import name_not_among

    words: list[str] = []
    for summary in summaries:
        word = re.sub(r"\W+", "_", summary.name.lower())[:60].strip("_") or "summary"
        words.append(name_not_among(words, word))
    return words


def require_format(name: str, path: Path) -> None:
    """Refuse a file name whose ending is not a format that this companion can be written in."""
    from workbench.io.writing import WRITABLE_FORMATS

    usual = Path(companion(name).ending).suffix
    endings = {".csv": WRITABLE_FORMATS, ".html": (".html", ".htm")}.get(usual, [usual])
    require_extension(path, *endings)


def usual_companions(revision: Revision) -> list[str]:
    return ["report"] if revision.hides_values else ["report", "ledger"]


def report_format(path: Path) -> str:
    """Return the name of the companion that suits a report's file name."""
    return "pdf" if path.suffix.lower() == ".pdf" else "report"

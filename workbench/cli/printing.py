"""What the subcommands print. Users' text is never read as markup or as terminal codes."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from workbench.wording import counted, listed, shortened

if TYPE_CHECKING:
    from workbench.engine.finding import Finding
    from workbench.engine.rule import Rule
    from workbench.history.revision import Entry
    from workbench.io.source import Source
    from workbench.project.exporter import Exported
    from workbench.project.verifying import Verification
    from workbench.table.table import Table
    from workbench.transform.table_diff import TableDiff

MAX_FINDINGS = 40
# So many of the rows added, of those removed, and of each column's changes are shown.
MAX_DIFFERENCES = 5
_COLOURS = {"sure": "red", "likely": "yellow", "possible": "dim"}


def source(read: Source) -> None:
    _say(f"{read.name}: {read.table.describe_size()}", "bold")
    _say("Read as " + ", ".join(read.account), "dim")


def findings(found: list[Finding], table: Table) -> None:
    from workbench.engine.problem_counts import tally

    if not found:
        _say("No problems found.", "green")
        return
    grid = rich.table.Table(
        "Confidence", "Kind", "Count", "Where", "Problem", box=rich.box.SIMPLE_HEAD
    )
    grid.columns[2].justify = "right"
    grid.columns[3].overflow = "fold"
    for finding in found[:MAX_FINDINGS]:
        grid.add_row(
            _text(finding.confidence, _COLOURS[finding.confidence]),
            finding.kind,
            f"{finding.count:,}",
            _text(listed(finding.column_names(table), most=3) or "whole rows"),
            _text("Left open: " * finding.left_open, "dim")
            + _text(finding.title)
            + _text(f" (fix {finding.fix.effect})" if finding.fix else "", "green")
            + _text(f". {finding.reason}" if finding.kind == "drift" else ""),
        )
    Console().print(grid)
    total = counted(tally(found).total(), "problem")
    _say(f"{total} in {counted(len(found), 'finding')}.")
    if older := [finding for finding in found if finding.left_open]:
        _say(f"Left open on the earlier delivery: {tally(older).total():,} of those problems.")
    if len(found) > MAX_FINDINGS:
        _say(f"The first {MAX_FINDINGS} are shown; --findings OUT.csv lists every cell.", "dim")


def drift(found: list[Finding], table: Table) -> None:
    for finding in found[:MAX_FINDINGS]:
        where = listed(finding.column_names(table))
        _say(f"Drift in {where} ({finding.confidence}). {finding.reason}", "yellow")


def differences(diff: TableDiff) -> None:
    from workbench.table.row_ids import row_label

    _say(diff.describe_key(), "dim")
    lines = [line for batch in diff.lines(MAX_DIFFERENCES) for line in batch.to_pylist()]
    grid = rich.table.Table(
        "Change", "Row", "Key", "Column", "Old", "New", box=rich.box.SIMPLE_HEAD
    )
    for line in lines[:MAX_FINDINGS]:
        cells = (_text(shortened(line[part] or "")) for part in ("key", "column", "old", "new"))
        grid.add_row(line["change"], row_label(line["new_row"] or line["old_row"]), *cells)
    if lines:
        Console().print(grid)
    renamed = [f"{old} to {new}" for old, new in diff.columns_renamed.items()]
    columns = {"added": diff.columns_added, "removed": diff.columns_removed, "renamed": renamed}
    for verb, names in columns.items():
        if names:
            _say(f"Columns {verb}: {listed(names, 12)}.")
    _say(f"{diff.describe().capitalize()}.", "yellow" if diff else "green")
    if grid.row_count < diff.rows_added + diff.rows_removed + diff.cells_changed:
        _say("Some are shown; --changes OUT.csv lists them all.", "dim")
    if diff.cells_rewritten:
        count = counted(diff.cells_rewritten, "cell says", "cells say")
        _say(f"{count} the same in another way; --exact counts that as a change.", "dim")


def rules(drafted: list[Rule]) -> None:
    for number, rule in enumerate(drafted, start=1):
        _say(f"{number:3}. {rule.describe()}")
    if not drafted:
        _say("No rule could be drafted.")


def document(content: dict[str, Any]) -> None:
    print(json.dumps(content, indent=2))


def steps(entries: list[Entry]) -> None:
    for number, entry in enumerate(entries, start=1):
        _say(f"{number:3}. {entry}")
    if not entries:
        _say("Nothing was changed.")


def awaiting(found: list[Finding], table: Table) -> None:
    from workbench.history.accepting import awaiting_note

    if found:
        _say(f"{awaiting_note(found)} Such fixes replace values or remove records.", "yellow")
    for finding in found[:MAX_FINDINGS]:
        where = listed(finding.column_names(table), most=3) or "whole rows"
        _say(f"     {finding.title}: {where} ({finding.count:,})", "dim")


def exported(files: Exported, table: Table) -> None:
    _say(f"Wrote {files.table.path}: {table.describe_size()}", "green")
    for path in files.paths[1:]:
        wrote(path)
    notes(files.notes)


def wrote(path: Path) -> None:
    _say(f"Wrote {path}", "green")


def verification(result: Verification) -> None:
    verdict, colour = ("Verified.", "green") if result else ("Not verified.", "red")
    _say(f"{verdict} {result.message}", colour)
    _say(f"Source SHA-256: {result.source_sha256}", "dim")
    _say(f"Output SHA-256: {result.output_sha256}", "dim")


def notes(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        _say(sentence, "yellow")


def error(message: str) -> None:
    Console(stderr=True).print(_text(message, "red"), soft_wrap=True)


def _text(words: str, style: str = "") -> Text:
    return Text(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", words), style)


def _say(words: str, style: str = "") -> None:
    Console().print(_text(words, style), soft_wrap=True)

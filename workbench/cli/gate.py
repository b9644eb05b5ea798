"""What makes `check` and `clean` a gate in a pipeline."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from workbench.cli import FAILED, printing
from workbench.cli.common import open_project, reading_of
from workbench.wording import counted

if TYPE_CHECKING:
    from workbench.engine.finding import Confidence, Finding
    from workbench.project.project import Project
    from workbench.recipes.recipe import Recipe
    from workbench.table.table import Table


def kinds_left_out(skip: list[str] | None, only: list[str] | None) -> list[str]:
    from workbench.engine.finding import KINDS, require_kinds

    require_kinds([*(skip or ()), *(only or ())])
    return [kind for kind in KINDS if kind in (skip or ()) or kind not in (only or KINDS)]


def open_earlier(
    path: str, later: str, reading: dict[str, Any]
) -> tuple[Project | Recipe, dict[str, Any]]:
    """Open the earlier delivery. Also return the options to read the later one with."""
    from workbench.recipes.profiles import recipe_at

    if recipe := recipe_at(Path(path)):
        return recipe, recipe.reading.model_dump() | reading
    project = open_project(path, reading_of(path, later, reading), quiet=True)
    as_before = project.source.asked.model_dump(exclude_defaults=True)
    return project, reading_of(later, path, as_before | reading)


def compare(
    project: Project, earlier: Project | Recipe, columns: Mapping[str, str] | None = None
) -> list[str]:
    """Have the project's checks include drift. Return a note if little can be compared."""
    project.drift(earlier, columns)
    if project.checker.earlier and project.checker.earlier.rows:
        return []
    return ["No rows of the earlier delivery are known, so only columns and types were compared."]


def failure(found: list[Finding], table: Table, level: Confidence) -> str:
    """Say why the table does not pass, or return "" if it does."""
    if not len(table):
        return "The table has no rows, so nothing could be checked."
    count = sum(finding.is_at_least(level) for finding in found)
    return f"Failed: {counted(count, 'finding is', 'findings are')} at least {level}." * bool(count)


def enforce(project: Project, level: Confidence | None, skip: Collection[str]) -> None:
    """Stop if the cleaned table does not pass. Otherwise only tell of any drift."""
    if level:
        found = project.checker.scan(project.history.snapshot(), skip)
        if why := failure(found, project.table, level):
            if failing := [finding for finding in found if finding.is_at_least(level)]:
                printing.findings(failing, project.table)
            printing.error(f"{why} Nothing was written.")
            raise typer.Exit(FAILED)
    printing.drift(project.checker.drift(project.table, project.verdicts), project.table)


def summary(project: Project, found: list[Finding], notes: list[str], why: str) -> dict[str, Any]:
    from workbench.history.privacy import secrets_of

    table, secrets = project.table, secrets_of(project.history, project.history.current)
    findings = [
        {
            "kind": finding.kind,
            "confidence": finding.confidence,
            "columns": finding.column_names(table),
            "count": finding.count,
            "title": finding.title,
            "reason": finding.reason,
            "probability": round(finding.probability, 3),
            "fix": finding.fix.effect if finding.fix else None,
            "left_open": finding.left_open,
        }
        for finding in secrets.findings(found)
    ]
    return {
        "file": project.source.name,
        "rows": len(table),
        "columns": table.names,
        "findings": findings,
        "notes": [*project.notices, *notes, *[why] * bool(why)],
        "passed": not why,
    }

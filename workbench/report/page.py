"""Filling the report's template."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import jinja2

from workbench.checks.finding import Finding
from workbench.files.source import Source
from workbench.files.writing import Written
from workbench.history.difference import Difference
from workbench.history.history import History
from workbench.history.ledger import StepLines
from workbench.history.revision import Entry
from workbench.shipped import resource
from workbench.version import VERSION
from workbench.wording import listed, shortened

# The page stays small whatever the table's size; the ledger has everything.
EXAMPLES_PER_STEP = 5
MOST_ITEMS = 30
MOST_FINDINGS = 100


@dataclass(frozen=True)
class StepAccount:
    entry: Entry
    parameters: list[tuple[str, str]]
    learned: list[tuple[str, str]]
    examples: list[dict[str, Any]]


def render_report(
    source: Source, history: History, findings: list[Finding], output: Written | None
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(resource("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {
        "count": "{:,}".format,
        "moment": "{:%Y-%m-%d %H:%M} UTC".format,
        "short": lambda text: shortened(text, 120),
        "listed": listed,
    }
    revision = history.current
    return environment.get_template("report.html").render(
        version=VERSION,
        made=datetime.now(UTC),
        source=source,
        table=history.table,
        output=output,
        revision=revision,
        overall=Difference(source.table, history.table).effect,
        steps=[_account(*step) for step in history.differences(revision)],
        findings=findings,
        most_findings=MOST_FINDINGS,
    )


def _account(entry: Entry, difference: Difference) -> StepAccount:
    examples: list[dict[str, Any]] = []
    for lines in StepLines(0, "", difference):
        if lines.num_rows and lines["action"][0].as_py() in ("changed", "row_removed"):
            examples += lines.slice(0, EXAMPLES_PER_STEP - len(examples)).to_pylist()
        if len(examples) == EXAMPLES_PER_STEP:
            break
    return StepAccount(
        entry,
        parameters=[(name, _spelt(value)) for name, value in entry.step if value not in (None, ())],
        learned=[(name, _spelt(value)) for name, value in entry.learned.items()],
        examples=examples,
    )


def _spelt(value: object) -> str:
    if isinstance(value, dict):
        items = [f"{key} = {_spelt(item)}" for key, item in list(value.items())[:MOST_ITEMS]]
    elif isinstance(value, list | tuple):
        items = [_spelt(item) for item in value[:MOST_ITEMS]]
    elif isinstance(value, bool):
        return "yes" if value else "no"
    else:
        return (
            f"{value:.15g}" if isinstance(value, float) else shortened(str(value), 200) or "empty"
        )
    more = [f"and {len(value) - MOST_ITEMS:,} more"] if len(value) > MOST_ITEMS else []
    return ", ".join(items + more)

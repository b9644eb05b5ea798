"""The result of a batch, and its HTML report."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime

import jinja2

from workbench.batch.output import OutputFile
from workbench.history.revision import Entry
from workbench.shipped import resource
from workbench.version import VERSION


@dataclass(frozen=True)
class ReadFile:
    name: str
    sha256: str
    first_id: int
    rows: int
    account: tuple[str, ...]


@dataclass(frozen=True)
class BatchResult:
    inputs: list[ReadFile]
    columns_in: int
    # The steps are in the order in which the ledgers number them, from 1.
    steps: list[Entry]
    outputs: list[OutputFile]
    columns_out: int
    # The notes say what was skipped, and what was new to the recipe.
    notes: list[str]

    @property
    def rows_in(self) -> int:
        return sum(file.rows for file in self.inputs)

    @property
    def rows_out(self) -> int:
        return sum(part.rows for part in self.outputs)

    def report(self) -> str:
        loader = jinja2.FileSystemLoader(resource("templates"))
        pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
        pages.filters["count"] = "{:,}".format
        made = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
        return pages.get_template("batch.html").render(batch=self, version=VERSION, made=made)

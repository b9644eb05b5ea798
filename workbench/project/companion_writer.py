"""Writing the companions of one export. What several of them need is worked out once."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from workbench.engine.finding import Finding
from workbench.engine.findings_file import FINDINGS_SCHEMA, finding_lines
from workbench.history.ledger import LEDGER_SCHEMA, ledger_lines
from workbench.history.row_listings import changed_rows, removed_rows
from workbench.io.atomic_write import replacing
from workbench.io.json_documents import encoded
from workbench.io.output_types import typed_columns
from workbench.io.workbooks.xlsx_writer import write_xlsx, xlsx_objection
from workbench.io.writing import write_listing
from workbench.project.companions import require_format
from workbench.recipes.recipe import Recipe
from workbench.report.cell_marks import problem_marks
from workbench.report.pdf import printed
from workbench.report.subject import ReportInputs


class CompanionWriter:
    def __init__(self, subject: ReportInputs, recipe: Callable[[], Recipe], exact: bool) -> None:
        self._subject, self._history = subject, subject.history
        self._recipe, self._exact = recipe, exact
        # What the user should know about the files written so far, in sentences.
        self.notes: list[str] = []

    def write(self, name: str, path: Path) -> None:
        require_format(name, path)
        match name:
            case "recipe":
                (recipe := self._recipe()).write(path)
                self.notes += recipe.data_notes()
            case "ledger":
                write_listing(path, LEDGER_SCHEMA, self.ledger_lines(), self._exact)
            case "changed" | "removed":
                rows = (changed_rows if name == "changed" else removed_rows)(self._history)
                write_listing(path, rows.schema, rows, self._exact)
            case "findings":
                lines = finding_lines(self._findings, self._history.table)
                write_listing(path, FINDINGS_SCHEMA, lines)
            case _:
                with replacing(path) as file:
                    self._write_document(name, file, path)

    def _write_document(self, name: str, file: BinaryIO, path: Path) -> None:
        match name:
            case "report":
                file.write(encoded(self._page))
            case "pdf":
                file.write(printed(encoded(self._page), path.resolve().parent))
            case "prov":
                from workbench.report.provenance import prov_json

                file.write(encoded(prov_json(self._subject)))
            case "marked":
                self._write_marked(file)

    def ledger_lines(self) -> Iterable[pa.RecordBatch]:
        source, output = self._subject.source, self._subject.output
        return ledger_lines(self._history, source.asked, output.table if output else None)

    def _write_marked(self, file: BinaryIO) -> None:
        table, source = self._history.table, self._subject.source
        distinct, _ = typed_columns(table, source, xlsx_objection)
        marks = problem_marks(table, self._findings)
        write_xlsx(file, table, distinct, source, marks)

    @cached_property
    def _findings(self) -> list[Finding]:
        found = self._subject.scan(self._history.table, self._history.current.verdicts)
        return self._subject.hidden.findings(found)

    @cached_property
    def _page(self) -> str:
        from workbench.report.page import render_report

        return render_report(self._subject)

"""Marking open problems in an exported workbook, with cell colours and notes."""

import json
from collections.abc import Sequence

import numpy as np

from workbench import progress
from workbench.engine.finding import KIND_TITLES, KINDS, Finding
from workbench.io.workbooks.xlsx_writer import CellMarks
from workbench.shipped import resource
from workbench.table.arrays import Ints
from workbench.table.table import Table
from workbench.wording import quoted, shortened

# A spreadsheet opens slowly with many more.
MAX_NOTES = 10_000
_TINT = 0.25


def problem_marks(table: Table, findings: Sequence[Finding]) -> CellMarks:
    """Colour and annotate each flagged cell, by the first of `findings` that flags it.

    A problem of a whole row is marked in the first column, and one of a column in its header.
    """
    places = {column.id: place for place, column in enumerate(table.columns)}
    tones: dict[int, Ints] = {}
    notes: dict[tuple[int, int], list[str]] = {}
    headers: dict[int, int] = {}
    lacks_notes = False
    for finding in progress.track(findings):
        tone = KINDS.index(finding.kind) + 1
        for part in finding.flagged:
            place = places[part.column] if part.column else 0
            if part.rows is None:
                headers.setdefault(place, tone)
                rows = np.array([-1])
            else:
                rows = table.rows.find(part.rows)
                column = tones.setdefault(place, np.zeros(len(table), np.int8))
                column[rows[column[rows] == 0]] = tone
            noted = np.arange(len(part)) < MAX_NOTES - len(notes)
            lacks_notes |= not noted.all()
            some = part.subset(noted) if part.rows is not None else part
            reasons = some.reason_texts(finding.reason).to_pylist()
            fixes = some.suggestion_texts().to_pylist()
            for row, reason, fix in zip(rows[noted].tolist(), reasons, fixes, strict=False):
                note = f"{finding.title} ({finding.confidence}). {shortened(reason, 500)}"
                note += "" if fix is None else f" Suggested: {quoted(fix)}."
                notes.setdefault((row + 1, place), []).append(note)
    colours = json.loads(resource("themes/light.json").read_text(encoding="utf-8"))["kinds"]
    remarks = [
        "A coloured cell has an open problem, and its note gives the reason.",
        "A problem of a whole row is marked in the first column; one of a column, in its header.",
        *[f"Only the {MAX_NOTES:,} most pressing cells have notes."] * lacks_notes,
    ]
    return CellMarks(
        key={KIND_TITLES[kind]: _tinted(colours[kind]) for kind in KINDS},
        remarks=remarks,
        tones=tones,
        header_tones=headers,
        notes={cell: "\n\n".join(lines[:5]) for cell, lines in notes.items()},
    )


def _tinted(colour: str) -> str:
    light = bytes(round(255 - _TINT * (255 - part)) for part in bytes.fromhex(colour[1:]))
    return f"#{light.hex()}"

"""Loading the input files as one partitioned table, with one meaning for each column."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from pathlib import Path

from workbench.batch.input_splits import InputFile, InputSplit, LineRange, without_cells
from workbench.batch.partitions import Alignment, Partition
from workbench.batch.workers import Workers
from workbench.errors import WorkbenchError
from workbench.io.raw_grid import blank, column_names
from workbench.io.source import Source
from workbench.io.stacking import FILE_COLUMN, FILE_MEANING
from workbench.recipes.conventions import WORDS, ConventionEvidence, evidence_in
from workbench.table.meaning import Meaning
from workbench.table.remarks import NON_RECORD_KINDS, NOTES, Remark
from workbench.wording import quoted


@dataclass(frozen=True)
class LoadedSplit:
    part: Partition
    source: Source
    # The meanings inferred from this part alone, for the columns in which it has any value.
    meanings: dict[str, Meaning]
    # The columns that a file with types holds as text.
    declared_text: tuple[str, ...]
    # These remark on rows that may not be records, by their numbers in this part.
    remarks: tuple[Remark, ...]


def load(piece: InputSplit, stem: Path) -> list[LoadedSplit]:
    where = f" (Lines count from byte {piece.start:,}.)" if isinstance(piece, LineRange) else ""
    loaded = []
    try:
        for number, source in enumerate(piece.read()):
            table = source.table
            doubts = tuple(doubt + where for doubt in source.doubts)
            loaded.append(
                LoadedSplit(
                    Partition.saved(table, stem.with_name(f"{stem.name}-{number}")),
                    without_cells(replace(source, doubts=doubts)),
                    {c.name: c.meaning for c in table.columns if not blank(c.distinct).all()},
                    tuple(table.by_id[id].name for id in source.text_columns),
                    tuple(r for r in table.remarks if r.kind in (*NON_RECORD_KINDS, *NOTES)),
                )
            )
    except WorkbenchError as error:
        raise WorkbenchError(f"{error}{where}") from error
    return loaded


@dataclass(frozen=True)
class LoadedFile:
    input: InputFile
    pieces: Sequence[LoadedSplit]

    @property
    def source(self) -> Source:
        return self.input.source or self.pieces[0].source

    @property
    def rows(self) -> int:
        return sum(piece.part.rows for piece in self.pieces)

    @property
    def doubts(self) -> list[str]:
        sources = [self.source, *(piece.source for piece in self.pieces)]
        doubts = dict.fromkeys(doubt for source in sources for doubt in source.doubts)
        return [f"{self.input.path.name}: {doubt}" for doubt in doubts]

    def names(self) -> dict[str, str]:
        """Map the pieces' name for each column to its final name.

        Only all the pieces together show whether an unnamed column is empty, and so is dropped.
        """
        every = dict.fromkeys(name for piece in self.pieces for name in piece.part.names)
        filled = {name for piece in self.pieces for name in piece.meanings}
        written = dict(zip(every, self.input.written, strict=False))
        kept = [name for name in every if written.get(name, name) or name in filled]
        return dict(zip(kept, column_names([written.get(n, n) for n in kept])[0], strict=True))


class CombinedInput:
    """The concatenation of the files, with columns matched by name in any letter case."""

    def __init__(self, files: Sequence[LoadedFile], columns: Mapping[str, Meaning]) -> None:
        """If the recipe's `columns` are those of a stack, the last names each row's file."""
        self.files = files
        # For each file, its pieces' name for each column.
        self.names: list[dict[str, str]] = []
        votes: dict[str, list[tuple[Meaning, int]]] = {}
        self.declared_text: set[str] = set()
        for file in files:
            own = file.names()
            twins = {name.casefold(): name for name in votes if name not in own.values()}
            names = {
                name if name in votes else twins.pop(name.casefold(), name): there
                for there, name in own.items()
            }
            self.names.append(names)
            for name, there in names.items():
                votes.setdefault(name, []).extend(
                    (piece.meanings[there], piece.part.rows)
                    for piece in file.pieces
                    if there in piece.meanings
                )
                if there in file.pieces[0].declared_text:
                    self.declared_text.add(name)
        self.meanings = {name: _usual(suggested) for name, suggested in votes.items()}
        if columns.get(FILE_COLUMN) == FILE_MEANING and FILE_COLUMN not in votes:
            self.meanings[FILE_COLUMN] = FILE_MEANING
            self.names = [names | {FILE_COLUMN: FILE_COLUMN} for names in self.names]
            folder = os.path.commonpath([file.input.path.parent for file in files])
            self._constants = [
                {FILE_COLUMN: file.input.path.relative_to(folder).as_posix()} for file in files
            ]
        else:
            self._constants = [{} for _ in files]

    def parts_by_file(self) -> list[list[Partition]]:
        headings = tuple((n, m, f"c{at}") for at, (n, m) in enumerate(self.meanings.items(), 1))
        first_id, by_file = 1, list[list[Partition]]()
        for file, names, constants in zip(self.files, self.names, self._constants, strict=True):
            by_file.append([])
            for part in (piece.part for piece in file.pieces):
                present = {name: there for name, there in names.items() if there in part.names}
                alignment = Alignment(headings, present, first_id, constants)
                by_file[-1].append(replace(part, names=(*self.meanings,), alignment=alignment))
                first_id += part.rows
        return by_file

    def parts(self) -> list[Partition]:
        return [part for parts in self.parts_by_file() for part in parts]

    def evidence(
        self, saved: Mapping[str, Meaning], workers: Workers
    ) -> dict[str, ConventionEvidence]:
        """Gather evidence of formats from all the rows, and refuse files that plainly disagree."""
        tasks = [partial(_evidence, part, saved) for part in self.parts()]
        results = iter(workers.run("Checking how values are written", tasks))
        by_file = [_total([next(results) for _ in file.pieces]) for file in self.files]
        for name in saved:
            pairs = zip(self.files, by_file, strict=True)
            ways = {way: f.input.path.name for f, found in pairs if (way := found[name].plain_way)}
            if len(ways) > 1:
                each = " and ".join(f"{WORDS[way]} in {file}" for way, file in ways.items())
                raise WorkbenchError(f"{quoted(name)} has {each}. Run them as separate batches.")
        # The unit of bare numbers is judged for each file separately.
        return {
            name: replace(total, amounts=tuple(a for f in by_file for a in f[name].amounts))
            for name, total in _total(by_file).items()
        }


def _evidence(part: Partition, saved: Mapping[str, Meaning]) -> dict[str, ConventionEvidence]:
    return evidence_in(part.load(), saved)


def _total(each: Sequence[Mapping[str, ConventionEvidence]]) -> dict[str, ConventionEvidence]:
    return {name: reduce(add, (found[name] for found in each)) for name in each[0]}


def _usual(suggested: Sequence[tuple[Meaning, int]]) -> Meaning:
    rows: Counter[Meaning] = Counter()
    for meaning, count in suggested:
        rows[meaning.changed(missing=())] += count
    if not rows:
        return Meaning()
    usual = rows.most_common(1)[0][0]
    marks = {mark for m, _ in suggested if m.type == usual.type for mark in m.missing}
    return usual.changed(missing=tuple(sorted(marks)))

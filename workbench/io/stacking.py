"""Reading several files as one table, stacked by column name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.bundles import unbundled
from workbench.io.file_sets import STACK_MARK
from workbench.io.options import ReadOptions
from workbench.io.raw_grid import matched_names
from workbench.io.reader_registry import RawFile, reader
from workbench.io.reading import read_data
from workbench.io.source import Source
from workbench.io.type_unification import Values, concat_chunks
from workbench.table.arrays import among, matches, texts
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.inference.types import infer_meaning
from workbench.table.meaning import DecimalMark, Meaning
from workbench.table.remarks import Remark
from workbench.table.table import Rows, Table, name_not_among
from workbench.wording import counted, listed, quoted

T = TypeVar("T")
# These are keyed by the file's name.
Sources = Mapping[str, Source]
Parts = Mapping[str, Column]

FILE_COLUMN = "file"
# Where a row was filed says nothing of its record, so models and matching leave it out.
FILE_MEANING = Meaning(role="ignored")
_PREVIEWED_FILES = 20
_CONVENTIONS = {
    ".": "decimal points",
    ",": "decimal commas",
    "dmy": "the day first",
    "mdy": "the month first",
}


@reader("stack", signature=STACK_MARK + b"\n", options=())
def read_stack(file: RawFile) -> Source:
    contents = unbundled(file.data)
    empty = [name for name, data in contents.items() if not data]
    names = [name for name, data in contents.items() if data]
    if not names:
        raise WorkbenchError("every file is empty.")

    def read(name: str, options: ReadOptions) -> Source:
        return read_data(bytes(contents[name]), name, options, file.most_rows)

    sources = {}
    for done, name in enumerate(names if file.most_rows is None else names[:_PREVIEWED_FILES]):
        with progress.part(0.8 * done / len(names), 0.8 * (done + 1) / len(names)):
            sources[name] = read(name, file.options)
    if file.options.header is None and any(s.resolved.header for s in sources.values()):
        # A short file may not show that its first line is a header, but the others do.
        unsure = [name for name, source in sources.items() if source.resolved.header is False]
        sources |= {name: read(name, file.options.changed(header=True)) for name in unsure}
    results = [name for name in sources if _is_made_from_others(name, sources)]
    sources = {n: source for n, source in sources.items() if n not in results} or sources
    _require_like_columns(sources)
    with progress.part(0.8, 1):
        stack = _stacked(sources, file.name)
    skipped = [f"Left out what is empty: {_named(empty)}."] if empty else []
    if results := [name for name in results if name not in sources]:
        skipped.append(f"Left out what was itself stacked from these files: {_named(results)}.")
    return replace(stack, doubts=(*stack.doubts, *skipped))


def _is_made_from_others(file: str, sources: Sources) -> bool:
    """Whether this is an earlier export of the stack, which would bring every row in twice."""
    table = sources[file].table
    if FILE_COLUMN not in table or all(FILE_COLUMN in source.table for source in sources.values()):
        return False
    return bool(
        among(table[FILE_COLUMN].distinct, [name for name in sources if name != file]).any()
    )


def _require_like_columns(sources: Sources) -> None:
    """Refuse a file that is plainly another table than most of them are."""
    names = {file: frozenset(map(str.casefold, s.table.names)) for file, s in sources.items()}
    [(usual, _)] = Counter(names.values()).most_common(1)
    model = next(file for file, own in names.items() if own == usual)
    for file, own in names.items():
        fewer, more = sorted((len(own), len(usual)))
        if fewer >= 2 * len(own & usual) < more:
            raise WorkbenchError(
                f"the files do not stack. {quoted(file)} has the columns "
                f"{_named(sources[file].table.names)}, but {quoted(model)} has "
                f"{_named(sources[model].table.names)}. Choose only the files that belong together."
            )


def _stacked(sources: Sources, name: str) -> Source:
    heights = {file: len(source.table) for file, source in sources.items()}
    matched = matched_names({file: source.table.names for file, source in sources.items()})
    limits.check_shape(sum(heights.values()), len(matched) + 1)
    columns, doubts = list[Column](), list[str]()
    is_one_dialect = len({source.resolved.separator for source in sources.values()}) == 1
    # The id in the stack of each file's column.
    ids: dict[tuple[str, str], str] = {}
    text_columns, formats, lacking = [], {}, defaultdict[tuple[str, ...], list[str]](list)
    for title, own_names in progress.track(matched.items()):
        parts = {file: sources[file].table[own] for file, own in own_names.items()}
        id = f"c{len(columns) + 1}"
        cells = _stacked_cells(parts, heights)
        meaning, conflicts = _meaning(title, cells, parts, is_one_dialect)
        columns.append(Column(title, cells, meaning, id))
        doubts += conflicts
        ids |= {(file, part.id): id for file, part in parts.items()}
        lacking[tuple(file for file in sources if file not in parts)].append(title)
        if all(part.id in sources[file].text_columns for file, part in parts.items()):
            text_columns.append(id)
        if code := _agreed(sources[f].number_formats.get(part.id) for f, part in parts.items()):
            formats[id] = code
    doubts += [
        f"There is no {_named(titles, 'or')} in {_named(files)}, so those cells are empty."
        for files, titles in lacking.items()
        if files
    ]
    codes = np.repeat(np.arange(len(heights), dtype=np.int32), list(heights.values()))
    origin = Cells.from_codes(codes, texts(list(heights)))
    title = name_not_among(matched, FILE_COLUMN)
    columns.append(Column(title, origin, FILE_MEANING, f"c{len(columns) + 1}"))
    table = Table(tuple(columns), Rows.numbered(len(codes)), tuple(_remarks(sources, ids)))
    resolved: dict[str, Any] = {
        option: _agreed(getattr(source.resolved, option) for source in sources.values())
        for option in ReadOptions.model_fields
    }
    first = next(iter(sources.values()))
    return Source(
        table,
        name,
        kind="stack",
        stacked_kinds=tuple(dict.fromkeys(source.kind for source in sources.values())),
        resolved=ReadOptions(**resolved),
        account=(f"{counted(len(sources), 'file')} stacked", *_account(sources)),
        doubts=(*_copies(sources), *doubts, *_own_doubts(sources)),
        sheets=tuple(s for s in first.sheets if all(s in o.sheets for o in sources.values())),
        text_columns=tuple(text_columns),
        number_formats=formats,
        line_ending=first.line_ending,
    )


def _stacked_cells(parts: Parts, heights: Mapping[str, int]) -> Cells:
    """Join the files' distinct values, so that no row is encoded a second time."""
    values, codes, start = [], [], 0
    for file, height in heights.items():
        part = parts.get(file)
        distinct = pa.nulls(1) if part is None else part.cells.values
        values.append(Values(distinct))
        codes.append(np.full(height, start) if part is None else part.codes + start)
        start += len(distinct)
    joined = concat_chunks(values).cells
    if joined.type == pa.string():
        joined = joined.fill_null("")
    if isinstance(joined, pa.ChunkedArray):
        joined = joined.combine_chunks()
    return Cells.from_codes(np.concatenate(codes), joined)


def _meaning(
    name: str, cells: Cells, parts: Parts, is_one_dialect: bool
) -> tuple[Meaning, list[str]]:
    """Work out what the stacked column means. Where the files write numbers or dates in different
    ways, that stays unsettled, and a sentence says so."""
    meanings = [part.meaning for part in parts.values()]
    marks = _files_by({file: _decimal_mark(part) for file, part in parts.items()})
    orders = _files_by({file: part.meaning.date_order for file, part in parts.items()})
    inferred = infer_meaning(name, cells, next(iter(marks), _agreed(m.decimal for m in meanings)))
    if _agreed(m.type for m in meanings) not in (None, inferred.type):
        # The files know better: they set their footnotes aside, or declare digits to be text.
        inferred = meanings[0].changed(missing=())
    declared = {mark for m in meanings for mark in m.missing if not _is_a_value(mark, parts)}
    inferred = inferred.changed(
        missing=tuple(sorted({*inferred.missing, *declared})),
        description=next((m.description for m in meanings if m.description), ""),
    )
    if levels := _agreed(m.levels for m in meanings):
        inferred = inferred.changed(attribute="ordinal", levels=levels)
    if inferred.type == "number" and not is_one_dialect and not all(m.decimal for m in meanings):
        # A file from another program does not settle what 2,250 means in this one.
        inferred = inferred.changed(decimal=None)
    conflicts: Mapping[Any, list[str]] = marks if inferred.type == "number" else orders
    if len(conflicts) < 2:
        return inferred, []
    ways = (f"{_CONVENTIONS[way]} in {_named(files)}" for way, files in conflicts.items())
    unsettled = {"decimal" if conflicts is marks else "date_order": None}
    advice = "Clean those files apart, since no one reading suits both."
    return inferred.changed(**unsettled), [f"{quoted(name)} has {', but '.join(ways)}. {advice}"]


def _decimal_mark(part: Column) -> DecimalMark | None:
    """The mark that a file's numbers need, unless they read alike either way."""
    if part.meaning.type != "number" or not matches(part.distinct, r"\d[.,]\d").any():
        return None
    return part.meaning.decimal


def _is_a_value(mark: str, parts: Parts) -> bool:
    """Whether a code that one file declares missing, such as 99, is a real value in another."""
    others = (part for part in parts.values() if mark not in part.meaning.missing)
    return any(among(part.distinct_tidy, [mark]).any() for part in others)


def _remarks(sources: Sources, ids: Mapping[tuple[str, str], str]) -> Iterator[Remark]:
    """Yield the files' remarks with the stack's ids, one for each kind and column."""
    alike, start = defaultdict[tuple[Any, str], list[tuple[int, Remark]]](list), 0
    for file, source in sources.items():
        for remark in source.table.remarks:
            alike[remark.kind, ids[file, remark.column]].append((start, remark))
        start += len(source.table)
    for (kind, column), found in alike.items():
        rows = tuple(above + row for above, remark in found for row in remark.rows)
        counts = tuple(count for _, remark in found for count in remark.counts)
        yield Remark(kind=kind, column=column, rows=rows, counts=counts)


def _account(sources: Sources) -> Iterator[str]:
    for phrase, files in _files_saying({f: s.account for f, s in sources.items()}).items():
        yield phrase if len(files) == len(sources) else f"{phrase} ({listed(files, 2)})"


def _own_doubts(sources: Sources) -> Iterator[str]:
    for sentence, files in _files_saying({f: s.doubts for f, s in sources.items()}).items():
        yield f"{listed(files, 2)}: {sentence}"


def _copies(sources: Sources) -> Iterator[str]:
    hashes = {file: source.sha256 for file, source in sources.items() if len(source.table)}
    for files in _files_by(hashes).values():
        if len(files) > 1:
            yield f"{_named(files)} are copies of one file, so its rows are repeated."


def _files_saying(said: Mapping[str, Iterable[T]]) -> dict[T, list[str]]:
    files = defaultdict(list)
    for file, items in said.items():
        for item in dict.fromkeys(items):
            files[item].append(file)
    return files


def _files_by(values: Mapping[str, T | None]) -> dict[T, list[str]]:
    return _files_saying({file: [value] for file, value in values.items() if value})


def _agreed(values: Iterable[T]) -> T | None:
    first, *others = values
    return first if all(other == first for other in others) else None


def _named(names: Iterable[str], joiner: str = "and") -> str:
    return listed(map(quoted, names), joiner=joiner)

"""Reading JSON records and JSON Lines."""

import itertools
import json
import re
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from workbench import progress
from workbench.compute.threads import run_cancellably
from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.cell_values import from_arrow
from workbench.io.json.flattening import json_columns, too_deep
from workbench.io.json_text import exact_number, has_long_numbers
from workbench.io.options import ReadOptions
from workbench.io.raw_grid import column_names, stack_sheets
from workbench.io.reader_registry import RawFile, reader
from workbench.io.source import Source
from workbench.io.source_schema import ColumnSchema, KeyPath, Schema
from workbench.io.table_builder import typed_table, with_declared_text
from workbench.io.type_unification import Values
from workbench.table.arrays import Chunks
from workbench.wording import listed, quoted

_STARTS_AS_JSON = re.compile(rb'\s*(\[\s*)?\{\s*"(?:[^"\\]|\\.)*"\s*:')
_SPACE = re.compile(r"\s+")
_BETWEEN_RECORDS = re.compile(r"[\s,]+")
_LIST_START, _LIST_END = re.compile(rb":\s*(?=\[\s*\{)"), re.compile(rb"\}\s*\]")
# This stands in for a long list while the object around it is parsed.
_STAND_IN = [{"\0the long list": None}]
_MOST_ENDS_TRIED = 20
_SAMPLE_BYTES = 1_000_000
# As Python objects, JSON takes about this many times the memory that other text does.
_GROWTH = 3


@dataclass
class _ParsedJson:
    columns: dict[str, Values]
    account: list[str]
    lists: tuple[str, ...] = ()
    chosen: tuple[str, ...] | None = None
    doubts: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).cells)


def looks_like_json(text: bytes) -> bool:
    return bool(_STARTS_AS_JSON.match(text[:2_000]))


@reader("json", ".json", ".jsonl", ".ndjson", options=("encoding", "sheets", "decimal"))
def read_json(file: RawFile) -> Source:
    decoded, asked, most = file.decoded, file.options, file.most_rows
    with _translating_errors():
        found = (
            _read_with_arrow(decoded.utf8, most)
            or _read_wrapped_with_arrow(decoded.utf8, asked, most)
            or _read_with_python(decoded.utf8, asked, most)
        )
    table = typed_table(found.columns, asked.decimal)
    table, text_columns = with_declared_text(table, found.columns)
    known = {
        c.id: ColumnSchema(c.name, c.name, json_kind=v.json_kind, keys=v.keys * (len(v.keys) > 1))
        for c, v in zip(table.columns, found.columns.values(), strict=True)
        if v.json_kind or len(v.keys) > 1
    }
    return Source(
        table,
        file.name,
        kind="json",
        resolved=ReadOptions(encoding=decoded.encoding, sheets=found.chosen, decimal=asked.decimal),
        account=(decoded.title, *found.account),
        doubts=(*decoded.doubts, *found.doubts),
        sheets=found.lists,
        text_columns=text_columns,
        schema=Schema(known),
    )


def read_records(text: bytes, spread: Container[KeyPath]) -> dict[str, Values]:
    """Read a JSON array or JSON Lines, flattening only the objects in `spread`."""
    with _translating_errors():
        if found := _read_with_arrow(text, None, spread):
            return found.columns
        records = list(_values_in(text.decode(), _SPACE))
        if len(records) == 1 and isinstance(records[0], list):
            records = records[0]
        return _named(json_columns(records, spread), "").columns


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        place = f"line {error.lineno:,}, character {error.colno:,}"
        raise WorkbenchError(f"it is not valid JSON at {place}: {error.msg}.") from error
    except RecursionError as error:
        raise too_deep() from error
    except UnicodeError as error:
        raise WorkbenchError("it is not valid UTF-8.") from error
    except ValueError as error:
        raise WorkbenchError("it holds a number with thousands of digits.") from error


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object, and number any repeated key so that both its values are kept."""
    # This hook is Python code, so it also lets other threads run while a long value is parsed.
    progress.report()
    record = dict(pairs)
    if len(record) == len(pairs):
        return record
    keys, values = zip(*pairs, strict=True)
    return dict(zip(column_names(keys)[0], values, strict=True))


def _values_in(text: str, between: re.Pattern[str], at: int = 0) -> Iterator[Any]:
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_float=exact_number, strict=False)
    while True:
        if gap := between.match(text, at):
            at = gap.end()
        if at == len(text):
            return
        value, at = decoder.raw_decode(text, at)
        yield value


def _read_with_arrow(
    text: bytes, most: int | None, spread: Container[KeyPath] | None = None
) -> _ParsedJson | None:
    """Read a large file with Arrow. Return None unless all records fit the first ones' schema."""
    if len(text) <= _SAMPLE_BYTES or not looks_like_json(text):
        return None
    start = text[:_SAMPLE_BYTES].decode(errors="ignore").lstrip()
    is_list = start.startswith("[")
    sample: list[Any] = []
    with suppress(json.JSONDecodeError):
        for record in _values_in(start, _BETWEEN_RECORDS, is_list):
            sample.append(record)
    if len(sample) < 2 or not all(type(record) is dict for record in sample):
        return None
    form = "JSON records" if is_list else "JSON Lines"
    if most is not None and most <= len(sample):
        return _named(json_columns(sample[:most]), form)
    try:
        sampled = json_columns(sample, spread)
    except WorkbenchError:
        # The refusal should give the counts of the whole file.
        return None
    filled = sum(len(values.cells) - values.cells.null_count for values in sampled)
    scale = len(text) // _SAMPLE_BYTES + 1
    if limits.is_too_sparse(scale * len(sample) * len(sampled), scale * filled):
        return None
    types = {values.keys: _arrow_type(values) for values in sampled}
    if any(kind is None for kind in types.values()):
        return None
    try:
        records = run_cancellably(_array_as_lines, text) if is_list else text
        options = pyarrow.json.ParseOptions(pa.schema(_fields(types)), is_list, "error")
        arrow = run_cancellably(
            pyarrow.json.read_json, pa.BufferReader(records), parse_options=options
        )
        arrow.validate(full=True)
    except (pa.ArrowException, UnicodeError):
        return None
    columns = {path: reduce(_field_of, path[1:], arrow[path[0]]) for path in types}
    floats = [cells for cells in columns.values() if cells.type == pa.float64()]
    if any((pc.max(pc.abs(cells)).as_py() or 0) >= 2**53 for cells in floats):
        # These may have been whole numbers, which have now lost digits.
        return None
    if floats and has_long_numbers(text):
        return None
    return _named([_values_of(keys, cells[:most]) for keys, cells in columns.items()], form)


def _arrow_type(sampled: Values) -> pa.DataType | None:
    """Give the type in which Arrow keeps all that such values say, or None if there is none.

    It cannot tell 1 from 1.0 in a list, or a null member of an object from an absent one.
    """
    if not sampled.json_kind:
        return sampled.cells.type
    with suppress(pa.ArrowException, TypeError, ValueError, OverflowError):
        kind = pa.array(map(json.loads, sampled.cells.drop_null().unique().to_pylist())).type
        if pa.types.is_list(kind) and kind.value_type in (pa.string(), pa.int64(), pa.null()):
            return pa.list_(pa.string()) if kind.value_type == pa.null() else kind
    return None


def _values_of(keys: KeyPath, cells: Chunks) -> Values:
    values = from_arrow(cells)
    is_text = values.is_declared_text and values.is_filled and not values.json_kind
    return replace(values, keys=keys, is_declared_text=is_text)


def _read_wrapped_with_arrow(
    text: bytes, asked: ReadOptions, most: int | None
) -> _ParsedJson | None:
    """Read an object that is little more than one long list of records, or else return None.

    The list's bounds are guessed. They are right if both it and the object without it parse.
    """
    if len(text) <= _SAMPLE_BYTES or (start := _start_of_long_list(text[:_SAMPLE_BYTES])) is None:
        return None
    ends = _LIST_END.finditer(text, max(start, len(text) - _SAMPLE_BYTES))
    for end in itertools.islice(ends, _MOST_ENDS_TRIED):
        around = text[:start].decode() + json.dumps(_STAND_IN) + text[end.end() :].decode()
        with suppress(json.JSONDecodeError):
            document, *more = _values_in(around, _SPACE)
            lists = dict(_lists_of_records(document)) if type(document) is dict else {}
            keys = [key for key, records in lists.items() if records == _STAND_IN]
            if len(keys) == 1 and not more:
                long = _read_with_arrow(text[start : end.end()], None)
                return long and _read_lists(document, {**lists, keys[0]: long}, asked, most)
    return None


def _start_of_long_list(head: bytes) -> int | None:
    """Find the first list of records that does not end within the head of a text."""
    # In Latin-1, each character stands where its byte does.
    characters, decoder, at = head.decode("latin-1"), json.JSONDecoder(strict=False), 0
    while found := _LIST_START.search(head, at):
        try:
            at = decoder.raw_decode(characters, found.end())[1]
        except json.JSONDecodeError:
            return found.end()
    return None


def _array_as_lines(records: bytes) -> memoryview:
    """Turn a JSON array into JSON Lines, since Arrow takes no single value over a megabyte.

    Should this strike inside a string, the line break makes Arrow refuse the text.
    """
    end = records.rfind(b"]")
    if records[end + 1 :].strip():
        raise pa.ArrowInvalid
    bounds = pa.array([records.index(b"[") + 1, end]).buffers()[1]
    inside = pa.Array.from_buffers(pa.large_binary(), 1, [None, bounds, pa.py_buffer(records)])
    return memoryview(pc.replace_substring_regex(inside, r"\}\s*,\s*\{", "}\n{")[0].as_buffer())


def _fields(types: dict[KeyPath, pa.DataType]) -> list[tuple[str, pa.DataType]]:
    inner: dict[str, dict[KeyPath, pa.DataType]] = {}
    for (key, *rest), kind in types.items():
        inner.setdefault(key, {})[tuple(rest)] = kind
    return [(key, its[()] if () in its else pa.struct(_fields(its))) for key, its in inner.items()]


def _field_of(objects: Chunks, key: str) -> Chunks:
    return pc.struct_field(objects, [objects.type.get_field_index(key)])


def _read_with_python(text: bytes, asked: ReadOptions, most: int | None) -> _ParsedJson:
    limits.check_size(_GROWTH * len(text))
    documents = list(_values_in(text.decode(), _SPACE))
    if len(documents) != 1:
        return _named(json_columns(documents[:most]), "JSON Lines")
    (document,) = documents
    if isinstance(document, list):
        return _named(json_columns(document[:most]), "JSON records")
    if not isinstance(document, dict):
        raise WorkbenchError("it holds a single value, not records.")
    if set(document) >= {"columns", "data"} and (split := _split_records(document)):
        return _named(json_columns(split[:most]), "JSON rows under their column names")
    lists = dict(_lists_of_records(document))
    if not lists:
        return _named(json_columns(_keyed_records(document)[:most]), "JSON records")
    return _read_lists(document, lists, asked, most)


def _read_lists(
    document: dict[str, Any],
    lists: Mapping[str, list[Any] | _ParsedJson],
    asked: ReadOptions,
    most: int | None,
) -> _ParsedJson:
    """Read the chosen ones of the document's lists of records, which may be parsed already."""
    likeliest = max(lists, key=lambda key: (key == "data", len(lists[key])))
    chosen = tuple(dict.fromkeys(asked.sheets or [likeliest]))
    if unknown := [key for key in chosen if key not in lists]:
        raise WorkbenchError(f"it has no list {quoted(unknown[0])}, only {listed(lists, 12)}.")
    form = f"JSON records under {listed(map(quoted, chosen))}"
    parts = {key: _first_records(lists[key], most, form) for key in chosen}
    found = parts[chosen[0]]
    if len(parts) > 1:
        found.columns, found.doubts = stack_sheets({k: part.columns for k, part in parts.items()})
    others = [key for key in document if not any(f"{c}.".startswith(f"{key}.") for c in chosen)]
    if others:
        found.account.append(f"{listed(map(quoted, others))} skipped")
    if len(lists) > 1 and not asked.sheets:
        found.doubts.append(f"Of {listed(map(quoted, lists))}, only {quoted(chosen[0])} was read.")
    found.lists, found.chosen = tuple(lists), chosen
    return found


def _first_records(records: list[Any] | _ParsedJson, most: int | None, form: str) -> _ParsedJson:
    if isinstance(records, list):
        return _named(json_columns(records[:most]), form)
    return _named([replace(v, cells=v.cells[:most]) for v in records.columns.values()], form)


def _lists_of_records(document: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield key, value
        elif isinstance(value, dict) and depth < 3 and len(document) < 20:
            yield from ((f"{key}.{k}", v) for k, v in _lists_of_records(value, depth + 1))


def _split_records(document: dict[str, Any]) -> list[Any]:
    """Read the records of pandas' "split" layout, `{"columns": [...], "data": [[...], ...]}`."""
    with suppress(TypeError, ValueError):
        if all(isinstance(row, list) for row in document["data"]):
            names = column_names(list(map(str, document["columns"])))[0]
            return [dict(zip(names, row, strict=True)) for row in document["data"]]
    return []


def _keyed_records(document: dict[str, Any]) -> list[Any]:
    """Read an object of columns, an object of records by key, or a single record."""
    values = list(document.values())
    if values and all(isinstance(v, list) and len(v) == len(values[0]) for v in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if len(values) < 2 or not all(isinstance(value, dict) for value in values):
        return [document]
    inner_keys = dict.fromkeys(itertools.chain.from_iterable(values))
    if all(map(str.isdigit, inner_keys)) and "0" in inner_keys:
        return [{name: cells.get(row) for name, cells in document.items()} for row in inner_keys]
    return [_object([("key", key), *record.items()]) for key, record in document.items()]


def _named(columns: list[Values], form: str) -> _ParsedJson:
    if not columns:
        raise WorkbenchError("it holds no records.")
    columns = [replace(values, keys=tuple(map(_encodable, values.keys))) for values in columns]
    names, account = column_names([".".join(values.keys) for values in columns])
    if any(len(values.keys) > 1 for values in columns):
        account.append("nested objects spread over columns")
    return _ParsedJson(dict(zip(names, columns, strict=True)), [form, *account])


def _encodable(key: str) -> str:
    return key.encode(errors="backslashreplace").decode()

import datetime as dt
import decimal
import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.io.support import read, refusal, rows_of
from workbench.io.json import reader as json_reader
from workbench.io.reading import read_frame

ROWS = [["item", "qty"], ["bolt", "40"], ["nut", "15"]]
RECORDS = [{"item": "bolt", "qty": 40}, {"item": "nut", "qty": 15}]
FRAME = pd.DataFrame(RECORDS)
FORMS = {
    **{form: FRAME.to_json(orient=form) for form in ("records", "columns", "split")},
    "table": FRAME.to_json(orient="table", index=False),
    "lines": "\r\n\r\n".join(map(json.dumps, RECORDS)),
    "indented lines": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "wrapped": json.dumps({"count": 2, "result": {"items": RECORDS}}),
    "lists": json.dumps([["item", "qty"], ["bolt", 40], ["nut", 15]]),
    "lists by column": json.dumps(FRAME.to_dict("list")),
    "utf-16": json.dumps(RECORDS).encode("utf-16"),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_usual_forms_of_json_give_the_same_table(form):
    assert rows_of(read(FORMS[form], "a.json")) == ROWS


def test_json_loses_nothing():
    text = """[
        {"id": 9007199254740993, "at": {"town": "Ely"}, "tags": ["a", "é"], "x": 1, "x": "b"},
        {"id": 0.5, "at": null, "big": 123456789012345678901234567890, "x": true, "s": "\\ud800"}
    ]"""
    assert rows_of(read(text, "a.json")) == [
        ["id", "at.town", "tags", "x", "x_2", "big", "s"],
        ["9007199254740993", "Ely", '["a", "é"]', "1", "b", "", ""],
        ["0.5", "", "", "true", "", "123456789012345678901234567890", "\\ud800"],
    ]


def test_one_of_several_lists_can_be_chosen():
    text = json.dumps({"bays": [{"bay": "A"}], "stock": RECORDS})
    source = read(text, "a.json")
    assert (rows_of(source), source.sheets) == (ROWS, ("bays", "stock"))
    assert "“bays” skipped" in source.account
    assert rows_of(read(text, "a.json", sheets="bays")) == [["bay"], ["A"]]


def described(source):
    kinds = {id: vars(column) for id, column in source.schema.columns.items()}
    return rows_of(source), source.account, source.doubts, source.text_columns, source.sheets, kinds


WRAPPER = '{"pages": [{"n": 1}], "é": {"rows": %s, "also": "}]"}, "errors": [{"n": [{}]}]}'


@pytest.mark.parametrize("form", ["lines", "%s", WRAPPER])
@pytest.mark.parametrize(
    "last",
    [
        *({}, {"n": 1.5}, {"n": "x"}, {"new": 1}, {"f": 2**53 + 1}, {"gap": 3}, {"s": 7}),
        *({"n": 2**70}, {"s": "a},{"}, {"at": None}, {"at": 1}, {"at": {"new": 1}}, {"at": {}}),
        *({"tags": t} for t in (None, [], [None, ""], ['"\\\n'], [1], "x", [["a"]], [{"a": 1}])),
        *({"ids": ids} for ids in ([None, -(2**62)], [1.0], [True], [2**70])),
    ],
)
def test_a_large_file_reads_as_a_small_one_would(monkeypatch, last, form):
    record = {"n": 1, "f": 0.1, "s": "2031-04-07", "b": True, "gap": None, "at": {"a.b": "c"}}
    record |= {"tags": ["a", "é"], "ids": [1, 2]}
    records = [record] * 30 + [record | last]
    text = "\n".join(map(json.dumps, records)) if form == "lines" else form % json.dumps(records)
    small = read(text, "a.json")
    monkeypatch.setattr(json_reader, "_SAMPLE_BYTES", 500)
    monkeypatch.setattr("workbench.io.json.flattening.OBJECTS_AT_ONCE", 7)
    assert described(read(text, "a.json")) == described(small)


@pytest.mark.parametrize("sheets", [None, ["pages"], ["é.rows", "pages"]])
def test_wrapped_rows_are_read_by_arrow_whichever_list_is_chosen(monkeypatch, sheets):
    text = WRAPPER % json.dumps([{"n": n, "tags": ["a"] * (n % 3)} for n in range(60)], indent=1)
    small = read(text, "a.json", sheets=sheets)
    monkeypatch.setattr(json_reader, "_SAMPLE_BYTES", 500)
    monkeypatch.delattr(json_reader, "_read_with_python")
    assert described(read(text, "a.json", sheets=sheets)) == described(small)


@pytest.mark.parametrize(
    "form", ['{"a": %s, "b": %s}', '{"data": %s}\n{"data": %s}', '{"data": %s, "data": %s}']
)
def test_two_long_lists_are_not_taken_for_one(monkeypatch, form):
    text = form % (json.dumps([{"n": 1}] * 20), json.dumps([{"n": 2}] * 30))
    small = read(text, "a.json")
    monkeypatch.setattr(json_reader, "_SAMPLE_BYTES", 50)
    assert described(read(text, "a.json")) == described(small)


@pytest.mark.parametrize("indent", [None, 2])
def test_a_regular_list_of_some_megabytes_is_read_by_arrow(monkeypatch, indent):
    monkeypatch.delattr(json_reader, "_read_with_python")
    records = [{"n": n, "at": {"town": "Ely" * 50}} for n in range(15_000)]
    table = read(json.dumps(records, indent=indent), "a.json").table
    assert table.names == ["n", "at.town"]
    assert table["n"].numbers.tolist() == list(range(15_000))


@pytest.mark.parametrize("end", ["", ",]", "] 7 x", ',{"n": 1]'])
@pytest.mark.parametrize("form", ["%s", '{"data": %s}'])
def test_a_large_list_that_ends_badly_is_refused(monkeypatch, form, end):
    monkeypatch.setattr(json_reader, "_SAMPLE_BYTES", 50)
    assert "not valid JSON" in refusal(form % (json.dumps([{"n": 1}] * 30)[:-1] + end), "a.json")


def test_any_frame_is_taken_in():
    zones = [dt.datetime(2031, 4, 7, tzinfo=dt.timezone(dt.timedelta(hours=h))) for h in (1, 2)]
    columns = {
        "mixed": ([True, 2], ["true", "2"]),
        "gaps": (pd.Series([pd.NA, np.nan], dtype=object), ["", ""]),
        "long": (pd.array([2**62 + 1, None], "Int64"), ["4611686018427387905", ""]),
        "kinds": (pd.Categorical([None, "a"]), ["", "a"]),
        "bins": (pd.cut([1, 3], [0, 2, 4]), ["(0, 2]", "(2, 4]"]),
        "months": (pd.period_range("2031-04", periods=2, freq="M"), ["2031-04", "2031-05"]),
        "spans": (pd.to_timedelta(["-90.5s", None]), ["-0:01:30.5", ""]),
        "zones": (zones, ["2031-04-07 00:00:00+01:00", "2031-04-07 00:00:00+02:00"]),
        "exact": ([decimal.Decimal("1.10"), None], ["1.10", ""]),
        "nested": ([[1, 2], {"a": b"\xff"}], ["[1, 2]", '{"a": "0xff"}']),
        "complex": ([1j, 2], ["1j", "(2+0j)"]),
        "sparse": (pd.arrays.SparseArray([0.5, np.nan]), ["0.5", ""]),
    }
    frame = pd.DataFrame({name: values for name, (values, _) in columns.items()})
    names, *rows = rows_of(read_frame(frame))
    got = dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
    assert got == {name: text for name, (_, text) in columns.items()}


def test_labels_become_names_and_a_meaningful_index_a_column():
    frame = pd.DataFrame([[1, 2, 3]], columns=[0, "0", ("a", "b")], index=["x"])
    assert rows_of(read_frame(frame)) == [["index", "0", "0_2", "a_b"], ["x", "1", "2", "3"]]
    assert rows_of(read_frame(FRAME.set_index(["item", "qty"]))) == ROWS
    assert rows_of(read_frame(FRAME[FRAME.qty < 20])) == [ROWS[0], ROWS[2]]


def test_a_frame_keeps_its_zone_and_its_order_of_categories():
    moments = pd.date_range("2031-04-07", periods=2, tz="Europe/Oslo", unit="us")
    sizes = pd.Categorical(["L", "S"], ["S", "M", "L"], ordered=True)
    table = read_frame(pd.DataFrame({"at": moments, "size": sizes})).table
    assert table["at"].cells.type == pa.timestamp("us", "Europe/Oslo")
    assert table["size"].meaning.levels == ("S", "M", "L")


@pytest.mark.parametrize(
    ("kind", "value", "cause"),
    [
        (pa.timestamp("ms", "Mars/Olympus"), 1, "time zone “Mars/Olympus”"),
        (pa.list_(pa.timestamp("ms")), [2**60], "out of range"),
    ],
)
def test_times_that_cannot_be_shown_are_refused(kind, value, cause):
    pq.write_table(pa.table({"at": pa.array([value], kind)}), file := io.BytesIO())
    assert cause in refusal(file.getvalue(), "a.parquet")


def test_changing_a_frame_afterwards_does_not_change_the_table():
    frame = FRAME.copy()
    source = read_frame(frame)
    frame.loc[0, "qty"] = 0
    assert rows_of(source) == ROWS

"""What a DataFrame, Parquet or JSON held comes out as it went in."""

import datetime as dt
import decimal
import json
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

import workbench
from tests.io.support import read, refusal, rows_of
from workbench.batch.running import run_batch
from workbench.io.json import reader as json_reader
from workbench.project.verifying import verify

TYPED = {
    "n": [3, 1, 2],
    "zip": ["10115", "80331", "20095"],
    "day": ["2031-04-07", "2031-04-08", "NA"],
    "size": pd.Categorical(["M", None, "S"], ["S", "M", "XL"], ordered=True),
    "kind": pd.Categorical(["b", "a", "b"], ["z", "b", "a"]),
    "small": pd.array([1, None, 3], "Int8"),
    "whole": pd.array([1, 2, 3], "UInt16"),
    "single": np.array([0.1, np.nan, 2], "float32"),
    "flag": [True, False, True],
    "maybe": pd.array([True, None, False], "boolean"),
    "words": pd.array(["", None, "x"], "string"),
    "at": pd.date_range("2031-04-07", periods=3, tz="Europe/Oslo"),
    "span": pd.to_timedelta(["1h", None, "-2s"]),
    "quarter": pd.PeriodIndex(["2031Q1", None, "2031Q3"], freq="Q-MAR"),
    "week": pd.period_range("2031-04-07", periods=3, freq="W"),
    "band": pd.interval_range(0, 3),
}
ONLY_IN_PANDAS = {
    "grade": pd.Categorical([3, 1, 3], [3, 2, 1], ordered=True),
    "bin": pd.cut([1, 3, 9], [0, 2, 4]),
    "boxed": pd.Series(["1", None, "2"], dtype=object),
    "date": [dt.date(2031, 4, 7), None, dt.date(2031, 4, 9)],
    "exact": [decimal.Decimal("1.10"), None, decimal.Decimal("2.00")],
    "tags": [["a"], [], None],
    "half": np.array([0.5, 1, 2], "float16"),
    "arrow": pd.array([1, None, 2], "int32[pyarrow]"),
}
INDEXES = {
    "default": pd.RangeIndex(3),
    "stepped": pd.RangeIndex(10, 40, 10),
    "numbers": pd.Index([7, 2, 7]),
    "named range": pd.RangeIndex(1, 4, name="id"),
    "text": pd.Index(["007", "12", "12"]),
    "a column's name": pd.Index(["x", "y", "z"], name="zip"),
    "dates": pd.date_range("2031-01-01", periods=3, name="when"),
    "months": pd.period_range("2031-01", periods=3, freq="M"),
    "levels": pd.MultiIndex.from_arrays([["a", "a", "b"], [1, 2, 1]], names=["k", None]),
}


def reopened(project, tmp_path):
    project.save(tmp_path / "kept.wbp")
    project.detach()
    return workbench.open(tmp_path / "kept.wbp")


def exported(project, path):
    done = project.export_all(path, ["ledger"])
    check = verify(project.source.path, done.companions["ledger"], path)
    assert check, check.message
    return done


def records_in(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    text = path.read_text("utf-8")
    lines = text if path.suffix == ".json" else f"[{','.join(text.splitlines())}]"
    return json.loads(lines, parse_float=decimal.Decimal)


@pytest.mark.parametrize("index", INDEXES)
def test_a_frame_comes_back_as_it_went(tmp_path, index):
    frame = pd.DataFrame(TYPED | ONLY_IN_PANDAS).set_axis(INDEXES[index])
    project = workbench.open(frame)
    assert_frame_equal(project.to_pandas(), frame)
    assert_frame_equal(reopened(project, tmp_path).to_pandas(), frame)
    project.apply({"step": "sort_rows", "by": [{"column": "n"}]})
    project.apply({"step": "delete_rows", "rows": [3]})
    for each in (project, reopened(project, tmp_path)):
        assert_frame_equal(each.to_pandas(), frame.iloc[[1, 0]], check_freq=False)


@pytest.mark.parametrize(
    "labels",
    [
        pd.Index([0, "0"]),
        pd.Index([2030, 2031], name="year"),
        pd.Index(["a", "a"], dtype=object),
        pd.to_datetime(["2031-04-07", "2031-04-09"]),
        pd.MultiIndex.from_tuples([("a", 1), ("a", 2)], names=["x", None]),
    ],
)
def test_column_labels_come_back(tmp_path, labels):
    frame = pd.DataFrame([[1, "x"]], columns=labels)
    assert_frame_equal(reopened(workbench.open(frame), tmp_path).to_pandas(), frame)


def test_mixed_objects_come_back():
    frame = pd.DataFrame(
        {"any": [1, "1", (2, 3), None, np.nan, 2.5], "n": [1, 2.5] * 3}, dtype=object
    )
    assert workbench.open(frame).to_pandas().map(repr).equals(frame.map(repr))


def test_a_step_gives_its_columns_their_new_type_and_keeps_what_fits():
    project = workbench.open(pd.DataFrame(TYPED | {"qty": ["1", " 2", "3"]}))
    project.apply({"step": "trim", "columns": ["qty"]})
    project.apply({"step": "convert_type", "columns": ["zip"], "to": "number"})
    for column, after in (("size", "XL"), ("kind", "new"), ("small", "2")):
        project.apply({"step": "edit_cell", "row": 2, "column": column, "after": after})
    back = project.to_pandas()
    assert (back["qty"].tolist(), back["zip"][0]) == ([1, 2, 3], 10115)
    assert (back["size"].tolist(), back["size"].dtype) == (["M", "XL", "S"], TYPED["size"].dtype)
    assert back["kind"].cat.categories.tolist() == ["z", "b", "new"]
    assert (back["small"].tolist(), back["small"].dtype) == ([1, 2, 3], "Int8")


@pytest.mark.parametrize(
    ("step", "text", "kind"),
    [
        ({"step": "set_meaning", "type": "number"}, "12", "i"),
        ({"step": "standardise_numbers"}, "12", "i"),
        ({"step": "standardise_dates"}, "2031-04-07", "M"),
        ({"step": "convert_type", "to": "date"}, "2031-04-07", "M"),
    ],
)
def test_converting_counts_even_if_no_cell_changes(step, text, kind):
    project = workbench.open(pd.DataFrame({"a": [text], "b": [text]}))
    project.apply(step | {"columns": ["a"]})
    assert [dtype.kind for dtype in project.to_pandas().dtypes] == [kind, "O"]


def test_a_batch_keeps_what_pandas_saved(tmp_path):
    frame = (
        pd.DataFrame(TYPED).drop(columns=["day", "kind", "band"]).set_axis(INDEXES["named range"])
    )
    frame["at"] = [{"day": dt.date(2031, 4, n), "paid": decimal.Decimal("1.5")} for n in (1, 2, 3)]
    frame.to_parquet(source := tmp_path / "in.parquet", row_group_size=1)
    run_batch(workbench.open(source).recipe(), [source], tmp_path / "out", None, part_bytes=10)
    assert_frame_equal(pd.read_parquet(tmp_path / "out" / "data"), frame)


def test_parts_keep_their_rows_labels():
    frame = pd.DataFrame({"x": np.arange(20, dtype="float32")}, index=np.arange(20)[::-1] * 3)
    project = workbench.open(frame)
    project.apply({"step": "split"})
    parts = project.parts()
    assert_frame_equal(pd.concat(parts).loc[frame.index], frame)
    assert parts.weights.index.equals(parts[0].index)


@pytest.mark.parametrize("index", INDEXES)
def test_what_pandas_saved_goes_through_parquet(tmp_path, index):
    frame = pd.DataFrame(TYPED).drop(columns="day").set_axis(INDEXES[index])
    frame.to_parquet(tmp_path / "in.parquet")
    project = reopened(workbench.open(tmp_path / "in.parquet"), tmp_path)
    assert not any(name.startswith("__") for name in project.table.names)
    assert project.to_pandas(text=True)["quarter"].tolist() == ["2031Q1", "", "2031Q3"]
    exported(project, tmp_path / "out.parquet")
    for back in (project.to_pandas(), pd.read_parquet(tmp_path / "out.parquet")):
        assert_frame_equal(back, frame, check_freq=False)


def test_a_removed_category_does_not_go_out(tmp_path):
    project = workbench.open(pd.DataFrame({"who": pd.Categorical(["Ada", "Bo"])}))
    project.apply({"step": "delete_rows", "rows": [2]})
    project.export(tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")["who"].cat.categories.tolist() == ["Ada"]


def test_old_parquet_keeps_far_dates_and_nanoseconds(tmp_path):
    far = [dt.datetime(1, 1, 1), dt.datetime(4712, 12, 31, 23, 59, 59)]
    table = pa.table({"far": far, "fine": pa.array([1, None], pa.timestamp("ns"))})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    assert rows_of(workbench.open(tmp_path / "a.parquet").source)[1:] == [
        ["0001-01-01 00:00:00", "1970-01-01 00:00:00.000000001"],
        ["4712-12-31 23:59:59", ""],
    ]


def test_parquet_keeps_its_lists_and_structures(tmp_path):
    table = pa.table(
        {
            "ns": pa.array([[1, 2], [], None], pa.list_(pa.int16())),
            "at": [{"day": dt.date(2031, 4, 7), "xs": [1.0]}, None, {"day": None, "xs": []}],
            "map": pa.array([[("a", 1)], [], None], pa.map_(pa.string(), pa.int8())),
            "raw": [b"\xff", b"0xff!", None],
            "key": pa.array([uuid.UUID(int=n).bytes for n in range(3)], pa.uuid()),
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    project = reopened(workbench.open(tmp_path / "in.parquet"), tmp_path)
    exported(project, tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").equals(pq.read_table(tmp_path / "in.parquet"))
    exported(project, tmp_path / "out.jsonl")
    assert records_in(tmp_path / "out.jsonl")[0]["at"] == {"day": "2031-04-07", "xs": [1]}
    assert project.to_pandas()["ns"].tolist() == [[1, 2], [], None]

    project.apply({"step": "edit_cell", "row": 2, "column": "ns", "after": "[7,8]"})
    exported(project, tmp_path / "out.parquet")
    assert [r["ns"] for r in records_in(tmp_path / "out.parquet")] == [[1, 2], [7, 8], None]
    project.apply({"step": "edit_cell", "row": 2, "column": "ns", "after": "[7.5]"})
    assert "“ns” went out as text" in exported(project, tmp_path / "out.parquet").notes[0]
    assert records_in(tmp_path / "out.parquet")[1]["ns"] == "[7.5]"


@pytest.mark.parametrize("ending", [".json", ".jsonl", ".parquet"])
def test_json_keeps_its_lists_and_objects(tmp_path, ending):
    records = [
        {"at": {"town": "Ely", "geo": {"x": 1}}, "a.b": "[1]", "buys": [{"n": 1}], "ws": [1, 2.5]},
        {"at": None, "a.b": "[2]", "buys": [], "ws": None},
    ]
    (tmp_path / "in.json").write_text(json.dumps(records))
    project = reopened(workbench.open(tmp_path / "in.json"), tmp_path)
    assert project.to_pandas()["buys"].tolist() == [[{"n": 1}], []]
    exported(project, out := tmp_path / f"out{ending}")
    assert records_in(out) == records
    project.apply({"step": "reorder_columns", "columns": ["at.town", "ws"]})
    exported(project, out)
    assert records_in(out) == records
    project.apply({"step": "rename_column", "column": "at.town", "name": "town"})
    exported(project, out)
    assert records_in(out)[0] == records[0] | {"at": {"geo": {"x": 1}}, "town": "Ely"}


@pytest.mark.parametrize(
    "number",
    ["98765432109876543.21", "0.12345678901234567891", "-7" + "1" * 30, "1.5e400", "2E-400"],
)
@pytest.mark.parametrize("rows", [1, 40])
def test_json_keeps_every_digit(monkeypatch, tmp_path, number, rows):
    monkeypatch.setattr(json_reader, "_SAMPLE_BYTES", 200)
    for form in ('{"x": %s}\n', '{"x": [%s]}\n'):
        (source := tmp_path / "in.jsonl").write_text(
            form % "0.30000000000000004" * rows + form % number
        )
        project = workbench.open(source)
        assert project.to_pandas(text=True)["x"].iloc[-1].strip("[]") == number
        exported(project, tmp_path / "out.json")
        assert records_in(tmp_path / "out.json") == records_in(source)
        exported(project, tmp_path / "out.parquet")
        assert number in records_in(tmp_path / "out.parquet")[-1]["x"]


def test_floats_of_17_digits_keep_the_fast_reader(monkeypatch):
    monkeypatch.setattr(json_reader, "_SAMPLE_BYTES", 200)
    monkeypatch.delattr(json_reader, "_read_with_python")
    numbers = (np.random.default_rng(0).normal(size=300) * 10.0 ** np.arange(-290, 10)).tolist()
    table = read("\n".join(json.dumps({"x": x}) for x in numbers), "a.jsonl").table
    assert table["x"].numbers.tolist() == numbers


def test_keys_that_vary_stay_in_their_object_or_are_refused():
    flat = [json.dumps({"n": n, f"k{n}": 1}) for n in range(6_000)]
    assert "6,001 different keys" in refusal("\n".join(flat), "a.jsonl")
    source = read("\n".join(f'{{"id": 1, "by": {line}}}' for line in flat), "a.jsonl")
    assert rows_of(source)[:2] == [["id", "by"], ["1", '{"n": 0, "k0": 1}']]

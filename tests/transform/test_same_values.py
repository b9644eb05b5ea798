"""Values that are the same although their text differs, and the calendar of times with offsets."""

import json
import unicodedata

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support import cells, project_of
from workbench.batch.running import run_batch
from workbench.cleaning.rules.row_rules import UniqueRule
from workbench.project.project import Project
from workbench.project.verifying import verify
from workbench.table.train_test import is_test

APART = unicodedata.normalize("NFD", "Nîmes")
# The clocks go back between the second and the third.
NIGHT = [f"2031-11-02T01:{time}" for time in ("10-04:00", "50-04:00", "05-05:00", "40-05:00")]
SUM = [{"summary": "sum", "column": "n"}]


def computed(formula, **columns):
    project = project_of(**columns)
    project.apply({"step": "compute_column", "formula": formula, "name": "result"})
    return cells(project, "result")


def looked_up(tmp_path, here, there, **options):
    lines = (f"{key},{place}" for place, key in enumerate(there))
    (path := tmp_path / "other.csv").write_text("\n".join(["key,place", *lines]), "utf-8")
    project = project_of(key=here)
    project.apply({"step": "look_up", "table": str(path), "on": "key", **options})
    return cells(project, "place")


def test_keys_match_however_they_are_encoded(tmp_path):
    assert looked_up(tmp_path, ["Nîmes", "Nimes"], ["Pau", APART]) == ["1", ""]
    assert looked_up(tmp_path, NIGHT[1:3], ["2031-11-02T06:05Z", "2031-11-02T01:50Z"]) == ["", "0"]


def test_keys_match_in_any_case(tmp_path):
    here = ["GIESSEN", "ΒΟΛΟΣ", "İZMİR", "KIRIKKALE", "sık", "sik"]
    there = ["Gießen", "Βολος", "izmir", "Kırıkkale", "sık", "sik"]
    assert looked_up(tmp_path, here, there, ignore_case=True) == list("012345")


def test_columns_are_found_however_their_names_are_encoded(tmp_path):
    (path := tmp_path / "more.csv").write_text("NÎMES,GRÖSSE\nb,2\nc,3\n", "utf-8")
    project = project_of(**{APART: ["a x"], "Größe": [1]})
    project.apply({"step": "append", "table": str(path)})
    project.apply({"step": "compute_column", "formula": "upper(Nîmes)", "name": "big"})
    assert project.table.names == [APART, "big", "Größe"]
    project.apply({"step": "split_column", "column": "Nîmes", "separator": " ", "keep": False})
    assert project.table.names == ["Nîmes_1", "Nîmes_2", "big", "Größe"]


@pytest.mark.parametrize(
    "same", [[APART, "Pau", "Nîmes"], [NIGHT[0], NIGHT[2], "2031-11-02T05:10Z"]]
)
def test_same_values_are_one_group_and_one_key(same):
    project = project_of(key=same, n=[1, 2, 4])
    project.add_rule({"rule": "unique", "columns": ["key"]})
    assert project.rules[0].failures(project.table).tolist() == [True, False, True]
    project.apply({"step": "aggregate", "by": "key", "summaries": SUM})
    assert (cells(project, "key"), cells(project, "n_sum")) == (same[:2], ["5", "2"])
    project.undo()
    project.apply({"step": "remove_duplicates", "columns": ["key"]})
    assert cells(project, "key") == same[:2]


def test_a_name_gets_one_id_however_it_is_encoded():
    project = project_of(name=[APART, "Pau", "Nîmes"])
    project.apply({"step": "pseudonymise", "columns": ["name"]})
    first, other, again = cells(project, "name")
    assert first == again != other


def test_a_split_by_time_holds_out_the_latest_instants():
    project = project_of(at=NIGHT, n=[1, 2, 3, 4])
    project.apply({"step": "split", "method": "by_time", "column": "at", "test_share": 0.5})
    assert is_test(project.table).tolist() == [False, False, True, True]


def test_instants_a_nanosecond_apart_are_two():
    project = project_of(at=[f"2031-07-04T09:30:00.00000000{digit}Z" for digit in "121"])
    project.apply({"step": "remove_duplicates"})
    assert len(project.table) == 2


def test_typed_text_finds_a_value_with_its_accents_apart():
    project = project_of(town=[APART, "Pau"])
    project.add_rule({"rule": "allowed", "column": "town", "values": ["Nîmes"]})
    assert project.rules[0].failures(project.table).tolist() == [False, True]
    for test, value in (("is", "Nîmes"), ("contains", "NÎM"), ("matches", r"\w{5}")):
        where = [{"column": "town", "test": test, "value": value}]
        project.apply({"step": "filter_rows", "action": "keep", "where": where})
        assert cells(project, "town") == [APART]
        project.undo()
    project.apply({"step": "replace_values", "columns": ["town"], "mapping": {"Nîmes": "N"}})
    assert cells(project, "town") == ["N", "Pau"]


def test_formulas_follow_unicode():
    assert computed('t = "Nîmes" and t in ["Nîmes"] and length(t) = 5', t=[APART]) == ["true"]
    assert computed("lower(a) + upper(b)", a=["ΟΔΟΣ"], b=["ß"]) == ["οδοςSS"]


def test_accented_letters_sort_beside_their_plain_ones():
    names = ["Eire", "Émile", "eva", "Łódź", "Lyon", "Maße", "Mast", "Zug"]
    project = project_of(name=names[::-1])
    project.apply({"step": "sort_rows", "by": ["name"]})
    assert cells(project, "name") == names


def test_a_pattern_cuts_and_extracts_at_whole_words():
    project = project_of(pair=["señor y señoray y él"])
    cut = {"by": "pattern", "separator": r"\by\b", "names": ["a", "b"]}
    project.apply({"step": "split_column", "column": "pair", **cut})
    project.apply({"step": "extract", "column": "pair", "pattern": r"\b\w\w\b", "names": ["c"]})
    assert [cells(project, name)[0] for name in "abc"] == ["señor", "señoray y él", "él"]


@pytest.mark.parametrize(
    ("times", "period", "groups"),
    [
        (NIGHT, "hour", {"2031-11-02 01:00:00-04:00": "3", "2031-11-02 01:00:00-05:00": "12"}),
        (NIGHT, "day", {"2031-11-02": "15"}),
        (
            ["2031-01-05 10:15+02:00", "2031-01-05 08:45Z"],
            "hour",
            {"2031-01-05 10:00:00+02:00": "3"},
        ),
        (
            ["2031-01-05 10:15+05:30", "2031-01-05 10:45+05:30"],
            "hour",
            {"2031-01-05 10:00:00+05:30": "3"},
        ),
        (
            ["2031-01-05 10:15+05:30", "2031-01-05 04:05Z"],
            "hour",
            {"2031-01-05 04:00:00+00:00": "3"},
        ),
    ],
)
def test_periods_of_times_with_offsets(times, period, groups):
    project = project_of(at=times, n=[1.0, 2.0, 4.0, 8.0][: len(times)])
    project.apply({"step": "set_meaning", "columns": ["n"], "attribute": "ratio"})
    project.apply({"step": "aggregate", "by": "at", "period": period, "summaries": SUM})
    assert dict(zip(cells(project, "at"), cells(project, "n_sum"), strict=True)) == groups


def test_formulas_count_in_instants_and_read_the_calendar_as_written():
    assert computed("round((b - a) * 1440)", a=NIGHT[1:2], b=NIGHT[2:3]) == ["15"]
    new_year = ["2032-01-01T00:30+01:00", "2031-12-31T23:30-05:00"]
    assert computed("year(at)", at=new_year) == ["2032", "2031"]
    assert computed('at >= "2032-01-01"', at=new_year) == ["true", "false"]
    assert computed('at >= "2032-01-01 00:00Z"', at=new_year) == ["false", "true"]
    assert computed("at + 1", at=new_year[:1]) == ["2032-01-02 00:30:00+0100"]


def test_a_date_and_a_time_with_an_offset_make_an_instant():
    project = project_of(day=["2031-07-04"], time=["09:30+02:00"])
    project.apply({"step": "date_with_time", "date": "day", "time": "time", "name": "at"})
    assert cells(project, "at") == ["2031-07-04 09:30:00+0200"]


def test_several_offsets_go_out_as_instants(tmp_path):
    (source := tmp_path / "night.csv").write_text("\n".join(["at", *NIGHT]))
    project, ledger = Project.open(source), tmp_path / "ledger.csv"
    for name in ("out.parquet", "out.jsonl", "out.xlsx"):
        project.export_all(tmp_path / name, {"ledger": ledger})
        assert verify(source, ledger, tmp_path / name)
    written = pq.read_table(tmp_path / "out.parquet")["at"]
    assert written.type == pa.timestamp("us", "UTC")
    assert [f"{at:%H:%M}" for at in written.to_pylist()] == ["05:10", "05:50", "06:05", "06:40"]
    assert project.to_pandas()["at"].tolist() == written.to_pylist()
    lines = (tmp_path / "out.jsonl").read_text("utf-8").splitlines()
    assert [json.loads(line)["at"] for line in lines] == NIGHT


def test_a_week_comes_with_its_iso_year():
    project = project_of(day=["2024-12-30", "2027-01-03", "2027-01-04"])
    project.apply({"step": "date_parts", "column": "day", "parts": ["year", "week"]})
    assert cells(project, "day_year") == ["2024", "2027", "2027"]
    assert cells(project, "day_iso_year") == ["2025", "2026", "2027"]
    assert cells(project, "day_week") == ["1", "53", "1"]


SPELLINGS = [
    ["5", "5.0", "7.50", "7.5"],
    ["2031-03-01", "1 Mar 2031", "2031-03-02", "March 2, 2031"],
    ["2031-03-01T10:00+02:00", "2031-03-01T08:00Z", "2031-03-02T09:00+01:00", "2031-03-02T08:00Z"],
]


@pytest.mark.parametrize("keys", SPELLINGS)
def test_a_number_or_date_is_one_group_however_it_is_written(keys):
    project = project_of(key=keys, n=[1, 2, 4, 8])
    project.apply({"step": "aggregate", "by": ["key"], "summaries": SUM})
    assert (cells(project, "key"), cells(project, "n_sum")) == (keys[::2], ["3", "12"])
    project.undo()
    project.apply({"step": "aggregate", "summaries": {"summary": "distinct", "column": "key"}})
    assert cells(project, "key_distinct") == ["2"]
    project.undo()
    project.apply({"step": "split", "method": "by_group", "column": "key"})
    assert is_test(project.table).tolist() in ([1, 1, 0, 0], [0, 0, 1, 1])


@pytest.mark.parametrize("keys", SPELLINGS)
def test_a_key_in_another_format_is_not_unique(keys):
    table = project_of(key=keys[:3]).table
    assert UniqueRule(columns=("key",)).violations(table).positions.tolist() == [0, 1]


def test_long_numbers_that_differ_in_their_last_digit_stay_apart():
    project = project_of(key=["0.12345678901234567891", "0.12345678901234567892"], n=[1, 2])
    project.apply({"step": "aggregate", "by": ["key"], "summaries": SUM})
    assert cells(project, "n_sum") == ["1", "2"]


def test_a_class_in_two_spellings_has_one_weight():
    project = project_of(y=["0"] * 6 + ["1.0", "1"])
    project.apply({"step": "balance", "target": "y"})
    assert project.to_pandas()["weight"].round(2).tolist() == [0.67] * 6 + [2, 2]


def test_a_list_that_numpy_wrote():
    project = project_of(owns=["['a hat' 'pen']", "['pen']"])
    project.apply({"step": "items_to_rows", "column": "owns"})
    assert cells(project, "owns") == ["a hat", "pen", "pen"]


def test_a_batch_groups_overlapping_hours_as_one_project_does(tmp_path):
    paths = [tmp_path / "delhi.csv", tmp_path / "london.csv"]
    for path, first, offset in zip(paths, (10, 5), ("+05:30", "+00:00"), strict=True):
        lines = (f"2031-01-01T{first + hour:02}:40:00{offset},1" for hour in range(8))
        path.write_text("\n".join(["at,n", *lines]))
    step = {"step": "aggregate", "by": ["at"], "period": "hour", "summaries": SUM}
    (recipe := tmp_path / "recipe.json").write_text(json.dumps({"format": 1, "steps": [step]}))
    run_batch(recipe, paths, tmp_path / "out")
    parts = [pd.read_csv(part) for part in (tmp_path / "out" / "data").iterdir()]
    assert pd.concat(parts)["n_sum"].tolist() == [2] * 8

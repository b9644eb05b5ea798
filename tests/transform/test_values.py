"""Known answers of the steps on values and of those that make columns."""

import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench
from tests.support import cells, project_of
from workbench.errors import WorkbenchError


def after(step, **columns):
    project = project_of(**columns)
    project.apply(step)
    return project


def test_plain_text_is_never_read_as_a_pattern():
    step = {"step": "find_replace", "columns": ["a"], "find": "a.(", "replace": r"\1"}
    assert cells(after(step, a="a.(b|ab(|A.("), "a") == [r"\1b", "ab(", "A.("]
    assert cells(after(step | {"match_case": False}, a="A.("), "a") == [r"\1"]


def test_a_unit_that_was_stripped_stays_away():
    project = after({"step": "find_replace", "columns": ["a"], "find": " kg"}, a="2 kg|4 kg|")
    project.apply({"step": "impute", "columns": ["a"]})
    assert cells(project, "a") == ["2", "4", "3"]


def test_a_pattern_reuses_its_brackets_and_spares_gaps():
    step = {"step": "find_replace", "columns": ["a"], "pattern": True}
    step |= {"find": r"(\pL+)[,/] ?(\pL+)", "replace": r"\2 \1"}
    assert cells(after(step, a="Osei, Bé|N/A|"), "a") == ["Bé Osei", "N/A", ""]
    for fault in ({"find": "("}, {"replace": r"\3"}):
        with pytest.raises(WorkbenchError, match=r"cannot be used|first brackets"):
            after(step | fault, a="x")


@pytest.mark.parametrize(
    ("decimals", "values", "rounded"),
    [
        (2, "2.675|-1.005|2.50|0.001|tall|1|2|3", "2.68|-1.01|2.50|0|tall|1|2|3"),
        (0, "2,5 kg|3,49 kg|-0,2 kg", "3 kg|3 kg|0 kg"),
        (-3, "$1,500.25|$22,499.00", "$2,000|$22,000"),
    ],
)
def test_rounding_is_as_on_paper_and_in_the_columns_own_way(decimals, values, rounded):
    step = {"step": "round_numbers", "columns": ["a"], "decimals": decimals}
    assert cells(after(step, a=values), "a") == rounded.split("|")


@pytest.mark.parametrize(
    ("how", "values", "converted"),
    [
        ({"to": "number"}, "1,200.5|many|7", "1200.5|many|7"),
        (
            {"to": "date", "order": "dmy"},
            "20310704|04/07/2031|20311340",
            "2031-07-04|2031-07-04|20311340",
        ),
        (
            {"to": "date", "dates": "spreadsheet"},
            "48033|48033.5|3",
            "2031-07-04|2031-07-04 12:00:00|3",
        ),
        (
            {"to": "date", "dates": "unix"},
            "1940889600|0",
            "2031-07-04 00:00:00|1970-01-01 00:00:00",
        ),
        ({"to": "true_false"}, "Yes|n|maybe|", "true|false|maybe|"),
    ],
)
def test_a_cell_that_will_not_convert_stays(how, values, converted):
    project = after({"step": "convert_type", "columns": ["a"], **how}, a=values)
    assert cells(project, "a") == converted.split("|")


def test_the_preview_names_what_will_not_convert():
    draft = project_of(a="1,200.5|many|7").preview({"step": "convert_type", "columns": ["a"]})
    assert draft.notes == ("1 value in a will not convert, such as “many”.",)


def test_moving_never_writes_over_a_value():
    project = project_of(a="x|y||N/A", b="|kept||")
    step = {"step": "move_values", "column": "a", "to": "b"}
    assert project.preview(step).notes == ("1 value not moved, as b already has one.",)
    project.apply(step)
    assert (cells(project, "a"), cells(project, "b")) == (
        ["", "y", "", "N/A"],
        ["x", "kept", "", ""],
    )


def test_swapping_where_a_condition_holds():
    step = {"step": "move_values", "column": "low", "to": "high", "action": "swap"}
    project = after(step | {"where": "low > high"}, low="1|9|", high="5|2|3")
    assert (cells(project, "low"), cells(project, "high")) == (["1", "2", ""], ["5", "9", "3"])


@pytest.mark.parametrize(
    ("how", "first", "second"),
    [
        ({"separator": " "}, "Anna|Bo|", "Maria  Rossi||"),
        ({"separator": " ", "from_end": True}, "Anna Maria|Bo|", "Rossi||"),
        ({"by": "pattern", "separator": "n+|o"}, "A|B|", "a Maria  Rossi||"),
        ({"by": "length", "length": 3}, "Ann|Bo|", "a Maria  Rossi||"),
    ],
)
def test_splitting_loses_nothing(how, first, second):
    project = after(
        {"step": "split_column", "column": "a", **how}, a="Anna Maria  Rossi|Bo|", z="||"
    )
    assert project.table.names == ["a", "a_1", "a_2", "z"]
    assert (cells(project, "a_1"), cells(project, "a_2")) == (first.split("|"), second.split("|"))


@pytest.mark.parametrize("pattern", ["x*", r"\b", "^", "a|$"])
def test_a_pattern_of_no_width_cannot_cut(pattern):
    with pytest.raises(WorkbenchError, match="at least one character"):
        after(
            {"step": "split_column", "column": "a", "by": "pattern", "separator": pattern}, a="a b"
        )


def test_pieces_are_read_as_a_file_would_be():
    step = {"step": "split_column", "column": "a", "separator": ";", "keep": False}
    project = after(step | {"names": ["size", "code"]}, a="1,5;007|22,25;012", b="x|y")
    assert project.to_pandas().to_dict("list") == {
        "size": [1.5, 22.25], "code": ["007", "012"], "b": ["x", "y"],
    }  # fmt: skip


def test_extracting_gives_a_column_for_each_pair_of_brackets():
    step = {"step": "extract", "column": "a", "pattern": r"[(]\((\d+)(?:-)(?P<x>\pL)"}
    project = after(step, a="((12-é|none")
    assert (cells(project, "a_1"), cells(project, "a_2")) == (["12", ""], ["é", ""])
    assert cells(after(step | {"pattern": r"\d+"}, a="about 40 beds"), "a_1") == ["40"]


def test_merging_skips_gaps():
    step = {"step": "merge_columns", "columns": ["b", "a"], "separator": ", ", "name": "c"}
    columns = {"a": "x||N/A|w", "b": "y|z||"}
    assert cells(after(step, **columns), "c") == ["y, x", "z", "", "w"]
    assert cells(after(step | {"take": "first"}, **columns), "c") == ["y", "z", "", "w"]


def test_a_computed_column_keeps_its_type():
    project = project_of(mass="72 kg|80 kg|", height="180|0|170", seen="2031-02-28||2031-12-31")
    for name, formula in {
        "bmi": "round(mass / (height / 100) ^ 2, 1)",
        "twice": "height * 2",
        "next": "seen + 1",
        "tall": "height > 175",
        "sum": "0.1 + 0.2",
    }.items():
        project.apply({"step": "compute_column", "name": name, "formula": formula})
    assert {
        name: (str(project.table[name].cells.type), *cells(project, name))
        for name in ("bmi", "twice", "next", "tall", "sum")
    } == {
        "bmi": ("double", "22.2", "", ""),
        "twice": ("int64", "360", "0", "340"),
        "next": ("date32[day]", "2031-03-01", "", "2032-01-01"),
        "tall": ("bool", "true", "false", "false"),
        "sum": ("double", "0.3", "0.3", "0.3"),
    }


def test_setting_values_keeps_the_columns_way_and_the_cells_without_a_result():
    step = {"step": "set_values", "column": "h", "formula": "h / 100", "where": "h > 3"}
    assert cells(after(step, h="1,80 m|175 m|tall|1,5 m"), "h") == [
        "1,80 m",
        "1,75 m",
        "tall",
        "1,5 m",
    ]
    step = {"step": "set_values", "column": "a", "where": {"column": "b", "value": "x"}}
    assert cells(after(step, a="1|2", b="x|y"), "a") == ["", "2"]


def test_a_later_file_gets_the_type_that_was_learned():
    entry = project_of(a="1|2").apply({"step": "compute_column", "name": "b", "formula": "a / 2"})
    later = entry.step.apply(project_of(a="2|4").table, entry.learned)
    assert str(later["b"].cells.type) == "double"


def test_an_unknown_value_is_not_otherwise():
    cases = [
        {"column": "age", "test": "less", "value": 18, "then": "child"},
        {"formula": "age < 65", "then": "adult"},
    ]
    project = after(
        {"step": "conditional_column", "cases": cases, "otherwise": "senior"}, age="5|18|70|"
    )
    assert cells(project, "label") == ["child", "adult", "senior", ""]


def test_age_counts_birthdays():
    born = "2000-02-29|2000-03-01|2000-03-02|2031-03-02|"
    project = after({"step": "age", "column": "born", "day": "2031-03-01"}, born=born)
    assert cells(project, "age") == ["31", "31", "30", "", ""]
    project = after(
        {"step": "age", "column": "born", "at": "seen"}, born="1990-05-05", seen="2000-05-04"
    )
    assert cells(project, "age") == ["9"]


def test_today_is_recorded():
    entry = project_of(born="2000-01-01").apply({"step": "age", "column": "born"})
    assert entry.step.to_json()["day"] == datetime.date.today().isoformat()


def test_date_parts_go_by_the_day_as_written():
    parts = ["weekday", "week", "quarter", "is_weekend", "hour"]
    project = after(
        {"step": "date_parts", "column": "d", "parts": parts}, d="2027-01-03T23:30-05:00|2031-07-04"
    )
    assert [cells(project, f"d_{part}") for part in parts] == [
        ["Sunday", "Friday"], ["53", "27"], ["1", "3"], ["true", "false"], ["23", ""],
    ]  # fmt: skip


def test_an_unsettled_day_order_is_never_guessed():
    with pytest.raises(WorkbenchError, match="day first or month first"):
        after({"step": "date_parts", "column": "d"}, d="04/07/2031|05/07/2031")


def test_dates_from_parts():
    project = project_of(y="2031|2031|2031|31|2031", m="2|Sept|4|1|", d="28|1|31|1|1")
    step = {"step": "date_from_parts", "year": "y", "month": "m", "day": "d"}
    assert project.preview(step).notes == ("2 rows with no such date, such as “2031 4 31”.",)
    project.apply(step)
    assert cells(project, "date") == ["2031-02-28", "2031-09-01", "", "", ""]


def test_a_date_with_its_time():
    project = after(
        {"step": "date_with_time", "date": "d", "time": "t"},
        d=["2031-07-04"] * 5,
        t="18.00.00|9:30 pm|7am|25:00|",
    )
    times = ["18:00:00", "21:30:00", "07:00:00"]
    assert cells(project, "date_time") == [*(f"2031-07-04 {time}" for time in times), "", ""]


@pytest.mark.parametrize(
    ("column", "test", "value", "rows"),
    [
        ("n", "is", "5", [1, 2]),
        ("n", "is_not", "5", [3, 4]),
        ("n", "at_least", "6", [3]),
        ("t", "is", "Rome", [1, 3]),
        ("t", "contains", "ROM", [1, 2, 3]),
        ("t", "lacks", "rom", [4]),
        ("t", "matches", "r.*", [2]),
        ("t", "missing", None, [4]),
        ("d", "at_most", "2031-07-04", [1, 2]),
        ("d", "is", "4 Jul 2031", [1, 2]),
    ],
)
def test_conditions(column, test, value, rows):
    project = after(
        {
            "step": "filter_rows",
            "action": "keep",
            "where": {"column": column, "test": test, "value": value},
        },
        n="5|5.0|10|",
        t="Rome|rome| Rome|N/A",
        d="2031-07-04|2031-07-04 18:00|2031-07-05|",
    )
    assert project.table.rows.ids.tolist() == rows


def test_removing_spares_the_rows_that_cannot_be_judged():
    project = project_of(n="1|9|", t="a|b|c")
    step = {
        "step": "filter_rows",
        "action": "remove",
        "where": ["n < 5", 't = "z"'],
        "match": "any",
    }
    assert project.preview(step).notes[0].startswith("1 row kept")
    project.apply(step)
    assert cells(project, "t") == ["b", "c"]


@given(st.lists(st.tuples(st.sampled_from([1.0, 2.0, 10.0, None]), st.integers(-3, 3)), min_size=1))
def test_sorting_agrees_with_pandas(rows):
    frame = pd.DataFrame(rows, columns=["a", "b"]).astype({"a": float})
    project = workbench.open(frame)
    project.apply({"step": "sort_rows", "by": [{"column": "a", "order": "descending"}, "b"]})
    expected = frame.sort_values(["a", "b"], ascending=[False, True], kind="stable")
    assert (project.table.rows.ids - 1).tolist() == expected.index.tolist()


def test_equal_numbers_tie_however_they_are_written():
    project = after({"step": "sort_rows", "by": ["a", "b"]}, a="5|5.0|5|N/A|", b="3|2|1|9|8")
    assert cells(project, "b") == ["1", "2", "3", "8", "9"]


def test_renaming_items_touches_only_their_lists():
    step = {"step": "rename_items", "columns": ["a"], "mapping": {"nut": "nuts", "none": ""}}
    project = after(step, a=["latex; nut", "nut;nuts", "egg ;latex", "none", "peanut; none; egg"])
    assert cells(project, "a") == ["latex; nuts", "nuts", "egg ;latex", "", "peanut; egg"]


def test_items_become_rows_and_the_first_keeps_the_id():
    project = after({"step": "items_to_rows", "column": "a"}, a="x; y||z", b="1|2|3")
    assert (cells(project, "a"), cells(project, "b")) == (["x", "y", "", "z"], ["1", "1", "2", "3"])
    assert project.table.rows.ids[[0, 2, 3]].tolist() == [1, 2, 3]


def test_items_become_columns_learned_from_training_rows():
    project = project_of(a="x;y|y;y||z;y", part="a|a|a|b")
    project.apply({"step": "split", "method": "by_value", "column": "part", "test_value": "b"})
    project.apply({"step": "items_to_columns", "column": "a"})
    assert project.table.names == ["a", "a_y", "a_x", "part", "split"]
    assert cells(project, "a_x") == ["1", "0", "", "0"]

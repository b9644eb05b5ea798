"""Known answers of the steps that combine and reshape tables."""

import hashlib

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench
from tests.support import cells, contents, project_of
from workbench.engine.step import parse_step
from workbench.errors import WorkbenchError
from workbench.transform.joins.append import Append


@pytest.fixture
def second(tmp_path):
    def second(text):
        (path := tmp_path / "second.csv").write_bytes(text.encode())
        return str(path)

    return second


def columns(project):
    return {name: "|".join(cells(project, name)) for name in project.table.names}


def test_a_join_says_what_will_match(second):
    project = project_of(ward="A|B|c||Z", floor="1|2|3|4|5")
    wards = second("code,floor,head\nA,1.0,Ito\nB,7,Roy\nB,2,Sen\nC,3,Uhl\n,9,Nobody\n")
    draft = project.preview(
        {"step": "join", "table": wards, "on": {"column": "ward", "there": "code"}}
    )
    assert draft.notes == (
        "2 of 5 rows matched.",
        "2 rows found no match, such as “c”.",
        "1 of them would if letter case were ignored.",
        "1 row with a gap in the key.",
        "1 row matched several, giving 2.",
        "2 rows of second.csv matched nothing.",
        "1 conflict in floor, such as “2” here and “7” there.",
    )
    project.commit(draft)
    assert columns(project) == {
        "ward": "A|B|B|c||Z",
        "floor": "1|2|2|3|4|5",
        "floor_2": "1.0|7|2|||",
        "head": "Ito|Roy|Sen|||",
    }


_ROWS = st.lists(st.tuples(st.sampled_from("ab"), st.integers(2, 4)), min_size=1, max_size=8)


@settings(max_examples=25)
@given(_ROWS, _ROWS, st.sampled_from([("all", "left"), ("matched", "inner"), ("both", "outer")]))
def test_joins_agree_with_pandas(left, right, kind):
    left, right = (
        pd.DataFrame(rows, columns=["k", "n"]).assign(**{name: range(2, len(rows) + 2)})
        for rows, name in ((left, "x"), (right, "y"))
    )
    project = workbench.open(left)
    project.apply({"step": "join", "table": right, "on": ["k", "n"], "keep": kind[0]})
    expected = (
        left.merge(right, on=["k", "n"], how=kind[1]).convert_dtypes().astype("string").fillna("")
    )
    assert sorted(project.to_pandas(text=True).to_numpy().tolist()) == sorted(
        expected.to_numpy().tolist()
    )
    assert len(set(project.table.rows.ids)) == len(expected)


def test_keys_match_by_what_they_mean(second):
    project = project_of(day="2031-07-19|2031-07-04", n="5| 70")
    other = second("Day;N;x\n19.07.2031;5,0;a\n04.07.2031;70,00;b\n")
    project.apply({"step": "look_up", "table": other, "on": ["day", "n"]})
    assert cells(project, "x") == ["a", "b"]


def test_a_look_up_never_guesses_and_never_overwrites_unasked(second):
    project = project_of(zip="1|2|3|4", city="||Mine|")
    cities = second("zip,city\n1,Rome\n1,Rome\n1,\n2,Oslo\n2,Lima\n3,Pisa\n")
    step = {"step": "look_up", "table": cities, "on": "zip"}
    assert "1 row with several answers for city." in project.preview(step).notes
    for shared, expected in (("fill", "Rome||Mine|"), ("overwrite", "Rome||Pisa|")):
        assert cells(project.preview(step | {"shared": shared}).table, "city") == expected.split(
            "|"
        )


def test_the_second_table_lives_on_without_its_file(second, open_text, tmp_path):
    project, text = open_text("k\na\nb\n"), "k,v\na,007\n"
    first = project.apply({"step": "recase", "columns": ["k"], "case": "lower"})
    entry = project.apply({"step": "join", "table": second(text), "on": "k"})
    assert entry.step.table.sha256 == hashlib.sha256(text.encode()).hexdigest()
    assert str(tmp_path) not in str(entry.step.to_json())
    project.save(tmp_path / "work.wbp")
    second("k,v\na,changed\n")
    reopened = workbench.open(tmp_path / "work.wbp")
    reopened.delete_step(first)
    assert cells(reopened, "v") == ["007", ""]


def test_a_damaged_copy_is_refused(second):
    step = parse_step({"step": "append", "table": second("k\na\n")}).to_json()
    step["table"]["data"] = step["table"]["data"][:200]
    with pytest.raises(WorkbenchError, match="damaged"):
        project_of(k="b").apply(step)


def test_appended_rows_read_as_the_table_does(second):
    project = project_of(seen="07/19/2031", unit_price="1.5", town="Rome", mine="m")
    other = second(
        "City;Unit Price;SEEN;extra\nOslo;1.234,25;04/07/2031;x\nNULL;2,5;19/07/2031;y\n"
    )
    named = [{"column": "town", "there": "City"}]
    draft = project.preview(
        {"step": "append", "table": other, "named": named, "source_column": "from"}
    )
    assert draft.notes == (
        "3 columns matched.",
        "Only here: mine.",
        "Only there, and added: extra.",
    )
    project.commit(draft)
    assert columns(project) == {
        "seen": "07/19/2031|07/04/2031|07/19/2031",
        "unit_price": "1.5|1,234.25|2.5",
        "town": "Rome|Oslo|",
        "mine": "m||",
        "extra": "|x|y",
        "from": "|second.csv|second.csv",
    }


_MEASURED = st.lists(
    st.tuples(st.sampled_from("abc"), st.none() | st.integers(-999, 999).map(lambda n: n / 10)),
    min_size=1,
)


@settings(max_examples=25)
@given(_MEASURED)
def test_summaries_agree_with_pandas(rows):
    frame = pd.DataFrame([*rows, ("a", 2.5)], columns=["k", "v"])
    by = frame.groupby("k").v
    expected = {
        "sum": by.sum(min_count=1), "deviation": by.std(ddof=0), "distinct": by.nunique(),
        **{name: by.agg(name) for name in ("mean", "median", "min", "max", "count")},
        "first": by.first(), "last": by.last(),
    }  # fmt: skip
    project = workbench.open(frame)
    summaries = [{"summary": name, "column": "v", "name": name} for name in expected]
    project.apply({"step": "aggregate", "by": "k", "summaries": summaries})
    for name, values in expected.items():
        assert project.table[name].numbers == pytest.approx(
            values.to_numpy(), nan_ok=True, abs=1e-9
        )


def test_days_become_months():
    project = project_of(
        day="2031-02-01|2031-01-31|2031-01-02|2031-01-09", paid="1|0.1|0.2|", by="x|z|y|z"
    )
    summaries = [{"summary": "rows"}, {"summary": "sum", "column": "paid"}]
    summaries += [{"summary": name, "column": "by"} for name in ("mode", "list")]
    project.apply({"step": "aggregate", "by": "day", "period": "month", "summaries": summaries})
    assert columns(project) == {
        "day": "2031-01-01|2031-02-01", "rows": "3|1", "paid_sum": "0.3|1",
        "by_mode": "z|x", "by_list": "z; y|x",
    }  # fmt: skip
    assert project.ledger().action[0] == "table_replaced"


def test_a_total_is_not_given_while_a_value_is_unreadable():
    project = project_of(n="1|2|3|4|five")
    step = {"step": "aggregate", "summaries": {"summary": "sum", "column": "n"}}
    with pytest.raises(WorkbenchError, match="“five”"):
        project.apply(step)
    project.apply(step | {"skip_unreadable": True})
    assert columns(project) == {"n_sum": "10"}


def test_a_groups_id_outlasts_a_change_to_an_earlier_step():
    project = project_of(k="a|b|c|b")
    first = project.apply({"step": "delete_rows", "rows": [3]})
    project.apply({"step": "aggregate", "by": "k", "summaries": {"summary": "rows"}})
    b = project.table.rows.ids[1]
    project.edit_step(first, {"step": "delete_rows", "rows": [1, 2]})
    assert (cells(project, "k")[0], project.table.rows.ids[0]) == ("b", b)


def test_pivot_undoes_unpivot():
    project = project_of(who="x|y", a="007|", b="2.50|3")
    wide = columns(project)
    project.apply({"step": "unpivot", "columns": ["b", "a"]})
    assert columns(project) == {"who": "x|x|y|y", "name": "a|b|a|b", "value": "007|2.50||3"}
    project.apply({"step": "pivot", "names_from": "name", "values_from": "value"})
    assert columns(project) == wide


def test_a_pivot_drops_no_value_unasked():
    project = project_of(who="x|x|y", year="2030|2030|2031", n="2|3|4")
    step = {"step": "pivot", "names_from": "year", "values_from": "n"}
    with pytest.raises(WorkbenchError, match="1 cell would get several values"):
        project.apply(step)
    project.apply(step | {"summary": "sum"})
    assert columns(project) == {"who": "x|y", "2030": "5|", "2031": "|4"}


@pytest.mark.parametrize(
    "step",
    [
        {"step": "aggregate", "by": "k", "summaries": {"summary": "rows"}},
        {"step": "pivot", "by": "k", "names_from": "part", "values_from": "n"},
        {"step": "append", "table": pd.DataFrame({"k": ["z"], "split": ["train"]})},
        {"step": "join", "table": pd.DataFrame({"k": ["z"]}), "on": "k", "keep": "both"},
    ],
    ids=lambda step: step["step"],
)
def test_nothing_mixes_the_parts_of_a_split(step):
    project = project_of(k="a|a", n="2|3", part="x|y")
    project.apply({"step": "split", "method": "by_value", "column": "part", "test_value": "y"})
    before = contents(project.table)
    with pytest.raises(WorkbenchError, match="before the split"):
        project.apply(step)
    assert contents(project.table) == before


def test_a_runaway_join_is_refused():
    many = pd.DataFrame({"k": ["a"] * 5_000})
    with pytest.raises(WorkbenchError, match="25,000,000 rows"):
        workbench.open(many).apply({"step": "join", "table": many, "on": "k"})


@pytest.mark.parametrize("given", [str, lambda path: {"file": str(path)}])
@pytest.mark.parametrize("step", [{"step": "append"}, {"step": "look_up", "on": "k"}])
def test_only_the_user_can_have_a_file_read(step, given, tmp_path):
    path = tmp_path / "private.csv"
    path.write_text("k,secret\na,1\n")
    with pytest.raises(WorkbenchError, match="may only hold a copy"):
        parse_step(step | {"table": given(path)}, may_read=False)
    stored = parse_step(step | {"table": given(path)})
    assert parse_step(stored.to_json(), may_read=False) == stored
    assert stored.data_held(is_fitted=False) == "a copy of private.csv"


def test_a_summary_is_described_by_what_it_works_out():
    step = {"step": "aggregate", "summaries": [{}, {"summary": "mean", "column": "n"}]}
    figures = "number of rows and mean of n"
    assert parse_step(step).describe() == f"Summarised all rows in one: {figures}"
    assert parse_step(step | {"by": "k"}).describe() == f"Summarised the rows for each k: {figures}"


def test_an_unpivot_that_would_not_fit_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr("workbench.transform.reshaping.MAX_UNPIVOT_CELLS", 3)
    with pytest.raises(WorkbenchError, match="repeat 1 column over 4 rows"):
        project_of(k="a|b", x="1|2", y="3|4").apply({"step": "unpivot", "columns": ["x", "y"]})


@pytest.mark.parametrize("step", ["items_to_rows", "items_to_columns"])
def test_a_column_without_lists_is_not_split(step):
    with pytest.raises(WorkbenchError, match="No lists were found"):
        project_of(city="Rome |Oslo").apply({"step": step, "column": "city"})


def test_opening_a_project_never_reads_a_file_that_it_names(tmp_path, monkeypatch):
    private = tmp_path / "private.csv"
    private.write_text("k\nsecret\n")
    project = project_of(k="a|b")
    project.apply({"step": "append", "table": private})
    with monkeypatch.context() as edit:
        edit.setattr(Append, "to_json", lambda _: {"step": "append", "table": str(private)})
        edit.setattr("workbench.project.stored_history.references_in", lambda *_: {})
        project.save(tmp_path / "edited.wbp")
    with pytest.raises(WorkbenchError, match=r"may only hold a copy|damaged"):
        workbench.open(tmp_path / "edited.wbp")


def test_a_transposed_table_is_read_afresh_and_turns_back(open_text):
    project = open_text("measure,2030,2031\nmass,12.5,13\ncode,007,010\nmass,,4\n,x,y\n")
    project.apply({"step": "transpose", "names_from": "measure"})
    table = project.table
    assert table.names == ["measure", "mass", "code", "mass_2", "row_4"]
    assert [cells(table, name) for name in table.names[:4]] == [
        *(["2030", "2031"], ["12.5", "13"], ["007", "010"], ["", "4"])
    ]
    assert table["mass"].meaning.type == "number"
    project.apply({"step": "transpose", "names_from": "measure"})
    assert cells(project.table, "2030") == ["12.5", "007", "", "x"]


def test_a_long_table_is_not_transposed(open_text):
    with pytest.raises(WorkbenchError, match="2,001 columns"):
        open_text("a,b\n" + "1,2\n" * 2001).apply({"step": "transpose"})


def test_rows_are_numbered_in_their_present_order_as_an_identifier(open_text):
    project = open_text("name\nCy\nAda\nBo\n")
    project.apply({"step": "sort_rows", "by": ["name"]})
    project.apply({"step": "number_rows", "start": 100})
    assert project.table.names == ["row_number", "name"]
    assert cells(project.table, "row_number") == ["100", "101", "102"]
    assert project.table["row_number"].meaning.role == "identifier"


def test_training_rows_are_numbered_before_test_rows(open_text):
    project = open_text("name,part\nCy,t\nAda,a\nBo,t\nDi,a\nEd,a\n")
    project.apply({"step": "split", "method": "by_value", "column": "part", "test_value": "t"})
    project.apply({"step": "number_rows"})
    assert cells(project.table, "row_number") == ["4", "1", "5", "2", "3"]

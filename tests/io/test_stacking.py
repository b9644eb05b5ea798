import csv
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench
from tests.io.support import remarks_of, rows_of, workbook
from tests.support import NO_SUCH_FILE
from workbench.errors import WorkbenchError
from workbench.io.options import ReadOptions
from workbench.project.companions import COMPANIONS, companion_path
from workbench.project.verifying import verify


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def folder(files):
        for name, content in files.items():
            (path := Path("months", name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return "months"

    return folder


def test_files_of_any_kind_stack_by_column_name_in_natural_order(folder):
    place = folder(
        {
            "week10.xlsx": workbook(Sales=[["qty", "item", "note"], [9, "pin", "late"]]),
            "week2.csv": "Sales\n\nQty;Item\n007;nut\n".encode("utf-16"),
            "week1.csv": "item,qty\nbolt,4\n",
            "README.txt": "About these files",
            "~$week10.xlsx": "lock",
            "week3.csv": "",
        }
    )
    project = workbench.open(place)
    assert rows_of(project) == [
        ["item", "qty", "note", "file"],
        ["bolt", "4", "", "week1.csv"],
        ["nut", "007", "", "week2.csv"],
        ["pin", "9", "late", "week10.xlsx"],
    ]
    assert project.source.account[0] == "3 files stacked"
    assert "separated by semicolons (week2.csv)" in project.source.account
    notices = " ".join(project.notices)
    assert "no “note” in “week1.csv” and “week2.csv”" in notices
    assert "README.txt" in notices
    assert "empty: “week3.csv”" in notices


def test_a_glob_and_a_list_choose_files_and_name_them_within_their_folder(folder):
    folder({"a/x.csv": "n,file\n1,p\n", "b/x.csv": "n,file\n2,q\n", "b/y[1].csv": "n\n3\n"})
    expected = [["n", "file", "file_2"], ["1", "p", "a/x.csv"], ["2", "q", "b/x.csv"]]
    assert rows_of(workbench.open("months/**/x.csv")) == expected
    twice = ["months/b/x.csv", Path("months/a/x.csv"), "months/b/../b/x.csv"]
    assert rows_of(workbench.open(twice)) == expected
    assert rows_of(workbench.open("months/b/y[1].csv")) == [["n"], ["3"]]


@pytest.mark.parametrize(
    ("files", "origin", "cause"),
    [
        (
            {"a.csv": "item,qty\nnut,1\n", "b.csv": "town,size\nEly,2\n"},
            "months",
            "not stack.*town",
        ),
        ({"a.csv": "n\n1\n", "b.parquet": "PAR1\x15"}, "months", "months/b.parquet: it is dam"),
        ({"a.csv": "n\n1\n"}, "months/*.tsv", "no file has or matches"),
        ({"a.csv": "n\n1\n"}, ["months/a.csv", "months/b.csv"], f"b.csv: {NO_SUCH_FILE}"),
        ({"may/a.csv": "n\n1\n"}, "months", "holds no table. For its subfolders"),
        ({}, [], "at least one"),
    ],
)
def test_what_does_not_stack_is_refused_with_the_cause(folder, files, origin, cause):
    folder(files)
    with pytest.raises(WorkbenchError, match=cause):
        workbench.open(origin)


def test_files_that_disagree_on_numbers_or_dates_are_not_guessed_at(folder):
    files = {
        "de.csv": "cost;day\n1,5;25/03/2026\n2,250;04/05/2026\n",
        "us.csv": 'cost,day\n1.5,03/25/2026\n"2,250",04/05/2026\n',
    }
    project = workbench.open(folder(files))
    assert project.to_pandas()["cost"].tolist() == ["1,5", "2,250", "1.5", "2,250"]
    assert project.table["day"].meaning.date_order is None
    assert "decimal commas in “de.csv”, but decimal points in “us.csv”" in project.notices[0]
    assert "the day first in “de.csv”, but the month first in “us.csv”" in project.notices[1]


def test_one_file_settles_what_another_leaves_open(folder):
    files = {"a.csv": "cost;day\n1,5;25/03/2026\n", "b.csv": "cost;day\n2,250;04/05/2026\n"}
    frame = workbench.open(folder(files)).to_pandas()
    assert frame["cost"].tolist() == [1.5, 2.25]
    assert frame["day"][1] == pd.Timestamp("2026-05-04")
    other_program = folder({"a.csv": "cost,day\n1.5,25/03/2026\n"})
    assert workbench.open(other_program).to_pandas()["cost"].tolist() == ["1.5", "2,250"]


def test_narrow_floats_keep_their_text_beside_wide_ones(folder):
    frame = pd.DataFrame({"x": [0.1]})
    files = {f"{kind}.parquet": frame.astype(kind).to_parquet() for kind in ("float32", "float64")}
    assert workbench.open(folder(files)).to_pandas()["x"].tolist() == [0.1, 0.1]


def test_each_files_total_is_found_and_its_removal_replays_on_more_files(folder):
    def month(n):
        lines = [f"bolt,{n},2.5", "nut,7,1.5", "pin,12,4.5", f"Total,{19 + n},8.5"]
        return "\n".join(["item,qty,cost", *lines])

    project = workbench.open(folder({"1.csv": month(1), "2.csv": month(2)}))
    assert list(remarks_of(project).values()) == [[4, 8]]
    project.accept("likely")
    later = workbench.open(folder({"3.csv": month(3)}))
    later.replay(project.recipe())
    assert later.to_pandas()["item"].tolist() == ["bolt", "nut", "pin"] * 3


def test_next_months_file_is_no_drift(folder):
    lines = "item,qty\n" + "bolt,4\nnut,7\n" * 25
    project = workbench.open(folder(dict.fromkeys(["jan.csv", "feb.csv", "mar.csv"], lines)))
    later = project.refresh(folder({"apr.csv": lines}))
    assert len(later.table) == 200
    assert [finding.title for finding in later.check() if finding.kind == "drift"] == []


def test_copies_are_named_and_an_earlier_export_is_not_stacked_again(folder):
    project = workbench.open(folder({"a.csv": "n,m\n1,2\n", "a (1).csv": "n,m\n1,2\n"}))
    assert "copies of one file" in project.notices[0]
    project.export("months/all.csv")
    again = workbench.open("months")
    assert rows_of(again) == rows_of(project)
    assert "itself stacked from these files: “all.csv”" in again.notices[-1]


def test_a_stack_verifies_guards_its_files_and_reopens_without_them(folder):
    project = workbench.open(folder({"a.csv": "item,qty\n nut,1\n", "b.csv": "item,qty\npin,2\n"}))
    project.accept("sure")
    with pytest.raises(WorkbenchError, match="would be lost"):
        project.export("months/a.csv", replace_source=True)
    project.export_all("out.csv", {"ledger": "ledger.csv"})
    assert verify("months", "ledger.csv", "out.csv")
    project.save("kept.wbp")
    Path("months").rename("gone")
    reopened = workbench.open("kept.wbp")
    assert rows_of(reopened) == rows_of(project)
    assert reopened.source.files == project.source.files
    assert len(reopened.read_again(ReadOptions(header=False)).table) == 4


CELLS = st.sampled_from(["007", "1.50", "NA", " x ", "é", "1,2", "2026-01-02"])
FILES = st.tuples(st.permutations("abc"), st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=3))


@settings(max_examples=10)
@given(st.lists(FILES, min_size=1, max_size=3))
def test_every_cell_keeps_its_text_its_column_and_its_file(tmp_path_factory, files):
    place, expected = tmp_path_factory.mktemp("stack"), []
    for number, (names, rows) in enumerate(files):
        with (place / f"{number}.csv").open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file).writerows([names, *rows])
        expected += [dict(zip(names, row, strict=True), file=f"{number}.csv") for row in rows]
    project = workbench.open(place, header=True, separator=",")
    assert project.to_pandas(text=True).to_dict("records") == expected


def test_an_export_into_the_folder_is_left_out_with_all_its_companions(folder):
    place = folder({"may.csv": "item,qty\nbolt,4\n", "june.ledger.csv": "item,qty\nnut,7\n"})
    project = workbench.open(place)
    project.add_summary({"step": "aggregate", "by": "item", "summaries": {"summary": "rows"}})
    project.export_all("months/all.csv")
    for name in COMPANIONS:
        companion_path(Path("months/all.csv"), name).write_text("something,else\n1,2\n")
    assert rows_of(workbench.open(place)) == rows_of(project)
    assert len(project.table) == 2


def test_a_stack_refreshed_with_one_file_still_names_it(folder):
    project = workbench.open(folder({"may.csv": "item,qty\nbolt,4\n"}))
    Path("june.csv").write_text("item,qty\nnut,7\n")
    assert rows_of(project.refresh("june.csv"))[1:] == [["nut", "7", "june.csv"]]

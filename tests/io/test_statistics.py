from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import workbench
from tests.io.support import read, refusal, rows_of
from workbench import progress
from workbench.errors import CancelledError
from workbench.io.statistics.dates import temporal
from workbench.table.arrays import as_text


@pytest.fixture
def survey(tmp_path):
    frame = pd.DataFrame(
        {
            "mood": [3, 1, 9, 2, None],
            "age": [34, 99, 51, -1, 28],
            "zip": ["00417", "XX", "", "01100", "00073"],
        }
    )
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "survey.sav",
        column_labels={"mood": "How do you feel?", "age": "Age"},
        variable_value_labels={
            "mood": {1: "Sad", 2: "N/A", 3: "Très bien", 9: "Refused"},
            "age": {99: "Refused"},
        },
        missing_ranges={"mood": [9], "age": [99, {"lo": -9, "hi": -1}], "zip": ["XX"]},
        variable_measure={"mood": "ordinal"},
    )
    return path


def test_spss_gives_its_labels_its_order_and_its_missing_values(survey, tmp_path):
    workbench.open(survey).save(tmp_path / "kept.wbp")
    project = workbench.open(tmp_path / "kept.wbp")
    assert project.to_pandas(text=True).to_dict("list") == {
        "mood": ["Très bien", "Sad", "Refused", "N/A", ""],
        "age": ["34", "99", "51", "-1", "28"],
        "zip": ["00417", "XX", "", "01100", "00073"],
    }
    mood, age, _ = project.table.columns
    assert (mood.meaning.description, age.meaning.description) == (
        "How do you feel?",
        "Age (99 = Refused)",
    )
    assert mood.meaning.levels == ("Sad", "N/A", "Très bien")
    assert [column.missing_count for column in project.table.columns] == [2, 2, 2]
    assert project.to_pandas()["age"].sum() == 34 + 51 + 28
    assert project.source.account == (
        "SPSS",
        "value labels shown in 1 column",
        "codes kept in 1 column",
        "declared missing values in 3 columns",
    )


def test_labels_can_be_had_everywhere_or_nowhere(survey):
    assert rows_of(workbench.open(survey, labels=False))[3][:2] == ["9", "51"]
    assert rows_of(workbench.open(survey, labels=True))[2][:2] == ["Sad", "Refused"]


def test_a_code_is_missing_in_a_stack_only_if_no_file_means_it(survey):
    (other := survey.with_name("more.csv")).write_text("mood,age,zip\nSad,99,00100\n")
    age = workbench.open([survey, other]).table["age"]
    assert (age.meaning.missing, age.meaning.description) == (("-1",), "Age (99 = Refused)")


def test_stata_keeps_its_kinds_of_missing_and_codes_that_share_a_label(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"pay": [1.5, "a", "b"], "job": [1, 2, "a"]}),
        path := tmp_path / "t.dta",
        variable_value_labels={"job": {1: "Other", 2: "Other", "a": "Not asked"}},
        missing_user_values={"pay": ["a", "b"], "job": ["a"]},
    )
    project = workbench.open(path)
    assert rows_of(project)[1:] == [["1.5", "Other (1)"], [".a", "Other (2)"], [".b", "Not asked"]]
    assert [column.missing_count for column in project.table.columns] == [2, 1]
    assert project.to_pandas()["pay"].sum() == 1.5


@pytest.mark.parametrize("version", [114, 118])
def test_stata_as_pandas_writes_it(tmp_path, version):
    day = pd.to_datetime(["2026-04-01", None])
    frame = pd.DataFrame({"x": np.float32([5.1, np.nan]), "day": day, "quarter": day, "week": day})
    dates = {"day": "td", "quarter": "tq", "week": "tw"}
    frame.to_stata(
        path := tmp_path / "t.dta", write_index=False, convert_dates=dates, version=version
    )
    project = workbench.open(path)
    assert rows_of(project)[1:] == [["5.1", "2026-04-01", "2026-04-01", "3444"], [""] * 4]
    assert "“week” (%tw) was not applied" in project.notices[0]


def test_sas_takes_its_labels_from_the_catalog_beside_it(tmp_path):
    # ReadStat's C library wrote these two, since pyreadstat writes neither kind.
    with ZipFile(Path(__file__).parents[1] / "fixtures" / "sas.zip") as files:
        path = files.extract("people.sas7bdat", tmp_path)
        assert "put formats.sas7bcat beside" in workbench.open(path).notices[0]
        files.extract("formats.sas7bcat", tmp_path)
    project = workbench.open(path)
    assert rows_of(project)[1:] == [
        ["Female", "1960-01-01"],
        ["Male", "1961-01-01"],
        [".R", "1960-01-02"],
    ]
    sex = project.table["sex"]
    assert (sex.meaning.description, sex.missing_count, project.notices) == ("Sex", 1, [])


def test_only_a_decision_empties_a_declared_missing_value(survey):
    project = workbench.open(survey)
    before = rows_of(project)
    project.accept("likely")
    assert rows_of(project) == before
    project.accept([f for f in project.check() if f.title.startswith("Gaps written as")])
    assert [row[1] for row in rows_of(project)] == ["age", "34", "", "51", "", "28"]


@pytest.mark.parametrize(
    ("program", "display", "number", "shown"),
    [
        ("SPSS", "EDATE10", 12219379200, "1970-01-01"),
        ("SPSS", "DATE11", 12219379260, "1970-01-01 00:01:00"),
        ("SPSS", "DATETIME23.2", 12219379200.25, "1970-01-01 00:00:00.250000"),
        ("SPSS", "TIME8", 90000, "25:00:00"),
        ("Stata", "%tdDD/NN/CCYY", -1, "1959-12-31"),
        ("Stata", "%tcHH:MM", 60000, "00:01:00"),
        ("Stata", "%tm", 14, "1961-03-01"),
        ("SAS", "DTDATE9", 86400, "1960-01-02 00:00:00"),
        ("SAS", "DATE9", 1e12, None),
        ("SAS", "DOLLAR8.2", 1, None),
    ],
)
def test_numbers_become_the_times_that_their_format_shows(program, display, number, shown):
    times = temporal(np.array([number], float), program, display)
    assert (times and as_text(times)[0].as_py()) == shown


def test_a_file_that_is_cut_short_or_in_another_encoding_says_so(survey):
    data = survey.read_bytes()
    assert "damaged" in refusal(data[:-30], "t.sav")
    assert "damaged" in refusal(b"a,b\n1,2\n", "t.sas7bdat")
    legacy = data.replace("Très".encode(), "Très ".encode("cp1252"))
    assert "encoding" in refusal(legacy, "t.sav")
    assert rows_of(read(legacy, "t.sav", encoding="cp1252"))[1][0] == "Très  bien"


def test_a_transport_file_must_be_one_whole_data_set(tmp_path):
    pyreadstat.write_xport(pd.DataFrame({"n": np.arange(30.0)}), path := tmp_path / "t.xpt")
    data = path.read_bytes()
    assert len(read(data, "t.xpt").table) == 30
    assert "cut short" in refusal(data[:-24], "t.xpt")
    assert "holds 2 data sets" in refusal(data + data[240:], "t.xpt")


def test_reading_can_be_cancelled(survey):
    def cancel(_):
        raise CancelledError

    with pytest.raises(CancelledError), progress.watched_by(cancel):
        workbench.open(survey)

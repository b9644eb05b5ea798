"""Dates and amounts as other countries and other programs write them."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from babel.dates import format_date

import workbench
from workbench.io.table_builder import build_table
from workbench.table.arrays import texts
from workbench.table.dates import parse_dates

DAYS = [dt.date(2026, month, month + 9) for month in range(1, 13)]


def column_of(*values):
    return build_table({"x": texts(values)}, None)["x"]


def days_in(*values):
    return parse_dates(texts(values), None).days.astype(str).tolist()


def project_of(**columns):
    return workbench.open(pd.DataFrame(columns))


@pytest.mark.parametrize(
    "language",
    ["de", "fr", "es", "pt", "pl", "cs", "hr", "ru", "fi", "hu", "tr", "ja", "ko", "vi", "he"],
)
def test_a_year_of_dates_is_read_in_any_language(language):
    written = [format_date(day, width, language) for width in ("full", "long") for day in DAYS]
    column = column_of(*written)
    assert column.meaning.type == "date"
    assert column.date_parts.days[column.codes].tolist() == DAYS * 2


def test_dates_as_people_and_spreadsheets_shorten_them():
    written = ["1er avril 2026", "mar, 3 mar 2026", "03-Mär-2026 10:30", "19. 4. 2026"]
    assert days_in(*written) == ["2026-04-01", "2026-03-03", "2026-03-03", "2026-04-19"]
    assert days_in("9. 4. 2026", "31 avril 2026", "03-Okt-26") == ["NaT"] * 3


def test_a_name_on_which_languages_differ_is_never_guessed():
    assert days_in("3 listopada 2026") == ["NaT"]
    assert days_in("3 listopada 2026", "1 marca 2026")[0] == "2026-11-03"
    assert days_in("3 listopada 2026", "1 ožujka 2026")[0] == "2026-10-03"


@pytest.mark.parametrize(
    "values", [("12 Main St 2031", "4 Mill Rd 2020"), ("TOP 10", "TOP 40"), ("pH 7.25", "pH 6.50")]
)
def test_text_of_a_like_shape_stays_text(values):
    assert column_of(*values).meaning.type == "text"


@pytest.mark.parametrize(
    ("values", "unit"),
    [
        (("$1,234.50", "$ (80.00)"), "$"),
        (("1.234,50 €", "(80,00) €"), "€"),
        (("SEK 1,234.50", "-SEK 80"), "SEK"),
        (("1 234,50 zł", "-80 zł"), "zł"),
        (("kr. 1.234,50", "kr. -80,00"), "kr."),
        (("1234.50", "'-80"), ""),
    ],
)
def test_amounts(values, unit):
    column = column_of(*values)
    assert (column.numbers.tolist(), column.meaning.unit) == ([1234.5, -80], unit)


def test_two_local_currencies_are_never_merged():
    project = project_of(x=["SEK 1.50", "SEK 2.50", "NOK 3.50"])
    project.apply({"step": "standardise_numbers", "columns": ["x"]})
    assert project.to_pandas(text=True)["x"].tolist() == ["1.50", "2.50", "NOK 3.50"]


def test_the_unit_of_times_since_1970_holds_for_the_whole_column():
    project = project_of(fine=[1772359200000, 1772445600123, 86_400_000], coarse=[86_400] * 3)
    step = {"step": "convert_type", "columns": ["fine", "coarse"], "to": "date", "dates": "unix"}
    project.apply(step)
    table = project.to_pandas(text=True)
    assert table["fine"][1].startswith("2026-03-02 10:00:00.123")
    assert table["fine"][2] == table["coarse"][2] == "1970-01-02 00:00:00"


def test_guards_are_removed_and_apostrophes_with_a_meaning_stay():
    notes = ["'90s", "'=SUM(A1)", "'07"]
    project = project_of(
        part=['="007"', '="010"', "'0123"], fee=['="1.5"', '="2.5"', '=""'], n=notes
    )
    found = project.findings()
    assert set(found.loc[found["reason"].str.contains("guard"), "column"]) == {"part", "fee"}
    project.apply({"step": "remove_guards", "columns": ["part", "fee", "n"]})
    table = project.to_pandas(text=True)
    assert (table["part"].tolist(), table["n"].tolist()) == (["007", "010", "0123"], notes)
    assert [column.meaning.type for column in project.table.columns] == ["text", "number", "text"]
    assert np.nansum(project.table["fee"].numbers) == 4


def test_a_guarded_header_is_freed_unless_its_name_is_taken(open_text):
    project = open_text('="part",="n",n\n="00417",1,5\n="00982",2,7\n')
    project.accept("likely")
    assert project.table.names == ["part", '="n"', "n"]
    assert project.to_pandas()["part"].tolist() == ["00417", "00982"]

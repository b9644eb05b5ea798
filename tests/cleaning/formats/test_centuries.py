"""A two-digit year gets a century only from the user, or from the column's other dates."""

import json
import random

import numpy as np
import pytest

from tests.support import cells, project_of
from workbench.errors import WorkbenchError
from workbench.table.arrays import texts
from workbench.table.dates import parse_dates, years_of

BIRTHS = "23/04/47|17/09/66|30/12/91|14/02/07"
IN_FULL = ["1947-04-23", "1966-09-17", "1991-12-30", "2007-02-14"]


@pytest.mark.parametrize(
    "step",
    [
        {"step": "standardise_dates", "columns": ["born"]},
        {"step": "convert_type", "columns": ["born"], "to": "date"},
    ],
)
def test_the_user_gives_the_century(step):
    project = project_of(born=BIRTHS)
    with pytest.raises(WorkbenchError, match="any century"):
        project.apply(step)
    project.apply(step | {"earliest_year": 1925})
    assert cells(project, "born") == IN_FULL


def test_the_century_is_part_of_the_meaning():
    project = project_of(born=BIRTHS)
    assert project.to_pandas()["born"].tolist() == BIRTHS.split("|")
    assert "Which century?" in {finding.title for finding in project.check()}
    project.apply({"step": "set_meaning", "columns": ["born"], "earliest_year": 1925})
    assert project.to_pandas()["born"].astype(str).tolist() == IN_FULL
    assert "Which century?" not in {finding.title for finding in project.check()}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        # The four-digit years settle it.
        ("23/04/47|17/09/1941|30/12/1962", "23/04/1947|17/09/1941|30/12/1962"),
        (
            "2031-01-05|2031-03-09|2031-04-01|19/02/31",
            "2031-01-05|2031-03-09|2031-04-01|2031-02-19",
        ),
        # They do not: one lies outside them, or they spread too far.
        ("23/04/47|14/02/07|17/09/1941|30/12/1962|13/01/1950", None),
        ("23/04/12|17/09/1905|30/12/1998", None),
        # Nor is a century dropped to match the rest.
        ("23/04/21|24/05/22|25/06/23|17/09/1921", None),
        ("23/04/47|24/05/48|25 Jun 49", "23/04/47|24/05/48|25/06/49"),
        ("23/04/47|24/05/48|25/06/49|06/26/49", None),
    ],
)
def test_accepting_neither_guesses_nor_drops_a_century(before, after):
    project = project_of(day=before)
    project.accept("likely")
    assert cells(project, "day") == (after or before).split("|")


def test_a_date_with_no_century_follows_the_new_day_order():
    project = project_of(day="04/23/2031|05/24/2031|03/04/54")
    project.apply({"step": "standardise_dates", "columns": ["day"], "format": "DD/MM/YYYY"})
    assert cells(project, "day") == ["23/04/2031", "24/05/2031", "04/03/54"]


def test_a_year_that_was_cut_is_not_read_back_in_another_century():
    project = project_of(day="23/04/1854|24/05/31")
    step = {"step": "standardise_dates", "columns": ["day"], "format": "DD/MM/YY"}
    project.apply(step | {"earliest_year": 2000})
    assert np.isnat(project.table["day"].distinct_moments).all()


def test_two_digits_are_read_within_the_years_given():
    rng = random.Random(0)
    written = texts([f"23/04/{year:02}" for year in range(100)])
    for _ in range(20):
        first, span = rng.randrange(1500, 2100), rng.randrange(100)
        days = parse_dates(written, "dmy", (first, first + span)).days
        read = ~np.isnat(days)
        assert sorted(years_of(days[read])) == list(range(first, first + span + 1))
        assert (years_of(days[read]) % 100 == np.flatnonzero(read)).all()


@pytest.mark.parametrize(
    "step",
    [
        {"step": "age", "column": "born"},
        {"step": "date_parts", "column": "born", "parts": ["year"]},
        {"step": "date_parts", "column": "born", "parts": ["weekday"]},
        {"step": "compute_column", "name": "year", "formula": "year(born)"},
        {"step": "sort_rows", "by": ["born"]},
        {"step": "aggregate", "by": ["born"], "period": "year", "summaries": [{"summary": "rows"}]},
        {"step": "aggregate", "by": ["ward"], "summaries": [{"summary": "min", "column": "born"}]},
        {
            "step": "filter_rows",
            "action": "keep",
            "where": [{"column": "born", "test": "less", "value": "2000-01-01"}],
        },
    ],
    ids=lambda step: step["step"],
)
def test_nothing_is_worked_out_from_a_guess(step):
    project = project_of(born=f"{BIRTHS}|25/06/1999", ward="a|a|b|b|a")
    with pytest.raises(WorkbenchError, match="any century"):
        project.apply(step)
    project.apply({"step": "set_meaning", "columns": ["born"], "earliest_year": 1925})
    project.apply(step)


def test_what_holds_in_any_century_needs_none():
    project = project_of(seen="1/15/02|12/20/99|3/14/00")
    project.apply({"step": "sort_rows", "by": ["seen"]})
    project.apply({"step": "date_parts", "column": "seen", "parts": ["month"]})
    assert cells(project, "seen_month") == ["12", "3", "1"]


def test_a_recipe_from_before_centuries_were_asked_for_still_fits_its_own_file(open_text, tmp_path):
    text, path = "born\n23/04/77\n17/09/86\n14/02/07\n", tmp_path / "recipe.json"
    open_text(text).save_recipe(path)
    recipe = json.loads(path.read_text("utf-8"))
    recipe["steps"] = [{"step": "standardise_dates", "columns": ["born"]}]
    path.write_text(json.dumps(recipe))
    with pytest.raises(WorkbenchError, match="any century"):
        open_text(text).replay(path)

    del recipe["columns"]["born"]["years"]
    path.write_text(json.dumps(recipe))
    project = open_text(text)
    assert "1969 to 2068" in " ".join(project.replay(path))
    assert cells(project, "born") == ["1977-04-23", "1986-09-17", "2007-02-14"]
    with pytest.raises(WorkbenchError, match="any century"):
        open_text(text + "14/03/54\n").replay(path)

"""The steps that write numbers, units, dates, times and text in one way."""

import pytest

from tests.support import cells, project_of
from workbench.errors import WorkbenchError


def after(values, step, name="x", **parameters):
    project = project_of(**{name: values})
    project.apply({"step": step, "columns": [name], **parameters})
    return project.table.names[0], "|".join(cells(project, project.table.names[0]))


@pytest.mark.parametrize(
    ("values", "step", "parameters", "result"),
    [
        ("$1,200|$3|N/A|$4.1M", "standardise_numbers", {}, "1200|3|N/A|4100000"),
        ("1|2|3|$4|€5", "standardise_numbers", {}, "1|2|3|$4|€5"),
        ("1,200|$3|4K|5", "standardise_numbers", {"keep_units": True}, "1200|$3|4K|5"),
        ("1.200,5|3,25", "standardise_numbers", {}, "1200,5|3,25"),
        ("4 Jul 2031|2031-02-30", "standardise_dates", {}, "2031-07-04|2031-02-30"),
        ("04/07/2031|5/7/2031", "standardise_dates", {"order": "mdy"}, "2031-04-07|2031-05-07"),
        ("9:30 pm|12:05 AM|7:30|x", "standardise_times", {}, "21:30|00:05|7:30|x"),
        ("21:30:15|00:05", "standardise_times", {"clock": "9:30 PM"}, "9:30:15 PM|12:05 AM"),
        ("2031-07-04 9:30 pm", "standardise_times", {}, "2031-07-04 21:30"),
        ("RÃ©my|Rémy", "mend_text", {}, "Rémy|Rémy"),
        (" a  b |c", "trim", {"inside": False}, "a  b|c"),
        ("rome|N/A", "recase", {"case": "title"}, "Rome|N/A"),
    ],
)
def test_known_answers(values, step, parameters, result):
    assert after(values, step, **parameters) == ("x", result)


@pytest.mark.parametrize(
    ("name", "values", "unit", "result"),
    [
        ("mass", "72 kg|176 lb|500 g|70|N/A", "kg", ("mass_kg", "72|79.832|0.5|70|N/A")),
        ("mass", "1,5 kg|2,25 kg|500 g", "g", ("mass_g", "1500|2250|500")),
        ("mass_kg", "2|3|500 g", "g", ("mass_g", "2000|3000|500")),
        ("Height (cm)", "170|5'9\"", "cm", ("Height (cm)", "170|175.26")),
        ("fee", "€5|€6|$7", "€", ("fee_eur", "5|6|$7")),
    ],
)
def test_units_go_into_the_name(name, values, unit, result):
    assert after(values, "convert_units", name, unit=unit) == result


@pytest.mark.parametrize(("values", "unit"), [("72 kg|81 kg", "cm"), ("€5|€6", "USD")])
def test_units_that_do_not_convert_are_refused(values, unit):
    with pytest.raises(WorkbenchError, match="does not convert"):
        after(values, "convert_units", unit=unit)


def test_bare_numbers_are_not_given_a_unit_by_guess():
    with pytest.raises(WorkbenchError, match="bare numbers"):
        after("72|80|65|176 lb", "convert_units", unit="kg")


@pytest.mark.parametrize("step", ["standardise_numbers", "convert_type"])
@pytest.mark.parametrize(("first", "result"), [("$3", "1|2|3|4|€5|6"), ("3", "1|2|3|4|€5|$6")])
def test_a_later_file_loses_only_the_currency_that_was_learned(step, first, result):
    project = project_of(n=f"1|2|{first}")
    entry = project.apply({"step": step, "columns": ["n"]})
    assert not entry.step.learns
    later = entry.step.apply(project_of(n="1|2|3|4|€5|$6").table, entry.learned)["n"]
    assert later.distinct.take(later.codes).to_pylist() == result.split("|")

"""Steps as classes, and results as tables and text."""

import ast
import inspect
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from selectolax.lexbor import LexborHTMLParser

import workbench
from workbench import steps
from workbench.engine.step import STEPS
from workbench.project import listings

MARKUP = '<img src=x onerror="f()">&amp;\x1b[31m'


def table_in(result):
    rows = LexborHTMLParser(result._repr_html_()).css("tr")
    return [[cell.text().replace("\xa0", " ") for cell in row.css("th, td")] for row in rows]


def test_every_step_is_a_class_with_help_on_each_parameter():
    assert {getattr(steps, name) for name in dir(steps)} == set(STEPS.values())
    assert "method : Literal['one_hot', " in inspect.getdoc(steps.Encode)
    assert str(inspect.signature(steps.Trim)).startswith("(*, columns: str | Sequence[str], ")
    assert repr(steps.Scale(columns="a", method="log")) == "Scale(columns=('a',), method='log')"
    with pytest.raises(workbench.WorkbenchError, match="colums: no such parameter"):
        steps.Scale(colums="a")
    assert not hasattr(steps, "Scales")


def test_the_stub_for_editors_declares_every_step_and_parameter():
    stub = ast.parse(Path(steps.__file__).with_suffix(".pyi").read_bytes())
    declared = {
        each.name: [field.target.id for field in each.body[1:]]
        for each in stub.body
        if isinstance(each, ast.ClassDef) and each.name != "_Step"
    }
    wanted = {step.__name__: list(step.model_fields) for step in STEPS.values()}
    assert declared == wanted, "Run python -m docs.tools.step_reference"


def test_a_project_shows_its_first_rows_and_its_problems_marked():
    cities = ["Bern", "Oslo"] * 20
    cities[30] = " Bern"
    project = workbench.open(pd.DataFrame({"id": range(40), "city": cities}))
    shown = table_in(project)
    assert shown[:2] == [["row", "△ id", "city"], ["1", "0", "Bern"]]
    assert shown[6:] == [["31", "30", "⚠  Bern"]]
    (marked,) = LexborHTMLParser(project._repr_html_()).css("td[title]")
    assert marked.attributes["title"].startswith("Stray spaces")
    assert table_in(project.check())[1] == ["0", "sure", "Stray spaces", "city", "1", "restates"]
    project.accept("sure")
    assert repr(project.steps).splitlines() == [
        "1 step",
        "   Step                    Result",
        "0  Trimmed spaces in city  1 cell changed",
    ]
    assert "⚠" not in str(table_in(project))


def test_text_stays_text_in_every_result():
    frame = pd.DataFrame({MARKUP: [MARKUP, " b", "b"] * 10, "x": np.arange(30) ** 2 / 7})
    frame.iloc[4, 0] = None
    project = workbench.open(frame)
    results = [workbench.open(frame), project.check(), project.preview(steps.Trim(columns=MARKUP))]
    project.apply(steps.Trim(columns=MARKUP))
    project.apply(steps.SetMeaning(columns=MARKUP, role="target"))
    results += [
        project.steps,
        project.diff(frame, "x", exact=True),
        comparison := project.compare(before=2),
    ]
    for result in results:
        page = LexborHTMLParser(result._repr_html_())
        assert not page.css("img, [onerror]")
        assert "<img src=x" in page.text()
        assert "\x1b" not in repr(result)
    accuracy = comparison.after.scores["tree"]["accuracy"]
    (row,) = (row for row in table_in(comparison) if row[:2] == ["Tree", "Accuracy"])
    assert float(row[3]) == pytest.approx(accuracy, abs=1e-4)


def test_a_large_table_is_shown_in_part_and_not_checked_unasked(monkeypatch):
    monkeypatch.setattr(listings, "MAX_CELLS_TO_CHECK", 100)
    project = workbench.open(pd.DataFrame({f"c{n}": [" " + "a" * 999, "b"] * 9 for n in range(45)}))
    assert "Call check()" in project._repr_html_()
    assert project.checker.latest == []
    project.check()
    shown = table_in(project)
    assert "⚠" in shown[1][1]
    assert (len(shown[0]), max(map(len, shown[1]))) == (41, 72)
    for n in range(30):
        project.apply(steps.Trim(columns=f"c{n}"))
    assert "Call check()" in project._repr_html_()
    assert repr(project.steps).endswith("The first 25 of 30 are shown.")


@pytest.mark.parametrize(
    "frame", [pd.DataFrame(), pd.DataFrame({"a": []}), pd.DataFrame(index=[1])]
)
def test_an_empty_table_shows(frame):
    project = workbench.open(frame)
    assert project.table.describe_size() in project._repr_html_()
    assert repr(project.steps) == "0 steps"

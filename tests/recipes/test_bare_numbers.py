"""A replay never gives bare numbers a unit that the new file contradicts."""

import pandas as pd
import pytest

from tests.support import cells, project_of
from workbench.batch.running import run_batch
from workbench.errors import WorkbenchError


def written(form, start, count=30, step=1):
    return [form.format(round(start + step * i, 2)) for i in range(count)]


def recipe_for(values, step):
    project = project_of(amount=values)
    project.apply({"columns": ["amount"]} | step)
    return project


KILOGRAMS = [*written("{} kg", 55), "140 lb"]
TO_KILOGRAMS = {"step": "convert_units", "unit": "kg", "assume": "kg"}
POUNDS = written("{} lb", 130) + written("{}", 131)


@pytest.mark.parametrize(
    ("first", "step", "later"),
    [
        (KILOGRAMS, TO_KILOGRAMS, POUNDS),
        (KILOGRAMS, TO_KILOGRAMS, written("{} lb", 130, 3) + written("{}", 120)),
        (KILOGRAMS, TO_KILOGRAMS, [*KILOGRAMS, "70", "64", "72", "175"]),
        (KILOGRAMS, {"step": "convert_units", "unit": "g"}, POUNDS),
        (KILOGRAMS, {"step": "standardise_numbers"}, POUNDS),
        (KILOGRAMS, {"step": "scale", "method": "z_score"}, POUNDS),
        ([*written("{}", 55), "140 lb"], TO_KILOGRAMS, POUNDS),
        (
            written("${}", 10),
            {"step": "convert_units", "unit": "$"},
            written("€{}", 10) + written("{}", 10, 5),
        ),
        (
            written("{}%", 10),
            {"step": "convert_units", "unit": "%"},
            written("{}%", 10) + written("{}", 0.1, 9, 0.03),
        ),
        (
            [*written("{}", 0.1, step=0.01), "25%"],
            {"step": "convert_units", "unit": "fraction", "assume": "fraction"},
            [*written("{}", 10), "25%"],
        ),
        (
            written("{} °C", 5),
            {"step": "convert_units", "unit": "°C"},
            written("{} °F", 50, 4, 5) + written("{}", 45),
        ),
    ],
)
def test_a_contradicted_unit_is_refused(first, step, later):
    project = project_of(amount=later)
    with pytest.raises(WorkbenchError, match="bare number"):
        project.replay(recipe_for(first, step).recipe())
    assert not project.steps


@pytest.mark.parametrize(
    ("later", "last"),
    [
        ([*KILOGRAMS, "70"], "70"),
        (["140 lb", *written("{}", 45, 80)], "124"),
        (written("{}", 55), "84"),
        (written("{} lb", 71), "45.359"),
    ],
)
def test_a_unit_that_is_borne_out_is_given(later, last):
    project = project_of(amount=later)
    project.replay(recipe_for(KILOGRAMS, TO_KILOGRAMS).recipe())
    assert cells(project, "amount_kg")[-1] == last


def test_the_recipe_may_say_what_they_are_in():
    project = project_of(amount=[*POUNDS, "100"])
    project.replay(recipe_for(KILOGRAMS, TO_KILOGRAMS | {"assume": "lb"}).recipe())
    assert cells(project, "amount_kg")[-1] == "45.359"


def test_the_name_of_a_column_that_stands_in_counts():
    project = project_of(amount_lb=written("{}", 130))
    with pytest.raises(WorkbenchError, match="points to lb"):
        project.replay(
            recipe_for(KILOGRAMS, TO_KILOGRAMS).recipe(), columns={"amount": "amount_lb"}
        )


def test_a_transformer_refuses_too():
    transformer = recipe_for(KILOGRAMS, TO_KILOGRAMS).transformer()
    transformer.fit(pd.DataFrame({"amount": KILOGRAMS}))
    with pytest.raises(WorkbenchError, match="bare number"):
        transformer.transform(pd.DataFrame({"amount": POUNDS}))


def test_each_file_of_a_batch_answers_for_itself(tmp_path):
    files = {
        tmp_path / "may.csv": (KILOGRAMS + written("{}", 55)) * 20,
        tmp_path / "june.csv": POUNDS,
    }
    for path, values in files.items():
        path.write_text("\n".join(["amount", *values]), encoding="utf-8")
    with pytest.raises(WorkbenchError, match="bare number"):
        run_batch(recipe_for(KILOGRAMS, TO_KILOGRAMS).recipe(), list(files), tmp_path / "out")

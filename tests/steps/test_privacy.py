import json

import numpy as np
import pytest

from tests.support import cells, project_of
from workbench.analysis.anonymity import uniqueness

PEOPLE = {
    "name": [f"Person {n % 40}" for n in range(200)],
    "pay": [f"{1000 + 7 * n}.25" for n in range(200)],
    "seen": [f"{13 + n % 15}/03/2031" for n in range(200)],
    "part": ["a"] * 199 + ["b"],
}
HIDING = [
    {"step": "pseudonymise", "columns": ["name"]},
    {"step": "perturb_numbers", "columns": ["pay"]},
    {"step": "perturb_dates", "columns": ["seen"]},
]
OTHER_LAST_ROW = {"name": "Someone", "pay": "5.125", "seen": "20/01/2020", "part": "b"}
CHANGED = {name: [*values[:-1], OTHER_LAST_ROW[name]] for name, values in PEOPLE.items()}

each_step = pytest.mark.parametrize("step", HIDING, ids=lambda step: step["step"])


def hidden(step, columns, *first):
    project = project_of(**columns)
    for each in (*first, step):
        project.apply(each)
    return cells(project, step["columns"][0])


@each_step
def test_the_recipe_holds_no_hidden_value(step):
    entry = project_of(**PEOPLE).apply(step)
    recorded = json.dumps([entry.step.to_json(), entry.learned, entry.step.describe()])
    assert entry.step.hides_values
    assert not any(value in recorded for value in PEOPLE[step["columns"][0]])


@each_step
def test_the_seed_alone_does_not_give_the_random_numbers(step):
    ours = np.array(hidden(step, PEOPLE))
    assert (ours == hidden(step, PEOPLE)).all()
    assert (ours == hidden(step, CHANGED)).mean() < 0.2
    assert (ours == hidden(step | {"seed": 1}, PEOPLE)).mean() < 0.2


@each_step
def test_test_rows_have_no_say_in_training_rows(step):
    split = {"step": "split", "method": "by_value", "column": "part", "test_value": "b"}
    assert hidden(step, PEOPLE, split)[:-1] == hidden(step, CHANGED, split)[:-1]


def test_a_value_has_one_id_in_every_column():
    project = project_of(sender="Ana|Bo|Ana |", receiver="Bo|Cy|N/A|Ana")
    project.apply({"step": "pseudonymise", "columns": ["sender", "receiver"]})
    (ana, bo, again, gap), receivers = cells(project, "sender"), cells(project, "receiver")
    assert (again, gap, receivers) == (ana, "", [bo, receivers[1], "", ana])
    assert {ana, bo, receivers[1]} == {"ID-000001", "ID-000002", "ID-000003"}


def test_numbers_stay_near_and_as_fine_as_they_were():
    old, new = (np.array(pay, float) for pay in (PEOPLE["pay"], hidden(HIDING[1], PEOPLE)))
    assert 0.045 < np.abs(new / old - 1).max() < 0.0501
    assert new.mean() == pytest.approx(old.mean(), rel=0.01)
    assert (new.round(2) == new).all()


def test_a_persons_dates_move_together():
    project = project_of(**PEOPLE, left=["2031-04-01 09:30"] * 200)
    old = project.table
    project.apply({"step": "perturb_dates", "columns": ["seen", "left"], "days": 3, "per": "name"})
    seen, left = (
        (project.table[c].moments - old[c].moments) / np.timedelta64(1, "D")
        for c in ("seen", "left")
    )
    assert (seen == left).all()
    assert (seen[:40] == seen[40:80]).all()
    assert set(seen) == {-3, -2, -1, 1, 2, 3}


def test_counting_the_rows_that_stand_alone():
    table = project_of(age="30|30|30|41|41", town="A|A|B|N/A|").table
    found = uniqueness(table, ["age", "town"])
    assert (found.alike.tolist(), found.without) == ([2, 2, 1, 2, 2], {"age": 1, "town": 0})

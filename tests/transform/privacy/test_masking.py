import json

import numpy as np
import pandas as pd
import pytest

import workbench
from tests.support import cells, project_of
from workbench.errors import WorkbenchError
from workbench.transform.privacy.k_anonymity import uniqueness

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

    def days_moved(name):
        before, after = (t[name].distinct_moments[t[name].codes] for t in (old, project.table))
        return (after - before) / np.timedelta64(1, "D")

    seen, left = days_moved("seen"), days_moved("left")
    assert (seen == left).all()
    assert (seen[:40] == seen[40:80]).all()
    assert set(seen) == {-3, -2, -1, 1, 2, 3}


def test_counting_the_rows_that_stand_alone():
    table = project_of(age="30|30|30|41|41", town="A|A|B|N/A|").table
    found = uniqueness(table, ["age", "town"])
    assert (found.alike.tolist(), found.without) == ([2, 2, 1, 2, 2], {"age": 1, "town": 0})


@pytest.mark.parametrize(
    ("step", "odd"),
    [
        *((HIDING[1], text) for text in ("about 1200", "1200 (gross)", "$1200", "1e999", "1e300x")),
        *((HIDING[2], text) for text in ("31/02/2031", "spring 2031", "14/03/2031?", "2031")),
        (HIDING[1] | {"measure": "units"}, "123456789012345678901.25"),
    ],
)
def test_what_cannot_be_moved_is_emptied_also_on_replay(step, odd):
    [name] = step["columns"]
    first, later = project_of(**PEOPLE), project_of(**PEOPLE | {name: [*PEOPLE[name][1:], odd]})
    first.apply(step)
    notes = later.replay(first.recipe())
    assert cells(later, name)[-1] == ""
    assert odd not in later.table[name].distinct.to_pylist()
    assert "Step 1: 1 value cannot be moved, and will be emptied." in notes


@pytest.mark.parametrize("measure", ["percent", "units"])
@pytest.mark.parametrize("seed", range(5))
def test_no_number_stays_as_it_was(measure, seed):
    old = np.random.default_rng(seed).choice([0, 0, 1, 3, 9, 18, 25, 47, 63, 80, 2500], 300)
    step = HIDING[1] | {"measure": measure, "seed": seed}
    new = np.array(hidden(step, {"pay": list(map(str, old))}), int)
    assert (new != old).all()
    if measure == "percent":
        assert new.min() >= 0
        assert (np.abs(new - old) <= np.maximum(old, 47) * 0.05 + 0.5).all()


def test_noise_that_rounding_would_undo_is_refused():
    project = project_of(pay="1|2|0|3|2|4|5|7")
    with pytest.raises(WorkbenchError, match="round back"):
        project.apply(HIDING[1])
    project.apply(HIDING[1] | {"measure": "units", "amount": 2})


def test_a_typed_column_stays_typed_when_a_value_is_emptied():
    project = workbench.open(pd.DataFrame({"pay": [1200.5, np.inf, 980.25, 1500.75]}))
    project.apply(HIDING[1])
    assert not project.table["pay"].cells.is_text
    assert project.to_pandas()["pay"].isna().tolist() == [False, True, False, False]

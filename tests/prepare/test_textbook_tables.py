"""Tables of four to eight rows give the answers that a student would work out by hand."""

import pytest

from tests.support import project_of
from workbench.errors import WorkbenchError
from workbench.prepare.selection.preview import Leaks

XOR = {"a": "0|0|1|1", "b": "0|1|0|1", "y": "0|1|1|0"}
XOR_AND_NOISE = {"noise": "0|0|0|0|1|1|1|1"} | {name: f"{c}|{c}" for name, c in XOR.items()}
INCOMES = {"luck": "3|1|4|1|5", "age": "20|30|40|50|60", "y": "9|7|5|3|1"}


def with_target(columns):
    project = project_of(**columns)
    project.apply({"step": "set_meaning", "columns": ["y"], "role": "target"})
    return project


def ranking(columns, method, keep=1, **more):
    step = {"step": "select_features", "method": method, "keep": keep, **more}
    return with_target(columns).apply(step).learned


@pytest.mark.parametrize("method", ["correlation", "chi_squared", "mutual_information", "lasso"])
def test_neither_input_of_xor_tells_anything_alone(method):
    assert ranking(XOR, method)["scores"] == {"a": 0, "b": 0}


@pytest.mark.parametrize(("model", "together"), [("k_nn", 1), ("tree", 1), ("linear", 0.5)])
def test_both_inputs_of_xor_tell_all_but_not_to_a_line(model, together):
    rounds = ranking(XOR, "backward", model=model)["rounds"]
    assert [each["score"] for each in rounds] == [together, 0.5]


def test_backward_elimination_drops_the_noise_beside_xor():
    assert ranking(XOR_AND_NOISE, "backward", 2)["removed"] == ["noise"]


def test_five_rows_are_ranked_on_rows_left_out():
    assert ranking(INCOMES, "correlation")["signed"]["age"] == -1
    forward = ranking(INCOMES, "forward")
    assert (forward["kept"], forward["rounds"][0]["score"]) == (["age"], 0.5)


def test_four_rows_are_compared_with_a_caution_and_not_searched_for_leaks():
    project = with_target(XOR)
    comparison = project.compare(before=1)
    assert (len(comparison.after.ids), "say little" in comparison.notes[-1]) == (4, True)
    with pytest.raises(WorkbenchError, match="from chance"):
        Leaks(project.table)

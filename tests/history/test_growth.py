"""An action costs the same however many came before it."""

import random
import tracemalloc

from hypothesis import given
from hypothesis import strategies as st

import workbench
from tests.support import cells, project_of
from workbench.history.shared_list import SharedList, shared_start


@given(st.lists(st.tuples(st.integers(-300, 600), st.integers(0, 300)), max_size=6))
def test_a_shared_list_behaves_as_a_list(changes):
    plain, shared = [], SharedList()
    for kept, added in changes:
        old, new = shared, [object() for _ in range(added)]
        assert list(shared[kept:]) == plain[kept:]
        plain, shared = plain[:kept] + new, shared[:kept].extended(new)
        assert list(shared) == plain == list(reversed(shared))[::-1]
        assert shared_start(old, shared) == shared_start(list(old), plain) == len(plain) - added


def test_late_edits_cost_about_as_much_as_early_ones(tmp_path):
    project, typed = project_of(code=range(3000)), list(map(str, range(3000)))
    chance = random.Random(1)

    def edit(count):
        for row in chance.choices(range(3000), k=count):
            typed[row] += "x"
            step = {"step": "edit_cell", "row": row + 1, "column": "code", "after": typed[row]}
            assert project.apply(step).effect.cells_changed == 1

    def bytes_for_more_edits():
        tracemalloc.start()
        edit(128)
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return held

    edit(1)
    early = bytes_for_more_edits()
    edit(1200)
    assert bytes_for_more_edits() < 2 * early
    assert project.history.redo_to == {}
    project.save(tmp_path / "long.wbp")
    assert cells(workbench.open(tmp_path / "long.wbp"), "code") == typed


@given(st.lists(st.sampled_from(["edit", "undo", "redo"]) | st.integers(0, 9), max_size=25))
def test_redo_goes_to_the_child_last_left_or_made(actions):
    project, redo_to = project_of(code="a|b"), {}
    history = project.history
    for action in actions:
        here = history.current.id
        if action == "edit":
            project.apply({"step": "edit_cell", "row": 1, "column": "code", "after": "c"})
        elif action == "redo":
            project.redo()
            assert history.current.id == redo_to.get(here, here)
        else:
            project.undo() if action == "undo" else history.jump(action % len(history.revisions))
        revision = history.current
        while revision.parent is not None:
            redo_to[revision.parent] = revision.id
            revision = history.revisions[revision.parent]

"""In any order of steps, a test row's target is neither changed nor used."""

import random

import numpy as np
import pandas as pd
import pytest

import workbench
from tests.support import cells, contents, project_of
from workbench.engine.step import parse_step
from workbench.errors import WorkbenchError
from workbench.table.train_test import is_test

ROWS = 80
TARGET = {"step": "set_meaning", "columns": "y", "role": "target"}
SPLIT = {"step": "split", "method": "by_value", "column": "set", "test_value": "test"}
CAP = {"step": "treat_outliers", "columns": "y"}
FILL = {"step": "impute", "columns": "y", "method": "constant", "value": "0"}
DAMAGING = [
    CAP,
    FILL,
    {"step": "treat_outliers", "columns": ["x", "y"], "action": "set_missing"},
    {"step": "treat_outliers", "columns": "y", "action": "remove"},
    {"step": "treat_outliers", "columns": ["x", "y"], "rule": "clusters", "action": "set_missing"},
    {"step": "impute", "columns": ["x", "y"], "flag": True},
    {"step": "impute", "columns": "y", "method": "regression", "predictors": ["z"]},
    {"step": "impute", "columns": "y", "method": "carry_forward"},
    {"step": "bin", "columns": "y", "output": "mean"},
    {"step": "set_values", "column": "y", "formula": "min(y, 30)"},
    {"step": "set_values", "column": "y", "value": "30", "where": ["y > 30"]},
    {"step": "set_values", "column": "y", "formula": "z * 3"},
    {"step": "replace_values", "columns": "y", "mapping": {"": "7"}},
    {"step": "move_values", "column": "z", "to": "y"},
]
MIXING = [
    {"step": "impute", "columns": "x", "method": "knn"},
    {"step": "impute", "columns": "x", "by": "y"},
    {"step": "impute", "columns": "x", "by": "band"},
    {"step": "impute", "columns": "x", "method": "regression", "predictors": ["ratio"]},
    {"step": "treat_outliers", "columns": "z", "by": "band"},
    {"step": "set_values", "column": "x", "formula": "y / 2"},
    {"step": "set_values", "column": "z", "value": "0", "where": ["y > 20"]},
    {"step": "compute_column", "formula": "y / z", "name": "ratio"},
    {"step": "conditional_column", "cases": [{"formula": "y > 20", "then": "a"}], "name": "band"},
    {"step": "smooth_by_regression", "columns": "z", "predictor": "y"},
    {"step": "pca", "columns": ["z", "y"], "keep_columns": True},
    {"step": "average_columns", "columns": ["z", "ratio"], "keep_columns": True},
]
OTHERS = [
    {"step": "scale", "columns": ["x", "z"], "method": "z_score"},
    {"step": "encode", "columns": "kind"},
    {"step": "bin", "columns": "z", "method": "tree", "target": "y", "output": "mean"},
    {"step": "sample", "share": 0.9},
    {"step": "sort_rows", "by": "id"},
]


def trips(other_test_targets=False):
    chance = np.random.default_rng(0)
    z = chance.exponential(5, ROWS).round(1) + 1
    y = (3 * z + chance.normal(size=ROWS)).round(1)
    y[[4, 8, 9]] = 400, 300, 350
    test = np.arange(ROWS) % 4 == 0
    if other_test_targets:
        y[test] = np.random.default_rng(1).uniform(0, 90, test.sum()).round(1)
    return project_of(
        id=[f"r{number}" for number in range(ROWS)],
        set=np.where(test, "test", "train"),
        kind=chance.choice(list("abc"), ROWS),
        x=np.where(
            np.arange(ROWS) % 7 == 1, "", (z + chance.normal(size=ROWS)).round(1).astype(str)
        ),
        z=z,
        y=np.where(np.arange(ROWS) % 6 == 0, "", y.astype(str)),
    )


def after(*steps, project=None):
    project = project or trips()
    for step in steps:
        project.apply(step)
    return project


def assert_spared(project, name="y", parts=None):
    test = (parts or project.parts())[1].set_index("id")[name]
    source = trips().to_pandas().set_index("id").y
    assert len(test) >= ROWS // 5
    pd.testing.assert_series_equal(test, source[test.index], check_names=False, check_dtype=False)


def shuffled(project, seed):
    """Steps in a random order, some of them then moved or switched off. Any may be refused."""
    chance = random.Random(seed)
    steps = [*chance.sample(DAMAGING, 2), *chance.sample(MIXING, 4), chance.choice(OTHERS)]
    steps += [TARGET, SPLIT]
    chance.shuffle(steps)
    actions = [lambda step=step: project.apply(step) for step in steps]
    actions += [
        lambda: project.move_step(chance.choice(project.steps), chance.randrange(6)),
        lambda: project.switch_step(chance.choice(project.steps), on=False),
    ]
    for action in actions:
        try:
            action()
        except WorkbenchError as error:
            assert "failed, and nothing" not in str(error), "a crash in disguise"  # noqa: PT017
    return "split" in project.table and project.table["y"].meaning.role == "target"


@pytest.mark.parametrize("first_seed", range(0, 60, 15))
def test_steps_in_random_orders_leave_test_targets_alone_and_unused(first_seed):
    judged = 0
    for seed in range(first_seed, first_seed + 15):
        one, other = trips(), trips(other_test_targets=True)
        if not all([shuffled(one, seed), shuffled(other, seed)]):
            continue
        judged += 1
        assert_spared(one)
        assert len(one.parts()[1]) == ROWS // 4
        (train, test), (other_train, other_test) = one.parts(), other.parts()
        pd.testing.assert_frame_equal(train, other_train, check_dtype=False)
        pd.testing.assert_frame_equal(test.drop(columns="y"), other_test.drop(columns="y"))
        learned = [[e.learned for e in each.steps if e.step.learns] for each in (one, other)]
        assert learned[0] == learned[1]
    assert judged >= 6


@pytest.mark.parametrize("step", DAMAGING, ids=lambda step: step["step"])
def test_the_order_of_target_split_and_step_makes_no_difference(step):
    first, *others = (
        after(*order)
        for order in [(TARGET, SPLIT, step), (step, TARGET, SPLIT), (step, SPLIT, TARGET)]
    )
    assert_spared(first)
    assert first.steps[-1].effect.cells_changed or first.steps[-1].effect.rows_removed
    for other in others:
        assert contents(other.table) == contents(first.table)
        assert len(other.steps) == 3


def test_a_target_is_followed_through_a_rename():
    rename = {"step": "rename_column", "column": "y", "name": "fare"}
    assert_spared(after(CAP, rename, SPLIT, TARGET | {"columns": "fare"}), "fare")


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0), (2, 0, 1)])
def test_a_steps_parameter_names_the_target_too(order):
    steps = [CAP, SPLIT, {"step": "remove_redundant", "target": "y", "threshold": 1}]
    project = trips()
    assert [project.apply(steps[n]).step.id for n in order] == [steps[n]["step"] for n in order]
    assert_spared(project)


@pytest.mark.parametrize("step", [CAP, FILL])
def test_what_is_stratified_by_counts_as_the_target_until_one_is_named(step):
    project = after(step, {"step": "split", "stratify": "y"})
    assert_spared(project)
    project.apply(TARGET | {"columns": "z"})
    _, test = project.parts()
    assert test.y.max() < 100 if step is CAP else test.y.notna().all()


def test_a_column_that_the_target_is_made_from_is_spared():
    double = {"step": "compute_column", "formula": "y * 1", "name": "fare"}
    project = after(CAP, FILL, double, SPLIT, TARGET | {"columns": "fare"})
    assert_spared(project, "fare")
    assert project.parts()[0].fare.max() < 100
    assert project.table["y"].meaning.role == "feature"


def test_restating_the_target_reaches_test_rows():
    project = after(
        TARGET,
        SPLIT,
        {"step": "edit_cell", "row": 1, "column": "y", "after": "12"},
        {"step": "set_values", "column": "y", "value": "40", "where": ["y = 400"]},
        {"step": "set_values", "column": "y", "formula": "y * 10"},
        {"step": "scale", "columns": "y", "method": "divide", "divisor": 2},
    )
    assert project.parts()[1].y[:3].tolist() == [60, 200, 1500]


def test_a_limit_on_the_target_drops_no_test_row():
    project = after(TARGET, SPLIT)
    draft = project.preview({"step": "filter_rows", "action": "remove", "where": ["y > 100"]})
    assert (len(draft.table), is_test(draft.table).sum()) == (ROWS - 1, ROWS // 4)
    assert draft.notes[-1] == "This goes by the target, so test rows are left as they are."


def test_a_target_without_a_logarithm_is_not_the_smallest():
    project = project_of(y="1|10|100|-5", set="train|train|train|test")
    after(TARGET, SPLIT, {"step": "scale", "columns": "y", "method": "log"}, project=project)
    assert cells(project, "y")[-1] == ""


def test_folds_and_comparisons_spare_their_test_rows():
    project = after(CAP, FILL, TARGET)
    result = project.compare(before=1)
    np.testing.assert_array_equal(result.after.answers, result.before.answers)
    project.apply({"step": "split", "method": "k_fold", "folds": 4})
    for parts in project.folds():
        assert_spared(project, parts=parts)


@pytest.mark.parametrize("refit", [False, True])
def test_a_recipe_spares_the_targets_of_new_data(refit):
    made = after(CAP, DAMAGING[5], MIXING[5], TARGET, SPLIT)
    later = workbench.open(trips().to_pandas().iloc[::-1].reset_index(drop=True))
    later.replay(made.recipe(), refit=refit)
    frame = later.to_pandas()
    assert_spared(later, parts=(None, frame[frame.set == "test"]))


def test_a_transformer_gives_no_feature_that_is_made_from_the_target():
    scale = {"step": "scale", "columns": ["ratio", "z"]}
    project, frame = after(MIXING[7], scale, MIXING[5], TARGET, SPLIT), trips().to_pandas()
    features = frame.drop(columns="y")
    transformer = project.transformer()
    fitted = transformer.fit_transform(features, frame.y)
    assert "ratio" not in fitted
    pd.testing.assert_frame_equal(fitted, transformer.transform(features))


SCALE = {"step": "scale", "columns": "z", "method": "z_score"}
FAR = {"step": "conditional_column", "cases": [{"formula": "z > 0", "then": "far"}], "name": "way"}


@pytest.mark.parametrize(
    ("steps", "column", "value"),
    [
        ([SCALE, FAR], "way", "far"),
        ([SCALE, {"step": "rename_column", "column": "set", "name": "part"}], "part", "test"),
        ([SCALE, {"step": "edit_cell", "row": 2, "column": "set", "after": "test"}], "set", "test"),
        ([{"step": "encode", "columns": "kind"}], "kind_a", "1"),
        ([{"step": "bin", "columns": "z", "bins": 2, "labels": ["low", "high"]}], "z", "high"),
    ],
)
def test_a_late_split_goes_by_its_column_as_that_stood(steps, column, value, tmp_path):
    project = after(*steps)
    wanted = np.array(cells(project, column)) == value
    split = project.apply(SPLIT | {"column": column, "test_value": value})
    assert project.steps[0].id == split.id
    assert is_test(project.table).tolist() == wanted.tolist()
    if steps[0] is SCALE:
        assert project.parts()[0].z.mean() == pytest.approx(0, abs=1e-9)

    project.save(tmp_path / "p.wbp")
    assert contents(workbench.open(tmp_path / "p.wbp").table) == contents(project.table)
    again = trips()
    again.replay(project.recipe(), refit=True)
    assert contents(again.table) == contents(project.table)


def test_a_late_split_by_derived_groups_gives_folds_and_can_be_changed():
    group = {"step": "compute_column", "formula": "round(z * 4)", "name": "group"}
    by_group = {"step": "split", "method": "group_k_fold", "column": "group", "folds": 3}
    project = after(TARGET, SCALE, group)
    groups = project.to_pandas().set_index("id").group
    split = project.apply(by_group)
    project.edit_step(split, by_group | {"folds": 4})
    folds = list(project.folds())
    assert len(folds) == 4
    for train, test in folds:
        assert set(groups[train.id]).isdisjoint(groups[test.id])
    assert project.compare().after.scores


def test_the_rest_of_a_one_hot_target_is_no_feature():
    project = after({"step": "encode", "columns": "kind"}, TARGET | {"columns": "kind_a"}, SPLIT)
    assert [name for name in project.parts()[0] if name.startswith("kind")] == ["kind_a"]


def test_a_stored_order_that_leaks_is_named_on_opening_and_can_be_mended(tmp_path):
    project = trips()
    history, draft = project.history, project.history.draft()
    for step in (SPLIT, CAP, TARGET):
        draft = history.extend(draft, parse_step(step))
    project.commit(draft)
    project.save(tmp_path / "p.wbp")
    project = workbench.open(tmp_path / "p.wbp")
    assert "should come before “Capped outliers in y" in project.notices[-1]
    cap = project.steps[1]
    project.switch_step(cap, on=False)
    project.switch_step(cap, on=True)
    assert_spared(project)


@pytest.mark.parametrize(
    ("step", "without"),
    [
        (
            {"step": "pca", "columns": ["x", "z", "y"], "keep_columns": True},
            {"columns": ["x", "z"]},
        ),
        (
            {"step": "average_columns", "columns": ["y", "x", "z"], "keep_columns": True},
            {"columns": ["x", "z"]},
        ),
        (
            {"step": "impute", "columns": "x", "method": "tree", "predictors": ["y", "z"]},
            {"predictors": ["z"]},
        ),
        (
            {"step": "smooth_by_regression", "columns": ["x", "y"], "predictor": "z"},
            {"columns": "x"},
        ),
        ({"step": "smooth_by_regression", "columns": "z", "predictor": "y"}, None),
        ({"step": "impute", "columns": "x", "method": "interpolate", "order_by": "y"}, None),
    ],
)
def test_a_step_gives_up_a_target_that_is_named_later(step, without):
    wanted = after(TARGET, SPLIT, *([step | without] if without else []))
    for late in (after(step, TARGET, SPLIT), after(SPLIT, step, TARGET)):
        assert contents(late.table) == contents(wanted.table)


def test_a_target_that_is_an_average_keeps_all_of_its_parts_as_they_were():
    average = {"step": "average_columns", "columns": ["y", "z"], "name": "both"}
    rest = average, TARGET | {"columns": "both"}, SPLIT
    assert after(CAP, *rest).parts()[1]["both"].equals(after(*rest).parts()[1]["both"])


def test_scaling_every_feature_scales_those_that_each_fold_selects():
    numbers = np.random.default_rng(0).normal(50, 9, (9, 60)).round(2)
    project = project_of(**dict(zip("abcdefghy", numbers, strict=True)))
    project.apply(TARGET)
    project.apply({"step": "split", "method": "k_fold", "folds": 4})
    project.apply({"step": "select_features", "keep": 3, "method": "correlation"})
    project.apply({"step": "scale", "columns": list(project.parts()[0].drop(columns="y"))})
    features = [train.drop(columns="y") for train, _ in project.folds()]
    assert len({tuple(each) for each in features}) > 1
    assert all(each.max().tolist() == [1, 1, 1] for each in features)


def test_components_give_up_a_column_that_was_made_from_the_target():
    ratio = {"step": "compute_column", "formula": "y / z", "name": "ratio"}
    pca = {"step": "pca", "columns": ["x", "z"], "components": 1}
    late = after(ratio, pca | {"columns": ["x", "z", "ratio"]}, TARGET, SPLIT)
    assert late.parts()[1].equals(after(TARGET, SPLIT, pca).parts()[1])


@pytest.mark.parametrize("method", ["carry_forward", "interpolate"])
@pytest.mark.parametrize("last", range(3))
def test_neighbours_by_the_target_fill_no_gap(method, last):
    fill = {"step": "impute", "columns": "x", "method": method}
    steps = [TARGET, SPLIT, fill]
    final = steps.pop(last)
    project = after({"step": "sort_rows", "by": "y"}, *steps)
    with pytest.raises(WorkbenchError, match="sorted by the target"):
        project.apply(final)
    by_id = after({"step": "sort_rows", "by": "y"}, TARGET, SPLIT, fill | {"order_by": "z"})
    assert by_id.steps[-1].effect.cells_changed

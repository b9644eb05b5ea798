"""What the steps and studies that prepare for a model make of a column unasked."""

import numpy as np
import pytest

from tests.support import cells, project_of, table_of
from workbench.cleaning.missing.preview import pattern
from workbench.errors import WorkbenchError
from workbench.prepare.selection.filter_methods import column_correlations
from workbench.prepare.targets import has_classes

NOISY = ["0.3"] * 17 + ["0.30000000000000004"] * 2 + ["0.29999999999999993"]
COUNTING = [str(number) for number in range(20)]


def after(step, **columns):
    project = project_of(**columns)
    project.apply(step)
    return project


@pytest.mark.parametrize(
    ("values", "attribute", "are_classes"),
    [
        ("45|52|60|63", None, False),
        ("0|1|2|1|0|2", None, False),
        ("0|1|2|1|0|2", "nominal", True),
        ("0.5|1.5|2.5", "ordinal", True),
        ("0|1|1|0", None, True),
        ("-1|1|1|-1", None, True),
        ("0|1|1|0", "ratio", False),
        ("10|20|20|10", "ratio", False),
    ],
)
def test_numbers_are_amounts_unless_declared_or_two(values, attribute, are_classes):
    project = after({"step": "set_meaning", "columns": "y", "attribute": attribute}, y=values)
    assert has_classes(project.table["y"]) == are_classes


def test_a_few_scores_rank_features_as_amounts():
    step = {"step": "select_features", "target": "score", "method": "correlation", "keep": 1}
    project = after(step, luck="4|9|1|7|2|8", hours="1|2|3|4|5|7", score="11|19|33|41|48|70")
    assert project.table.names == ["hours", "score"]


@pytest.mark.parametrize("values", ["Low|High|Medium", "S|M|L|XL", "bad|good", "1|2|3|4|5|6|7|top"])
def test_ranks_are_never_taken_from_the_alphabet(values):
    project, step = project_of(x=values), {"step": "encode", "columns": "x", "method": "ordinal"}
    with pytest.raises(WorkbenchError, match="in order, lowest first"):
        project.apply(step)
    project.apply({"step": "set_meaning", "columns": "x", "levels": values.split("|")})
    project.apply(step)
    assert cells(project, "x") == COUNTING[: len(project.table)]


@pytest.mark.parametrize("method", ["z_score", "min_max", "robust"])
@pytest.mark.parametrize("values", [NOISY, ["100"] * 5 + ["99.9999999999986"] * 5])
def test_rounding_noise_is_not_scaled_up(method, values):
    project = after({"step": "scale", "columns": "x", "method": method}, x=values)
    assert set(cells(project, "x")) == {"0"}


def test_noise_is_no_spread_among_real_values_either():
    values = ["0.3", "0.30000000000000004"] * 6 + ["2.3"]
    project = after({"step": "scale", "columns": "x", "method": "robust"}, x=values)
    assert project.table["x"].numbers == pytest.approx([0] * 12 + [2])


@pytest.mark.parametrize(
    "values", ["1e-20|2e-20|3e-20", "170000000000001|170000000000002|170000000000003"]
)
def test_small_real_differences_are_scaled(values):
    project = after({"step": "scale", "columns": "x"}, x=values)
    assert project.table["x"].numbers == pytest.approx([0, 0.5, 1])


@pytest.mark.parametrize("by", [None, "group"])
@pytest.mark.parametrize("rule", ["iqr", "z_score", "robust_z"])
def test_noise_is_no_outlier(rule, by):
    step = {"step": "treat_outliers", "columns": "x", "rule": rule, "by": by, "action": "remove"}
    assert len(after(step, x=NOISY, group=["a", "b"] * 10).table) == 20


@pytest.mark.parametrize("rule", ["mahalanobis", "clusters", "isolation_forest"])
def test_noise_makes_no_row_unusual(rule):
    step = {"step": "treat_outliers", "columns": ["x", "n"], "rule": rule, "action": "remove"}
    noisy, plain = (after(step, x=x, n=COUNTING) for x in (NOISY, ["0.3"] * 20))
    assert cells(noisy, "n") == cells(plain, "n")


def test_noise_parts_no_bins():
    with pytest.raises(WorkbenchError, match="only one value"):
        after({"step": "bin", "columns": "x"}, x=NOISY)
    for how in ({"method": "custom", "edges": [0.3]}, {"method": "equal_frequency", "bins": 2}):
        project = after({"step": "bin", "columns": "x", **how}, x=[*NOISY, "5"])
        assert cells(project, "x") == ["≤ 0.3"] * 20 + ["> 0.3"]


def test_noise_is_no_component_and_no_correlation():
    project = after({"step": "pca", "columns": ["x", "n"]}, x=NOISY, n=COUNTING)
    assert project.table.names == ["pc1"]
    assert column_correlations(table_of(x=NOISY, n=COUNTING).columns)[0, 1] == 0


@pytest.mark.parametrize(
    "method", ["correlation", "mutual_information", "tree_importance", "lasso"]
)
def test_noise_is_no_feature(method):
    answers = ["no"] * 20 + ["yes"] * 20
    noise = ["0.3"] * 20 + ["0.30000000000000004"] * 20
    weak = [n % 7 + 3 * (n >= 20) for n in range(40)]
    step = {"step": "select_features", "target": "y", "method": method, "keep": 1}
    assert after(step, noise=noise, weak=weak, y=answers).table.names == ["weak", "y"]


def customers(rows=7000):
    chance = np.random.default_rng(0)
    return {
        "tenure": chance.integers(1, 73, rows),
        "fee": chance.uniform(20, 120, rows).round(2),
        "town": np.char.add("town ", chance.integers(0, 200, rows).astype(str)),
        "plan": chance.choice(["monthly", "yearly"], rows),
    }


def pattern_of(columns, gaps):
    return pattern(table_of(**columns, total=np.where(gaps, "", "5")), "total")


@pytest.mark.parametrize(
    ("name", "values", "count", "rows"),
    [
        ("tenure", [0], 11, 7000),
        ("tenure", [0], 6, 7000),
        ("tenure", [0], 11, 200_000),
        ("fee", np.linspace(130, 140, 12), 12, 7000),
        ("fee", np.linspace(60.001, 60.009, 12), 12, 7000),
        ("town", ["Elm"], 11, 7000),
        ("town", ["Elm", "Ash", "Oak", "Fir"], 12, 7000),
        ("plan", ["monthly"], 30, 7000),
    ],
)
def test_a_few_gaps_that_gather_are_not_random(name, values, count, rows):
    columns, gaps = customers(rows), np.zeros(rows, bool)
    gaps[np.arange(count) * 190 + 7] = True
    columns[name][gaps] = np.resize(values, count)
    found = pattern_of(columns, gaps)
    assert found.sentence.startswith(f"The gaps are not random. They go with {name}.")
    if name == "tenure":
        assert (found.groups[0].label, found.groups[0].share) == ("tenure: 0", 1)


@pytest.mark.parametrize("count", [11, 60, 900])
def test_random_gaps_look_random(count):
    columns = customers(2000)
    for seed in range(5):
        gaps = np.random.default_rng(seed).permutation(2000) < count
        assert "look random" in pattern_of(columns, gaps).sentence


@pytest.mark.parametrize(
    "step",
    [
        {"step": "impute", "columns": "kind", "method": "mode", "flag": True},
        {"step": "encode", "columns": "kind"},
    ],
)
def test_our_own_flags_explain_no_gaps(step):
    gaps = np.random.default_rng(0).random(300) < 0.2
    sizes = np.where(gaps, "", (np.arange(300) % 17 + 1).astype(str))
    project = after(step, kind=np.where(gaps, "", ["a", "b", "c"] * 100), size=sizes)
    project.apply({"step": "rename_column", "column": "kind_missing", "name": "flag"})
    assert "flag" not in pattern(project.table, "size").sentence
    assert not project.findings().astype(str).stack().str.contains("flag is|same flag").any()

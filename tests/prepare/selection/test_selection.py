import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency
from sklearn.decomposition import PCA
from sklearn.feature_selection import RFE, VarianceThreshold, mutual_info_classif, r_regression
from sklearn.linear_model import Lasso, Ridge
from sklearn.preprocessing import StandardScaler, scale

import workbench
from tests.support import cells, project_of
from workbench.errors import WorkbenchError
from workbench.prepare.features import Feature, LabelledSample, narrow
from workbench.prepare.selection.filter_methods import correlations
from workbench.prepare.selection.leaks_and_labels import doubtful_labels, leaking_features
from workbench.shipped import PAYMENTS, SPECTRA


@pytest.fixture
def linear():
    chance = np.random.default_rng(0)
    frame = pd.DataFrame(chance.normal(size=(200, 5)) * [1, 9, 3, 5, 2], columns=list("abcde"))
    return frame.assign(y=3 * frame.a - 0.2 * frame.b + 0.3 * frame.c + chance.normal(size=200))


def selected(frame, method, **more):
    step = {"step": "select_features", "target": "y", "method": method, "keep": 2, **more}
    return workbench.open(frame).apply(step).learned


def scores(frame, method):
    learned = selected(frame, method)["scores"]
    return [learned[name] for name in frame if name != "y"]


def test_scores_of_numbers_are_scikit_learns(linear):
    x, y = linear.drop(columns="y"), linear.y
    assert scores(linear, "correlation") == pytest.approx(np.abs(r_regression(x, y)))
    assert scores(linear, "variance") == pytest.approx(VarianceThreshold(0.1).fit(x).variances_)
    lasso = Lasso(0.05 * np.abs(r_regression(x, y)).max()).fit(scale(x), scale(y))
    assert scores(linear, "lasso") == pytest.approx(np.abs(lasso.coef_), abs=1e-4)
    order = x.columns[RFE(Ridge(), n_features_to_select=1).fit(scale(x), y).ranking_.argsort()]
    learned = selected(linear, "recursive", model="linear")
    assert learned["kept"] + learned["removed"] == list(order)


def test_scores_of_categories_are_the_textbooks():
    codes = np.random.default_rng(0).integers(0, 3, (300, 3))
    frame = pd.DataFrame(np.array(list("pqr"))[codes], columns=list("abc"))
    frame["y"] = np.where(codes[:, 0] + codes[:, 1] > 2, "high", "low")
    information = mutual_info_classif(codes, frame.y, discrete_features=True)
    assert scores(frame, "mutual_information") == pytest.approx(information)
    chi = [chi2_contingency(pd.crosstab(frame[name], frame.y)).statistic for name in "abc"]
    assert scores(frame, "chi_squared") == pytest.approx(chi)


@pytest.mark.parametrize("method", ["forward", "backward", "tree_importance"])
def test_models_find_the_strong_features(linear, method):
    assert selected(linear, method, model="linear")["kept"] == ["a", "b"]


def test_a_wrapper_finds_an_xor_pair_that_filters_miss():
    chance = np.random.default_rng(0)
    left, right = np.tile([0, 0, 1, 1], 50), np.tile([0, 1, 0, 1], 50)
    y = left ^ right
    hints = {f"hint{n}": y * 0.4 + chance.normal(size=200) for n in range(3)}
    frame = pd.DataFrame({**hints, "left": left, "right": right, "y": y})
    for method in ("correlation", "chi_squared", "mutual_information"):
        assert set(selected(frame, method)["kept"]) < set(hints)
    learned = selected(frame, "backward")
    assert set(learned["kept"]) == {"left", "right"}
    assert [each["score"] for each in learned["rounds"] if each["features"] == 2] == [1]


def test_only_features_are_judged_and_removed():
    project = workbench.open(PAYMENTS.path)
    project.apply({"step": "split", "method": "k_fold"})
    project.apply({"step": "balance", "target": "fraud"})
    project.apply({"step": "set_meaning", "columns": ["weight"], "role": "feature"})
    project.apply({"step": "select_features", "target": "fraud", "keep": 1})
    assert project.table.names == [
        *("payment_id", "card_id", "refunded", "fraud", "split", "fold", "weight")
    ]


def test_a_search_too_long_is_refused_at_once():
    with pytest.raises(WorkbenchError, match="limit is 1,000"):
        workbench.open(SPECTRA.path).apply(
            {"step": "select_features", "target": "grade", "method": "backward"}
        )


def test_of_a_redundant_pair_the_one_nearer_the_target_stays(linear):
    linear.insert(0, "blurred", -linear.a + 0.2 * linear.e.div(2))
    project = workbench.open(linear)
    removed = project.apply({"step": "remove_redundant", "target": "y"}).learned["removed"]
    like = {"like": "a", "correlation": pytest.approx(linear.a.corr(linear.blurred), abs=1e-6)}
    assert removed == {"blurred": like}
    assert "blurred" not in project.table


def test_correlations_use_the_rows_that_have_both(linear):
    holed = linear.mask(np.random.default_rng(0).random(linear.shape) < 0.2)
    np.testing.assert_allclose(correlations(holed.to_numpy()), holed.corr())


def test_a_column_that_gives_the_target_away_is_named(linear):
    table = workbench.open(PAYMENTS.path).table
    assert list(leaking_features(LabelledSample(table, table["fraud"], 5000))) == ["refunded"]
    later = np.where(linear.y > 0, linear.e, np.nan)
    table = workbench.open(linear.assign(later=later, won=linear.y > 0, tax=linear.y / 5)).table
    assert {"later", "y"} < set(leaking_features(LabelledSample(table, table["won"], 5000)))
    assert list(leaking_features(LabelledSample(table, table["y"], 5000))) == ["tax"]


def test_swapped_labels_are_doubted_and_a_rare_class_is_not():
    chance = np.random.default_rng(0)
    kind = np.repeat([0, 1], [340, 60])
    frame = pd.DataFrame(chance.normal(size=(400, 3)) + 4 * kind[:, None], columns=list("abc"))
    kind[[4, 200, 390]] ^= 1
    table = workbench.open(frame.assign(y=kind, luck=chance.random(400) < 0.05)).table
    assert sorted(doubtful_labels(table, table["y"]).ids) == [5, 201, 391]
    by_luck = doubtful_labels(table, table["luck"])
    assert (len(by_luck.ids), by_luck.unjudged) == (0, ["true"])


@pytest.mark.parametrize("standardise", [True, False])
def test_components_are_scikit_learns_fitted_on_training_rows(linear, standardise):
    project = workbench.open(linear)
    project.apply({"step": "split"})
    train, test = (part[list("abcde")] for part in project.parts())
    step = {"step": "pca", "columns": list("abcde"), "variance": 0.8, "standardise": standardise}
    project.apply(step)
    scaler = StandardScaler(with_std=standardise).fit(train)
    expected = PCA(0.8).fit(scaler.transform(train)).transform(scaler.transform(test))
    np.testing.assert_allclose(project.parts()[1].drop(columns="y"), expected, atol=1e-9)


def test_averaging_passes_over_gaps_and_refuses_mixed_units():
    project = project_of(
        a="0.1|4||", b="0.2||5|", kg="1 kg|2 kg|3 kg|4 kg", cm="1 cm|2 cm|3 cm|4 cm"
    )
    project.apply({"step": "average_columns", "columns": ["a", "b"], "name": "ab"})
    assert project.table.names == ["ab", "kg", "cm"]
    assert cells(project, "ab") == ["0.15", "4", "5", ""]
    with pytest.raises(WorkbenchError, match="different units"):
        project.apply({"step": "average_columns", "columns": ["kg", "cm"]})


def test_components_of_more_columns_than_rows_are_scikit_learns():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 12))).add_prefix("x")
    project = workbench.open(frame)
    project.apply({"step": "pca", "columns": list(frame), "components": 4, "standardise": False})
    np.testing.assert_allclose(project.to_pandas(), PCA(4).fit_transform(frame), atol=1e-9)


def test_trees_see_a_feature_however_small_its_unit():
    dose = np.random.default_rng(0).random(300)
    project = workbench.open(pd.DataFrame({"dose": dose * 1e-9, "ill": dose > 0.5}))
    project.apply({"step": "set_meaning", "columns": ["ill"], "role": "target"})
    table = project.table
    assert list(leaking_features(LabelledSample(table, table["ill"], 300))) == ["dose"]
    assert doubtful_labels(table, table["ill"]).unjudged == []
    assert project.compare().after.scores["tree"]["accuracy"] > 0.97


def test_a_wide_table_keeps_fewer_levels_of_each_category():
    levels = tuple(map(str, range(30)))
    category, ranks = Feature("a", levels, True), Feature("b", levels, False)
    assert narrow([category] * 100) == [category] * 100
    assert [len(f.levels) for f in narrow([ranks, *[category] * 300])[:2]] == [30, 10]


@pytest.mark.parametrize("target", ["kind", "price"])
def test_another_name_for_many_classes_gives_the_target_away(target):
    kinds = np.concatenate([np.arange(600) % 40, [40, 41, 42]])
    luck = np.random.default_rng(0).permutation(kinds)
    named = {"kind": kinds, "latin": kinds, "luck": luck, "serial": np.arange(len(kinds))}
    frame = pd.DataFrame(named).map(lambda n: f"n{n}").assign(price=kinds % 40 * 1.5)
    table = workbench.open(frame).table
    found = leaking_features(
        LabelledSample(table, table[target], 1000, names=["latin", "luck", "serial"])
    )
    assert list(found) == ["latin"]


def test_a_ranking_by_correlation_goes_by_size_and_keeps_the_sign(linear):
    frame = linear.assign(a=-linear.a, kind=np.where(linear.e > 0, "x", "y"))
    learned = selected(frame, "correlation")
    assert learned["kept"] == ["a", "b"]
    assert learned["signed"] == pytest.approx(dict(frame[list("abcde")].corrwith(frame.y)))
    classes = selected(frame.assign(y=np.where(frame.y > 0, "up", "down")), "correlation")
    assert classes["positive"] == "up"
    assert classes["signed"]["a"] == pytest.approx(frame.a.corr(frame.y > 0))

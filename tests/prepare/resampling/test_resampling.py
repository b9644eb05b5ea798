import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from scipy.spatial.distance import cdist
from sklearn.utils.class_weight import compute_sample_weight

import workbench
from tests.support import contents, project_of, replay_ledger
from workbench.errors import WorkbenchError
from workbench.prepare.resampling.smote import Smote
from workbench.shipped import PAYMENTS


@pytest.fixture
def payments():
    project = workbench.open(PAYMENTS.path)
    project.apply({"step": "set_meaning", "columns": ["fraud"], "role": "target"})
    project.apply({"step": "split", "stratify": "fraud"})
    return project


def trained_after(project, step):
    """The training rows, once it is seen that the test rows stayed as they were."""
    _, before = project.parts()
    project.apply(step)
    train, test = project.parts()
    pd.testing.assert_frame_equal(test, before, check_dtype=False)
    return train


def test_samples_have_their_size_strata_and_clusters(payments):
    whole, _ = payments.parts()
    train = trained_after(payments, {"step": "sample", "method": "stratified", "column": "channel"})
    assert (train.channel.value_counts() - whole.channel.value_counts() / 2).abs().max() <= 0.5
    payments.undo()
    train = trained_after(payments, {"step": "sample", "method": "cluster", "column": "card_id"})
    assert len(train) == whole.card_id.isin(train.card_id).sum() == pytest.approx(480, abs=6)
    payments.undo()
    train = trained_after(payments, {"step": "sample", "method": "with_replacement", "share": 1})
    assert len(train) == 960
    assert payments.parts().synthetic.equals(train.payment_id.duplicated())


@pytest.mark.parametrize("method", ["undersample", "oversample", "smote"])
@pytest.mark.parametrize("ratio", [1, 0.5])
def test_balancing_reaches_the_ratio_and_marks_new_rows(payments, method, ratio):
    step = {"step": "balance", "method": method, "ratio": ratio}
    train = trained_after(payments, step)
    counts = train.fraud.value_counts()
    assert counts["yes"] / counts["no"] == pytest.approx(ratio, abs=0.002)
    if method != "undersample":
        synthetic = payments.parts().synthetic
        assert (~synthetic).sum() == 960
        assert set(train.fraud[synthetic]) == {"yes"}


def test_weights_are_scikit_learns(payments):
    train = trained_after(payments, {"step": "balance"})
    expected = compute_sample_weight("balanced", train.fraud)
    np.testing.assert_allclose(payments.parts().weights, expected, 1e-5)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_weights_and_marks_go_beside_the_training_file(payments, tmp_path, suffix):
    payments.apply({"step": "balance", "method": "oversample", "ratio": 0.5})
    payments.apply({"step": "balance"})
    payments.apply({"step": "rename_column", "column": "weight", "name": "importance"})
    written = payments.export_parts(tmp_path / f"p{suffix}")
    assert [each.path.stem for each in written] == ["p_train", "p_test", "p_weights", "p_synthetic"]
    read = pd.read_csv if suffix == ".csv" else pd.read_parquet
    train, test, weights, marks = (read(each.path) for each in written)
    assert list(train) == list(test) == payments.source.table.names
    expected = compute_sample_weight("balanced", train.fraud)
    np.testing.assert_allclose(weights.importance, expected, 1e-5)
    assert marks.synthetic.astype(bool).equals(train.payment_id.duplicated())


def test_a_column_of_the_users_named_weight_is_a_feature():
    project = project_of(weight=["61", "75", "80", "58", "92"] * 2, ill=list("ynnnnynnnn"))
    project.apply({"step": "split", "stratify": "ill"})
    project.apply({"step": "balance", "target": "ill"})
    assert list(project.parts()[0]) == ["weight", "ill"]


def test_smote_on_standardised_numbers_is_imbalanced_learns():
    numbers = np.random.default_rng(0).normal(size=(40, 3))
    numbers = (numbers - numbers.mean(axis=0)) / numbers.std(axis=0)
    frame = pd.DataFrame(numbers, columns=list("abc")).assign(y=["p"] * 10 + ["q"] * 30)
    project = workbench.open(frame)
    project.apply({"step": "balance", "target": "y", "method": "smote", "seed": 4})
    expected, _ = SMOTE(random_state=4).fit_resample(numbers, frame.y)
    np.testing.assert_allclose(project.to_pandas()[list("abc")], expected)


def test_smote_makes_rows_that_could_be_real():
    chance = np.random.default_rng(1)
    ward = chance.integers(0, 3, 60)
    project = project_of(
        row_id=range(60),
        visits=chance.integers(0, 30, 60),
        mass=chance.normal(70, 9, 60).round(1),
        city=chance.choice(["Rome", "Oslo"], 60),
        **{f"ward_{n}": (ward == n) * 1 for n in range(3)},
        y=["p"] * 12 + ["q"] * 48,
    )
    project.apply({"step": "balance", "target": "y", "method": "smote"})
    frame = project.to_pandas()
    real, new = frame[:12], frame[60:]
    assert new.row_id.isna().all()
    assert frame.visits.dtype == np.int64
    assert new.mass.between(real.mass.min(), real.mass.max()).all()
    assert not new.mass.isin(real.mass).all()
    assert set(new.city) <= {"Rome", "Oslo"}
    assert (new.filter(like="ward").sum(axis=1) == 1).all()
    assert replay_ledger(project.source.table, project.ledger()) == contents(project.table)


def test_a_late_split_goes_before_resampling():
    project = workbench.open(PAYMENTS.path)
    project.apply({"step": "balance", "target": "fraud", "method": "oversample"})
    project.apply({"step": "split"})
    train, test = project.parts()
    assert len(test) == 240
    assert set(train.payment_id).isdisjoint(test.payment_id)


def test_amounts_cannot_be_balanced(payments):
    with pytest.raises(WorkbenchError, match="amounts, not classes"):
        payments.apply({"step": "balance", "target": "amount"})


@pytest.mark.parametrize("seed", range(3))
def test_smote_makes_imbalanced_learns_rows_and_finds_the_nearest_real_one(seed):
    real = np.random.default_rng(seed).normal(size=(60, 3))
    real /= real.std(axis=0)
    table = workbench.open(pd.DataFrame(real, columns=list("abc"))).table
    (made,) = Smote(table, table.columns, 5, seed).between(np.arange(40), 200)
    theirs = SMOTE(sampling_strategy={1: 240}, random_state=seed)
    expected = theirs.fit_resample(real, np.repeat([1, 0], [40, 20]))[0][60:]
    np.testing.assert_allclose(np.column_stack(list(made.numbers.values())), expected, atol=1e-9)
    assert made.nearest.tolist() == cdist(expected, real[:40]).argmin(axis=1).tolist()

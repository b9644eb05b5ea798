import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold, train_test_split

import workbench
from tests.support import cells, project_of
from workbench.errors import WorkbenchError
from workbench.shipped import PAYMENTS
from workbench.table.train_test import data_columns, is_test


@pytest.fixture
def payments():
    return workbench.open(PAYMENTS.path)


def split(project, **parameters):
    project.apply({"step": "split", **parameters})
    return project.to_pandas()


@pytest.mark.parametrize("stratify", [None, "fraud"])
def test_a_holdout_takes_the_rows_that_scikit_learn_takes(payments, stratify):
    frame = split(payments, test_share=0.25, stratify=stratify, seed=3)
    classes = frame[stratify] if stratify else None
    _, test = train_test_split(frame.index, test_size=0.25, stratify=classes, random_state=3)
    assert set(frame.index[frame.split == "test"]) == set(test)


def test_folds_are_scikit_learns_and_one_is_shown(payments):
    frame = split(payments, method="k_fold", folds=4, fold=3, stratify="fraud")
    folds = StratifiedKFold(4, shuffle=True, random_state=0).split(frame, frame.fraud)
    assert [frame.fold[test].unique().tolist() for _, test in folds] == [[1], [2], [3], [4]]
    assert (frame.split == "test").equals(frame.fold == 3)
    assert [column.name for column in data_columns(payments.table)] == list(frame)[:-2]


def test_repeats_differ_and_amounts_are_stratified_by_tenths(payments):
    split(payments, method="repeated_holdout", folds=3, stratify="amount")
    tests = [test for _, test in payments.folds()]
    assert len({frozenset(test.payment_id) for test in tests}) == 3
    edges = payments.to_pandas().amount.quantile(np.linspace(0, 1, 11))
    assert all(np.ptp(np.histogram(test.amount, edges)[0]) <= 2 for test in tests)


@pytest.mark.parametrize("method", ["by_group", "group_k_fold"])
def test_no_group_is_in_both_parts(payments, method):
    split(payments, method=method, column="card_id")
    for train, test in payments.folds():
        assert set(train.card_id).isdisjoint(test.card_id)
        assert len(test) == pytest.approx(240, abs=8)


def test_the_latest_days_are_for_testing_and_no_day_is_parted(payments):
    split(payments, method="by_time", column="day")
    train, test = payments.parts()
    assert train.day.max() < test.day.min()
    assert len(test) == pytest.approx(240, abs=20)


def test_each_row_is_left_out_once():
    project = project_of(x="1|2|6")
    project.apply({"step": "scale", "columns": ["x"]})
    split(project, method="leave_one_out")
    assert [test.x.tolist() for _, test in project.folds()] == [[-0.25], [0.2], [5.0]]


def test_a_class_of_one_row_does_not_stop_stratifying():
    project = project_of(kind=["a"] * 14 + ["b"] * 5 + ["c"])
    split(project, stratify="kind", test_share=0.4)
    assert np.array(cells(project, "kind"))[is_test(project.table)].tolist().count("b") == 2


@pytest.mark.parametrize(
    ("parameters", "why"),
    [
        ({"method": "by_time", "column": "distance_km"}, "does not give the time"),
        ({"method": "by_time", "column": "channel"}, "holds text"),
        ({"method": "by_group"}, "Choose the column"),
        ({"column": "card_id"}, "To split by a column"),
        ({"method": "k_fold", "fold": 6}, "no fold 6"),
        ({"method": "group_k_fold", "column": "fraud"}, "2 groups"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(payments, parameters, why):
    with pytest.raises(WorkbenchError, match=why):
        split(payments, **parameters)


def test_each_fold_is_written_with_its_own_fit(payments, tmp_path):
    payments.apply({"step": "scale", "columns": ["amount"], "method": "z_score"})
    split(payments, method="k_fold", folds=3)
    payments.apply({"step": "balance", "target": "fraud", "method": "oversample"})
    payments.apply(
        {
            "step": "edit_cell",
            "row": int(payments.table.rows.ids[-1]),
            "column": "hour",
            "after": "1",
        }
    )
    written = payments.export_folds(tmp_path / "pay.csv")
    assert [each.path.name for each in written[3:6]] == [
        "pay_fold2_train.csv",
        "pay_fold2_test.csv",
        "pay_fold2_synthetic.csv",
    ]
    trains, tests, marks = ([pd.read_csv(each.path) for each in written[n::3]] for n in range(3))
    for train, marked in zip(trains, marks, strict=True):
        assert train.amount[marked.synthetic == 0].mean() == pytest.approx(0, abs=1e-9)
        assert (train.fraud == "yes").mean() == 0.5
        assert not {"split", "fold", "synthetic"} & set(train)
    assert sorted(pd.concat(tests).payment_id) == sorted(cells(payments.source.table, "payment_id"))


def test_parts_need_a_split_and_spare_the_source(open_text, tmp_path):
    project = open_text("x\n1\n2\n3\n", "a_train.csv")
    with pytest.raises(WorkbenchError, match="not split"):
        project.export_parts(tmp_path / "b.csv")
    split(project)
    with pytest.raises(WorkbenchError, match="source file"):
        project.export_parts(tmp_path / "a.csv")
    train, test = project.export_parts(tmp_path / "b.parquet")
    assert (len(pd.read_parquet(train.path)), len(pd.read_parquet(test.path))) == (2, 1)

"""Frequency, target and text encoding."""

import json

import numpy as np
import pandas as pd
import pytest

import workbench
from tests.support import cells, project_of, table_of
from workbench.errors import WorkbenchError
from workbench.history.states import run_step
from workbench.prepare.encoding.encode import Encode
from workbench.prepare.splitting.split import Split
from workbench.table.train_test import is_test, leaky_ids, with_parts

BY_TARGET = Encode(columns=("shop",), method="target", target="y")
RANDOM = np.random.RandomState(0)
VISITS = {
    "shop": [f"s{n}" for n in RANDOM.randint(4, size=60)],
    "person": [f"p{n}" for n in RANDOM.randint(15, size=60)],
    "day": RANDOM.randint(25, size=60).tolist(),
    "y": RANDOM.randint(100, size=60).tolist(),
}


def later(step, train, **columns):
    learned = json.loads(json.dumps(run_step(step, 1, train)[0]))
    step.check_learned(learned)
    return run_step(step, 1, table_of(**columns), learned)[1]


def test_frequency_is_the_share_of_training_rows():
    table = with_parts(table_of(shop="a|a|b||a|c|"), np.arange(7) > 3)
    _, result = run_step(Encode(columns=("shop",), method="frequency"), 1, table)
    assert result["shop"].numbers.tolist() == [0.5, 0.5, 0.25, 0.25, 0.5, 0, 0.25]


@pytest.mark.parametrize(
    ("y", "smoothing", "expected"),
    [
        ("1|3|8|12|", 0, {"shop": [2, 8, 12, 6]}),
        ("1|3|8|12|", 2, {"shop": [4, 20 / 3, 8, 6]}),
        ("yes|no|yes|no|", 0, {"shop": [0.5, 1, 0, 0.5]}),
        (
            "x|y|z|z|",
            0,
            {"shop_x": [0.5, 0, 0, 0.25], "shop_y": [0.5, 0, 0, 0.25], "shop_z": [0, 1, 1, 0.5]},
        ),
    ],
)
def test_later_rows_get_the_shrunk_training_means(y, smoothing, expected):
    step = BY_TARGET.changed(smoothing=smoothing)
    result = later(step, table_of(shop="a|a|b||b", y=y), shop="a|b||new")
    assert {c.name: pytest.approx(c.numbers.tolist()) for c in result.columns} == expected


def test_automatic_smoothing_trusts_real_differences_and_not_noise():
    shops = np.arange(400) % 40
    noise = np.random.RandomState(1).normal(size=400)
    tables = (table_of(shop=[f"s{n}" for n in shops], y=y) for y in (noise, noise + 3 * shops))
    noisy, real = (later(BY_TARGET, t, shop=[f"s{n}" for n in range(40)]) for t in tables)
    assert noisy["shop"].numbers.std() < 0.15
    assert real["shop"].numbers.std() > 0.9 * 3 * shops.std()


def encoded(columns, split):
    """The column that the split went by is gone by the time of the encoding."""
    table = run_step(split, 1, table_of(**columns))[1]
    table = table.with_columns(c for c in table.columns if c.name != split.column)
    return run_step(BY_TARGET, 2, table)[1]


@pytest.mark.parametrize(
    ("split", "must_not_see"),
    [
        (Split(), lambda rows, n: (rows == rows.iloc[n]).all(axis=1)),
        (Split(method="by_group", column="person"), lambda rows, n: rows.person == rows.person[n]),
        (Split(method="by_time", column="day"), lambda rows, n: rows.day <= rows.day[n]),
    ],
    ids=["copies", "groups", "time"],
)
def test_a_target_never_reaches_its_row_its_copies_its_group_or_the_past(split, must_not_see):
    columns = {name: values * 2 for name, values in VISITS.items()}
    result = encoded(columns, split)
    before, train = result["shop"].numbers, ~is_test(result)
    for row in np.flatnonzero(train)[::12]:
        changed = [y + 1000 * (n == row) for n, y in enumerate(columns["y"])]
        after = encoded(columns | {"y": changed}, split)["shop"].numbers
        blind = must_not_see(pd.DataFrame(columns), row).to_numpy() & train
        np.testing.assert_array_equal(after[blind], before[blind])
        assert (after != before)[~train].any()
    first_day = np.array(columns["day"]) == 0
    assert (np.isnan(before) == (first_day & (split.method == "by_time"))).all()


def test_equal_rows_of_a_narrow_table_still_learn_from_each_other():
    table = table_of(shop=["a", "b", "c"] * 20, y=[1, 5, 9] * 20)
    result = run_step(BY_TARGET.changed(smoothing=0), 1, table)[1]
    assert cells(result, "shop") == cells(table, "y")


def test_the_encoded_column_is_a_feature_and_copied_rows_are_refused():
    project = project_of(**VISITS | {"y": ["a", "b", "b"] * 20})
    project.apply({"step": "set_meaning", "columns": ["y"], "role": "target"})
    project.apply(BY_TARGET)
    assert project.table["shop"].id not in leaky_ids(project.table)
    project.apply({"step": "balance", "method": "oversample"})
    with pytest.raises(WorkbenchError, match="before the step that added them"):
        project.apply(BY_TARGET.changed(columns=("person",)))


def test_a_transformer_cross_fits_its_own_rows():
    frame = pd.DataFrame(VISITS)
    project = workbench.open(frame)
    project.apply({"step": "set_meaning", "columns": ["y"], "role": "target"})
    project.apply(BY_TARGET)
    transformer, features = project.transformer(), frame.drop(columns="y")
    own = transformer.fit_transform(features, frame.y)
    assert own.shop.tolist() == project.table["shop"].numbers.tolist()
    assert transformer.transform(features).shop.nunique() == 4 < own.shop.nunique()


def test_text_matches_tf_idf_of_character_ngrams():
    from sklearn.feature_extraction.text import TfidfVectorizer

    jobs = ["Police Officer", "police officer II", "Bus driver", "Bus driver", "Водитель bus"]
    step = Encode(columns=("job",), method="text")
    new = [*jobs, "senior officer", "", "zzz"]
    result = later(step, table_of(job=jobs), job=new)
    ours = np.array([column.numbers for column in result.columns]).T
    assert result.names == ["job_1", "job_2", "job_3", "job_4"]
    tf_idf = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4)).fit(jobs).transform(new)
    products = ours @ ours[:5].T
    np.testing.assert_allclose(
        products / products[0, 0], (tf_idf @ tf_idf[:5].T).toarray(), atol=0.02
    )
    assert ours[:5].var(axis=0).sum() == pytest.approx(1, abs=0.02)

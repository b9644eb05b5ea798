"""The fitted scorer, on our own samples, which it was not fitted on."""

from random import Random

import numpy as np
import pytest

from fitting.spoiler import numbers, rows, text
from fitting.spoiler.sheet import Sheet
from sample_data.hospital import admissions
from tests.support import project_of

TEXT = ("city", "ward", "diagnosis", "admission_id")
NUMBERS = ("systolic_bp", "glucose", "daily_rate")


@pytest.fixture(scope="module")
def right():
    records = admissions(seed=3)[:500]
    return Sheet({name: [str(record[name]) for record in records] for name in records[0]})


def claims(columns):
    """The probability of each cell that is said to be wrong."""
    lines = project_of(**columns).findings().dropna(subset=["row", "column"])
    lines = lines[(lines.value != "") & (lines.confidence != "sure")]
    return lines.groupby(["row", "column"]).probability.max()


def scores(right, spoiler, names, seeds):
    """Precision and recall of what is likely."""
    probability, is_wrong, planted = [], [], 0
    for seed in seeds:
        chance, columns, wrong = Random(seed), dict(right.columns), set()
        for name in names:
            some = sorted(chance.sample(right.filled_rows(name), chance.choice((2, 8, 30))))
            changes = spoiler(right, name, some, chance)
            columns[name] = [changes.get(row, cell) for row, cell in enumerate(columns[name])]
            wrong |= {
                (row + 1, name) for row, new in changes.items() if new != right.columns[name][row]
            }
        found = claims(columns)
        probability += found.tolist()
        is_wrong += [cell in wrong for cell in found.index]
        planted += len(wrong)
    hits = np.array(is_wrong)[np.array(probability) >= 0.9]
    return hits.mean(), hits.sum() / planted


def test_a_sound_table_draws_nothing_likely(right):
    assert not (claims(right.columns) >= 0.9).any()


@pytest.mark.parametrize(
    ("spoiler", "names", "least_recall"),
    [
        (text.mistyped, TEXT, 0.95),
        (numbers.SPOILERS[0], NUMBERS, 0.3),
        (numbers.missing_codes, NUMBERS, 0.9),
        (rows.from_any_row, ("city", "ward"), 0.9),
    ],
    ids=["typos", "noise", "codes", "other rows"],
)
def test_planted_errors_are_found_and_little_else(right, spoiler, names, least_recall):
    precision, recall = scores(right, spoiler, names, seeds=range(3))
    assert precision >= 0.9
    assert recall >= least_recall

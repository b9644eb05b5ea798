"""Each way to make a grouping, and what it takes for the same."""

import numpy as np
import pytest

from tests.support import table_of
from workbench.compute.categories import categories_of, labels_of
from workbench.compute.grouping import Grouping, repeats
from workbench.prepare.targets import classes_of

TOWNS = table_of(town="Oslo|Bern||oslo|Bern|Oslo|Graz")["town"]
SIZES = table_of(size="10|2|2.0||9|10|2")["size"]


def test_grouping_by_columns_takes_every_row():
    groups = Grouping.by([TOWNS, SIZES], 7)
    assert groups.of_rows.tolist() == [0, 1, 2, 3, 4, 0, 5]
    assert (len(groups), groups.counts.tolist()) == (6, [2, 1, 1, 1, 1, 1])


def test_repeats_take_only_the_rows_with_a_twin():
    found = repeats([TOWNS], np.arange(7))
    assert (found.positions.tolist(), found.of_rows.tolist()) == ([0, 1, 4, 5], [0, 1, 1, 0])
    assert (found.firsts.tolist(), found.lasts.tolist()) == ([0, 1], [5, 4])
    assert (found.twins.tolist(), found.all_but_first().tolist()) == ([5, 4, 1, 0], [4, 5])


@pytest.mark.parametrize(
    ("make", "column", "names"),
    [
        (categories_of, TOWNS, ["Bern", "Graz", "Oslo", "oslo"]),
        (categories_of, SIZES, ["2", "9", "10"]),
        (classes_of, SIZES, ["10", "2", "9"]),
        (labels_of, TOWNS, ["Oslo", "Bern", "Graz"]),
    ],
)
def test_a_column_is_grouped_without_its_gaps(make, column, names):
    groups = make(column)
    assert groups.names == names
    assert ((groups.of_rows < 0) == column.missing).all()
    assert groups.counts.tolist() == groups.counts_among(slice(None)).tolist()
    assert groups.of_rows[groups.firsts].tolist() == list(range(len(names)))


def test_rows_outside_the_commonest_groups_are_in_none():
    common = categories_of(TOWNS).commonest(2)
    assert (common.names, common.of_rows.tolist()) == (["Bern", "Oslo"], [1, 0, -1, -1, 0, 1, -1])

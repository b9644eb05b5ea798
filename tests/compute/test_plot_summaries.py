"""However many rows there are, few are drawn, and no outlier is lost."""

import numpy as np

from workbench.compute.plot_summaries import GRID, MAX_DOTS, Cloud, thinned


def points():
    many = np.random.default_rng(0).normal(size=(2, 200_000))
    many[:, 123_456] = 9, -9
    return many


def test_thinning_a_scatter_keeps_a_lone_outlier():
    drawn = thinned(*points())
    assert 123_456 in drawn
    assert len(drawn) < 3 * MAX_DOTS


def test_every_marked_row_of_a_cloud_lies_under_a_dot():
    x, y = points()
    marked = np.hypot(x, y) > 2
    cloud = Cloud(x, y, marked)
    assert set(cloud.places[cloud.marked]) == set(cloud.places[marked])
    assert len(cloud.marked) <= GRID**2 < marked.sum()

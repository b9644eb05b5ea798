import numpy as np
import pandas as pd
import pytest

import workbench
from tests.support import table_of
from workbench.prepare.reduction.dimensionality import Sparsity, narrowings


def test_cells_are_bins_times_categories():
    table = table_of(row_id="1|2|3|4|5", x="0|1|4|9|10", kind="a|a|b|b|")
    found = Sparsity(table, bins=2)
    assert (found.features, found.cells, found.occupied) == (2, 6, 4)
    assert found.neighbourhood_span() == pytest.approx(0.1**0.5)
    # Each x's nearest over its farthest: 1/10, 1/9, 3/6, 1/9, 1/10.
    assert found.distance_ratios[1] == pytest.approx(1 / 9)


def test_distances_draw_together_as_features_are_added():
    noise = pd.DataFrame(np.random.default_rng(0).random((100, 200))).add_prefix("x")
    ratios = Sparsity(workbench.open(noise).table, 5).distance_ratios
    assert ratios[1] < 0.05 < 0.7 < ratios[200]


def test_only_types_that_lose_nothing_are_offered():
    table = table_of(
        small="0|255|7|7",
        signed="-1|128|0|0",
        halves="0.5|1.25|2|2",
        tenths="0.1|2|3|3",
        city="Rome|Rome|Rome|Oslo",
    )
    assert {n.name: (n.narrow_type, n.usual_bytes, n.narrow_bytes) for n in narrowings(table)} == {
        "small": ("uint8", 32, 4),
        "signed": ("int16", 32, 8),
        "halves": ("float32", 32, 16),
        "tenths": ("double", 32, 32),
        "city": ("category", 32, 20),
    }

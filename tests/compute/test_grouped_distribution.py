"""Groups worked out together agree with each worked out alone."""

import numpy as np
import pytest

from workbench.compute.distribution import Distribution, GroupedDistribution


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("rule", "quartiles"),
    [("iqr", "halves"), ("iqr", "linear"), ("z_score", "halves"), ("robust_z", "halves")],
)
def test_each_group_has_the_statistics_of_its_own_distribution(seed, rule, quartiles):
    chance = np.random.default_rng(seed)
    groups = chance.geometric(0.15, 200) - 2
    numbers = chance.integers(-9, 9, 200) * 10.0 ** (groups % 4 * 70 - 1)
    numbers[chance.random(200) < 0.2] = np.nan
    each = GroupedDistribution.of(numbers, groups)
    assert set(each.groups) == set(groups[~np.isnan(numbers)]) - {-1}
    lows, highs = each.fences(rule, 2.0, quartiles)
    for place, group in enumerate(each.groups):
        alone = Distribution.of_numbers(numbers[groups == group])
        fences, noise = alone.fences(rule, 2.0, quartiles), np.abs(alone.values).max() * 1e-12
        assert (each.median[place], each.at_share(0.5)[place]) == (
            alone.median,
            alone.at_share(0.5),
        )
        assert (each.mean[place], lows[place], highs[place]) == pytest.approx(
            (alone.mean, fences.low, fences.high), abs=noise
        )


def test_no_numbers_make_no_groups():
    assert not len(GroupedDistribution.of(np.array([np.nan]), np.array([0])).median)


@pytest.mark.parametrize("seed", range(3))
def test_each_group_has_the_statistics_that_numpy_gives(seed):
    chance = np.random.default_rng(seed)
    groups, numbers = chance.integers(0, 6, 90), chance.normal(40, 9, 90).round()
    each = GroupedDistribution.of(numbers, groups)
    for group in range(6):
        own = np.sort(numbers[groups == group])
        half, distances = len(own) // 2, np.abs(own - np.median(own))
        assert [each.mean[group], each.deviation[group]] == pytest.approx([own.mean(), own.std()])
        assert each.robust_deviation[group] == pytest.approx(np.median(distances) * 1.482602)
        halves, linear = (np.array(each.quartiles(way))[:, group] for way in ("halves", "linear"))
        assert halves.tolist() == [np.median(own[:half]), np.median(own[-half:])]
        assert linear == pytest.approx(np.quantile(own, [0.25, 0.75]))

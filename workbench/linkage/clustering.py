"""Clustering of matched pairs into groups of rows, by average linkage."""

import numpy as np

from workbench import progress
from workbench.table.arrays import Floats, Ints

ROUNDS = 20
# In the first rounds only mutual best matches join. That is too slow for big groups.
MUTUAL_ROUNDS = 8
# The mean score between two groups may fall this far short of a match.
LEEWAY = 0.58


def connected_components(size: int, left: Ints, right: Ints) -> Ints:
    """Label the connected components of the graph whose edges are the pairs."""
    # scipy has this, but takes longer to load than a small table takes to check.
    root: Ints = np.arange(size)
    while (apart := root[left] != root[right]).any():
        left, right = left[apart], right[apart]
        ends = root[left], root[right]
        np.minimum.at(root, np.maximum(*ends), np.minimum(*ends))
        while not np.array_equal(higher := root[root], root):
            root = higher
    return np.asarray(np.cumsum(root == np.arange(size)) - 1)[root]


def cluster_pairs(size: int, left: Ints, right: Ints, scores: Floats, least: float) -> Ints:
    """Label each row with its cluster. Two clusters join if their pairs match on average, so one
    ambiguous row does not chain two records together."""
    groups: Ints = np.arange(size)
    involved = np.zeros(size, bool)
    involved[left[scores >= least]] = involved[right[scores >= least]] = True
    kept = involved[left] & involved[right]
    left, right, scores = left[kept], right[kept], scores[kept]
    for round in range(ROUNDS):
        progress.report()
        apart = groups[left] != groups[right]
        left, right, scores = left[apart], right[apart], scores[apart]
        ends = groups[left], groups[right]
        links, link = np.unique(np.minimum(*ends) * size + np.maximum(*ends), return_inverse=True)
        mean = np.bincount(link, scores) / np.bincount(link)
        strong = np.bincount(link, scores >= least) > 0
        good = strong & (mean > least - LEEWAY)
        if not good.any():
            break
        (one, other), mean = np.divmod(links[good], size), mean[good]
        # Ties are broken at random, but in the same way from both ends of a link.
        mean += np.random.default_rng(round).random(len(mean)) * 1e-6
        best = np.zeros(size)
        np.maximum.at(best, np.append(one, other), np.tile(mean, 2))
        either_or_both = np.logical_and if round < MUTUAL_ROUNDS else np.logical_or
        chosen = either_or_both(mean == best[one], mean == best[other])
        groups = connected_components(size, one[chosen], other[chosen])[groups]
    return groups

"""Target leakage through several columns, none of which gives the target away alone.

Real features often predict well together, so a good fit is no evidence. Only arithmetic is.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from workbench import progress
from workbench.cleaning.consistency.equations import MIN_SHARE, Equation, screened_equations
from workbench.cleaning.consistency.numeric_columns import numeric_columns
from workbench.compute.matrices import has_amounts, varying
from workbench.prepare.baseline_models import on_one_core, skill
from workbench.prepare.features import (
    FROM_THE_PAST,
    LabelledSample,
    number_matrix,
    sampled,
    standardised,
)
from workbench.table.arrays import Floats
from workbench.table.column import Column
from workbench.wording import listed

MIN_ROWS, MAX_ROWS, MAX_COLUMNS, MAX_FOUND = 30, 1_000, 50, 5
# A weighted sum is exact if it misses by no more than this share of the target's IQR.
EXACT = 0.005
# What a sum leaves over must be equal in this share of the pairs of rows whose targets differ, and
# so many times as often as with any one of its columns shuffled.
MIN_AGREEMENT, OVER_CHANCE = 0.1, 8
# A rule cuts through a crowd of rows, where natural classes leave room between them. This share
# of the rows must lie on each side within `NEAR` deviations of the line.
CROWD, NEAR, MIN_IN_CLASS, SEPARATED = 0.02, 0.15, 25, 0.995
PAIRS_FITTED = 3


@dataclass(frozen=True)
class JointLeak:
    # The first is the one to do without, such as the total.
    names: tuple[str, ...]
    evidence: str


# A search takes the features, with gaps as NaN, and the target. It returns the places of the
# columns that leak, the likeliest culprit first, or none.
Search = Callable[[Floats, Floats], Sequence[int]]


def joint_leaks(examples: LabelledSample, known: Collection[str] = ()) -> list[JointLeak]:
    """Find sets of features that give the target away, apart from the `known` single leaks."""
    table, target = sampled(examples.table, MAX_ROWS), examples.target.name
    usable = {each.name for each in examples.features} - {*known}
    places = [n for n, c in enumerate(table.columns) if c.name in usable and has_amounts(c)]
    # Columns that belong together mostly stand together.
    home = table.names.index(target)
    nearest = sorted(places, key=lambda place: abs(place - home))[
        : min(MAX_COLUMNS, len(table) // 3)
    ]
    columns = [table.columns[place] for place in sorted(nearest)]
    if len(table) < MIN_ROWS or len(columns) < 2:
        return []
    found: list[JointLeak] = []

    def note(members: Sequence[Column], evidence: str) -> None:
        ordered = sorted(members, key=lambda column: column.made_from == FROM_THE_PAST)
        found.append(JointLeak(tuple(column.name for column in ordered), evidence))
        columns.remove(ordered[0])

    shown = table.with_columns(c for c in table.columns if c in columns or c.name == target)
    equations = (e for e in screened_equations(numeric_columns(shown)) if _pins_down(e, target))
    for each in sorted(equations, key=lambda e: (e.template.is_inverse, len(e.terms))):
        members = [m.column for m in (each.result, *each.terms) if m.column.name != target]
        if len(members) > 1 and all(column in columns for column in members):
            note(members, f"{each.result.column.name} = {each.expression}".replace("`", ""))
    answers = examples.answers[examples.table.rows.find(table.rows.ids)].astype(float)
    for search, sentence in _searches(examples):
        while len(found) < MAX_FOUND and len(columns) > 1:
            with on_one_core():
                members = [columns[place] for place in search(number_matrix(columns), answers)]
            if len(members) < 2:
                break
            note(members, sentence.format(target, listed((c.name for c in members), 6)))
    return found[:MAX_FOUND]


def _pins_down(equation: Equation, name: str) -> bool:
    """Whether the equation holds the column, and fails far more often once that is shuffled."""
    names = [term.column.name for term in equation.terms]
    if name not in names:
        return equation.result.column.name == name
    misses = 1 - equation.fits.mean(axis=1)
    return bool(misses[1 + names.index(name)] >= 0.1 + 3 * misses[0])


def _searches(examples: LabelledSample) -> Iterator[tuple[Search, str]]:
    if examples.classes is None:
        yield _weighted_sum, "{} is a weighted sum of {}"
        yield _sum_but_for_extras, "{} is the difference of {}, but for a few fixed amounts"
    elif len(examples.classes) == 2:
        yield _threshold, "{} follows from a limit on {} together"


def _filled(matrix: Floats) -> Floats:
    """Standardise the columns, with gaps at the mean."""
    known = ~np.isnan(matrix)
    means = np.nansum(matrix, axis=0) / known.sum(axis=0).clip(min=1)
    return standardised(np.where(known, matrix, means)) * varying(matrix)


def _weighted_sum(matrix: Floats, answers: Floats) -> list[int]:
    """Fit by trimmed least squares, as some rows have gaps or errors, and drop the idle columns."""
    design = np.column_stack([_filled(matrix), np.ones(len(matrix))])
    allowed, rows = EXACT * np.ptp(np.quantile(answers, [0.25, 0.75])), np.arange(len(matrix))

    def fitted(places: list[int]) -> tuple[Floats, Floats]:
        progress.report()
        terms = design[:, [*places, -1]]
        weights = np.linalg.lstsq(terms[rows], answers[rows], rcond=1e-9)[0]
        return weights[:-1], np.abs(terms @ weights - answers)

    places = list(range(matrix.shape[1]))
    for _ in range(6):
        weights, misses = fitted(places)
        rows = np.argsort(misses)[: int(MIN_SHARE * len(matrix))]
    if misses[rows].max() >= allowed:
        return []
    for place in np.argsort(np.abs(weights)).tolist():
        if fitted(fewer := [p for p in places if p != place])[1][rows].max() < allowed:
            places = fewer
    return [places[n] for n in np.argsort(-fitted(places)[0])]


def _sum_but_for_extras(matrix: Floats, answers: Floats) -> list[int]:
    """Find a total and a part of it whose difference is the target, give or take a fee that the
    table does not show."""
    best, found = MIN_AGREEMENT, []
    varied = [n for n, values in enumerate(matrix.T) if _equal_pairs(values) < len(values) ** 2 / 4]
    pairs = len(answers) ** 2 - _equal_pairs(answers)

    def agreement(total: Floats, part: Floats, target: Floats) -> float:
        rest = np.round(total - part - target, 6)
        return (_equal_pairs(rest) - _equal_pairs(rest + 1j * target)) / max(1, pairs)

    for pair in progress.track(list(combinations(varied, 2))):
        for total, part in (pair, pair[::-1]):
            three = [matrix[:, total], matrix[:, part], answers]
            # A total is no smaller than its parts, which rules out most pairs at once.
            if (three[0] - three[1] >= answers - 1e-6).mean() < MIN_SHARE:
                continue
            if (share := agreement(*three)) > best:
                order = np.random.RandomState(0).permutation(len(answers))
                mixed = ([x[order] if x is one else x for x in three] for one in three)
                if share >= OVER_CHANCE * max(agreement(*each) for each in mixed):
                    best, found = share, [total, part]
    return found


def _equal_pairs(values: Floats) -> int:
    return int(np.square(np.unique(values[~np.isnan(values)], return_counts=True)[1]).sum())


def _threshold(matrix: Floats, answers: Floats) -> list[int]:
    """Find two columns in whose plane a straight line parts the classes exactly."""
    from sklearn.linear_model import LogisticRegression

    classes = answers.astype(np.int64)
    if np.bincount(classes, minlength=2).min() < MIN_IN_CLASS:
        return []
    scores = _filled(matrix)
    between, to_target = (
        scores.T @ scores / len(scores),
        standardised(answers) @ scores / len(scores),
    )
    first, second = np.triu_indices(len(between), 1)
    a, b, r = to_target[first], to_target[second], between[first, second]
    explained = (a**2 + b**2 - 2 * a * b * r) / (1 - r**2).clip(min=1e-9)
    for best in progress.track(np.argsort(-explained)[:PAIRS_FITTED]):
        pair = [int(first[best]), int(second[best])]
        rows = ~np.isnan(matrix[:, pair]).any(axis=1)
        plane, known = scores[rows][:, pair], classes[rows]
        if np.bincount(known, minlength=2).min() < MIN_IN_CLASS:
            continue
        model = LogisticRegression(C=1e6, max_iter=2000).fit(plane, known)
        sides = model.decision_function(plane)
        near = np.bincount(known[np.abs(sides) < NEAR * sides.std()], minlength=2)
        if skill(model.predict(plane), known) >= SEPARATED and near.min() >= CROWD * len(known):
            return [pair[n] for n in np.argsort(-np.abs(to_target[pair]))]
    return []

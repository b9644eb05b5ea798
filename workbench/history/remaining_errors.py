"""The estimate of how many rows still hold an error, and its wording.

The interval is exact (hypergeometric) for the rows that were drawn from. Of the flagged rows, it
counts the sure ones at its lower end and all at its upper end. Empty cells are no errors, and test
rows and synthetic rows are left out.
"""

from dataclasses import dataclass

import numpy as np

from workbench.compute.sampling import count_interval
from workbench.engine.verdicts import are_duplicates
from workbench.history.spot_check import SpotCheck
from workbench.table.arrays import Floats
from workbench.wording import counted

LEVEL = 0.95


@dataclass(frozen=True)
class RemainingErrors:
    # The estimated number of rows with an error. With no sample, only open findings count.
    rows: int
    # The least and the most at 95% confidence, or None if no row was sampled.
    interval: tuple[int, int] | None
    sampled: int
    headline: str
    # How the figures came about, in sentences.
    basis: str

    def __str__(self) -> str:
        return f"{self.headline} {self.basis}"


def remaining_errors(check: SpotCheck) -> RemainingErrors:
    """Add what the sample says of the unflagged rows to what the findings say of the others."""
    chances, table, sample = _chances(check), check.table, check.sample
    marked = table.rows.positions({row for v in check.uncorrected for row in v.rows or ()})
    chances[marked] = 1
    if not sample:
        rows = round(float(chances.sum()))
        headline = "No open finding points to a row with an error."
        if chances.any():
            amount = f"about {counted(rows, 'row')}" if rows else "less than one row"
            headline = f"The open findings' probabilities add up to {amount} with an error."
        basis = "Unflagged rows were not sampled, so errors that no check sees are not counted."
        if check.checked:
            basis = "The rows have changed since the spot check, so it needs another round."
        return RemainingErrors(rows, None, 0, headline, basis)

    drawn_from = set(check.population[np.isin(check.population, [*check.checked])].tolist())
    unseen, found = len(check.population) - len(drawn_from), len(check.wrong & sample)
    # A row that was passed as right and then edited may or may not have been wrong.
    doubted = check.wrong | check.revised
    least = count_interval(found, len(sample), len(check.population), LEVEL)[0]
    most = count_interval(len(doubted & sample), len(sample), len(check.population), LEVEL)[1]
    low = 0 if check.is_dated else min(max(0, least - len(doubted & drawn_from)), unseen)
    high = min(max(low, most - len(check.wrong & drawn_from)), unseen)
    hidden = min(max(low, found / len(sample) * unseen), high)

    # The interval does not rely on the findings' probabilities: each flagged row may be either.
    known = int(np.count_nonzero(check.unflagged[marked]))
    flagged = chances[~check.unflagged & ~check.left_out]
    low, high = low + known + int(np.count_nonzero(flagged == 1)), high + known + len(flagged)
    expected = round(float(flagged.sum()))
    rows = round(hidden) + known + expected
    said = [
        f"Of {counted(len(sample), 'row')} drawn at random from the {len(check.population):,} with "
        f"no sure or likely error, {found or 'none'} had one."
    ]
    if len(flagged):
        said.append(
            f"Open findings add about {expected:,}, in {counted(len(flagged), 'other row')}."
        )
    if waiting := len(drawn_from) - len(sample):
        said.append(f"Another round would make {counted(waiting, 'more checked row')} count.")
    if check.is_dated:
        said.append("Other rows have been changed since, so fewer may remain.")
    if left_out := int(check.left_out.sum()):
        said.append(f"This leaves out {counted(left_out, 'test or synthetic row')}.")
    headline = _headline(rows, low, high)
    return RemainingErrors(rows, (low, high), len(sample), headline, " ".join(said))


def _headline(rows: int, low: int, high: int) -> str:
    claim = f"{counted(rows, 'row still has', 'rows still have')} an error"
    level = f"with {LEVEL:.0%} confidence"
    if low == high:
        return f"{claim}." if rows else "No row is left with an error that could be seen."
    if not rows:
        return f"Perhaps no row still has an error: at most {high:,} may, {level}."
    return f"Probably about {claim}: between {low:,} and {high:,}, {level}."


def _chances(check: SpotCheck) -> Floats:
    """Give each row the probability of its most probable finding, since findings overlap."""
    chances = np.zeros(len(check.table))
    for finding in check.findings:
        for part in finding.flagged:
            if part.rows is None:
                continue
            positions = check.table.rows.find(part.rows)
            if part.groups is not None and are_duplicates(finding, part):
                # One row of each group is the record itself.
                positions[np.unique(part.groups, return_index=True)[1]] = -1
            kept = positions >= 0
            np.maximum.at(chances, positions[kept], finding.probabilities_in(part)[kept])
    return chances

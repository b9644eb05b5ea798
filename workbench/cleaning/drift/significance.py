"""Whether a difference between two deliveries is beyond chance, and large enough to matter.

Surprise is about minus the natural logarithm of a p-value.
"""

import math
from dataclasses import dataclass

from workbench.engine.finding import Confidence
from workbench.table.arrays import Mask

# Chance reaches this in about one test of 20,000.
SURPRISING = 10.0


@dataclass(frozen=True)
class Shift:
    """One way in which a column has drifted."""

    confidence: Confidence
    title: str
    reason: str
    # The rows that show it. Without them, it is about the whole column.
    rows: Mask | None = None


def surprise_of_shares(before: float, of_before: float, now: float, of_now: float) -> float:
    """Run the G-test on two counts, each out of a total."""
    if not (of_before and of_now):
        return 0.0
    pooled = (before + now) / (of_before + of_now)
    cells = (
        (before, of_before * pooled),
        (now, of_now * pooled),
        (of_before - before, of_before * (1 - pooled)),
        (of_now - now, of_now * (1 - pooled)),
    )
    return 1.5 + sum(seen * math.log(seen / due) for seen, due in cells if seen > 0 and due > 0)


def surprise_of_distance(distance: float, of_before: int, of_now: int) -> float:
    """Run the Kolmogorov–Smirnov test on the largest gap between two cumulative distributions."""
    return 2 * distance**2 * of_before * of_now / (of_before + of_now)


def confidence_in(surprise: float, clustering: float, is_large: bool) -> Confidence | None:
    """Grade a shift. One that the earlier delivery's own runs of like rows could explain, or that
    is only moderate, is worth a look and no more. One that is both is not reported."""
    is_clear = surprise / clustering >= SURPRISING
    if is_clear and is_large:
        return "likely"
    return "possible" if is_clear or (is_large and surprise >= SURPRISING) else None


def percent(share: float) -> str:
    return (
        "none"
        if not share
        else f"{share:.0%}"
        if 0.01 <= share <= 0.99 or share == 1
        else f"{share:.1%}"
    )


def shares_compared(now: float, what: str, before: float, of: str = "values") -> str:
    return f"Of the {of}, {percent(now)} {what}, against {percent(before)} in the earlier delivery."

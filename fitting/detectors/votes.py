"""How to fit the scorer of cells that other rows with the same key outvote."""

from collections.abc import Iterator
from random import Random

from fitting.examples import Detector
from fitting.related_tables import related_tables
from fitting.spoiler import rows, text
from fitting.spoiler.sheet import Sheet
from workbench.cleaning.consistency.functional_dependencies.discovery import (
    discover_dependencies,
    suspects,
)
from workbench.engine.scorer import Candidates
from workbench.table.table import Table


def _candidates(table: Table) -> Iterator[Candidates]:
    return (found for found, _ in suspects(table, discover_dependencies(table)[1]))


def _takes_typos(sheet: Sheet, name: str, count: int) -> bool:
    """Keys are mistyped too, and a dependency must be seen through that."""
    return Random(f"{name} {count}").random() < 0.4 or rows.is_determined(sheet, name, count)


_SPOILERS = [
    *(rows.mostly_where(rows.is_determined, each) for each in (*rows.SPOILERS, rows.blanked)),
    *(rows.mostly_where(_takes_typos, each) for each in (*[text.mistyped] * 4, rows.blanked)),
]
_RAISING = """
    lead allies second_lead agreeing winner_share valid_share accuracy strength surprise groups
    winners coverage conflicts more_to_blame other_conflicts_avoided interrupts
    other_like_neighbours
"""
_LOWERING = """
    backing own_to_winner rival_rate error_ratio chance repeats_key key_columns key_is_quantity
    target_is_quantity other_blame other_conflicts conflicts_avoided dispersion group_excess
    pair_lift gap_share subgroup mean_subgroup of_a_kind mean_of_a_kind at_an_end mean_at_an_end
"""

DETECTOR = Detector(
    _candidates,
    _SPOILERS,
    dict.fromkeys(_RAISING.split(), 1) | dict.fromkeys(_LOWERING.split(), -1),
    invented=related_tables,
    # Most evidence is of a whole column, which deep trees would learn by heart.
    settings={"max_depth": 5, "min_samples_leaf": 60},
    right_weight=1.5,
    caution=0.2,
    invented_weight=0.4,
    fewest_exceptions=3,
    most_per_column=12,
)

"""How to fit the scorer of cells that repeat another row's value."""

from fitting.examples import Detector
from fitting.related_tables import entered_twice, related_tables
from fitting.spoiler import rows
from workbench.cleaning.consistency.repeats import repeated_cells

_SPOILERS = (*rows.SPOILERS, rows.autocompleted, *[rows.from_a_like_row] * 3)
_RAISING = """
    is_identifier is_first count piling length digits spacing usual_spacing distance
    farther_than_twin twin_between
"""
_LOWERING = "between comes_first crowding most_shared length_spread"

DETECTOR = Detector(
    repeated_cells,
    [rows.mostly_where(rows.is_key, spoiler) for spoiler in _SPOILERS],
    dict.fromkeys(_RAISING.split(), 1) | dict.fromkeys(_LOWERING.split(), -1),
    invented=related_tables,
    derived=entered_twice,
    # Most evidence is of a whole column, which deep trees would learn by heart.
    settings={"max_depth": 4, "min_samples_leaf": 100, "l2_regularization": 30},
    right_weight=1.5,
)

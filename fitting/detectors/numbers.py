"""How the scorer of wrong numbers is fitted."""

from collections.abc import Iterator

from fitting.examples import Detector
from fitting.invented_numbers import invented
from fitting.spoiler.numbers import SPOILERS
from workbench.cleaning.outliers.detector import numeric_columns, proposal
from workbench.engine.scorer import Candidates
from workbench.table.table import Table

_FOR = (
    "score log_score tail_score gap gap_to_edge is_code jump local_jump alone_in_rows bridged "
    "beyond_row out_of_range never_zero variety_beside_mode scatter mode_share"
)
_AGAINST = "may_be_negative partner_score priced_share nearness_to_zero"


def _candidates(table: Table) -> Iterator[Candidates]:
    proposals = (proposal(*each) for each in numeric_columns(table))
    return (each.candidates for each in proposals if each)


DETECTOR = Detector(
    _candidates,
    SPOILERS,
    directions=dict.fromkeys(_FOR.split(), 1) | dict.fromkeys(_AGAINST.split(), -1),
    invented=invented,
    invented_weight=1,
    right_weight=3,
    caution=0.2,
    most_per_column=8,
    settings={"l2_regularization": 3},
    second_pass={"max_iter": 400, "learning_rate": 0.07, "max_depth": 8, "max_leaf_nodes": 40},
)

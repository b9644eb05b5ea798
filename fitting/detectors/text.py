"""How the scorer of mistyped and junk text is fitted."""

from collections.abc import Iterator

from fitting.examples import Detector
from fitting.invented_text import invented_tables, redrawn
from fitting.spoiler.text import SPOILERS
from workbench.cleaning.spelling.detector import inquiry_into
from workbench.compute.column_kinds import list_separator
from workbench.engine.scorer import Candidates
from workbench.table.table import Table

_RAISING = """
    third_answer rarity cliff neighbour_ratio neighbour_rows neighbour_siblings
    neighbour_misshapen_siblings neighbour_sibling_rate
    neighbour_expected_typos neighbour_swapped neighbour_look_alike
    neighbour_word_gap neighbour_word word_odds
    word_strangest correction_uses correction_gap correction_level column_outnumbered
    column_unknown_near shape_rarity outline_rarity marks_rarity layout_rarity length_rarity
    column_shape_agreement column_outline_agreement column_marks_agreement column_layout_agreement
    column_length_agreement shape_beside_ratio character_alone character_by_place_excess
    character_after_3_excess class_alone class_after_1 class_after_2 class_by_place_excess
    class_after_3_excess
"""
_LOWERING = """
    rows neighbour_edits neighbour_edits_per_character neighbour_own_word neighbour_crowded
    word_other_uses word_native correction_edits column_crowding column_unknown_recurring
    column_unknown_far column_of_people token_share column_middling
"""


def candidates(table: Table) -> Iterator[Candidates]:
    # The items of lists are scored as values are, but a label belongs to a whole cell.
    for column in table.columns:
        if not list_separator(column) and (inquiry := inquiry_into(column)):
            yield inquiry.candidates


DETECTOR = Detector(
    candidates,
    SPOILERS,
    directions=dict.fromkeys(_RAISING.split(), 1) | dict.fromkeys(_LOWERING.split(), -1),
    invented=invented_tables,
    derived=redrawn,
    rounds=4,
    right_weight=1.0,
    second_pass={"max_iter": 320, "learning_rate": 0.1, "max_depth": 8, "max_leaf_nodes": 40},
)

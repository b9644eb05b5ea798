"""The listing behind `Project.matches`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from workbench.compute.threads import side_by_side
from workbench.declarations import Declared
from workbench.engine.scorer import LIKELY, POSSIBLE
from workbench.project.lookups import notices_of
from workbench.table.table import Table
from workbench.transform.joins.compared_columns import usable_columns
from workbench.transform.joins.join import JoinKeyList, paired
from workbench.transform.joins.second_table import StoredTable, read_second
from workbench.transform.joins.similar_rows import Decision, Pairing, SimilarRows


class _Settings(Declared):
    by: JoinKeyList = ()
    pairing: Pairing | None = None
    decisions: tuple[Decision, ...] = ()


def matches_frame(
    table: Table, given: Any, parameters: Mapping[str, Any], notices: list[str]
) -> pd.DataFrame:
    """What was in doubt when the second table was read is added to the `notices`."""
    settings = _Settings.from_parameters(parameters)
    second, _ = side_by_side(
        len(table),
        lambda: given if isinstance(given, StoredTable) else read_second(given),
        lambda: settings.by or usable_columns(table),
    )
    notices += [notice for notice in notices_of(second) if notice not in notices]
    pairs = paired(settings.by, table, second.table, second.name)
    found = SimilarRows.of(table, second.table, pairs, settings.pairing, settings.decisions)
    here, there = found.keys(POSSIBLE).pairs(keep_unmatched=False)
    probability = found.probabilities[here]
    levels = np.searchsorted([LIKELY, 1], probability, side="right")
    return pd.DataFrame(
        {
            "row": table.rows.ids[here],
            "other_row": second.table.rows.ids[there],
            "confidence": pd.array(["possible", "likely", "sure"], "str").take(levels),
            "probability": probability,
        }
    )

"""Fitting the last pass on whole scans, each by scorers that never saw its table."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import logit

from fitting.boosting import fold_of
from fitting.examples import extract
from fitting.spoiler.sheet import Sheet, Spoiler, spoiled
from workbench.engine.check import all_checks
from workbench.engine.learning import is_weighed
from workbench.engine.scorer import Scorer
from workbench.engine.table_pass import dirt_elsewhere

# Most tables are sound, so one as it was published counts for this many spoiled ones.
RIGHT_WEIGHT = 4
MOST_PER_FINDING = 12


def scans(
    tables: Iterable[tuple[str, Sheet]],
    spoilers: Sequence[Sequence[Spoiler]],
    blind: Mapping[str, Sequence[Scorer]],
) -> Iterator[pd.DataFrame]:
    """Yield the doubted cells of each table: as it is, spoiled in one kind of way, in all kinds,
    and in one column only."""
    for name, whole in tables:
        chance, every_kind = Random(name), list(chain(*spoilers))
        scorers = {detector: folds[fold_of(name)] for detector, folds in blind.items()}
        right, short = (extract(whole, chance, is_short) for is_short in (False, True))
        column = chance.choice(list(short.columns))
        lone = {column: spoiled(short, every_kind, chance).columns[column]}
        with patch("workbench.engine.scorer._scorer", scorers.get):
            yield from _doubts(right, right, RIGHT_WEIGHT)
            yield from _doubts(spoiled(right, chance.choice(spoilers), chance), right)
            yield from _doubts(spoiled(short, every_kind, chance), short)
            yield from _doubts(Sheet(short.columns | lone), short)


def _doubts(sheet: Sheet, right: Sheet, weight: float = 1) -> Iterator[pd.DataFrame]:
    table = sheet.table
    findings = [
        replace(finding, check=check.id)
        for check in all_checks()
        if check.pace != "slowest"
        for part in check.parts(table)
        for finding in check.run(part)
        if finding.count and is_weighed(finding)
    ]
    changed = {column.id: sheet.differences(right, column.name) for column in table.columns}
    for finding, dirt in dirt_elsewhere(findings, table).items():
        (part,) = finding.flagged
        assert part.rows is not None
        cells = {
            "check": finding.check,
            "dirt": dirt,
            "odds": logit(finding.probabilities_in(part).clip(max=0.9999)),
            "wrong": changed[str(part.column)][np.searchsorted(table.rows.ids, part.rows)],
            "weight": weight * min(1, MOST_PER_FINDING / len(part)),
        }
        yield pd.DataFrame(cells)


def write_table_pass(path: Path, doubts: Iterable[pd.DataFrame]) -> None:
    """Fit a logistic regression on top of the earlier passes' log odds. Its intercepts are left
    out, since they only say how many of these tables were spoiled."""
    cells = pd.concat(doubts, ignore_index=True)
    terms = np.column_stack([cells.dirt, pd.get_dummies(cells.check)]).astype(float)
    odds, sign = cells.odds.to_numpy(), np.where(cells.wrong, -1, 1)

    def loss(weights: np.ndarray) -> float:
        each = np.logaddexp(0, sign * (odds + terms @ weights))
        return float(np.average(each, weights=cells.weight))

    power = minimize(loss, np.zeros(terms.shape[1])).x[0]
    path.write_text(json.dumps({"power": round(float(power), 2)}) + "\n", encoding="utf-8")

"""Turning predictions of a scaled or encoded target back into what the target first said."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from workbench.engine.step import Inverse, Learned, Step
from workbench.errors import WorkbenchError
from workbench.history.history import History
from workbench.prepare.targets import chosen_target
from workbench.table.table import Table
from workbench.table.train_test import training
from workbench.table.typed import as_series


class TargetInverse:
    """The inverses of the steps that rescaled a target. It holds no table, and can be pickled."""

    def __init__(self, column_id: str, runs: Iterable[tuple[Step, Learned, Table, Table]]) -> None:
        """Each run is a step, what it learned, and the tables before and after it."""
        self._inverses: list[Inverse] = []
        for step, learned, before, after in runs:
            old, new = before.by_id.get(column_id), after.by_id.get(column_id)
            if old is None or new is None or new.cells is old.cells:
                continue
            if inverse := step.inverse(old, learned):
                self._inverses.append(inverse)
            elif new.meaning.type != "number":
                # It has become classes, as by binning, and no earlier scale applies to those.
                self._inverses.clear()

    @classmethod
    def of(cls, history: History) -> "TargetInverse":
        each = history.differences(history.current)
        runs = ((e.step, e.learned, change.before, change.after) for e, change in each)
        return cls(chosen_target(training(history.table)).id, runs)

    def __call__(self, predictions: Any) -> pd.Series:
        given = np.asarray(predictions)
        if given.shape[1:] not in ((), (1,)):
            raise WorkbenchError("Give one prediction for each row.")
        values = pd.Series(given.ravel())
        for inverse in reversed(self._inverses):
            try:
                numbers = values.to_numpy(float, na_value=np.nan)
            except (TypeError, ValueError) as error:
                raise WorkbenchError(f"These predictions should be numbers: {error}.") from error
            values = as_series(inverse(numbers))
        return values.set_axis(predictions.index) if hasattr(predictions, "iloc") else values

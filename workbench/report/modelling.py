"""The report's account of a table that is meant for a model: its split, obstacles and scores."""

import numpy as np

from workbench.errors import WorkbenchError
from workbench.evaluation.comparison import compare
from workbench.evaluation.scoring import BASELINE, MEASURES
from workbench.history.editing import split_entry
from workbench.prepare.baseline_models import MODEL_TITLES
from workbench.prepare.features import feature_columns
from workbench.prepare.plot_classes import plot_classes
from workbench.report.subject import ReportInputs
from workbench.table.train_test import is_synthetic, is_test, target_column
from workbench.wording import figure


class ModellingAccount:
    def __init__(self, subject: ReportInputs) -> None:
        self._subject, table = subject, subject.history.table
        steps = subject.history.current.steps
        self.split_number = steps.index(split) + 1 if (split := split_entry(steps)) else 0
        self.target, self.features = target_column(table), len(feature_columns(table))
        self.obstacles, self.unreadiness = subject.obstacles, subject.unreadiness
        test = is_test(table)
        parts = {"Train": ~test, "Test": test} if split else {"All": ~test}
        self.sizes = {name: int(rows.sum()) for name, rows in parts.items()}
        self.synthetic = int(is_synthetic(table).sum())
        # Each class, or quarter of an amount, with its count of rows in each part.
        self.classes: list[tuple[str, list[int]]] = []
        if self.target and len(table):
            kinds = plot_classes(self.target, len(table))
            counts = np.array([kinds.counts_among(rows) for rows in parts.values()]).T.tolist()
            is_open = subject.secrets.shows_cells(self.target.id, len(steps) + 1)
            shown = subject.secrets.may_show(kinds.names)
            for number, name in enumerate(kinds.names):
                name = name if is_open and shown[number] else f"Group {number + 1}"
                self.classes.append((name, counts[number]))
        # Each model's scores before and after, in the order of the measures.
        self.measures: list[str] = []
        self.scores: dict[str, list[tuple[str, str]]] = {}
        self.verdict = ""
        self.notes: list[str] = []
        if split and self.target:
            self._compare()

    def _compare(self) -> None:
        history = self._subject.history
        try:
            result = compare(history, history.current)
        except WorkbenchError as error:
            is_told = self._subject.secrets.may_show([str(error)])[0]
            self.notes = ["The models could not be compared.", str(error) * is_told]
            return
        before, after = result.before.scores, result.after.scores
        keys = [key for key in MEASURES if key in after[BASELINE]]
        self.measures, self.notes = [MEASURES[key] for key in keys], result.notes
        self.verdict = f"{self.measures[0]}: {result.verdict(keys[0])}"
        for model, title in [*MODEL_TITLES.items(), (BASELINE, "Guessing")]:
            self.scores[title] = [(_score(before[model][k]), _score(after[model][k])) for k in keys]


def _score(value: float) -> str:
    return figure(float(f"{value:.3g}"))

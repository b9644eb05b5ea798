"""Previews of feature selection and of target leakage."""

from dataclasses import dataclass

from workbench.compute.training_rows import training_rows
from workbench.prepare.features import LabelledSample, describe_sample
from workbench.prepare.selection.joint_leaks import joint_leaks
from workbench.prepare.selection.leaks_and_labels import FOREST_ROWS, leaking_features
from workbench.prepare.selection.select import FeatureChoice, SelectFeatures
from workbench.prepare.targets import chosen_target, has_classes
from workbench.table.table import Table


@dataclass(frozen=True, eq=False)
class RankingPreview:
    table: Table
    step: SelectFeatures
    learned: FeatureChoice
    has_classes: bool

    @property
    def names(self) -> list[str]:
        return self.learned["kept"] + self.learned["removed"]

    @property
    def kept(self) -> int:
        return len(self.learned["kept"])

    @property
    def rounds(self) -> list[tuple[int, float]]:
        """A wrapper's score for each number of features that it tried."""
        return [(each["features"], each["score"]) for each in self.learned.get("rounds", [])]

    @property
    def scores(self) -> dict[str, float]:
        return self.learned.get("scores", {})

    @property
    def signed(self) -> dict[str, float]:
        return self.learned.get("signed", {})

    @property
    def sample(self) -> str:
        return describe_sample(self.learned["rows"], self.learned["of_rows"])


class Leaks:
    def __init__(self, table: Table) -> None:
        rows = training_rows(table)
        examples = LabelledSample(rows, chosen_target(rows), FOREST_ROWS)
        # How well each of these columns predicts the target alone, the best first.
        self.scores = dict(sorted(leaking_features(examples).items(), key=lambda each: -each[1]))
        self.joint = joint_leaks(examples, self.scores)
        # Without these columns, none of the leaks is left.
        self.culprits = (*self.scores, *(leak.names[0] for leak in self.joint))
        self.sample = describe_sample(len(examples.table), examples.available)


def ranked(table: Table, step: SelectFeatures, last: RankingPreview | None) -> RankingPreview:
    """Rank the features, reusing the `last` search if only the number to keep has changed."""
    is_alike = last and last.table is table and last.step.changed(keep=step.keep) == step
    if last and is_alike and (recut := step.recut(last.learned)):
        return RankingPreview(table, step, recut, last.has_classes)
    rows = training_rows(table)
    learned = step.fit(rows)
    return RankingPreview(
        table, step, learned, "rounds" in learned and has_classes(chosen_target(rows))
    )

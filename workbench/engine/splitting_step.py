"""What the history and cross-validation need to know of the step that sets test rows aside."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Literal, Self

from workbench.engine.step import Step
from workbench.table.column import Column
from workbench.table.table import Table


class SplittingStep(Step):
    """A step that divides the rows into training and test parts."""

    splits = True

    @property
    @abstractmethod
    def key_name(self) -> str | None:
        """The column that it goes by, or is stratified by."""

    @property
    @abstractmethod
    def preserves(self) -> Literal["groups", "time_order"] | None:
        """What its key stands for, which the folds of a cross-validation must preserve too."""

    @abstractmethod
    def key(self, table: Table) -> Column:
        """Return the column named by `key_name`, as it stood when the user split."""

    @abstractmethod
    def earlier_steps(self) -> list[Step]:
        """List the steps that made its key before the user split, and now come after the split."""

    @abstractmethod
    def with_earlier_steps(self, steps: Sequence[Step]) -> Self: ...

    @abstractmethod
    def fold_count(self, rows: int) -> int:
        """Count the test parts that it can show."""

    @abstractmethod
    def with_fold(self, fold: int) -> Self: ...


def as_split(step: Step | None) -> SplittingStep | None:
    return step if isinstance(step, SplittingStep) else None

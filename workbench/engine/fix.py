"""The two types of fix. A check must choose one, and only the first is ever applied in bulk."""

from collections.abc import Iterable
from typing import ClassVar, Literal, Self

from workbench.engine.step import Step


class Fix:
    """The steps that accepting a finding applies. They give each cell its suggestion."""

    effect: ClassVar[Literal["restates", "replaces"]]

    def __init__(self, *steps: Step) -> None:
        if type(self) is Fix:
            raise TypeError("A fix is either Restating or Replacing.")
        self.steps = steps

    def __bool__(self) -> bool:
        return bool(self.steps)

    def with_steps(self, steps: Iterable[Step]) -> Self:
        return type(self)(*steps)


class Restating(Fix):
    """Writes what a cell already says in another way, or drops a line that is no record."""

    effect = "restates"


class Replacing(Fix):
    """Puts an inferred fact in the place of a stated one, or removes a record. However sure the
    finding is, this takes a person's decision."""

    effect = "replaces"

"""What every step is, and the shapes that most steps share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping, Set
from functools import cache
from typing import Any, ClassVar, Generic, Literal, TypeAlias, cast, get_type_hints

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypeVar

from workbench import progress
from workbench.compute.distribution import Distribution
from workbench.declarations import ColumnNames, Declared, SomeRowIds
from workbench.errors import WorkbenchError
from workbench.table.arrays import Array, Ints
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.row_ids import row_label
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted

# Learned state as code outside its step sees it: plain JSON data to show, store and hand back.
Learned: TypeAlias = dict[str, Any]
Reach = Literal["row", "table", "training", "file"]
Menu = Literal["Clean", "Prepare"]
# Learned state as its own step declares it: a TypedDict, or a dict of them by column name.
L = TypeVar("L", bound=Mapping[str, object], default=Any)
T = TypeVar("T")

_validator: Callable[[Any], TypeAdapter[object]] = cache(TypeAdapter)

DECLARED_STEPS: dict[str, type[Step]] = {}


class Step(Declared, Generic[L]):
    """A change to a table: `fit`, then `apply`. The docstring is the help that users read.

    A step that learns subclasses `Step[State]` and has `fit` return `State`.
    """

    id: ClassVar[str]
    title: ClassVar[str]
    # A Material Design icon name.
    icon: ClassVar[str]
    # The menu and its section. None for steps that only other parts of the window make.
    menu: ClassVar[tuple[Menu, str] | None] = None
    # What a replay must have at hand: each row alone, the whole table, the training rows, or
    # this very file.
    reach: ClassVar[Reach] = "row"
    # It divides the rows into training and test parts.
    splits: ClassVar[bool] = False
    # The values that it replaces are private: no report or recipe may show them.
    hides_values: ClassVar[bool] = False
    # It goes by what the reader noticed about rows, which a batch must then work out too.
    reads_remarks: ClassVar[bool] = False

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "id" in vars(cls):
            DECLARED_STEPS[cls.id] = cls

    def __class_getitem__(cls, state: Any) -> Any:
        """No field depends on the state's type, so pydantic need not build a model for each."""
        return cls

    @classmethod
    def refusal(cls, column: Column) -> str | None:
        """Why this kind of step never suits a column: `it holds text`."""
        return None

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        """Likely parameters for a form to start with. Quick: the window waits for it.
        `given` may name the selected `column` even if the step has no such parameter."""
        return {}

    @classmethod
    def refuse_to_read(cls, parameters: Mapping[str, Any]) -> None:
        """Raise if these parameters would have a file read."""

    @property
    def learns(self) -> bool:
        """Whether what it does to a row depends on other rows, so that a split must come first."""
        return type(self).fit is not Step.fit and not self.splits

    @property
    def draws_on_other_columns(self) -> bool:
        """Whether it learns to change a column by way of others, one of which may be the target."""
        return False

    @property
    def data_held(self) -> str:
        """The data that its parameters hold, which a recipe then carries: `a copy of a.csv`."""
        return ""

    @property
    def holds_data(self) -> bool:
        """Whether what it learns includes rows of the table, which a recipe then carries."""
        return False

    def fit(self, table: Table) -> L:
        """Once there is a split, `table` holds the training rows only."""
        return cast(L, {})

    def learned_type(self) -> object:
        """The type that `fit` returns. A step whose parameters narrow a union says to what."""
        return get_type_hints(self.fit).get("return", Any)

    def check_learned(self, stored: Learned) -> None:
        """Refuse state from a project or a recipe that is not of the declared type."""
        try:
            _validator(self.learned_type()).validate_python(stored, strict=True)
        except ValidationError as error:
            fault = error.errors()[0]
            place = " > ".join(map(str, fault["loc"]))
            raise self.damaged(f"{place}: {fault['msg'].lower()}") from error

    def damaged(self, fault: str) -> WorkbenchError:
        return WorkbenchError(f"What {quoted(self.title)} learned is damaged ({fault}).")

    @abstractmethod
    def apply(self, table: Table, learned: L) -> Table: ...

    @abstractmethod
    def describe(self) -> str:
        """What was asked, in the past tense. The history adds what came of it."""

    def notes(self, table: Table) -> list[str]:
        """What the user should know before applying it to this table, in sentences."""
        return []

    def reads(self) -> tuple[str, ...]:
        """The columns that must exist."""
        return ()

    def assumed_unit(self, name: str, meaning: Meaning) -> str:
        """The unit that it takes a column's bare numbers to be in, if it gives them one."""
        return ""

    def estimates(self) -> tuple[str, ...]:
        """The columns in which it puts estimates in the place of facts, as capping and filling do.
        The history takes that back in a test row's target."""
        return ()

    def draws_on(self) -> tuple[str, ...]:
        """The columns by whose values it changes others, or removes rows. If the target is among
        them, the history leaves test rows as they were."""
        return ()

    def converts(self) -> tuple[str, ...]:
        """The columns that it declares to be numbers or dates, even where no cell changes."""
        return ()

    def replay_reach(self) -> Reach:
        return self.reach

    def limited_to(self, rows: Ints) -> Step | None:
        """The same step on only these row ids, if that makes sense."""
        return None

    def leaving_out(self, answers: Set[str]) -> Step | None:
        """The step without the use of these columns, which turn out to hold a row's answer.
        None if that leaves it nothing to do."""
        return self

    def for_other_rows(self) -> Step:
        """The step for a table whose row ids mean other records."""
        return self

    def adapted_to(self, table: Table) -> Step | None:
        """The same decision, on a table whose cells or rows are no longer those it was made on."""
        return None

    def joined(self, other: Step) -> Step | None:
        """One step that does this and then `other`, if there is one."""
        return None

    def to_json(self) -> dict[str, Any]:
        return {"step": self.id, **self.model_dump(mode="json", exclude_none=True)}


class ColumnsStep(Step[L]):
    """A step that names the columns it works on."""

    columns: ColumnNames = Field(title="Columns", description="The columns to work on.")

    def reads(self) -> tuple[str, ...]:
        return self.columns

    def joined(self, other: Step) -> Step | None:
        if not isinstance(other, ColumnsStep) or other.changed(columns=self.columns) != self:
            return None
        return self.changed(columns=tuple(dict.fromkeys(self.columns + other.columns)))

    def _on_other_columns(self, answers: Set[str]) -> Step | None:
        others = tuple(name for name in self.columns if name not in answers)
        return self.changed(columns=others) if others else None

    def chosen(self, table: Table) -> tuple[Column, ...]:
        columns = table.only(self.columns).columns
        for column in columns:
            if refusal := self.refusal(column):
                raise WorkbenchError(
                    f"{self.title} does not suit {quoted(column.name)}: {refusal}."
                )
        return columns

    @property
    def _subject(self) -> str:
        return listed(self.columns) if len(self.columns) < 5 else f"{len(self.columns):,} columns"


class RowsChoice(Step[L]):
    """A step that can be limited to some rows."""

    rows: SomeRowIds = Field(None, title="Rows", description="Row ids; all rows if left out.")

    def replay_reach(self) -> Reach:
        return self.reach if self.rows is None else "file"

    def limited_to(self, rows: Ints) -> Step | None:
        return self.changed(rows=tuple(rows.tolist()))

    def positions(self, table: Table) -> Ints | None:
        return None if self.rows is None else table.rows.positions(self.rows)

    @property
    def _limit(self) -> str:
        return "" if self.rows is None else f" ({counted(len(self.rows), 'chosen row')})"


class RowLimited(RowsChoice[L], ColumnsStep[L]):
    """A step on columns that can be limited to some rows."""

    @property
    def _subject(self) -> str:
        return super()._subject + self._limit


class RewriteStep(RowLimited[L]):
    """A step that gives each distinct value new text, whatever row it is in."""

    @abstractmethod
    def rewrite(self, column: Column) -> Array:
        """New text for each distinct value; null leaves it."""

    def rewrite_as_learned(self, column: Column, learned: L) -> Array:
        return self.rewrite(column)

    def settled(self, column: Column, before: Column) -> Column:
        """Update the meaning, once every row has been rewritten."""
        return column

    def apply(self, table: Table, learned: L) -> Table:
        positions, columns = self.positions(table), []
        for before in progress.track(self.chosen(table)):
            column = before.rewritten(self.rewrite_as_learned(before, learned), positions)
            columns.append(self.settled(column, before) if positions is None else column)
        return table.replacing(*columns)


def unless_quantity(column: Column) -> str | None:
    """The refusal of every step that does arithmetic."""
    if column.meaning.role == "identifier":
        return "it is an identifier"
    if column.meaning.type != "number":
        return f"it holds {'dates' if column.meaning.type == 'date' else 'text'}, not numbers"
    if column.meaning.decimal is None:
        return "its decimal mark is not settled; standardise its numbers first"
    return None if column.meaning.is_quantity else "its numbers are labels (nominal)"


def positions_of(table: Table, ids: tuple[int, ...]) -> Ints:
    """Of rows that must all be there."""
    positions = table.rows.find(ids)
    if (absent := positions < 0).any():
        raise WorkbenchError(f"There is no row {row_label(ids[absent.argmax()])}.")
    return positions


def numbers_to_learn_from(column: Column) -> Distribution:
    if not (numbers := Distribution.of(column)).size:
        raise WorkbenchError(f"{quoted(column.name)} has no numbers to learn from.")
    return numbers


def learned_for(column: Column, learned: Mapping[str, T]) -> T:
    if column.name not in learned:
        raise WorkbenchError(f"Nothing was learned for {quoted(column.name)}. Refit the step.")
    return learned[column.name]

"""The base class of steps, and the subclasses for steps on columns, rows and values."""

from __future__ import annotations

import inspect
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from functools import cache
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    Literal,
    NamedTuple,
    TypeAlias,
    cast,
    get_args,
    get_type_hints,
)

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypeVar

from workbench import progress
from workbench.compute.distribution import Distribution
from workbench.declarations import (
    ColumnNames,
    Declared,
    Input,
    Purpose,
    PurposeKind,
    SomeRowIds,
    marker,
)
from workbench.engine.partitioning import Partitioning, RowWise, WholeTable
from workbench.engine.step_help import parameters_help
from workbench.errors import WorkbenchError
from workbench.registry import Registry, absence_of, package_of
from workbench.table.arrays import Array, Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.row_ids import row_label
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted

# Code outside a step sees its learned state as plain JSON data to show, store and hand back.
Learned: TypeAlias = dict[str, Any]
# The tables that a replay applies a step to: any, only training data, or only its own file.
Scope = Literal["any", "training", "file"]
Menu = Literal["Clean", "Prepare"]
# A rewrite gives each distinct value new text, and keeps every row and column. A correction
# changes the rows that it names and no others. Sampling draws from the training rows.
Operation = Literal["transformation", "rewrite", "correction", "imputation", "sampling"]
# A step declares its own learned state as a TypedDict, or a dict of them by column name.
L = TypeVar("L", bound=Mapping[str, object], default=Any)
T = TypeVar("T")
# It gives the id that each row's record has in a later delivery, or 0 if that is not the same.
NewIds: TypeAlias = Callable[[Sequence[int]], Ints]
# It turns the numbers that a step made back into the values that they stand for.
Inverse: TypeAlias = Callable[[Floats], Array]

_validator: Callable[[Any], TypeAdapter[object]] = cache(TypeAdapter)

STEPS: Registry[type[Step]] = Registry(
    "step", "workbench.transform", "workbench.cleaning", "workbench.prepare"
)
# A recipe writes these beside a step's parameters.
_RESERVED_NAMES = {"step", "from_package", "id", "learned", "seen", "reason", "note"}


class ColumnUse(NamedTuple):
    """What a step does with columns, as far as that could leak a test row's target."""

    # It puts estimates in the place of facts in these, as capping and filling do. The history
    # takes that back in a test row's target.
    estimated: tuple[str, ...] = ()
    # It changes other columns, or removes rows, by the values of these. If the target is among
    # them, the history leaves test rows as they were.
    predictors: tuple[str, ...] = ()
    # It learns to change one column by way of others, which it need not name.
    is_multivariate: bool = False


class KnownValues(NamedTuple):
    """A column's distinct values, and which of them a step is prepared for."""

    column: str
    values: Array
    counts: Ints
    is_known: Mask
    # A sentence on what becomes of the other values.
    fate: str
    # The others are news only if the recipe recorded which values the column once had.
    needs_record: bool = False

    @classmethod
    def of(cls, column: Column, known: Mask, fate: str, needs_record: bool = False) -> KnownValues:
        known = known | column.distinct_missing
        return cls(column.name, column.distinct, column.counts, known, fate, needs_record)


class Step(Declared, Generic[L]):
    """A change to a table: `fit`, then `apply`. The docstring is the help that users read.

    A step that learns subclasses `Step[State]` and has `fit` return `State`.
    """

    id: ClassVar[str]
    title: ClassVar[str]
    # The docstring as it was written. Python's help adds the parameters to it.
    about: ClassVar[str]
    # This names a Material Design icon.
    icon: ClassVar[str] = "puzzle-outline"
    # This gives the menu and its section. It is None for steps that have no menu entry.
    menu: ClassVar[tuple[Menu, str] | None] = None
    # The command palette also finds it by these names, which other programs have for it.
    search_terms: ClassVar[tuple[str, ...]] = ()
    # The palette lists these uses of it under their own names, with the parameters to start from.
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    operation: ClassVar[Operation] = "transformation"
    # True if its parameters spell out the new text of every cell that it changes.
    is_literal: ClassVar[bool] = False
    # True if the step divides the rows into training and test parts.
    splits: ClassVar[bool] = False
    # True if the values that it replaces are private, so that no report or recipe may show them.
    hides_values: ClassVar[bool] = False
    # True if it acts on the reader's remarks about rows, which a batch must then work out too.
    reads_remarks: ClassVar[bool] = False
    # A recipe records checksums of the values in its columns, to tell new ones in a later file.
    records_values: ClassVar[bool] = False
    # True if it needs the columns that it reads only to remove them.
    discards: ClassVar[bool] = False
    # True if its result can stand beside the table as a summary, instead of replacing it.
    summarises: ClassVar[bool] = False

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "id" not in vars(cls):
            return
        if not hasattr(cls, "title"):
            raise WorkbenchError(f"The step {cls.id} needs a title.")
        if cls.menu and (len(cls.menu) != 2 or cls.menu[0] not in get_args(Menu)):
            raise WorkbenchError(f'The step {cls.id} needs a menu like ("Clean", "Values").')
        if taken := _RESERVED_NAMES & cls.model_fields.keys():
            raise WorkbenchError(f"The step {cls.id} cannot have a parameter named {min(taken)}.")
        STEPS.add(cls, cls.__module__, cls.id)
        cls.about = inspect.cleandoc(cls.__doc__ or "")
        cls.__doc__ = f"{cls.about}\n\n{parameters_help(cls)}"

    if not TYPE_CHECKING:

        def __init__(self, /, **parameters):
            with self.naming_faults():
                super().__init__(**parameters)

        # Without this mark, pydantic would validate stored steps by way of `__init__` too.
        __init__.__pydantic_base_init__ = True

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        fields = type(self).model_fields
        return ((name, value) for name, value in self if value != fields[name].default)

    def __class_getitem__(cls, state: Any) -> Any:
        """No field depends on the state's type, so pydantic need not build a model for each."""
        return cls

    @classmethod
    def refusal(cls, column: Column) -> str | None:
        """Say why this kind of step never suits a column, if so: `it holds text`."""
        return None

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        """Propose parameters for a form to start with. The window waits, so this must be quick.
        `given` may name the selected `column` even if the step has no such parameter."""
        return {}

    @classmethod
    def refuse_to_read(cls, parameters: Mapping[str, Any]) -> None:
        """Raise if these parameters would cause a file to be read."""

    @property
    def learns(self) -> bool:
        """Whether what it does to a row depends on other rows, so that a split must come first."""
        return self.has_state and not self.splits

    @property
    def is_cross_fitted(self) -> bool:
        """Whether the rows that it learned from get values from one another's targets."""
        return False

    @property
    def has_state(self) -> bool:
        """Whether `fit` has anything to return."""
        return type(self).fit is not Step.fit

    def fit(self, table: Table) -> L:
        """Learn the step's state. Once there is a split, `table` holds the training rows only."""
        return cast(L, {})

    def learned_type(self) -> object:
        """Return the type that `fit` returns. Override it if parameters narrow a union."""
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
        """Say what was asked, in the past tense. The history adds what came of it."""

    def caption(self) -> str:
        """Name its result, where that stands beside the table."""
        return self.title

    def notes(self, table: Table) -> list[str]:
        """Say in sentences what the user should know before applying the step to this table."""
        return []

    def notes_as_learned(self, table: Table, learned: L) -> list[str]:
        """Override this instead of `notes` if what it learned matters. That may be empty."""
        return self.notes(table)

    # What it needs, and where it can run.

    def reads(self) -> tuple[str, ...]:
        """Name the columns that must exist. By default, those that its column parameters name."""
        names: list[str] = []
        for name, is_required in self._column_parameters():
            if (value := getattr(self, name)) or is_required:
                names += [value] if isinstance(value, str) else value
        return tuple(names)

    @classmethod
    @cache
    def _column_parameters(cls) -> list[tuple[str, bool]]:
        return [
            (name, field.is_required())
            for name, field in cls.model_fields.items()
            if (asked := marker(field, Input)) and asked.kind in ("column", "columns", "order")
        ]

    def named_rows(self) -> tuple[int, ...] | None:
        """Return the ids of the rows that it is limited to, if it names any."""
        rows: tuple[int, ...] | None = self.setting("rows")
        return rows

    def edited_cell(self) -> tuple[int, str] | None:
        """Return the row's id and the column's name, if the step is a hand edit of one cell."""
        return None

    def column_use(self) -> ColumnUse:
        return ColumnUse()

    def scope(self) -> Scope:
        if self.named_rows() is not None:
            return "file"
        return "training" if self.splits or self.operation == "sampling" else "any"

    def partitioning(self) -> Partitioning:
        """Say which rows must meet in a batch. Override it if `apply` compares rows."""
        return WholeTable() if self.scope() == "training" else RowWise()

    # What a recipe carries of it.

    def data_held(self, is_fitted: bool) -> str:
        """Describe the data in its parameters or learned state, such as `a copy of a.csv`."""
        return ""

    def learned_columns(self, learned: L) -> Iterable[str]:
        """Name the columns that must exist because what it learned refers to them."""
        return ()

    def known_values(self, table: Table, learned: L) -> Iterable[KnownValues]:
        """Say which of a table's values it is prepared for. `learned` is empty if unfitted."""
        return ()

    def inverse(self, column: Column, learned: L) -> Inverse | None:
        """If it scales or encodes this column, return a way back that can be pickled."""
        return None

    def is_tied_to_table(self, learned: L) -> bool:
        """Whether some of what it learned holds only for the very table that it was fitted on."""
        return False

    # What it says about the meaning of columns.

    def renames(self) -> Mapping[str, str]:
        """Map each column that it does nothing to but rename to its new name."""
        return {}

    def converts(self) -> tuple[str, ...]:
        """Name the columns that it declares to be numbers or dates, even where no cell changes."""
        return ()

    def assumed_unit(self, name: str, meaning: Meaning) -> str | None:
        """Return the unit that it takes a column's bare numbers to be in, or None if unknown."""
        return None

    def with_unit(self, text: str, meaning: Meaning) -> str | None:
        """Return a number that it wrote, with the unit that it takes out of the whole column."""
        return None

    @classmethod
    @cache
    def parameter_for(cls, kind: PurposeKind) -> str | None:
        """Name the parameter that is marked with this `Purpose`, if there is one."""
        fields = cls.model_fields.items()
        return next((n for n, field in fields if marker(field, Purpose) == Purpose(kind)), None)

    def setting(self, kind: PurposeKind) -> Any:
        """Return the value of the parameter with this `Purpose`, or None if there is none."""
        return getattr(self, name) if (name := self.parameter_for(kind)) else None

    # Variants of it.

    def with_setting(self, kind: PurposeKind, value: object) -> Step:
        return self.changed(**{name: value}) if (name := self.parameter_for(kind)) else self

    @property
    def is_columnwise(self) -> bool:
        """Whether what it learned still holds when some of its columns are left out."""
        return self.parameter_for("columns") is not None

    def without(self, absent: Set[str]) -> Step | None:
        """Return the step on the columns that are not absent, or None if none is left."""
        if absent.isdisjoint(columns := self.setting("columns") or ()):
            return self
        left = tuple(name for name in columns if name not in absent)
        return self.with_setting("columns", left) if left else None

    def limited_to(self, rows: Ints) -> Step | None:
        """Return the same step on only these row ids, or None if that makes no sense."""
        return None

    def leaving_out(self, answers: Set[str]) -> Step | None:
        """Return the step without the use of these columns, which turn out to leak the target, or
        None if that leaves it nothing to do."""
        return self

    def for_other_rows(self) -> Step:
        """Return the step for a table whose row ids mean other records."""
        return self

    def carried_over(self, new_ids: NewIds) -> Step | None:
        """Return the step for the same records in a later delivery, or None if none is left."""
        if (rows := self.setting("rows")) is None:
            return self.for_other_rows() if self.named_rows() is None else None
        moved = new_ids(rows)
        return self.with_setting("rows", tuple(moved[moved > 0].tolist())) if moved.any() else None

    def adapted_to(self, table: Table) -> Step | None:
        """Return the same decision for a table whose cells or rows have changed since, or None."""
        return None

    def joined(self, other: Step) -> Step | None:
        """Return one step that does this and then `other`, or None if there is none."""
        return None

    def to_json(self) -> dict[str, Any]:
        origin = {"from_package": package} if (package := package_of(self.__module__)) else {}
        return {"step": self.id, **origin, **self.model_dump(mode="json", exclude_none=True)}


def parse_step(step: Step | Mapping[str, Any], may_read: bool = True) -> Step:
    """Accept a step, or its JSON form: `{"step": "trim", "columns": ["city"]}`.

    What comes from a recipe or a project file is parsed without `may_read`: whoever wrote it has
    no say in which files are read here.
    """
    if isinstance(step, Step):
        return step
    if not isinstance(step, Mapping) or "step" not in step:
        raise WorkbenchError('A step should look like {"step": "trim", "columns": ["city"]}.')
    parameters = dict(step)
    name = str(parameters.pop("step"))
    package = parameters.pop("from_package", None)
    if name not in STEPS:
        if package:
            raise absence_of(str(package), f"The step {quoted(name)}")
        known = ", ".join(sorted(STEPS))
        raise WorkbenchError(f"There is no step named {quoted(name)}. The steps are: {known}.")
    try:
        if not may_read:
            STEPS[name].refuse_to_read(parameters)
        return STEPS[name].from_parameters(parameters)
    except WorkbenchError as error:
        raise WorkbenchError(f"{STEPS[name].title}: {error}") from error


class ColumnsStep(Step[L]):
    """A step that names the columns it works on."""

    columns: Annotated[ColumnNames, Purpose("columns")] = Field(
        title="Columns", description="The columns to work on."
    )

    def reads(self) -> tuple[str, ...]:
        return self.columns

    def joined(self, other: Step) -> Step | None:
        if not self.is_columnwise or other.with_setting("columns", self.columns) != self:
            return None
        return self.changed(columns=tuple(dict.fromkeys(self.columns + other.setting("columns"))))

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

    rows: Annotated[SomeRowIds, Purpose("rows")] = Field(
        None, title="Rows", description="Row ids; all rows if left out."
    )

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

    operation = "rewrite"

    @abstractmethod
    def rewrite(self, column: Column) -> Array:
        """Return the new text of each distinct value, or null to leave it as it is."""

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
    """Say why the column is unfit for arithmetic, or return None if it is a quantity."""
    if column.meaning.role == "identifier":
        return "it is an identifier"
    if column.meaning.type != "number":
        return f"it holds {'dates' if column.meaning.type == 'date' else 'text'}, not numbers"
    if column.meaning.decimal is None:
        return "its decimal mark is not settled; standardise its numbers first"
    return None if column.meaning.is_quantity else "its numbers are labels (nominal)"


def positions_of(table: Table, ids: tuple[int, ...]) -> Ints:
    """Return the positions of these row ids, and refuse if any is absent."""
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

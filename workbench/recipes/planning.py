"""Planning a replay: which of a recipe's steps run on a table, and in what form."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

from workbench.declarations import PurposeKind
from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.recipes.bare_numbers import require_same_unit
from workbench.recipes.conventions import WORDS, Conventions
from workbench.recipes.recipe import Recipe, RecipeStep
from workbench.recipes.requirements import require_columns, target_names
from workbench.table.table import Table
from workbench.table.train_test import BOOKKEEPING_IDS
from workbench.transform.columns import RenameColumn, RestoreMeanings
from workbench.wording import listed, quoted

# What a step may say of how values are written, and the ways that it can name.
_STATED: dict[PurposeKind, tuple[str, str]] = {"date_order": ("dmy", "mdy"), "decimal": (".", ",")}


@dataclass(frozen=True)
class ReplayMode:
    """How a table relates to the one that the recipe was made on."""

    # Its row ids refer to the same records as the recipe's.
    same_rows: bool
    # Splits, and the steps for training rows, apply to it.
    is_training: bool
    # What the recipe learned is discarded, and the steps are fitted again.
    refit: bool = False

    @classmethod
    def of(cls, same_rows: bool, refit: bool) -> ReplayMode:
        """Treat a table as training data if it is the recipe's own or is to be refitted on."""
        return cls(same_rows, same_rows or refit, refit)


class Plan:
    def __init__(self, recipe: Recipe, mode: ReplayMode) -> None:
        """Plan as far as is possible without seeing the table."""
        self.summaries = recipe.summaries
        self._recipe, self.notes = recipe, [*recipe.notes, *recipe.omissions]
        # These steps come first, to give the columns the recipe's meanings and names.
        self.preparation: list[RecipeStep] = []
        # The keys are the steps' numbers in the recipe.
        self.steps = {
            number: suited
            for number, item in enumerate(recipe.steps, start=1)
            if (suited := self._suited(number, item, mode))
        }

    @classmethod
    def of(
        cls, recipe: Recipe, table: Table, stand_ins: Mapping[str, str], mode: ReplayMode
    ) -> Plan:
        """Plan for a table, whose first rows will do, and refuse it if it lacks a column."""
        plan, target = cls(recipe, mode), target_names(recipe)
        plan.rename(stand_ins)
        for wanted, here in stand_ins.items():
            plan.notes.append(f"{quoted(here)} stands for the recipe's {quoted(wanted)}.")
            table = table.replacing(table[here].renamed(wanted))
        # New data need not have the target, and gets no columns of parts or weights.
        excused: set[str] = set()
        if not mode.is_training:
            if target and target[0] not in table:
                # Nor need it have a leak, which is deleted as it is unknown when one predicts.
                excused |= {*target, *(name for name in plan._discarded() if name not in table)}
            if any(item.step.scope() == "training" for item in recipe.steps):
                excused |= {id for id in BOOKKEEPING_IDS if id not in recipe.columns}
            plan._spare_target(set(target) - excused)
        narrowed = {n: plan._without(n, item, excused) for n, item in plan.steps.items()}
        plan.steps = {number: item for number, item in narrowed.items() if item}
        require_columns(recipe, plan.steps, table)
        if recipe.columns:
            plan.notes += _column_notes(recipe.columns, table)
        return plan

    def _discarded(self) -> set[str]:
        """Name the source's columns that the steps do nothing with but remove."""
        removed, used = set[str](), set[str]()
        for item in self.steps.values():
            names = *item.step.reads(), *item.step.learned_columns(item.learned or {})
            (removed if item.step.discards else used).update(names)
        return (removed - used) & {*self._recipe.columns}

    def rename(self, stand_ins: Mapping[str, str]) -> None:
        """Start by giving the table's columns the names that the steps know them by."""
        renames = (RenameColumn(column=here, name=wanted) for wanted, here in stand_ins.items())
        self.preparation += map(_preparing, renames)

    def follow(self, conventions: Conventions, table: Table, stand_ins: Mapping[str, str]) -> None:
        """Adapt the plan to the file's conventions, which use the recipe's column names.

        This refuses bare numbers that are plainly in another unit than the recipe's.
        """
        steps = [item.step for item in self.steps.values()]
        for name, files in conventions.amounts.items():
            here = stand_ins.get(name, name)
            require_same_unit(name, here, conventions.meanings[name], steps, files)
        meanings = {stand_ins.get(name, name): m for name, m in conventions.meanings.items()}
        if differing := {name: m for name, m in meanings.items() if table[name].meaning != m}:
            self.preparation.insert(0, _preparing(RestoreMeanings(meanings=differing)))
        self.notes += conventions.notes
        changed = dict(conventions.changed)
        for number, item in self.steps.items():
            step = item.step
            changed |= {n: changed.pop(old) for old, n in step.renames().items() if old in changed}
            for kind, ways in _STATED.items():
                if step.setting(kind) in ways:
                    step = self._restated(number, step, kind, changed)
            if step.operation == "rewrite" and step.parameter_for("date_order"):
                # From here on the dates are written as the step says.
                changed = {name: way for name, way in changed.items() if name not in step.reads()}
            self.steps[number] = replace(item, step=step)

    def for_table(self, number: int, table: Table) -> RecipeStep | None:
        """Return a step without the columns that a refitted or skipped earlier one did not make."""
        item, own = self.steps[number], self._recipe.columns
        unmade = [name for name in item.step.reads() if name not in table and name not in own]
        return self._without(number, item, unmade) if own else item

    def _without(self, number: int, item: RecipeStep, absent: Collection[str]) -> RecipeStep | None:
        """Drop the absent columns from a step, or return None if it cannot do without them."""
        step = item.step
        if not (lacking := [name for name in step.reads() if name in absent]):
            return item
        if step.setting("target") in lacking and item.learned:
            # It needed the target only to learn.
            step = step.with_setting("target", None)
        if step.is_columnwise:
            step = step.without(set(lacking)) or step
        none = f"there is no {listed(map(quoted, lacking), joiner='or')} here"
        if any(name in absent for name in step.reads()):
            self.skip(number, item.step, none)
            return None
        self.notes.append(f"Step {number} ({item.step.describe()}) ran though {none}.")
        return replace(item, step=step)

    def skip(self, number: int, step: Step, why: str) -> None:
        self.notes.append(f"Skipped step {number} of the recipe ({step.describe()}): {why}.")

    def _spare_target(self, target: set[str]) -> None:
        """Guard new data's target from the steps after a split, as that of test rows is."""
        split = next((n for n, item in enumerate(self._recipe.steps, 1) if item.step.splits), None)
        for number, item in list(self.steps.items()):
            step, use = item.step, item.step.column_use()
            if not split or number < split or target.isdisjoint(use.estimated + use.predictors):
                continue
            why = "the target of new data is neither changed nor used"
            others = tuple(name for name in use.estimated if name not in target)
            if others and step.is_columnwise and target.isdisjoint(use.predictors):
                self.steps[number] = replace(item, step=step.with_setting("columns", others))
                self.notes.append(f"Step {number} ran on {listed(others)} only: {why}.")
            else:
                del self.steps[number]
                self.skip(number, step, why)

    def _suited(self, number: int, item: RecipeStep, mode: ReplayMode) -> RecipeStep | None:
        step = item.step if mode.same_rows else item.step.for_other_rows()
        if step is not item.step and item.step.scope() == "file":
            self.notes.append(f"Step {number} spared some rows of another table, and none here.")
        if step.scope() == "file" and not mode.same_rows:
            self.skip(number, step, "it names rows of another table")
        elif step.splits and not mode.is_training:
            self.skip(number, step, "new data is not split")
        elif step.scope() == "training" and not mode.is_training:
            self.skip(number, step, "it is for training rows only")
        elif mode.refit:
            return replace(item, step=step, learned=None, seen={})
        else:
            if item.learned:
                with naming_step(number):
                    step.check_learned(item.learned)
            return replace(item, step=step)
        return None

    def _restated(
        self, number: int, step: Step, kind: PurposeKind, changed: dict[str, str]
    ) -> Step:
        stated = step.setting(kind)
        (other,) = set(_STATED[kind]) - {stated}
        contrary = [name for name in step.reads() if changed.get(name) == other]
        if not contrary:
            return step
        if len(contrary) < len(step.reads()):
            raise WorkbenchError(
                f"Step {number} ({step.describe()}) reads all its columns with {WORDS[stated]}, "
                f"but here only {listed(map(quoted, contrary))} must have {WORDS[other]}. "
                "Give it a step of its own in the recipe. Nothing was run."
            )
        self.notes.append(
            f"Step {number} expected {WORDS[stated]} in {listed(contrary)}, "
            f"and was given {WORDS[other]}, which the values plainly have."
        )
        return step.with_setting(kind, other)


@contextmanager
def naming_step(number: int) -> Iterator[None]:
    try:
        yield
    except WorkbenchError as error:
        raise WorkbenchError(f"Step {number} of the recipe cannot run. {error}") from error


def _preparing(step: Step) -> RecipeStep:
    return RecipeStep(step, reason="To match the table that the recipe was made on.")


def _column_notes(expected: Collection[str], table: Table) -> Iterator[str]:
    if absent := [quoted(name) for name in expected if name not in table]:
        yield f"Not in this table, and not needed: {listed(absent, 8)}."
    if new := [quoted(name) for name in table.names if name not in expected]:
        yield f"New to the recipe, and passed through: {listed(new, 8)}."

"""Running a batch from start to end: read, plan, run the steps, and write."""

import itertools
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from workbench.batch import output, shuffle, stages
from workbench.batch.input_splits import InputFile, split_file
from workbench.batch.loading import CombinedInput, LoadedFile, load
from workbench.batch.non_records import remarks_on
from workbench.batch.output import BatchResult, ReadFile
from workbench.batch.partition_ledger import PartitionAccount, StepLedger
from workbench.batch.partitions import Partition
from workbench.batch.stages import Task
from workbench.batch.summaries import write_summaries
from workbench.batch.workers import Watcher, Workers, require_dask, workers_at
from workbench.engine.partitioning import (
    Aggregating,
    ByKey,
    OuterJoin,
    RowWise,
    Sorting,
    WholeTable,
    Windowed,
)
from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.history.difference import Effect
from workbench.history.ledger import GUARDED, reading_lines, reason_for
from workbench.io.atomic_write import replacing, sync_folder
from workbench.io.file_sets import matches_of
from workbench.io.json_documents import encoded
from workbench.io.options import ReadOptions
from workbench.io.reader_registry import READERS
from workbench.recipes.conventions import Conventions, resolve_conventions
from workbench.recipes.planning import Plan, ReplayMode
from workbench.recipes.recipe import Recipe, RecipeLike, RecipeStep
from workbench.recipes.requirements import MissingColumnsError, stand_ins
from workbench.registry import package_of
from workbench.table.table import Table

PART_BYTES = 32_000_000
_HEAD_ROWS = 200
_RUNNERS = {
    OuterJoin: stages.run_full_join,
    ByKey: shuffle.run_regrouped,
    Windowed: shuffle.run_regrouped,
    Sorting: shuffle.run_sort,
    Aggregating: shuffle.run_aggregate,
}
_WRITTEN = ("data", "ledgers", "report.html", "summaries")


def run_batch(
    recipe: RecipeLike,
    inputs: Sequence[str | PathLike[str]],
    folder: str | PathLike[str],
    scheduler: str | None = None,
    *,
    to: Literal["csv", "parquet"] | None = None,
    part_bytes: int = PART_BYTES,
    exact: bool = False,
    reading: Mapping[str, Any] | None = None,
    watcher: Watcher | None = None,
) -> BatchResult:
    """Replay a recipe on the inputs, taken as one table.

    Without `to`, the parts are Parquet if the first input is, and otherwise CSV. A batch that fails
    leaves nothing behind.
    """
    require_dask()
    recipe, paths = Recipe.given(recipe), _distinct_files(inputs)
    options = ReadOptions.from_parameters({**recipe.reading.model_dump(), **(reading or {})})
    # These would run on any data, so no file need be read to refuse them.
    _refuse_unfit(Plan(recipe, ReplayMode.of(not recipe.source, False)).steps, False)
    with _building(Path(folder).absolute()) as work, workers_at(scheduler, watcher) as workers:
        workers.require_access([*paths, work], _packages(recipe, paths))
        files = workers.run(
            "Looking through", [partial(split_file, p, options, part_bytes) for p in paths]
        )
        is_same = not recipe.source or (
            len(files) == 1 and recipe.fits_file(files[0].sha256, options)
        )
        whole, is_same = _read(recipe, files, is_same, work, workers)
        decimal = options.decimal if options.decimal != recipe.reading.decimal else None
        plan = _settled_plan(recipe, whole, is_same, decimal, workers)
        for title in () if is_same else recipe.own_lookups:
            plan.notes.append(f"{title} is the recipe's copy, and was not read from the inputs.")
        result = _run(plan, whole, work, workers, to, exact)
        StepLedger(work / "ledgers", 0, "", exact).write("reading", reading_lines(options))
        with replacing(work / "report.html") as file:
            file.write(encoded(result.report()))
    return result


def _distinct_files(inputs: Sequence[str | PathLike[str]]) -> list[Path]:
    paths = [path.resolve() for given in inputs for path in matches_of(Path(given))]
    if not paths:
        raise WorkbenchError("Give at least one input file.")
    if len(set(paths)) < len(paths):
        twice = next(path for path in paths if paths.count(path) > 1)
        raise WorkbenchError(f"{twice} is named twice, so its rows would be doubled.")
    if other := next((path for path in paths if not path.is_file()), None):
        cause = "name the folder's files" if other.is_dir() else "there is no such file"
        raise WorkbenchError(f"Cannot read {other}: {cause}.")
    return paths


def _packages(recipe: Recipe, paths: Sequence[Path]) -> set[str]:
    """The packages that declare the recipe's steps and the files' readers."""
    endings = {ending.lower() for path in paths for ending in path.suffixes}
    readers = {READERS[ending].package for ending in endings if ending in READERS}
    return readers | {package_of(item.step.__module__) for item in recipe.steps}


@contextmanager
def _building(folder: Path) -> Iterator[Path]:
    """Work in a hidden subfolder, and move the results out once all are written."""
    if taken := next((name for name in _WRITTEN if (folder / name).exists()), None):
        raise WorkbenchError(f"{folder} already holds {taken}. Choose another folder.")
    work, is_new = folder / f".work-{secrets.token_hex(6)}", not folder.exists()
    try:
        for name in ("data", "ledgers", "rows"):
            (work / name).mkdir(parents=True)
        yield work
        for unfinished in work.glob("*/.*"):
            # A worker that was lost left this behind.
            unfinished.unlink(missing_ok=True)
        for made in filter(Path.exists, map(work.joinpath, _WRITTEN)):
            made.rename(folder / made.name)
        for changed in (folder / "data", folder / "ledgers", folder, folder.parent):
            sync_folder(changed)
    except OSError as error:
        raise WorkbenchError(f"The batch in {folder} failed: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(work, ignore_errors=True)
        with suppress(OSError):
            if is_new:
                folder.rmdir()


def _read(
    recipe: Recipe, files: Sequence[InputFile], is_same: bool, work: Path, workers: Workers
) -> tuple[CombinedInput, bool]:
    """Load the files, the first piece of each first, so that a missing column shows early."""
    loading = [
        [partial(load, piece, work / "rows" / f"read-{at}-{n}") for n, piece in enumerate(f.pieces)]
        for at, f in enumerate(files)
    ]
    firsts = workers.run("Checking columns", [tasks[0] for tasks in loading])
    _plan(recipe, CombinedInput(list(map(LoadedFile, files, firsts)), recipe.columns), is_same)
    rest = iter(workers.run("Reading", [task for tasks in loading for task in tasks[1:]]))
    loaded = [
        LoadedFile(file, [*first, *(part for _ in file.pieces[1:] for part in next(rest))])
        for file, first in zip(files, firsts, strict=True)
    ]
    return CombinedInput(loaded, recipe.columns), is_same and (
        not recipe.source or recipe.source.rows == loaded[0].rows
    )


def _head(whole: CombinedInput) -> Table:
    return max(whole.parts(), key=lambda part: part.rows > 0).head(_HEAD_ROWS)


def _plan(recipe: Recipe, whole: CombinedInput, is_same: bool) -> Plan:
    head, mode = _head(whole), ReplayMode.of(is_same, refit=False)
    by_names = {(*names,): file for file, names in zip(whole.files, whole.names, strict=True)}
    for names, file in by_names.items():
        try:
            Plan.of(recipe, head.only(names), stand_ins(recipe, names, {}), mode)
        except MissingColumnsError as error:
            raise WorkbenchError(f"{file.input.path.name}: {error}") from error
    plan = Plan.of(recipe, head, stand_ins(recipe, head.names, {}), mode)
    _refuse_unfit(plan.steps, is_same and bool(recipe.source))
    return plan


def _refuse_unfit(steps: Mapping[int, RecipeStep], same_rows: bool) -> None:
    faults = []
    for number, item in steps.items():
        step = item.step
        name = f"Step {number}, {step.id} ({step.describe()}),"
        # No part can recognise the table that such state is tied to.
        is_tied = same_rows and step.is_tied_to_table(item.learned or {})
        if isinstance(step.partitioning(), WholeTable) or step.splits or is_tied:
            faults.append(f"{name} needs the whole table at once.")
        elif _is_row_wise(step) and step.learns and item.learned is None:
            faults.append(f"{name} has learned nothing yet: fit it with clean --save-recipe.")
    if faults:
        raise WorkbenchError(f"This recipe cannot run as a batch. {' '.join(faults)}")


def _is_row_wise(step: Step) -> bool:
    return isinstance(step.partitioning(), RowWise)


def _settled_plan(
    recipe: Recipe, whole: CombinedInput, is_same: bool, decimal: str | None, workers: Workers
) -> Plan:
    """Settle what the columns mean for all parts at once, and plan the steps accordingly."""
    names = stand_ins(recipe, whole.meanings, {})
    here = {name: n for name in recipe.columns if (n := names.get(name, name)) in whole.meanings}
    saved = {name: recipe.columns[name] for name in here}
    asked = whole.meanings | {here[name]: meaning for name, meaning in saved.items()}
    evidence = whole.evidence(asked, workers)
    own = {name: m for name, m in whole.meanings.items() if m.type == asked[name].type}
    whole.meanings |= resolve_conventions(own, evidence, decimal).meanings
    conventions = Conventions(saved, {}, [])
    if decimal or not (is_same and recipe.source):
        conventions = resolve_conventions(
            saved, {name: evidence[here[name]] for name in saved}, decimal
        )
    plan = _plan(recipe, whole, is_same)
    plan.follow(conventions, _head(whole), names)
    return plan


def _run(
    plan: Plan, whole: CombinedInput, work: Path, workers: Workers, to: str | None, exact: bool
) -> BatchResult:
    numbered = [*((0, item) for item in plan.preparation), *plan.steps.items()]
    tasks = list(_tasks(numbered, work, exact))
    if any(task.step.reads_remarks for task in tasks):
        remarks = remarks_on(whole, workers)
        tasks = [replace(t, remarks=remarks) if t.step.reads_remarks else t for t in tasks]
    declared_text = _head(whole).only(whole.declared_text).columns
    parts, accounts = _run_steps(tasks, whole.parts(), workers)
    notes = [*(doubt for file in whole.files for doubt in file.doubts), *plan.notes]
    for task, account in zip(tasks, accounts, strict=True):
        notes += [found.sentence(task.number) for found in account.unseen]

    source = whole.files[0].source
    notes += write_summaries(plan.summaries, parts, work, source, exact, workers)
    if (to or source.kind) == "parquet":
        changed = {id for account in accounts for id in account.changed}
        now = parts[0].head(0).by_id
        as_text = tuple(
            c.id
            for c in declared_text
            if c.id in now and c.id not in changed and now[c.id].meaning.type == c.meaning.type
        )
        source = replace(source, text_columns=as_text)
        outputs, more = output.write_typed(parts, work / "data", source, workers)
    else:
        ledger = StepLedger(work / "ledgers", len(tasks) + 1, GUARDED, exact)
        outputs, more = output.write_text(parts, work / "data", source, ledger, workers)
    starts = itertools.accumulate((file.rows for file in whole.files), initial=1)
    return BatchResult(
        inputs=[
            ReadFile(file.input.path.name, file.input.sha256, start, file.rows, file.source.account)
            for file, start in zip(whole.files, starts, strict=False)
        ],
        columns_in=len(whole.meanings),
        steps=[
            task.item.entry(account.effect) for task, account in zip(tasks, accounts, strict=True)
        ],
        outputs=outputs,
        columns_out=len(parts[0].names),
        notes=notes + more,
    )


def _tasks(numbered: Sequence[tuple[int, RecipeStep]], work: Path, exact: bool) -> Iterator[Task]:
    """Make a task of each step. One without an id gets the id that a project would give it."""
    ids = itertools.count(max((item.id or 0 for _, item in numbered), default=0) + 1)
    for place, (number, item) in enumerate(numbered, start=1):
        reason = reason_for(item.entry(Effect()))
        task = Task(work / "steps", number, StepLedger(work / "ledgers", place, reason, exact))
        yield task.holding(replace(item, id=item.id or next(ids)))


def _run_steps(
    tasks: Sequence[Task], parts: list[Partition], workers: Workers
) -> tuple[list[Partition], list[PartitionAccount]]:
    accounts: list[PartitionAccount] = []
    parts = [part for part in parts if part.rows] or parts[:1]
    while len(accounts) < len(tasks):
        task, *later = tasks[len(accounts) :]
        if runner := _RUNNERS.get(type(task.step.partitioning())):
            parts, more = runner(task, parts, workers)
        else:
            task = stages.fitted(task, parts, workers) if _needs_fitting(task) else task
            along = itertools.takewhile(
                lambda each: _is_row_wise(each.step) and not _needs_fitting(each), later
            )
            parts, more = stages.run_rows([task, *along], parts, workers)
        accounts += more
        for spent in set(parts[0].path.parent.iterdir()) - {part.path for part in parts}:
            spent.unlink(missing_ok=True)
    return parts, accounts


def _needs_fitting(task: Task) -> bool:
    return task.item.learned is None and task.step.has_state

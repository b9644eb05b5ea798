"""The summaries that stand beside the cleaned table: keeping them, and working them out."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.history.history import History
from workbench.history.revision import Summary
from workbench.history.states import run_step
from workbench.table.table import Rows, Table, name_not_among
from workbench.table.train_test import data_columns
from workbench.wording import listed, quoted


@dataclass(frozen=True)
class WorkedOut:
    summary: Summary
    # There is no table if the summary no longer fits, and then `fault` says why.
    table: Table | None
    fault: str = ""


def summarised(step: Step, table: Table) -> Table:
    result = run_step(step, 0, table.with_columns(data_columns(table)))[1]
    # Its columns are not the source's, whatever they were made from.
    columns = (replace(c, id=f"summary {n}") for n, c in enumerate(result.columns))
    return Table(tuple(columns), Rows.numbered(len(result)))


def worked_out(summary: Summary, table: Table) -> WorkedOut:
    try:
        return WorkedOut(summary, summarised(summary.step, table))
    except WorkbenchError as error:
        return WorkedOut(summary, None, str(error))


def summary_named(name: str, summaries: Iterable[Summary]) -> Summary:
    known = {summary.name: summary for summary in summaries}
    if name not in known:
        others = f" There are: {listed(map(quoted, known), 12)}." if known else ""
        raise WorkbenchError(f"The project has no summary named {quoted(name)}.{others}")
    return known[name]


def keep_summary(history: History, step: Step, name: str | None, replacing: str = "") -> str:
    """Add a summary, or put it in the place of the one named `replacing` or else `name`."""
    current = history.current.summaries
    taken = {summary.name for summary in current}
    new = Summary((name or name_not_among(taken, step.caption())).strip(), step)
    size = summarised(step, history.table).describe_size()
    old = replacing if replacing in taken else new.name
    if old != new.name and new.name in taken:
        raise WorkbenchError(f"There is already a summary named {quoted(new.name)}.")
    kept = [new if each.name == old else each for each in current] + [new] * (old not in taken)
    label = f"{'Changed' if old in taken else 'Added'} the summary {quoted(new.name)}"
    history.commit(history.draft(), label, size, summaries=kept)
    return new.name


def remove_summary(history: History, name: str) -> None:
    gone = summary_named(name, current := history.current.summaries)
    kept = [summary for summary in current if summary is not gone]
    history.commit(history.draft(), f"Removed the summary {quoted(name)}", summaries=kept)

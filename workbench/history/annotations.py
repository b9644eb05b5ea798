"""Recording verdicts, rules and the note on the source. Each is one action, and runs no step."""

from collections.abc import Iterable

from workbench.engine.rule import Rule
from workbench.engine.verdicts import RULING_TITLES, Verdict
from workbench.errors import WorkbenchError
from workbench.history.history import History, Snapshot
from workbench.table.table import Table
from workbench.wording import counted, listed

# The note is the detail of a revision with this label, so no recipe carries it to another file.
_SOURCE_NOTE = "Described the source"


def add_verdicts(history: History, verdicts: list[Verdict]) -> None:
    if verdicts:
        titles = listed(dict.fromkeys(verdict.title for verdict in verdicts), most=2)
        label = f"{RULING_TITLES[verdicts[0].ruling]}: {titles}"
        own = [verdict for verdict in verdicts if verdict.ruling != "set_aside"]
        aside = (f"set aside {verdict.note}" for verdict in verdicts[len(own) :])
        detail = " · ".join(filter(None, [_summary(own, history.table), own[0].note, *aside]))
        verdicts = [*history.current.verdicts, *verdicts]
        history.commit(history.draft(), label, detail, verdicts=verdicts)


def remove_verdicts(history: History, verdicts: Iterable[Verdict]) -> None:
    unwanted, current = set(map(id, verdicts)), history.current.verdicts
    if gone := [verdict for verdict in current if id(verdict) in unwanted]:
        kept = [verdict for verdict in current if id(verdict) not in unwanted]
        label = f"Took back {counted(len(gone), 'verdict')}"
        history.commit(history.draft(), label, _summary(gone, history.table), verdicts=kept)


def replace_rules(history: History, rules: Iterable[Rule], label: str) -> None:
    wanted, current = tuple(dict.fromkeys(rules)), tuple(history.current.rules)
    for rule in set(wanted) - set(current):
        try:
            history.table.only(rule.reads())
        except WorkbenchError as error:
            raise WorkbenchError(f"The rule “{rule.describe()}” cannot apply. {error}") from error
    if wanted != current:
        history.commit(history.draft(), label, f"{counted(len(wanted), 'rule')} in force", wanted)


def _summary(verdicts: list[Verdict], table: Table) -> str:
    if len(verdicts) == 1:
        return verdicts[0].describe_subject(table)
    return counted(sum(verdict.count for verdict in verdicts), "problem")


def source_note(snapshot: Snapshot) -> str:
    done = snapshot.line[: snapshot.line.index(snapshot.revision) + 1]
    return next((each.detail for each in reversed(done) if each.label == _SOURCE_NOTE), "")


def write_source_note(history: History, note: str) -> None:
    if note.strip() != source_note(history.snapshot()):
        history.commit(history.draft(), _SOURCE_NOTE, note.strip())

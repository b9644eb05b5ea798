"""Reading from the history what became of the cells that the checks doubted."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from workbench.engine.finding import CONFIDENCES, Finding, Flagged
from workbench.engine.hand_edit import HandEdit
from workbench.engine.learning import Labelled, can_learn, subject_of
from workbench.engine.scorer import LIKELY
from workbench.engine.verdicts import Judged, Verdict
from workbench.history.accepting import accept_label
from workbench.history.history import History
from workbench.history.revision import Revision
from workbench.table.arrays import Array, Ints, Mask, same
from workbench.table.table import Table

# The cells of one finding that are accepted or turned down count as so many judgements at most.
MAX_WEIGHT = 3
# Someone who corrects one cell of a row may not have read the others.
WEIGHT_OF_PASSED = 0.25


class Baseline:
    """A table that the user made decisions about. A corrected cell is no longer flagged, so this is
    where to look up how much it was doubted."""

    def __init__(self, table: Table, candidates: Callable[[Table, str], list[Finding]]) -> None:
        self.table, self._candidates = table, candidates
        self._by_check: dict[str, list[Finding]] = {}

    def guesses(self, check: str) -> list[Finding]:
        if check not in self._by_check:
            self._by_check[check] = list(filter(can_learn, self._candidates(self.table, check)))
        return self._by_check[check]


def actions(history: History, revision: Revision) -> Iterator[tuple[Revision, Revision]]:
    """Yield the revisions that led to this one, latest first, each with its parent."""
    line = [revision]
    while parent := history.parent_of(line[-1]):
        line.append(parent)
    return pairwise(line)


def baseline_places(history: History, revision: Revision) -> list[int]:
    """Return the places among the entries of the first decision, and of the first in the latest
    run of them. Any other change to cells may uncover new candidates, and so ends a run."""
    labels = set(map(accept_label, CONFIDENCES))
    in_bulk = {
        each.entries[place].id
        for each, parent in actions(history, revision)
        if each.label in labels
        for place in range(len(parent.entries), len(each.entries))
    }
    starts, is_running = [], False
    for place, entry in enumerate(revision.entries):
        if entry.is_on and entry.effect.cells_by_column:
            names_cells = bool(entry.step.edited_cell()) or entry.step.is_literal
            is_decision = (names_cells or bool(entry.reason)) and entry.id not in in_bulk
            starts += [place] * (is_decision and not is_running)
            is_running = is_decision and names_cells
    return list(dict.fromkeys(starts[:1] + starts[-1:]))


def labels_on(
    findings: Sequence[Finding],
    table: Table,
    edits: Sequence[HandEdit],
    verdicts: Sequence[Verdict],
    baselines: Sequence[Baseline],
) -> list[Labelled]:
    """Return the labels that bear on these findings, which are as the checks gave them."""
    guesses = list(filter(can_learn, findings))
    typed: dict[str | None, list[int]] = {}
    for edit in edits:
        typed.setdefault(edit.column, []).append(edit.row)
    checks = dict.fromkeys(f.check for f in guesses if f.confidence == "possible")
    labels = [each for check in checks for each in _confirmed(check, table, typed, baselines)]
    genuine = [verdict for verdict in verdicts if verdict.ruling in ("genuine", "not_the_same")]
    judged, read = Judged(genuine, table), [edit.row for edit in edits]
    for finding in guesses if genuine or read else ():
        (part,), subject = finding.flagged, subject_of(finding)
        prior, is_open = finding.probabilities_in(part), judged.open_cells(finding, part)
        if not is_open.all():
            weight = _weight(_texts(table, part.subset(~is_open)))
            labels.append(Labelled(subject, prior[~is_open], False, weight))
        # What is likely wrong was left for later, sooner than found right.
        if (passed := is_open & (prior < LIKELY) & np.isin(_rows(part), read)).any():
            weight = WEIGHT_OF_PASSED * passed.sum()
            labels.append(Labelled(subject, prior[passed], False, weight, are_implied=True))
    return labels


def _confirmed(
    check: str, table: Table, typed: dict[str | None, list[int]], baselines: Sequence[Baseline]
) -> Iterator[Labelled]:
    """Yield the doubted cells that were typed over, and those that now hold their suggestion."""
    counted: dict[str | None, Ints] = {}
    for baseline in baselines:
        for finding in baseline.guesses(check):
            (part,), subject = finding.flagged, subject_of(finding)
            now = table.by_id.get(part.column or "")
            if now is None or now.cells is baseline.table.by_id[now.id].cells:
                continue
            rows, earlier = _rows(part), counted.get(now.id, _rows(part)[:0])
            is_new: Mask = (table.rows.find(rows) >= 0) & ~np.isin(rows, earlier)
            part, prior = part.subset(is_new), finding.probabilities_in(part)[is_new]
            before, after = _texts(baseline.table, part), _texts(table, part)
            changed = ~same(before, after)
            by_hand = changed & np.isin(_rows(part), typed.get(now.id, []))
            accepted = changed & ~by_hand & same(after, part.suggestion_texts())
            counted[now.id] = np.append(earlier, _rows(part)[by_hand | accepted])
            if by_hand.any():
                yield Labelled(subject, prior[by_hand], True, by_hand.sum())
            if accepted.any():
                yield Labelled(subject, prior[accepted], True, _weight(before.filter(accepted)))


def _rows(part: Flagged) -> Ints:
    assert part.rows is not None
    return part.rows


def _texts(table: Table, part: Flagged) -> Array:
    return table.by_id[part.column or ""].text_at(table.rows.find(_rows(part)))


def _weight(values: Array) -> int:
    return min(MAX_WEIGHT, int(pc.count_distinct(values).as_py()))

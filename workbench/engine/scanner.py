"""Running the checks, re-running only those whose columns changed."""

import threading
import time
from collections import ChainMap, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import replace

from workbench import progress
from workbench.compute.threads import parallel_map, threads_for
from workbench.compute.training_rows import real_records
from workbench.engine.check import CHECKS, PACES, Check, all_checks
from workbench.engine.finding import CONFIDENCES, KINDS, Finding, Flagged, require_kinds
from workbench.engine.learning import Labelled, fitted_shifts, reweighed
from workbench.engine.triage import triaged
from workbench.engine.verdicts import Judged, Verdict
from workbench.errors import WorkbenchError
from workbench.registry import blaming
from workbench.table.column import is_encoded
from workbench.table.memory import release_memory, releasing_memory
from workbench.table.table import Table

# Results are kept for this many recent scans, so that undo finds them again.
SCANS_REMEMBERED = 6
# While a large table is scanned, findings are passed on about this often.
SECONDS_BETWEEN_UPDATES = 0.4

Results = dict[Hashable, tuple[Finding, ...]]
# This callback is given the findings so far, and the checks that have yet to finish.
ProgressCallback = Callable[[list[Finding], set[Check]], None]


class Scanner:
    """Any thread may scan, and several at once."""

    def __init__(self) -> None:
        self._recent: deque[Results] = deque(maxlen=SCANS_REMEMBERED)
        # The report compares with the source, which is what is scanned first.
        self._first: Results = {}
        self._lock = threading.Lock()

    def scan(
        self,
        table: Table,
        rule_checks: Iterable[Check] = (),
        verdicts: Sequence[Verdict] = (),
        skip: Collection[str] = (),
        so_far: ProgressCallback | None = None,
        labels_on: Callable[[list[Finding]], list[Labelled]] = lambda findings: [],
    ) -> list[Finding]:
        """Return the open findings, most pressing first. `so_far` is told of them as they come.
        `labels_on` is given the checks' own findings, and says what the user's decisions teach."""
        require_kinds(skip)
        table = real_records(table)
        checks = [c for c in _checks(table, list(rule_checks)) if set(c.kinds) - set(skip)]
        work = [(check, part) for check in checks for part in check.parts(table)] * bool(len(table))
        keys = [_key(*each) for each in work]
        with self._lock:
            # All that is known is taken over first, so that a cancelled scan loses none of it.
            earlier: Results = dict(ChainMap(*self._recent, self._first))
            results: Results = {key: earlier[key] for key in keys if key in earlier}
            if not self._recent:
                self._first = results
            self._recent.append(results)
        judged = Judged(verdicts, table)

        def open_findings() -> list[Finding]:
            found = [f for key in keys for f in results.get(key, ()) if f.kind not in skip]
            shifts = fitted_shifts(labels_on(found))
            return triaged(reweighed(found, shifts, table), judged)

        def run(key: Hashable, check: Check, part: Table) -> None:
            found = _findings_of(check, part)
            with self._lock:
                results[key] = found

        def tell() -> None:
            if so_far and (pending := {check for key, check, _ in to_do if key not in results}):
                so_far(open_findings(), pending)

        to_do = [(key, *each) for key, each in zip(keys, work, strict=True) if key not in results]
        for number, pace in enumerate(PACES):
            calls = [call for call in to_do if call[1].pace == pace]
            # The window builds its panels during the first checks, and needs a core for that.
            threads = 1 if so_far and not (earlier or number) else threads_for(table)
            due = time.monotonic() + SECONDS_BETWEEN_UPDATES
            with progress.part(number / len(PACES), (number + 1) / len(PACES)), releasing_memory():
                for _ in parallel_map(run, calls, threads):
                    if time.monotonic() > due:
                        # After a change, half of the quick checks would make highlights flicker.
                        if not (earlier and pace == "quick"):
                            tell()
                        release_memory()
                        due = time.monotonic() + SECONDS_BETWEEN_UPDATES
                if calls:
                    tell()
        return open_findings()

    def candidates(self, table: Table, check_id: str) -> list[Finding]:
        """Return all that one check proposes, as it gives them, without displacing recent scans."""
        found: list[Finding] = []
        for check in (check for check in all_checks() if check.id == check_id):
            for part in check.parts(real_records(table)):
                with self._lock:
                    known = ChainMap(*self._recent, self._first).get(_key(check, part))
                found += _findings_of(check, part) if known is None else known
        return found


def _key(check: Check, part: Table) -> Hashable:
    return check.id, part.rows.token, *(column.token for column in part.columns)


def _checks(table: Table, own: list[Check]) -> list[Check]:
    """List the checks, quick ones first. A matching rule replaces the built-in near-duplicates."""
    chosen = any(c.kinds == ("near_duplicate",) and list(c.parts(table)) for c in own)
    others = [c for c in all_checks() if c.package or not chosen or c.kinds != ("near_duplicate",)]
    return sorted([*own, *others], key=lambda check: PACES.index(check.pace))


def _findings_of(check: Check, part: Table) -> tuple[Finding, ...]:
    """The failure of another package's check becomes a finding, so that the scan goes on."""
    try:
        with blaming(check.package):
            found = tuple(replace(each, check=check.id) for each in check.run(part) if each.count)
            if check.package and not all(_is_sound(each, part) for each in found):
                raise WorkbenchError("it gave an unknown kind, confidence, column id or row id.")
            return tuple(each for each in found if not _is_made_by_steps(each, part))
    except WorkbenchError as error:
        if not check.package:
            raise
        flagged = tuple(Flagged(column.id, None) for column in part.columns)
        title, reason = "A check could not run", f"The check {check.id} could not run: {error}"
        failure = Finding(check.kinds[0], "possible", title, reason, flagged)
        return (replace(failure, shared_cause=reason, check=f"{check.id}.failed"),)


def _is_made_by_steps(finding: Finding, table: Table) -> bool:
    """Whether it doubts only values that were encoded for a model. Their gaps still count."""
    columns = [table.by_id.get(id) for id in finding.column_ids]
    is_doubt = finding.kind in ("outlier", "consistency", "irrelevant") and finding.check in CHECKS
    return is_doubt and bool(columns) and all(c and is_encoded(c) for c in columns)


def _is_sound(finding: Finding, table: Table) -> bool:
    rows = (part.rows for part in finding.flagged if part.rows is not None)
    return (
        finding.kind in KINDS
        and finding.confidence in CONFIDENCES
        and table.by_id.keys() >= set(finding.column_ids)
        and all((table.rows.find(ids.astype(int)) >= 0).all() for ids in rows)
    )

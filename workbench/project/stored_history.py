"""The history in a project file. Revisions share their entries, rules and verdicts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import cache, partial
from typing import Any

from workbench.cleaning.rules.rules_file import parse_rule
from workbench.engine.step import parse_step
from workbench.engine.verdicts import Verdict
from workbench.history.difference import Effect
from workbench.history.revision import Entry, Revision, Summary
from workbench.history.shared_list import SharedList, shared_start
from workbench.project.database import DamagedError, Transaction
from workbench.project.stored_lookups import get_lookup, put_lookup
from workbench.transform.joins.second_table import StoredTable, dereferenced, references_in


def _entry_to_json(records: Transaction, entry: Entry) -> dict[str, Any]:
    return vars(entry) | {
        "step": entry.step.to_json() | references_in(entry.step, partial(put_lookup, records)),
        "effect": entry.effect.model_dump(mode="json", exclude_defaults=True),
        "time": entry.time.isoformat(),
    }


def _entry_from_json(lookup: Callable[[str], StoredTable], body: dict[str, Any]) -> Entry:
    parsed: dict[str, Any] = {
        "step": parse_step(dereferenced(body["step"], lookup), may_read=False),
        "effect": Effect.model_validate(body["effect"]),
        "time": datetime.fromisoformat(body["time"]),
    }
    return Entry(**body | parsed)


def _lists(records: Transaction) -> dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]]:
    """Name each list that a revision holds, with how its items are written and read."""
    lookup = cache(partial(get_lookup, records))
    return {
        "entries": (partial(_entry_to_json, records), partial(_entry_from_json, lookup)),
        "rules": (lambda rule: rule.to_json(), partial(parse_rule, may_read=False)),
        "verdicts": (lambda verdict: verdict.model_dump(mode="json"), Verdict.model_validate),
        "summaries": (Summary.to_json, Summary.from_json),
    }


def _heading(revision: Revision) -> dict[str, Any]:
    return {
        "parent": revision.parent,
        "label": revision.label,
        "detail": revision.detail,
        "time": revision.time.isoformat(),
    }


def put_revision(records: Transaction, revision: Revision, parent: Revision | None) -> None:
    """Each list is stored as how much of the parent's it keeps, and what follows that."""
    body = _heading(revision)
    for name, (to_json, _) in _lists(records).items():
        items = getattr(revision, name)
        kept = shared_start(getattr(parent, name, ()), items)
        body[name] = {"keep": kept, "add": [to_json(item) for item in items[kept:]]}
    records.put("revision", revision.id, body)


def get_revisions(records: Transaction, count: int) -> dict[int, Revision]:
    bodies, kinds = records.get("revision"), _lists(records)
    if list(bodies) != list(range(count)):
        raise DamagedError
    revisions: dict[int, Revision] = {}
    for id, body in bodies.items():
        # Format 1 had no summaries.
        body.setdefault("summaries", {"keep": 0, "add": []})
        parent = None if body["parent"] is None else revisions[body["parent"]]
        lists: dict[str, Any] = {
            name: _continued(
                getattr(parent, name, ())[: body[name]["keep"]], map(from_json, body[name]["add"])
            )
            for name, (_, from_json) in kinds.items()
        }
        lists["entries"] = SharedList(lists["entries"])
        time = datetime.fromisoformat(body["time"])
        revisions[id] = Revision(
            id, body["parent"], body["label"], body["detail"], time=time, **lists
        )
    return revisions


def _continued(kept: tuple[Any, ...] | SharedList[Any], added: Iterable[Any]) -> Sequence[Any]:
    return kept.extended(added) if isinstance(kept, SharedList) else kept + tuple(added)


def holds_other_work(records: Transaction, revisions: Mapping[int, Revision]) -> bool:
    """Whether the file has an action that is not among these."""
    return any(
        id not in revisions or not _heading(revisions[id]).items() <= body.items()
        for id, body in records.get("revision").items()
    )

"""The user's note on where the data came from.

It is an action of its own and no step: it can be undone and the project file keeps it, but a
recipe does not carry it over to another file.
"""

from workbench.history.history import History, Snapshot

_LABEL = "Described the source"


def source_note(snapshot: Snapshot) -> str:
    done = snapshot.line[: snapshot.line.index(snapshot.revision) + 1]
    return next((revision.detail for revision in reversed(done) if revision.label == _LABEL), "")


def write_source_note(history: History, note: str) -> None:
    if note.strip() != source_note(history.snapshot()):
        history.commit(history.draft(), _LABEL, note.strip())

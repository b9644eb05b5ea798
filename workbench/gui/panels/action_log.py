"""Every action so far. A click goes back, or forward, to that point."""

from PySide6.QtWidgets import QFrame

from workbench.gui.state.display import Display
from workbench.gui.tools import panel
from workbench.gui.widgets.builders import styled, vbox
from workbench.gui.widgets.item_list import Item, ItemList
from workbench.history.revision import Revision


@panel("Action log", "below", "history", 0)
class LogPanel(QFrame):
    def __init__(self, display: Display) -> None:
        super().__init__()
        self._document = document = display.document
        self._items: dict[tuple[int, bool], Item] = {}
        self.list = ItemList("Action log")
        self.list.chosen.connect(lambda id: None if id is None else document.jump(id))
        styled(self, "panel").setLayout(vbox(self.list))
        document.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        line, current = self._document.snapshot.line, self._document.snapshot.revision
        items = []
        for parent, revision in zip((None, *line), line, strict=False):
            key = (revision.id, revision.id > current.id)
            if key not in self._items:
                self._items[key] = _item(revision, parent, is_undone=key[1])
            items.append(self._items[key])
        if undone := self._document.snapshot.undone:
            items.append(Item(None, "Undone", "Still kept, to go back to", is_heading=True))
            help = "Click to go back to where this line of work ended."
            items += [
                Item(r.id, r.label, r.detail, "source-branch", help=help, is_dimmed=True)
                for r in undone
            ]
        self.list.show_items(items, current.id)
        self.list.scrollTo(self.list.index_of(current.id))


def _item(revision: Revision, parent: Revision | None, is_undone: bool) -> Item:
    steps = revision.entries[len(parent.entries) :] if parent else ()
    if parent is None:
        icon_name = "file-outline"
    elif steps:
        icon_name = steps[0].step.icon if len(steps) == 1 else "auto-fix"
    else:
        icon_name = "scale-balance" if revision.rules != parent.rules else "check"
    lines = [str(entry) for entry in steps[:12]] if len(steps) > 1 else []
    lines.append(f"{revision.time.astimezone():%H:%M}. Click to go to this point.")
    help = "\n".join(lines)
    return Item(
        revision.id, revision.label, revision.detail, icon_name, help=help, is_dimmed=is_undone
    )

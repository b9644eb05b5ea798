"""Panels and dialogs declare themselves, and tabs and menus are made from that."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeVar

from PySide6.QtWidgets import QWidget

from workbench.gui.state.display import Display
from workbench.registry import import_all

Side = Literal["left", "below", "right"]
MakePanel = TypeVar("MakePanel", bound=Callable[[Display], QWidget])
OpenTool = TypeVar("OpenTool", bound=Callable[[Display, QWidget], object])


@dataclass(frozen=True)
class Panel:
    title: str
    side: Side
    icon: str
    make: Callable[[Display], QWidget]
    # Its place among its side's tabs and in its menu.
    order: int
    # The menu that opens it. A panel with none is there from the start.
    menu: str | None


@dataclass(frozen=True)
class Tool:
    title: str
    menu: str
    icon: str
    run: Callable[[Display, QWidget], object]
    shortcut: str
    # Its place in its menu. Equals go by title.
    order: int
    search_terms: tuple[str, ...]


_panels: list[Panel] = []
_tools: list[Tool] = []


def panel(
    title: str, side: Side, icon: str, order: int, menu: str | None = None
) -> Callable[[MakePanel], MakePanel]:
    def declare(make: MakePanel) -> MakePanel:
        _panels.append(Panel(title, side, icon, make, order, menu))
        return make

    return declare


def tool(
    title: str,
    menu: str,
    icon: str,
    shortcut: str = "",
    order: int = 0,
    search_terms: tuple[str, ...] = (),
) -> Callable[[OpenTool], OpenTool]:
    """Declare a menu entry. The function is called with the display and a parent for dialogs."""

    def declare(run: OpenTool) -> OpenTool:
        _tools.append(Tool(title, menu, icon, run, shortcut, order, search_terms))
        return run

    return declare


@cache
def declared() -> tuple[list[Panel], list[Tool]]:
    import_all("workbench.gui.panels", "workbench.gui.dialogs", "workbench.gui.features")
    tools = sorted(_tools, key=lambda each: (each.order, each.title.rstrip("…")))
    return sorted(_panels, key=lambda each: each.order), tools

"""Results as they show in Python: a table in a notebook, and the same table as text in a terminal.

Users' text is escaped, and never read as markup, as mathematics or as terminal codes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from workbench.wording import shortened

MAX_ROWS = 25
_LONGEST_CELL = 70
# A notebook may drop a style sheet, so each cell has its own style. The tints suit any theme.
_CELL = "text-align:{};white-space:pre;padding:2px 8px"
_PROBLEM = ";background:rgba(220,53,69,.2)"
_DOUBT = ";background:rgba(201,130,0,.15)"


@dataclass(frozen=True)
class Marked:
    """A cell that has a problem. Its sign shows that too, for those who see no colour."""

    text: str
    why: str
    is_doubt: bool


Cell = str | int | Marked


@dataclass(frozen=True)
class Listing:
    title: str
    header: Sequence[Cell] = ()
    rows: Sequence[Sequence[Cell]] = ()
    notes: Sequence[str] = ()

    def html(self) -> str:
        lines = [f"<p><b>{escape(self.title)}</b></p>"]
        if self.rows:
            # A heading is aligned as its column is.
            sides = ["right" if isinstance(cell, int) else "left" for cell in self.rows[0]]
            body = "".join(_html_row("td", row, sides) for row in self.rows)
            head = _html_row("th", self.header, sides)
            lines.append(f"<table><thead>{head}</thead><tbody>{body}</tbody></table>")
        lines += (f"<p><small>{escape(note)}</small></p>" for note in self.notes if note)
        content = "\n".join(lines)
        return f'<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">{content}</div>'

    def text(self) -> str:
        rows = [self.header, *self.rows] if self.rows else []
        widths = [max(len(_plain(cell)) for cell in column) for column in zip(*rows, strict=True)]
        lines = (
            "  ".join(
                format(_plain(cell), f"{'>' if isinstance(cell, int) else '<'}{width}")
                for cell, width in zip(row, widths, strict=True)
            ).rstrip()
            for row in rows
        )
        return "\n".join(map(_printable, filter(None, [self.title, *lines, *self.notes])))


class Displayed:
    """A result that shows as its `listing`."""

    def listing(self) -> Listing:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.listing().text()

    def _repr_html_(self) -> str:
        return self.listing().html()


def rest_note(count: int) -> str:
    """Say that a list of this length is shown in part, if it is."""
    return f"The first {MAX_ROWS} of {count:,} are shown." * (count > MAX_ROWS)


def _html_row(tag: str, cells: Sequence[Cell], sides: Sequence[str]) -> str:
    written = []
    for cell, side in zip(cells, sides, strict=True):
        style, tip = _CELL.format(side), ""
        if isinstance(cell, Marked):
            style += _DOUBT if cell.is_doubt else _PROBLEM
            tip = f' title="{escape(shortened(cell.why, 300))}"'
        written.append(f'<{tag} style="{style}"{tip}>{escape(_plain(cell))}</{tag}>')
    return f"<tr>{''.join(written)}</tr>"


def _plain(cell: Cell) -> str:
    if isinstance(cell, Marked):
        return f"{'△' if cell.is_doubt else '⚠'}\N{NO-BREAK SPACE}{_plain(cell.text)}"
    return f"{cell:,}" if isinstance(cell, int) else _printable(shortened(cell, _LONGEST_CELL))


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)

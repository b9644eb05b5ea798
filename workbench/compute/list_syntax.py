"""How lists are written in cells: `a; b`, `["a", "b, c"]`, `{a,b}` or `Herbs (a, b), c`."""

import json
import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import (
    Array,
    Ints,
    Mask,
    among,
    joined,
    matches,
    may_hold,
    overlaid,
    same,
    texts,
    to_mask,
)
from workbench.table.cells import Cells
from workbench.table.unicode_patterns import escaped

_QUOTED = r"""(?:u?"(?:[^"\\]|\\.|"")*"|u?'(?:[^'\\]|\\.|'')*'|“[^”]*”)"""
# Within brackets a lone quote is an apostrophe, or means inches.
_INSIDE = rf"(?:{_QUOTED}|[^()\[\]{{}}])"
_BRACKETED = rf"[(\[{{]{_INSIDE}*[)\]}}]"
for _ in range(3):
    _BRACKETED = rf"[(\[{{](?:{_INSIDE}|{_BRACKETED})*[)\]}}]"
_ENCLOSED = rf"(?s)^\s*(?:{_BRACKETED})\s*$"
_ESCAPE = re.compile(r"""(?:\\u[0-9a-fA-F]{4})+|\\x[0-9a-fA-F]{2}|\\[\\/"'bfnrt]""")
# This is put after each separator that ends an item. It is a noncharacter, so no text holds it.
_CUT = "\ufdd0"


@dataclass(frozen=True)
class Lists:
    """Values split into pieces without loss: joining opening, pieces and closing restores them."""

    separator: str
    pieces: pa.ListArray
    # Each value's outer brackets, with the spaces inside them.
    opening: Array | str = ""
    closing: Array | str = ""
    has_quoting: bool = True

    @classmethod
    def of(cls, text: Array, separator: str) -> "Lists":
        """Split at each separator that is not within quotes or brackets."""
        opening, inner, closing = _unwrapped(text, separator)
        if not (nested := _may_nest(inner, separator)).any():
            return cls(separator, pc.split_pattern(inner, separator), opening, closing)
        mark = escaped(separator)
        item = rf"(?s)\s*{_QUOTED}\s*?{mark}|(?:{_BRACKETED}|.)*?{mark}"
        ended = pc.replace_substring_regex(
            joined(inner.filter(nested), separator), item, rf"\0{_CUT}"
        )
        ended = pc.utf8_slice_codeunits(ended, 0, -len(separator + _CUT))
        marked = overlaid(pc.replace_substring(inner, separator, separator + _CUT), nested, ended)
        return cls(separator, pc.split_pattern(marked, separator + _CUT), opening, closing)

    @classmethod
    def plain(cls, text: Array, separator: str) -> "Lists":
        """Cut at every separator. Quotes are characters like any other."""
        return cls(separator, pc.split_pattern(text, separator), has_quoting=False)

    @cached_property
    def owners(self) -> Ints:
        """The index of the value that each piece is in, which ascends."""
        return np.asarray(pc.list_parent_indices(self.pieces), np.int64)

    @property
    def enclosed(self) -> Mask:
        """Mark the values that have brackets around them."""
        if isinstance(self.opening, str):
            return np.zeros(len(self.pieces), bool)
        return to_mask(pc.not_equal(self.opening, ""))

    @property
    def nulls(self) -> Mask:
        """Mark the pieces that JSON, SQL or Python wrote for null. `[None, Mild]` has none."""
        if not (found := self.enclosed[self.owners]).any():
            return found
        bare = pc.utf8_trim_whitespace(self.pieces.flatten())
        quoted = np.bincount(self.owners, to_mask(pc.ends_with(bare, "'")))[self.owners] > 0
        return found & (among(bare, ("null", "NULL")) | (among(bare, ("None", "nan")) & quoted))

    @cached_property
    def items(self) -> Array:
        """The text of each piece, without padding or quotes."""
        bare = pc.utf8_trim_whitespace(self.pieces.flatten())
        if not self.has_quoting or not may_hold(bare, b"\"'\xe2"):
            return bare
        written = Cells.of(bare)
        items = _unquoted(written.values).take(written.codes)
        # Outside brackets, a backslash is only a backslash.
        if (slashed := matches(written.values, r"""(?s)^u?["'].*\\.*["']$""")).any():
            slashed = slashed[written.codes] & self.enclosed[self.owners]
            coded = Cells.of(items.filter(slashed))
            plain = texts([_ESCAPE.sub(_unescaped, item) for item in coded.values.to_pylist()])
            items = overlaid(items, slashed, plain.take(coded.codes))
        return items

    def rewritten(self, changed: Mask, new: Array, kept: Mask | None = None) -> Array:
        """Join the values again in their own syntax, with `new` items in the changed pieces, in
        order, and with only the pieces that are kept."""
        flat, owners = self.pieces.flatten(), self.owners
        old = pc.extract_regex(
            flat.filter(changed), r"(?s)^(?P<lead>\s*)(?P<item>.*?)(?P<tail>\s*)$"
        )
        if self.has_quoting:
            new = _quoted_like(new, old.field("item"), self.enclosed[owners[changed]])
        flat = overlaid(flat, changed, joined(old.field("lead"), new, old.field("tail")))
        if kept is not None:
            flat, owners = flat.filter(kept), owners[kept]
        offsets = np.searchsorted(owners, np.arange(len(self.pieces) + 1)).astype(np.int32)
        inner = pc.binary_join(pa.ListArray.from_arrays(offsets, flat), self.separator)
        return joined(self.opening, pc.utf8_trim_whitespace(inner), self.closing)


def outside_items(text: Array) -> Array:
    """Return each list without its outer brackets, and with x for what is quoted or bracketed."""
    inner = _unwrapped(text, ",")[1]
    if not may_hold(inner, b"\"'([{\xe2"):
        return inner
    inner = pc.replace_substring_regex(inner, rf"(?s)(^|[,;|])(\s*){_QUOTED}\B", r"\1\2x")
    return pc.replace_substring_regex(inner, f"(?s){_BRACKETED}", "x")


def spaced_if_needed(mark: str, outside: Array) -> str:
    """Add a space to the separator if without one it only joins digits: `1,2-diol, 1,4-diol`."""
    unspaced = matches(outside, rf"{escaped(mark)}\S")
    if not unspaced.any() or not matches(outside, f"{escaped(mark)} ").any():
        return mark
    tight = outside.filter(unspaced)
    separates = matches(tight, rf"\D{escaped(mark)}\S|{escaped(mark)}[^\d\s]|^[\d\s.,;|-]*$")
    return mark if separates.any() else f"{mark} "


def _unwrapped(text: Array, separator: str) -> tuple[Array | str, Array, Array | str]:
    """Split off outer brackets. Among lists without brackets, `(none)` is just an item."""
    if not may_hold(text, b"([{") or not (enclosed := matches(text, _ENCLOSED)).any():
        return "", text, ""
    if enclosed.sum() * 2 <= len(text) - text.null_count:
        enclosed &= matches(text, rf"""^\s*[(\[{{]\s*(?:u?["']|.\s*$)|{escaped(separator)}""")
    whole = pc.utf8_trim_whitespace(text)
    content = pc.utf8_slice_codeunits(whole, 1, -1)
    opening, closing = pc.utf8_slice_codeunits(whole, 0, 1), pc.utf8_slice_codeunits(whole, -1)
    inner = pc.utf8_trim_whitespace(content)
    if (padded := enclosed & ~same(inner, content)).any():
        parts = pc.extract_regex(whole.filter(padded), r"(?s)^(?P<open>.\s*).*?(?P<close>\s*.)$")
        opening = overlaid(opening, padded, parts.field("open"))
        closing = overlaid(closing, padded, parts.field("close"))
    return (
        pc.if_else(enclosed, opening, ""),
        pc.if_else(enclosed, inner, text),
        pc.if_else(enclosed, closing, ""),
    )


def _may_nest(text: Array, separator: str) -> Mask:
    """Mark the values in which a separator may lie within quotes or brackets."""
    if not may_hold(text, b"\"'([{\xe2"):
        return np.zeros(len(text), bool)
    mark = rf"\x{{{ord(separator[0]):x}}}"
    plain = rf"""[^"'“(\[{{\\{mark}]*"""
    item = rf"""{plain}(?:"{plain}"|'{plain}'|\({plain}\))?\s*"""
    return to_mask(text.is_valid()) & ~matches(text, rf"^{item}(?:{escaped(separator)}{item})*$")


def _unquoted(items: Array) -> Array:
    inner = pc.utf8_slice_codeunits(pc.utf8_ltrim(items, "u"), 1, -1)
    for quote in "\"'":
        # A quote is doubled within its own kind, unless a backslash does that job.
        doubles = matches(items, rf"^{quote}[^\\]*{quote}{quote}[^\\]*{quote}$")
        inner = pc.if_else(doubles, pc.replace_substring(inner, quote * 2, quote), inner)
    return pc.if_else(_is_quoted(items), pc.utf8_trim_whitespace(inner), items)


def _is_quoted(items: Array) -> Mask:
    """Mark the quoted items: `'Bob's'` is one, if careless, but `"A" or "B"` is not."""
    return matches(items, rf"(?s)^(?:{_QUOTED}|'.*\w'\w.*')$")


def _unescaped(escape: re.Match[str]) -> str:
    if escape[0] == "\\'":
        return "'"
    character: str = json.loads('"' + escape[0].replace("\\x", "\\u00") + '"')
    return character.encode(errors="replace").decode()


def _quoted_like(new: Array, old: Array, enclosed: Mask) -> Array:
    """Quote new items as the old were. Inner quotes are escaped in brackets, and else doubled."""
    if not (quoted := _is_quoted(old)).any():
        return new
    slashed = new
    for character in "\\\n\r\t":
        slashed = pc.replace_substring(slashed, character, json.dumps(character)[1:-1])
    written = pc.if_else(quoted, joined("“", new, "”"), new)
    for quote in "\"'":
        inner = pc.if_else(
            enclosed,
            pc.replace_substring(slashed, quote, "\\" + quote),
            pc.replace_substring(new, quote, quote * 2),
        )
        is_used = quoted & to_mask(pc.ends_with(old, quote))
        written = pc.if_else(is_used, joined(quote, inner, quote), written)
    return written

"""Fixed-width text, whose columns are told apart by the gutters of spaces between them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.options import LONGEST_LINE
from workbench.io.reader_registry import RawFile
from workbench.io.source import Source
from workbench.io.text_grid import read_tables
from workbench.table.arrays import Array, Ints, Mask, concatenated_bytes, in_slices, matches
from workbench.wording import counted, listed

_HEAD_BYTES = 100_000
_HEAD_LINES = 300
# This share of the lines may run through a gutter, as titles and notes do.
_STRAY_SHARE = 0.15
_SPACED = r"\S  +\S"
_BOX_RULE = r"^ *[-=+|]*[-=]{3}[-=+|]*$"
_MAX_TITLES = 5
_NO_BREAK_SPACE = "\xa0"


@dataclass(frozen=True)
class _Alignment:
    """What the first lines show of the columns."""

    # Runs of two or more places that nearly all lines leave blank.
    gutters: list[range]
    # The index of the table's first line.
    top: int
    # The places that it fills, or those of a broken rule under it.
    guide: Mask
    is_ruled: bool


def is_fixed_width(text: bytes, separator: str | None, name: str) -> bool:
    """Whether the lines are aligned, and any separator found in them is part of their values."""
    head = text[:_HEAD_BYTES]
    is_spaced = head.count(b"  ") * 2 >= head.count(b"\n")
    if separator not in (None, ",", ";", "|") or not (is_spaced or b"---" in head):
        return False
    lines = _lines(head.decode(errors="ignore").encode())[:_HEAD_LINES]
    # The last line may have been cut short with the head.
    if _boxed_header(lines[: len(lines) - (len(head) < len(text))]) is not None:
        return True
    if not is_spaced or not (found := _alignment(lines)):
        return False
    *titles, header = lines[: found.top + 1].to_pylist()
    if separator and (separator in header or re.search(rf"[{separator}]\S", "\n".join(titles))):
        return False
    # Values with a doubled space, under a name that has none, are a single column.
    is_under_a_name = any(titles[-1:])
    return len(found.gutters) > 1 or not (is_under_a_name or name.lower().endswith(".csv"))


def read_fixed_width(file: RawFile) -> Source:
    asked, decoded = file.options, file.decoded
    lines = _lines(decoded.utf8)
    is_rule = _are_rules(lines)
    above = min((asked.header_row or 1) - 1, len(lines))
    with progress.part(0, 0.4):
        if asked.column_starts:
            starts = [0, *(start - 1 for start in asked.column_starts if start > 1)]
            is_whole = np.zeros(len(lines), bool)
        elif (top := _boxed_header(lines[above:][:_HEAD_LINES])) is not None:
            above += top
            is_rule = matches(lines, _BOX_RULE)
            lines, starts, is_whole = _unboxed(lines, above)
        elif found := _alignment(lines[above:][:_HEAD_LINES]):
            above += found.top
            starts, is_whole = _column_starts(lines, replace(found, top=above), is_rule)
        else:
            raise WorkbenchError(
                "its lines are not aligned in columns. Say where the columns start."
            )
    stray = np.flatnonzero(is_whole[above:] & ~is_rule[above:]) + above
    is_whole[:above] = True
    limits.check_shape(len(lines), len(starts))
    columns = _cut(pc.if_else(is_rule, "", lines), starts, is_whole)
    with progress.part(0.4, 1):
        source = read_tables(file, [pa.chunked_array([cells]) for cells in columns], "line")
    numbers = tuple(start + 1 for start in starts)
    account = [decoded.title, f"fixed-width columns from {listed(map(str, numbers), 8)}"]
    if is_rule.any():
        account.append(f"{counted(int(is_rule.sum()), 'ruled line')} taken as empty")
    doubt = (
        f"{counted(len(stray), 'line')} would be cut within a word, and so "
        f"{'is' if len(stray) == 1 else 'are'} whole in the first column: "
        f"{listed(f'line {number + 1:,}' for number in stray.tolist())}. "
        "If they are records, say where the columns start."
    )
    return replace(
        source,
        kind="text",
        resolved=source.resolved.changed(
            encoding=decoded.encoding, fixed_width=True, column_starts=numbers
        ),
        account=(*account, *source.account),
        doubts=(*decoded.doubts, *[doubt] * bool(len(stray)), *source.doubts),
        line_ending="\r\n" if b"\r\n" in decoded.utf8[:_HEAD_BYTES] else "\n",
    )


def _lines(text: bytes) -> Array:
    if b"\r" in text or b"\f" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n").replace(b"\f", b"")
    whole = pa.array([text.removesuffix(b"\n")], pa.large_binary()).cast(pa.large_string())
    try:
        lines = pc.split_pattern(whole, "\n").flatten().cast(pa.string())
    except pa.ArrowInvalid as error:
        raise WorkbenchError("fixed-width text is limited to 2 GB.") from error
    return pc.utf8_rtrim(lines, " ")


def _boxed_header(lines: Array) -> int | None:
    """Find the header of a table that is drawn with bars and rules, as SAP and the consoles of
    databases print one. It is ruled off, and every record has its bars in the same places."""
    is_rule = matches(lines, _BOX_RULE)
    barred = np.flatnonzero(matches(lines, r"\S *\|") & ~is_rule)
    if len(barred) < 2 or not is_rule[barred[0] + 1] or _width(lines) > LONGEST_LINE:
        return None
    top = int(barred[0])
    return top if matches(lines.take(barred), _bars_as_in(lines[top].as_py())).all() else None


def _bars_as_in(header: str) -> str:
    """Return the pattern of a line with bars where the header has them."""
    return "^" + "".join("." * len(part) + r"\|" for part in header.split("|")[:-1])


def _unboxed(lines: Array, top: int) -> tuple[Array, list[int], Mask]:
    """Put spaces for the bars. Also return where the columns start, and the lines without them."""
    header = lines[top].as_py()
    fits = matches(lines, _bars_as_in(header))
    bars = [place for place, character in enumerate(header) if character == "|"]
    spaced = lines
    for place in bars:
        spaced = pc.utf8_replace_slice(spaced, place, place + 1, " ")
    inner = [place + 1 for place in bars if header[:place].strip() and header[place + 1 :]]
    return pc.if_else(fits, spaced, lines), [0, *inner], ~fits & matches(lines, r"\S")


def _filled_places(lines: Array, width: int) -> Mask:
    """Mark the places that hold other than a space, by line and place."""
    plain = pc.replace_substring(lines, _NO_BREAK_SPACE, " ")
    plain = pc.replace_substring_regex(plain, r"[^\x00-\x7f]", "x")
    padded = pc.ascii_rpad(plain, width, " ")
    content = np.frombuffer(concatenated_bytes(padded), np.uint8)
    return np.asarray(content.reshape(len(lines), width) != ord(" "))


def _width(lines: Array) -> int:
    return int(pc.max(pc.utf8_length(lines)).as_py() or 0)


def _runs(marked: Mask) -> list[range]:
    """Return the runs of marked places, other than those at either end."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).tolist()
    runs = map(range, edges[::2], edges[1::2])
    return [run for run in runs if run.start > 0 and run.stop < len(marked)]


def _alignment(lines: Array) -> _Alignment | None:
    is_rule = _are_rules(lines)
    is_spaced, is_text = matches(lines, _SPACED) & ~is_rule, matches(lines, r"\S") & ~is_rule
    if is_spaced.sum() < max(3, is_text.sum() / 2) or _width(lines) > LONGEST_LINE:
        return None
    filled = _filled_places(lines, _width(lines))
    strays = max(_STRAY_SHARE * is_spaced.sum(), is_spaced.sum() > 5)
    gutters = [run for run in _runs(filled[is_spaced].sum(axis=0) <= strays) if len(run) > 1]
    if not gutters:
        return None
    fields = _fields_filled(filled, gutters)
    is_record = _are_records(lines, filled, gutters) & _fit(filled, gutters) & is_text
    if is_record.sum() < max(3, is_text.sum() / 2):
        return None
    top, *later = np.flatnonzero(is_record).tolist()
    has_digits = matches(lines, r"\d")
    for line in later[:_MAX_TITLES]:
        # A report's title has gaps too. The header is ruled off, fuller, or heads the digits.
        is_ruled = is_rule[line + 1 : line + 2].any() and is_record[line + 2 : line + 3].any()
        heads_digits = not has_digits[line] and has_digits[line + 1 : line + 2].any()
        is_better = not is_text[top + 1] and (fields[line] > fields[top] or heads_digits)
        if is_rule[top + 1] or not (is_ruled or is_better):
            break
        top = line
    # The breaks in a rule under the header are the gutters themselves.
    ruled = _runs(~filled[top + 1]) if is_rule[top + 1] else []
    return _Alignment(gutters, top, filled[top + bool(ruled)], bool(ruled))


def _are_rules(lines: Array) -> Mask:
    """Mark the ruled lines. A lone dash among spaces is a missing value."""
    found = matches(lines, r"^[-=_+ ]*[-=_]{3}[-=_+ ]*$")
    found[found] = ~matches(lines.filter(found), r"  -( |$)")
    return found


def _fields_filled(filled: Mask, gutters: Sequence[range]) -> Ints:
    """Count for each line the columns that hold text, which may lie in the gutter before them."""
    edges = [0, *(gutter.start for gutter in gutters), filled.shape[1]]
    return np.asarray(np.sum([filled[:, a:b].any(axis=1) for a, b in pairwise(edges)], axis=0))


def _are_records(lines: Array, filled: Mask, gutters: Sequence[range]) -> Mask:
    """Mark the lines with text in most columns. A crowded one may have only single spaces."""
    fields = _fields_filled(filled, gutters)
    is_crowded = (len(gutters) > 1) & (fields > len(gutters))
    return np.asarray((2 * fields > len(gutters) + 1) & (matches(lines, _SPACED) | is_crowded))


def _fit(filled: Mask, gutters: Sequence[range]) -> Mask:
    """Mark the lines that have a space in every gutter."""
    return np.asarray(~np.any([filled[:, g.start : g.stop].all(axis=1) for g in gutters], axis=0))


def _column_starts(lines: Array, found: _Alignment, is_rule: Mask) -> tuple[list[int], Mask]:
    """Place the cuts by all the lines, since a late value may be the widest. Also mark the lines
    in which a cut would fall within a word."""
    if (width := max(_width(lines), len(found.guide))) > LONGEST_LINE:
        raise WorkbenchError(f"a fixed-width line is limited to {LONGEST_LINE:,} characters.")
    guide, counts = np.pad(found.guide, (0, width - len(found.guide))), np.zeros(width, np.int64)
    body = lines[found.top + 1 :].filter(~is_rule[found.top + 1 :])
    for part in progress.track([] if found.is_ruled else in_slices(body)):
        filled = _filled_places(part, width)
        is_record = _are_records(part, filled, found.gutters)
        counts += filled[is_record & (matches(part, _SPACED) | _fit(filled, found.gutters))].sum(0)
    ruled = [run.stop for run in _runs(~guide)]
    cuts = ruled if found.is_ruled else _cuts(counts, guide, found.gutters)
    crossing = []
    for part in in_slices(lines):
        filled = _filled_places(part, width)
        crossing.append((filled[:, cuts] & filled[:, np.subtract(cuts, 1)]).any(axis=1))
    return [0, *cuts], np.concatenate(crossing)


def _cuts(counts: Ints, named: Mask, gutters: Sequence[range]) -> list[int]:
    """Cut between the words of the header, and in any gutter that it does not mark.

    `counts` says how many records fill each place, and `named` which the header fills.
    """
    total = counts + named * (counts.max() + 1)

    def cut_in(places: range) -> int:
        """Choose the widest of the clearest runs, on the side to which the text is aligned."""
        part = total[places.start : places.stop]
        runs = _runs(np.pad(part == part.min(), 1))
        is_flush_left = part[-1] == part.min() and named[places.stop]
        return places.start + max(reversed(runs) if is_flush_left else runs, key=len).stop - 1

    def is_in(cut: int, places: range) -> bool:
        return places.start < cut <= places.stop

    gaps = [gap for gap in _runs(~named) if not total[gap.start : gap.stop].all()]
    cuts = list(map(cut_in, gaps))
    has_values = [counts[a:b].any() for a, b in pairwise([0, *cuts, len(total)])]
    # A single space parts two names, and not two words of one, only if both have values.
    kept = [
        cut
        for number, (gap, cut) in enumerate(zip(gaps, cuts, strict=True))
        if len(gap) > 1 or all(has_values[number : number + 2])
    ]
    for gutter in (gutter for gutter in gutters if not any(is_in(cut, gutter) for cut in kept)):
        cut = cut_in(gutter)
        # Among few lines, the ragged end of a column has stretches that look like gutters.
        starts_a_column = 2 * counts[gutter.stop :][:3].max() > counts.max()
        is_clear = not total[cut - 1] or not named[cut - 2 : cut].any()
        if not total[cut - 2 : cut].any() or (is_clear and starts_a_column):
            kept.append(cut)
    return sorted(kept)


def _cut(lines: Array, starts: Sequence[int], is_whole: Mask) -> list[Array]:
    cut = pc.if_else(is_whole, "", lines)
    bounds = pairwise([*starts, None])
    columns = [pc.utf8_slice_codeunits(cut, start, stop) for start, stop in bounds]
    columns[0] = pc.if_else(is_whole, lines, columns[0])
    return [pc.utf8_trim(cells, " " + _NO_BREAK_SPACE) for cells in columns]

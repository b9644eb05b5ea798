"""CSV dialect sniffing: detecting which character separates the cells."""

import re

from workbench.io.delimited.records import HEAD_BYTES, Dialect, commonest_width, read_head

# Where two fit equally well the earlier wins, since commas also turn up inside cells.
CANDIDATES = ("\t", ";", ",", "|")

_NUMBER = re.compile(r"[-+]?[\d.]+(?:[eE][-+]?\d+)?")
_NUMBER_WITH_COMMAS = re.compile(r"\D{0,3}(?:[\d.]+,\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?)\D{0,3}")


def sniff_separator(text: bytes, quote: str | None) -> tuple[str | None, str | None]:
    """Return the separator, which is None for a single column, and any that fits as well."""
    start = text[:HEAD_BYTES]
    samples = {
        mark: _filled_records(text, Dialect(mark, quote))
        for mark in CANDIDATES
        if mark.encode() in start
    }
    fits = {mark: _score(mark, records) for mark, records in samples.items()}
    ranked = sorted((mark for mark in fits if fits[mark]), key=lambda mark: -fits[mark])
    if not ranked and quote and start.count(quote.encode()) % 2:
        # A stray quote may have swallowed every separator.
        return sniff_separator(text, None)
    if not ranked:
        return (" " if _are_spaced_numbers(text, quote) else None), None
    best, *others = ranked
    if _is_one_column(best, samples[best]):
        is_even = all(len(record) > 1 for record in samples[best][1:])
        return None, (best if is_even else None)
    return best, next((mark for mark in others if fits[mark] == fits[best]), None)


def _filled_records(text: bytes, dialect: Dialect) -> list[list[str]]:
    records = read_head(text, dialect).records
    filled = [record for record in records if len(record) > 1 or "".join(record).strip()]
    return [record for record in filled if not record[0].startswith("#")] or filled


def _score(mark: str, records: list[list[str]]) -> float:
    """Score a separator: best if it splits all records evenly and the header comes out clean."""
    width = commonest_width(records)
    if width == 1:
        return 0
    widths = [len(record) for record in records]
    split = sum(count > 1 for count in widths)
    first = widths.index(width)
    starts_clean = 1 not in widths[first : first + 2] and not any(
        other in cell for cell in records[first] for other in CANDIDATES if other != mark
    )
    # A wrong separator cuts through quoted cells, and leaves their quotes at the ends.
    with_quotes = (record for record in records if '"' in "".join(record))
    torn = sum(any(cell.count('"') % 2 for cell in record) for record in with_quotes)
    return (split + widths.count(width) - torn / 2) / len(records) + starts_clean / 2


def _is_one_column(mark: str, records: list[list[str]]) -> bool:
    """Whether the character is part of the values, under a header that lacks it."""
    if len(records[0]) > 1:
        return False
    split = [record for record in records if len(record) > 1]
    if mark == "," and all(_NUMBER_WITH_COMMAS.fullmatch(",".join(record)) for record in split):
        return True
    first = records.index(split[0])
    if len(split) < 0.7 * (len(records) - first) or len(split) == 1 < len(records) - 1:
        return True
    is_prose = mark != "\t" and all(cell[:1] == " " for record in split for cell in record[1:])
    has_numbers = any(_NUMBER.fullmatch(cell.strip()) for cell in split[-1])
    return is_prose and not has_numbers and commonest_width(records) <= 3


def _are_spaced_numbers(text: bytes, quote: str | None) -> bool:
    records = _filled_records(text, Dialect(" ", quote))
    cells = [cell for record in records[1:] for cell in record]
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    is_even = len({len(record) for record in records}) == 1 and len(records[0]) > 1
    return is_even and numbers > 0.6 * len(cells)

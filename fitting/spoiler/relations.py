"""Spoilers whose cells look right by themselves, and are wrong only beside the rest of the row."""

import re
from functools import partial
from random import Random

from fitting.spoiler.sheet import Sheet, Spoiler


def wrong_digit(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """Change one digit of a number or a date, or swap two."""
    if sheet.table[name].meaning.type == "text":
        return {}
    changes, swaps = {}, chance.random() < 0.3
    for row in rows:
        text = sheet.columns[name][row]
        if found := list(re.finditer(r"\d\d" if swaps else r"\d", text[:10])):
            digits = chance.choice(found)
            new = digits[0][::-1] if swaps else str(chance.randrange(10))
            changes[row] = text[: digits.start()] + new + text[digits.end() :]
    return changes


def miscalculated(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """Move a number by some percent, a few units or a power of ten, and keep its decimals."""
    changes, style = {}, chance.randrange(4)
    for row in rows:
        if plain := re.fullmatch(r"-?\d+(?:\.(\d+))?", sheet.columns[name][row]):
            number, sign = float(plain[0]), chance.choice((-1, 1))
            moved = (
                number * (1 + sign * chance.uniform(0.02, 0.6)),
                number * chance.uniform(1.05, 3),
                number + sign * chance.randint(1, 20),
                number * 10**sign,
            )
            changes[row] = f"{moved[style]:.{len(plain[1] or '')}f}"
    return changes


def from_another_row(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    filled = sheet.filled_rows(name)
    return {row: sheet.columns[name][chance.choice(filled)] for row in rows}


def needless(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """Write values of the column into a few of the cells that are empty or 0."""
    cells = sheet.columns[name]
    blank = [row for row, text in enumerate(cells) if text in ("", "0", "NA")]
    values = [text for text in cells if text not in ("", "0", "NA")]
    if len(blank) < 8 or not values:
        return {}
    chosen = chance.sample(blank, chance.randint(1, 1 + len(blank) // 50))
    return {row: chance.choice(values) for row in chosen}


def _sparingly(
    spoiler: Spoiler, sheet: Sheet, name: str, rows: list[int], chance: Random
) -> dict[int, str]:
    """Spoil only some of the rows, since a relation that many break is no longer discovered."""
    count = round(max(1, len(rows) / 3) ** (chance.random() ** 2))
    return spoiler(sheet, name, chance.sample(rows, min(count, len(rows))), chance)


SPOILERS: list[Spoiler] = [
    partial(_sparingly, spoiler)
    for spoiler in (wrong_digit, miscalculated, from_another_row, needless, needless)
]

"""Spoilers of numbers: noise, slips of the hand, wrong units, and codes for what is missing."""

import math
from collections.abc import Callable
from random import Random

import numpy as np

from fitting.spoiler.sheet import Sheet, Spoiler
from workbench.cleaning.outliers.bulk import Spread
from workbench.cleaning.semantic.known_ranges import is_never_zero, known_range
from workbench.table.arrays import Floats

Change = Callable[[float], float]
# A style is given the column's right numbers, and returns how each spoiled one changes.
Style = Callable[[Floats, Random], Change]

_UNITS = (2.54, 2.2046, 3.281, 1.609, 12, 60, 24, 7, 28.35, 3.785, 18, 100, 1000, 1000)
_CODES = (*[-1] * 7, *(-99, -999, 99, 999) * 2, -9, -9999, 9999, 99999, 999.9, -99.9)


def _between(low: float, high: float, chance: Random) -> float:
    """Draw evenly on a log scale."""
    return math.exp(chance.uniform(math.log(low), math.log(high)))


def _added_noise(numbers: Floats, chance: Random) -> Change:
    scale = (numbers.std() or abs(numbers[0]) / 30 or 1) * _between(2, 30, chance)
    sides = chance.choice(((1,), (1,), (-1, 1), (-1, 1), (-1, 1), (-1,)))
    least, width = chance.choice((0, 0.5, 1)), chance.choice((0.2, 0.5, 1))
    return lambda x: x + chance.choice(sides) * scale * (least + abs(chance.gauss(0, width)))


def _scaled_noise(numbers: Floats, chance: Random) -> Change:
    relative = numbers.std() / (np.abs(numbers).mean() or 1)
    width = min(3, max(2 * relative, _between(0.03, 2, chance)))
    if width < 1 and chance.random() < 0.5:
        return lambda x: x * chance.uniform(1 - width, 1 + width)
    return lambda x: x * chance.lognormvariate(0, width)


def _unrelated(numbers: Floats, chance: Random) -> Change:
    top = (np.abs(numbers).max() or 1) * _between(1.5, 100, chance)
    return lambda _: chance.uniform(0, top)


def _another_row(numbers: Floats, chance: Random) -> Change:
    return lambda _: float(chance.choice(numbers.tolist()))


def _moved_point(_: Floats, chance: Random) -> Change:
    shifts = chance.sample((-3, -2, -2, -1, -1, 1, 1, 1, 2, 2, 3), chance.choice((1, 1, 2, 4)))
    return lambda x: x * 10.0 ** chance.choice(shifts)


def _other_unit(_: Floats, chance: Random) -> Change:
    factor = chance.choice(_UNITS) ** chance.choice((-1, 1))
    return (lambda x: x * 1.8 + 32) if chance.random() < 0.1 else (lambda x: x * factor)


def _flipped_sign(_: Floats, __: Random) -> Change:
    return lambda x: -x


def _mistyped_digit(_: Floats, chance: Random) -> Change:
    def change(x: float) -> float:
        text = np.format_float_positional(abs(x), trim="-")
        at, digit = chance.randrange(min(len(text), 4)), chance.choice("0123456789")
        head, own, tail = text[:at], text[at], text[at + 1 :]
        slips = (own + digit, digit, "", own * 2 if own != "." else "")
        typed = [head + slip + tail for slip in slips] + [head + tail[:1] + own + tail[1:]]
        return math.copysign(float("0" + chance.choice([*typed, text.replace(".", "")])), x)

    return change


def _writer(cells: list[str], is_rounded: bool) -> Callable[[float], str]:
    """Write numbers with as many decimals as the column has, or with as many as they need."""
    decimals = sorted(len(cell.partition(".")[2]) for cell in cells)
    usual, is_padded = decimals[len(decimals) * 3 // 4], decimals[0] == decimals[-1]

    def write(x: float) -> str:
        kept = round(x, usual) if is_rounded else float(f"{x:.13g}")
        if is_padded and usual:
            return np.format_float_positional(kept + 0.0, min_digits=usual)
        return np.format_float_positional(kept + 0.0, trim="-")

    return write


def _numbers(sheet: Sheet, name: str, rows: list[int]) -> Floats | None:
    column = sheet.table[name]
    is_plain = column.is_plain_numbers and column.meaning.decimal == "."
    return column.numbers if is_plain and np.isfinite(column.numbers[rows]).all() else None


def _spoiler(style: Style, rounded: float, most: float = 1) -> Spoiler:
    """`rounded` is how often the column's precision is kept, and `most` a power of the count."""

    def spoil(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
        if (numbers := _numbers(sheet, name, rows)) is None:
            return {}
        # A far value in a long tail is seldom an error, so such columns are spoiled less often.
        low, middle, high = np.nanquantile(numbers, (0.1, 0.5, 0.9))
        if high - middle > 2 * (middle - low) and chance.random() < 0.75:
            return {}
        change = style(numbers[np.isfinite(numbers)], chance)
        write = _writer([cell for cell in sheet.columns[name] if cell], chance.random() < rounded)
        rows = chance.sample(rows, round(len(rows) ** most))
        written = {row: write(change(float(numbers[row]))) for row in rows}
        return {row: text for row, text in written.items() if float(text) != numbers[row]}

    return spoil


def out_of_series(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """In a smooth series, a few readings are entered on the wrong line."""
    if (numbers := _numbers(sheet, name, rows)) is None or not np.isfinite(numbers).all():
        return {}
    steps, cells = np.abs(np.diff(numbers)), sheet.columns[name]
    if not 0 < 10 * np.median(steps) < numbers.std():
        return {}
    return {row: chance.choice(cells) for row in chance.sample(rows, round(len(rows) ** 0.3))}


def out_of_run(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """Among numbers that were given out in turn, a few are mistyped or belong elsewhere."""
    if (numbers := _numbers(sheet, name, rows)) is None or np.mean(np.diff(numbers) == 1) < 0.9:
        return {}
    style = chance.choice((_mistyped_digit, _moved_point, _unrelated))
    return _spoiler(style, 1, 0.6)(sheet, name, rows, chance)


def _lost(sheet: Sheet, rows: list[int], chance: Random) -> list[int]:
    """Readings are lost here and there, or in one outage, which may last most of the time."""
    if chance.random() < 0.7:
        return rows
    length = len(rows) if chance.random() < 0.6 else int(len(sheet) * chance.uniform(0.3, 0.9))
    start = chance.randint(0, len(sheet) - length)
    return list(range(start, start + length))


def missing_codes(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """People choose a code that no real value comes near."""
    if (numbers := _numbers(sheet, name, rows)) is None:
        return {}
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    codes = (*_CODES, *chance.sample((-100, -200, -500, -1000, -88, -32768, 65535, 999999), 3))
    free = [code for code in codes if code > 2 * high > 0 or code < min(0, 2 * low)]
    if not free:
        return {}
    return dict.fromkeys(_lost(sheet, rows, chance), str(chance.choice(free)))


def false_zeros(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """A zero stands for a gap in a measurement that never comes near it."""
    if (numbers := _numbers(sheet, name, rows)) is None:
        return {}
    spread = Spread(numbers)
    least = (0.03 if is_never_zero(name) else 0.25) * spread.centre
    is_measured = spread.at(0) > 0 and spread.at(0.02) > least and len(set(spread.sorted)) > 8
    return dict.fromkeys(rows, "0") if is_measured else {}


def impossible(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """A well-known quantity gets values that it cannot have."""
    if is_never_zero(name) and chance.random() < 0.6:
        many = sheet.filled_rows(name)
        many = chance.sample(many, int(len(many) * chance.uniform(0.2, 0.6)))
        return false_zeros(sheet, name, chance.choice((rows, rows, many)), chance)
    if not (known := known_range(name)) or _numbers(sheet, name, rows) is None:
        return {}
    over = known.high + (known.high - known.low) * _between(0.05, 3, chance)
    value = chance.choice((over, over, known.low - 1)) if math.isfinite(over) else -1
    return {row: str(round(value)) for row in rows[: chance.randint(1, 3)]}


SPOILERS: list[Spoiler] = [
    *[_spoiler(_added_noise, 0.7)] * 5,
    *[_spoiler(_scaled_noise, 0.7)] * 7,
    *[_spoiler(_moved_point, 0.15, 0.8)] * 3,
    *[_spoiler(_mistyped_digit, 0)] * 3,
    _spoiler(_unrelated, 0.9, 0.7),
    _spoiler(_other_unit, 0.8, 0.8),
    _spoiler(_flipped_sign, 0, 0.5),
    _spoiler(_another_row, 1, 0.5),
    *[out_of_series] * 12,
    *[out_of_run] * 6,
    *[missing_codes] * 6,
    *[false_zeros] * 9,
    *[impossible] * 12,
]

"""Right columns of the kinds that published tables have few of: office codes, addresses, short
lists, other languages, and real words that lie one letter from a commoner value."""

import string
import uuid
from collections.abc import Callable, Iterator
from functools import cache
from random import Random

import numpy as np
import wordfreq

from fitting.spoiler.sheet import Sheet
from workbench.cleaning.semantic.scales import ANSWER_PAIRS, THIRD_LETTERS
from workbench.cleaning.spelling.blocking import blocked_pairs
from workbench.compute.lexicon import word_frequencies
from workbench.table.arrays import texts

TABLES, COLUMNS = 340, 4
REDRAWN_SHEETS, REDRAWN_COLUMNS = 5, 5
Maker = Callable[[int, Random], list[str]]


def invented_tables() -> Iterator[tuple[str, Sheet]]:
    makers: list[Maker] = [_words, _words, _words, _look_alikes, _look_alikes, _names, _names]
    makers += [_codes, _codes, _codes, _codes, _addresses, _letters, _answers, _answers]
    makers += [
        _constant,
        _constant,
        _constant,
        _constant,
        _list,
        _list,
        _graded,
        _namesakes,
        _kindred_names,
    ]
    for number in range(TABLES):
        chance = Random(number)
        rows = round(6 * 500 ** chance.random() ** 1.5)
        chosen = chance.sample(makers, COLUMNS)
        columns = {
            f"column_{place}{_HEADERS.get(make, '')}": make(rows, chance)
            for place, make in enumerate(chosen)
        }
        yield f"invented {number}", Sheet(columns)


def redrawn(sheet: Sheet, chance: Random) -> Iterator[Sheet]:
    """Make short lists out of a real column's values, of which a few are common and a few rare.
    They show how like or unlike its siblings a rare value can be, and still be right."""
    if next(iter(sheet.columns)).startswith("column_0"):
        return
    worded = [c for c in sheet.table.columns if c.meaning.type == "text" and len(c.counts) > 1]
    for _ in range(REDRAWN_SHEETS if worded else 0):
        rows, columns = round(12 * 120 ** chance.random()), {}
        for column in chance.sample(worded, min(REDRAWN_COLUMNS, len(worded))):
            values = sorted(column.distinct.filter(~column.distinct_missing).to_pylist())
            count = min(len(values), chance.choice((2, 3, 3, 4, 5, 7, 12)))
            start = chance.randint(0, len(values) - count)
            values = chance.sample(chance.choice((values, values[start : start + count])), count)
            rare = values[1:][: chance.choice((1, 1, 1, 2, 3))] * chance.choice((1, 1, 1, 2, 3))
            common = [value for value in values if value not in rare] or [""]
            weights = [chance.uniform(1, 8) for _ in common]
            cells = chance.choices(common, weights, k=rows - len(rare)) + rare
            columns[column.name] = chance.sample(cells, rows)
        yield Sheet(columns)


@cache
def _vocabulary(language: str, names: bool = False) -> list[str]:
    listed = wordfreq.top_n_list(language, 200_000 if names else 25_000)[300:]
    listed = [word for word in listed if word.isalpha() and len(word) >= 4]
    if language != "en":
        return listed
    known = word_frequencies(texts(listed))
    # A name is about as common in German or French as in English.
    abroad = np.array([wordfreq.zipf_frequency(word, "de") for word in listed])
    is_name = abroad >= known.english - 0.5
    return [word for word, name in zip(listed, is_name, strict=True) if name == names]


@cache
def _near_words() -> list[tuple[str, str]]:
    """Pair real words a letter or two apart. One far rarer than its like is a usual misspelling."""
    listed = [
        word for word in wordfreq.top_n_list("en", 70_000) if word.isalpha() and len(word) > 3
    ]
    level = word_frequencies(texts(listed)).english
    one, other = blocked_pairs(texts(listed), texts(listed))
    pairs = zip(one, other, np.abs(level[one] - level[other]), strict=True)
    near = [(listed[a], listed[b]) for a, b, gap in pairs if gap < 1.6 and a != b]
    return [(a, b) for a, b in near if a[:-1] != b and b[:-1] != a]


def _drawn(values: list[str], rows: int, chance: Random) -> list[str]:
    """Draw rows, evenly or with a long tail, in one style of capitals."""
    style = chance.choice((str.title, str.title, str.capitalize, str.upper, str.lower))
    slope = chance.choice((0, 0.7, 1, 1.5, 2))
    weights = [rank**-slope for rank in range(1, len(values) + 1)]
    return [style(value) for value in chance.choices(values, weights, k=rows)]


def _phrases(words: list[str], count: int, chance: Random) -> list[str]:
    sizes = chance.choice(((1,), (1,), (1, 1, 2), (1, 2, 3)))
    return [" ".join(chance.sample(words, chance.choice(sizes))) for _ in range(count)]


def _words(rows: int, chance: Random) -> list[str]:
    words = _vocabulary(chance.choice(("en",) * 8 + ("de", "es", "fr", "it", "nl", "pt")))
    count = chance.choice((2, 3, 5, 8, 20, 60, 3 * rows, 9 * rows, 9 * rows))
    return _drawn(_phrases(words[: chance.choice((4_000, 25_000))], count, chance), rows, chance)


def _list(rows: int, chance: Random) -> list[str]:
    """A short list names each thing once, in everyday words."""
    words = chance.sample(_vocabulary("en")[:9_000], min(rows, chance.randint(6, 40)))
    style = chance.choice((str.title, str.title, str.lower, str.upper))
    return [*map(style, words), *[""] * (rows - len(words))]


def _look_alikes(rows: int, chance: Random) -> list[str]:
    ending = chance.choice(("", "", "", " " + chance.choice(_vocabulary("en")[:2_000])))
    pairs = chance.sample(_near_words(), chance.randint(1, 2))
    if chance.random() < 0.25:
        # Numbered and lettered things: Ward 11 and Ward 12, Type A and Type B.
        labels = chance.choice((list(string.ascii_lowercase), list(map(str, range(1, 30)))))
        first, second = (f"{pairs[0][0]} {label}" for label in chance.sample(labels, 2))
        pairs[0] = first, second
    others = _phrases(_vocabulary("en"), chance.choice((1, 2, 4, 10)), chance)
    common = [*(pair[0] for pair in pairs), *others]
    rare = [pair[1] for pair in pairs for _ in range(chance.randint(1, 2))]
    style = chance.choice((str.title, str.title, str.upper, str.lower))
    cells = [style(value + ending) for value in _drawn(common, rows - len(rare), chance) + rare]
    return chance.sample(cells, rows)


def _beside(common: list[str], rare: list[str], rows: int, chance: Random) -> list[str]:
    weights = [chance.uniform(1, 8) for _ in common]
    return chance.sample(chance.choices(common, weights, k=rows - len(rare)) + rare, rows)


def _graded(rows: int, chance: Random) -> list[str]:
    """A sign, a decimal point or a last capital makes another thing: A+, Size 2.5, TypeB."""
    word = chance.choice(_vocabulary("en")[:2_000]).title()
    one, other = chance.sample(string.ascii_uppercase, 2)
    whole, tenths = chance.randint(1, 9), chance.randint(1, 9)
    label = chance.choice((one, one, f"{word} {one}", f"{word} {whole}"))
    usual, rare = chance.choice(
        (
            (label, label + chance.choice(("+", "++", "-", "*", "#"))),
            (f"{word} {whole}{tenths}", f"{word} {whole}.{tenths}"),
            (word[:4] + one, word[:4] + other),
        )
    )
    others = [each.capitalize() for each in _phrases(_vocabulary("en"), 3, chance)]
    return _beside([usual, *others[: chance.randint(1, 3)]], [rare], rows, chance)


@cache
def _near_names() -> list[tuple[str, str]]:
    names = _vocabulary("en", names=True)
    known = names[:3_000]
    pairs = zip(*blocked_pairs(texts(names), texts(known)), strict=True)
    return [(known[b].title(), names[a].title()) for a, b in pairs if a > b]


def _namesakes(rows: int, chance: Random) -> list[str]:
    """People's names are spelt in several ways, and each is right."""
    common, rare = zip(*chance.sample(_near_names(), chance.choice((2, 3, 8, 20))), strict=True)
    return _beside(list(common), list(rare[: 1 + rows // 60]), rows, chance)


def _kindred_names(rows: int, chance: Random) -> list[str]:
    """The names of one language are made of few syllables, so that many are a letter apart."""
    syllables = [
        a + b for a in chance.sample("bdghklmnprstvz", chance.randint(3, 7)) for b in "aeiou"
    ]
    size, ending = chance.randint(2, 3), chance.choice(("", *syllables[:3]))
    count = chance.choice((rows // 8, rows // 3, rows)) + 8
    names = ["".join(chance.choices(syllables, k=size)) + ending for _ in range(count)]
    return _drawn(names, rows, chance)


def _constant(rows: int, chance: Random) -> list[str]:
    """An extract often has one value in a column, such as its own region or class."""
    letter, digits = chance.choice(string.ascii_uppercase), chance.randrange(10**5)
    other = chance.choice((_codes, _words, _names))(12, chance)[0]
    return [chance.choice((f"{letter}{digits}", other, other))] * rows


def _names(rows: int, chance: Random) -> list[str]:
    names = _vocabulary("en", names=True)[: chance.choice((1_500, 8_000, 60_000))]
    ending = chance.choice(("", "", " " + chance.choice(_vocabulary("en")[:2_000])))
    values = _phrases(names, chance.choice((6, 30, rows // 2, 5 * rows)), chance)
    return _drawn([value + ending for value in values], rows, chance)


def _codes(rows: int, chance: Random) -> list[str]:
    alphabets = [string.digits] * 4 + [string.ascii_uppercase] * 2
    alphabets += ["0123456789ABCDEF", string.digits + string.ascii_uppercase]
    parts = [(chance.choice(alphabets), chance.randint(2, 6)) for _ in range(chance.randint(1, 4))]
    mark = chance.choice(("", "", "-", "-", "_", "/", ".", " "))
    prefix = "".join(chance.choices(string.ascii_uppercase, k=chance.choice((0, 0, 1, 2, 3, 4))))
    # The last few numbers may need one more digit.
    late = 10 ** len(str(rows)) - rows + chance.randint(1, 3)
    start, width = chance.choice((1, late, chance.randrange(10**5))), chance.choice((0, 0, 6, 8))
    kind = chance.random()

    def code(number: int) -> str:
        if kind < 0.12:
            return str(uuid.UUID(int=chance.getrandbits(128), version=4))
        if kind < 0.4:
            return f"{prefix or 'N'}{mark}{start + number:0{width}}"
        groups = ["".join(chance.choices(alphabet, k=size)) for alphabet, size in parts]
        return mark.join(filter(None, [prefix, *groups]))

    if chance.random() < 0.55:
        return list(map(code, range(rows)))
    values = list(map(code, range(chance.choice((1, 1, 2, 4, 12, 1 + rows // 4)))))
    slope = chance.choice((0, 0, 1))
    return chance.choices(values, [rank**-slope for rank in range(1, len(values) + 1)], k=rows)


def _addresses(rows: int, chance: Random) -> list[str]:
    words = [*_vocabulary("en", names=True)[:4_000], *_vocabulary("en")[:3_000]]
    streets = _phrases(words, chance.choice((5, 1 + rows // 4, rows)), chance)
    kinds = chance.choice(("street road avenue lane drive", "st rd ave blvd dr hwy pkwy")).split()
    style = chance.choice((str.title, str.upper))
    return [
        style(
            f"{round(9_000 ** chance.random())} {chance.choice(('', '', '', '', 'n ', 'w '))}"
            f"{chance.choice(streets)} {chance.choices(kinds, range(len(kinds), 0, -1))[0]}"
        )
        for _ in range(rows)
    ]


def _letters(rows: int, chance: Random) -> list[str]:
    size = chance.choice((1, 1, 2, 3))
    count = chance.choice((1, 2, 2, 3, 4, 6))
    values = ["".join(chance.choices(string.ascii_uppercase, k=size)) for _ in range(count)]
    return chance.choices(values, [chance.uniform(1, 6) for _ in values], k=rows)


def _answers(rows: int, chance: Random) -> list[str]:
    """Two answers that leave room only for the usual third ones."""
    pair = chance.choice(ANSWER_PAIRS)
    thirds = THIRD_LETTERS if len(pair[0]) == 1 else _vocabulary("en")[:3_000]
    rare = chance.sample(thirds, chance.choice((0, 0, 1)))
    style = str.upper if len(pair[0]) == 1 else chance.choice((str.upper, str.title, str.lower))
    cells = chance.choices(pair, (1, chance.uniform(0.2, 5)), k=rows - len(rare)) + rare
    return list(map(style, cells))


_HEADERS: dict[Maker, str] = {_namesakes: " surname"}

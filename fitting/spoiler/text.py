"""Spoilers of text: slips of the hand and ear, damage by machines, and values that are junk."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Callable
from random import Random

from fitting.spoiler.sheet import Sheet, Spoiler

Slip = Callable[[str, Random], str]

_KEYBOARD = ("1234567890-", "qwertyuiop[", "asdfghjkl;'", "zxcvbnm,./ ")
_SOUNDS = "ph:f c:s c:k ck:k ie:ei s:z i:y ou:o er:or ent:ant ence:ance tion:sion ue:e ea:ee th:t"
_LOOKS = "O:0 o:0 l:1 I:1 I:l S:5 B:8 Z:2 G:6 rn:m cl:d e:c h:b u:v"
_JUNK = ("x", "xx", "xxx", "test", "asdf", "tbd", "0", "1", "-1", "99", "999", "0000", "12345")


def _place(text: str, chance: Random) -> int:
    return chance.randrange(len(text))


def _cased(letter: str, text: str) -> str:
    return letter.upper() if text.isupper() else letter


def _next_key(character: str, chance: Random) -> str:
    for row, keys in enumerate(_KEYBOARD):
        if (at := keys.find(character.lower())) >= 0:
            rows = _KEYBOARD[max(0, row - 1) : row + 2]
            near = "".join(other[max(0, at - 1) : at + 2] for other in rows)
            return _cased(chance.choice(near.replace(keys[at], "")), character)
    return chance.choice(string.ascii_lowercase)


def _dropped(text: str, chance: Random) -> str:
    at = _place(text, chance)
    return text[:at] + text[at + 1 :]


def _swapped(text: str, chance: Random) -> str:
    at = _place(text[1:] or text, chance)
    return text[:at] + text[at : at + 2][::-1] + text[at + 2 :]


def _added(text: str, chance: Random) -> str:
    at, letter = chance.randint(0, len(text)), chance.choice(string.ascii_lowercase)
    beside = text[min(at, len(text) - 1)]
    extra = chance.choice((beside, _next_key(beside, chance), _cased(letter, text), letter))
    return text[:at] + extra + text[at:]


def _mishit(text: str, chance: Random) -> str:
    at = _place(text, chance)
    other = _cased(chance.choice(string.ascii_lowercase), text[at])
    return text[:at] + chance.choice((other, _next_key(text[at], chance))) + text[at + 1 :]


def _confused(text: str, pairs: list[list[str]], chance: Random) -> str:
    both = [*pairs, *(pair[::-1] for pair in pairs)]
    places = [(found.span(), new) for old, new in both for found in re.finditer(old, text)]
    (start, stop), new = chance.choice(places or [((0, 0), "")])
    return text[:start] + new + text[stop:]


def _misheard(text: str, chance: Random) -> str:
    pairs = [pair.split(":") for pair in f"{_SOUNDS} a:e e:i a:o a:i o:u".split()]
    pairs += [[letter * 2, letter] for letter in "cdflmnprst"]
    pairs = [[_cased(side, text) for side in pair] for pair in pairs]
    return text[0] + _confused(text[1:], pairs, chance)


def _misread(text: str, chance: Random) -> str:
    return _confused(text, [pair.split(":") for pair in _LOOKS.split()], chance)


def _marked(text: str, chance: Random) -> str:
    marks = chance.choice(string.punctuation) * chance.choice((1, 1, 1, 2, 3))
    if chance.random() < 0.5:
        marks = chance.choice((".", ",", f" {marks}", f" {chance.choice(string.ascii_letters)}"))
    at = chance.choice((0, len(text), len(text), len(text), _place(text, chance)))
    return text[:at] + marks + text[at:]


def _foreign(text: str, chance: Random) -> str:
    at = chance.randint(0, len(text))
    return text[:at] + chr(chance.randrange(0xC0, chance.choice((0x180, 0x500)))) + text[at:]


def _repunctuated(text: str, chance: Random) -> str:
    if not text.isascii():
        return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    if not (marks := list(re.finditer(r" and |\W", text))):
        return text
    mark = chance.choice(marks)
    new = {" and ": " & ", "&": "and"}.get(mark[0], chance.choice(("", "", " ", "-", "_")))
    return text[: mark.start()] + new + text[mark.end() :]


def _shortened(text: str, chance: Random) -> str:
    words = text.split(" ")
    if len(words) == 2 and chance.random() < 0.4:
        return f"{words[1]}, {words[0]}"
    at = chance.randrange(len(words))
    if len(word := words[at]) >= 7 and word.isalpha():
        start = word[: chance.randint(3, len(word) - 3)]
        words[at] = chance.choice((start, f"{start}.", f"{word[:3]}{word[-1]}."))
    return " ".join(words)


def _garbled(text: str, chance: Random) -> str:
    for _ in range(chance.randint(2, 2 + len(text) // 2)):
        text = chance.choice((_mishit, _mishit, _mishit, _swapped, _added))(text, chance)
    return text


def _junk(text: str, chance: Random) -> str:
    keys = chance.choice((string.ascii_lowercase, string.ascii_uppercase, string.digits, text))
    mashed = "".join(chance.choices(keys, k=chance.choice((1, 1, 2, 2, 3, 5, 8))))
    marks = chance.choice("#*!@=/._~") * chance.randint(1, 4)
    return chance.choice((mashed, mashed, marks, chance.choice(_JUNK)))


_BY_HAND: list[Slip] = [_dropped, _swapped, _added, _mishit]
_OTHERS: list[Slip] = [
    *(_misheard, _misheard, _misread, _marked, _foreign),
    *(_repunctuated, _shortened, _shortened, _garbled, _garbled, _junk),
]


def mistyped(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """One typist makes a few kinds of slip, and may make the same ones again and again."""
    by_hand = chance.sample(_BY_HAND, chance.choice((0, 2, 3, 3, 4, 4))) * 3
    slips = by_hand + chance.sample(_OTHERS, chance.randint(0 if by_hand else 1, 3))
    habit, made, changes = chance.choice((0, 0, 0, 0.3, 0.7, 0.9)), dict[str, list[str]](), {}
    for row in rows:
        text = sheet.columns[name][row]
        earlier = made.setdefault(text, [])
        if not earlier or chance.random() >= habit:
            earlier.append(typed := chance.choice(slips)(text, chance))
        else:
            typed = chance.choice(earlier)
        if typed.strip():
            changes[row] = typed
    return changes


def one_word_misspelt(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """Someone always gets one of the column's common words wrong, in the same way."""
    cells = sheet.columns[name]
    uses = Counter(word for row in rows for word in re.findall(r"[^\W\d_]{5,}", cells[row]))
    if not uses:
        return {}
    word = chance.choice(uses.most_common(3))[0]
    wrong = chance.choice((_dropped, _swapped, _misheard, _misheard))(word, chance)
    return {row: cells[row].replace(word, wrong) for row in rows if word in cells[row]}


def filled_with_junk(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """Someone who had to fill the field in put the same thing every time."""
    text = sheet.columns[name][rows[0]]
    junk = chance.choice(
        (_junk(text, chance), chance.choice(_JUNK), f"{_junk('ab', chance)}@a.org")
    )
    return dict.fromkeys(rows[: 1 + len(rows) // 3], junk)


def misplaced(sheet: Sheet, name: str, rows: list[int], chance: Random) -> dict[int, str]:
    """A few cells hold what belongs in another column."""
    other, own = sheet.columns[chance.choice(list(sheet.columns))], set(sheet.columns[name])
    return {row: other[row] for row in rows[: 1 + len(rows) // 5] if other[row] not in own}


SPOILERS: list[Spoiler] = [*[mistyped] * 10, one_word_misspelt, filled_with_junk, misplaced]

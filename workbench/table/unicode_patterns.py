"""Rewriting a user's pattern so that RE2, whose classes know only ASCII, follows Unicode."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Iterator

from workbench.table.arrays import texts
from workbench.table.text import case_folded
from workbench.table.word_boundaries import framed_atom, is_word_character

_ESCAPE = r"\\(?:x\{\w+\}|x\w\w|[pP]\{\^?\w+\}|[pP]\w|[0-7]{1,3}|.)"
_TOKEN = re.compile(
    r"\\Q(?P<quoted>.*?)(?:\\E|\Z)"
    r"|(?P<flags>\(\?[-imsU]*[:)])|(?P<open>\((?:\?P?<\w+>)?)|(?P<close>\))"
    r"|(?P<repeat>[*+?]|\{\d+(?:,\d*)?\})|(?P<position>[|^$]|\\[AzbB])"
    rf"|(?P<set>\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\.|(?=\\[A-Za-z\d]){_ESCAPE})"
    r"|\\?(?P<literal>.)",
    re.DOTALL,
)
_CLASSES: dict[str, Callable[[str], bool]] = {
    "w": is_word_character,
    "d": str.isdecimal,
    "s": lambda character: character.isspace() and character not in "\v\x1c\x1d\x1e\x1f",
}
_ASCII = "".join(map(chr, range(128)))
_MARK_BY_NAME = re.compile(r"\\[pP]\{?\^?M(?![a-z]{2})|\\x\{0*3[0-6][0-9a-fA-F]\}|[\u0300-\u036f]")


def escaped(literal: str) -> str:
    return re.sub(r"[\\.^$|?*+()\[\]{}]", r"\\\g<0>", literal)


def has_boundaries(pattern: str) -> bool:
    return any(token["position"] in (r"\b", r"\B") for token in _TOKEN.finditer(pattern))


def names_accents(pattern: str) -> bool:
    """Whether the pattern looks for combining marks, which NFC would hide from it."""
    return bool(_MARK_BY_NAME.search(unicodedata.normalize("NFC", pattern)))


def with_named_groups(pattern: str) -> tuple[str, list[str]]:
    """Name every group, as Arrow returns only named ones. A pattern with none becomes one."""
    names: list[str] = []

    def named(token: re.Match[str]) -> str:
        if not token["open"]:
            return token[0]
        names.append(f"part{len(names)}")
        return f"(?P<{names[-1]}>"

    pattern = _TOKEN.sub(named, pattern)
    return (pattern, names) if names else (f"(?P<all>{pattern})", ["all"])


def translated(pattern: str, alphabet: str, for_frames: bool = False) -> str:
    """Rewrite the pattern for text whose non-ASCII characters are the sorted `alphabet`."""
    atom = framed_atom if for_frames else str
    folds = _unusual_folds(alphabet)
    parts = []
    for kind, text in _tokens(pattern):
        if kind == "set":
            parts.append(atom(_with_classes(text, _ASCII + alphabet)))
        elif kind == "literal":
            parts += (atom(escaped(character)) for character in text)
        elif kind == "any case":
            parts.append(_in_any_case(text, folds, atom))
        else:
            parts.append(text)
    return "".join(parts)


def _tokens(pattern: str) -> Iterator[tuple[str, str]]:
    """Yield each token's kind and text. Literals come in runs, unless one has a quantifier."""
    ignoring_case, run = [False], ""

    def literals(*runs: str) -> Iterator[tuple[str, str]]:
        return (("any case" if ignoring_case[-1] else "literal", run) for run in runs if run)

    for token in _TOKEN.finditer(pattern):
        kind = str(token.lastgroup)
        if kind in ("literal", "quoted"):
            run += token[kind]
            continue
        yield from literals(run[:-1], run[-1:]) if kind == "repeat" else literals(run)
        run = ""
        if kind == "close":
            ignoring_case.pop()
        elif kind == "open" or (kind == "flags" and token[0].endswith(":")):
            ignoring_case.append(ignoring_case[-1])
        if kind == "flags" and "i" in token[0]:
            ignoring_case[-1] = "i" not in token[0].partition("-")[2]
        yield kind, token[0]
    yield from literals(run)


def _with_classes(atom: str, alphabet: str) -> str:
    def members(escape: re.Match[str]) -> str:
        if (belongs := _CLASSES.get(escape[0][1].lower())) is None:
            return escape[0]
        wanted = escape[0].islower()
        runs = (list(run) for fits, run in itertools.groupby(alphabet, belongs) if fits == wanted)
        ranges = "".join(rf"\x{{{ord(run[0]):x}}}-\x{{{ord(run[-1]):x}}}" for run in runs)
        return ranges if atom.startswith("[") else f"[{ranges}]"

    return re.sub(r"\\.", members, atom, flags=re.DOTALL)


def _unusual_folds(alphabet: str) -> dict[str, str]:
    """Group the characters that RE2 does not pair with their other case by their case fold."""
    folds: dict[str, str] = {}
    for character, fold in zip(
        alphabet, case_folded(texts(list(alphabet))).to_pylist(), strict=True
    ):
        if len(fold) > 1 or (fold.isascii() and fold.isalpha()):
            folds[fold] = folds.get(fold, "") + character
    return folds


def _in_any_case(literal: str, folds: dict[str, str], atom: Callable[[str], str]) -> str:
    """Write a literal so that it matches under full case folding: `Maß` as `ma(?:ss|ß)`."""

    def spelt(fold: str) -> str:
        return "".join(atom(f"[{c}{folds[c]}]" if c in folds else escaped(c)) for c in fold)

    long = sorted((fold for fold in folds if len(fold) > 1), key=len, reverse=True)
    found = re.findall("|".join([*long, "(?s:.)"]), case_folded(texts([literal]))[0].as_py())
    parts = (f"(?:{spelt(f)}|{atom(f'[{folds[f]}]')})" if f in long else spelt(f) for f in found)
    return f"(?:{''.join(parts)})"

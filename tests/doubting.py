"""A table and one check whose probabilities are known, to test what decisions do to them."""

import pyarrow as pa

from workbench.cleaning.flagging import Problem
from workbench.engine import scanner
from workbench.engine.check import Check
from workbench.engine.fix import Restating
from workbench.engine.scorer import with_the_faint
from workbench.table.arrays import texts, to_floats

# A doubted cell is a word, a question mark and its probability in percent. Its fix is the word.
WORDS = [
    "ash",
    "birch",
    "cedar",
    "elm",
    "fir",
    "hazel",
    "larch",
    "maple",
    "oak",
    "pine",
    "rowan",
    "yew",
    "lime",
    "pear",
    "plum",
    "fig",
]
PERCENTS = [99, 98, 70, 60, 55, 50, 45, 40, 35, 30, 15, 10, 3]
DOUBTED = [f"{word}?{percent}" for word, percent in zip(WORDS, PERCENTS, strict=False)]
COLUMNS = {"tree": DOUBTED + WORDS[13:], "shrub": [*WORDS[:14], "holly?40", "ivy?10"]}


def _doubts(table):
    column = table.columns[0]
    pairs = [text.partition("?") for text in column.distinct.to_pylist()]
    chances = to_floats(pa.array([int(percent or 0) / 100 for _, _, percent in pairs]))
    words = texts([word for word, _, _ in pairs])
    for confidence, values in with_the_faint(chances):
        about = "spelling", confidence, "Doubted", "It has a mark.", values, words, Restating
        yield from Problem(*about, probabilities=chances).findings(table, column)


def install_the_only_check(monkeypatch):
    check = Check("doubts", ("spelling",), lambda t: [t.only([n]) for n in t.names], _doubts)
    monkeypatch.setattr(scanner, "all_checks", lambda: [check])
    monkeypatch.setattr("workbench.project.checker.lessons_from", lambda *_: [])

"""Each term's most doubtful word, judged by the column's other words and by its language's."""

import re
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.cleaning.spelling.blocking import Index
from workbench.cleaning.spelling.code_points import CodePoints
from workbench.cleaning.spelling.edits import edit_evidence, slip_chances
from workbench.cleaning.spelling.neighbours import Choice, near_pairs
from workbench.cleaning.spelling.terms import Evidence, Terms
from workbench.compute.chunking import map_in_batches
from workbench.compute.edit_distance import edit_distances
from workbench.compute.grouping import NO_GROUP, commonest, sorted_set, totals
from workbench.compute.lexicon import (
    EVERYDAY,
    WordList,
    folded,
    in_own_language,
    split_words,
    word_frequencies,
)
from workbench.compute.text_patterns import has, lengths, replaced
from workbench.table.arrays import Array, Floats, Ints, texts
from workbench.table.cells import Cells

# Of more unfamiliar words than this, a column is a list of names, and none is looked up.
MAX_LOOKED_UP = 6_000
# A word of this Zipf frequency is expected in a column as much as one that the column has once.
ONE_USE = 5.5
_LETTERS = 28


class Words:
    """`worst` has an item per term, and the other arrays one per distinct word."""

    def __init__(self, terms: Terms) -> None:
        words, owners = split_words(map_in_batches(_only_words, terms.text))
        kept = lengths(words) >= 2
        self._tokens, self._owners = Cells.of(words.filter(kept)), owners[kept]
        vocabulary = Cells.of(folded(self._tokens.values))
        self._terms, self.text = terms, vocabulary.values
        self._codes = vocabulary.codes[self._tokens.codes]
        self._written = self._tokens.values.take(commonest(vocabulary.codes, self._tokens.counts))
        count = len(self.text)
        self.uses = totals(self._codes, terms.counts[self._owners], count)
        self._spread = np.bincount(self._codes, minlength=count)
        self._known = word_frequencies(self.text)
        self._language, self._native = in_own_language(self.text)
        self.level = np.maximum(self._known.anywhere, self._native)

        variant, target, weight = self._corrections()
        choice = Choice.among(variant, weight)
        self.lead = choice.spread(choice.lead, count)
        self.corrections = target.take(
            pa.array(choice.spread(choice.pair, count), from_pandas=True).cast(pa.int64())
        )
        as_meant = _expected(self.level, self.uses - 1 + self._spread - 1)
        self.odds = choice.spread(np.log10(weight[choice.pair] / as_meant[choice.variant]), count)
        doubt = np.where(np.isnan(self.odds), -9 - self.level, self.odds) + 100
        worst = Choice.among(self._owners, doubt[self._codes])
        self.worst = worst.spread(self._codes[worst.pair], len(terms), NO_GROUP).astype(np.int64)
        self._worst_token = worst.spread(worst.pair, len(terms), NO_GROUP).astype(np.int64)

    @property
    def worst_odds(self) -> Floats:
        """For each term, the odds that its worst word is a slip, before any other evidence."""
        return np.asarray(np.nan_to_num(10 ** np.append(self.odds, [np.nan])[self.worst]))

    def corrected(self, terms: Ints) -> tuple[Array, Array, Array, tuple[Ints, Ints]]:
        """Return the terms' worst words, the right ones, the terms respelt, and the words' uses."""
        old = self._tokens.values_at(self._worst_token[terms])
        new = self.corrections.take(self.worst[terms])
        uses = self.uses[self.worst[terms]], self.uses_of(folded(new))
        olds, wholes = old.to_pylist(), self._terms.text.take(terms).to_pylist()
        news = list(map(cased_like, new.to_pylist(), olds))
        return old, texts(news), texts(list(map(_respelt, wholes, olds, news))), uses

    def _corrections(self) -> tuple[Ints, Array, Floats]:
        """Pair words with commoner ones of the column, and unfamiliar ones with the language's."""
        variant, target, edits = near_pairs(self.text, self.uses, self.level < ONE_USE)
        size = lengths(self.text)
        kept = (edits <= 1 + (size[target] >= 8)) & (self.uses[target] > self.uses[variant])
        variant, right = variant[kept], self._written.take(target[kept])
        asking = np.flatnonzero((self._native < EVERYDAY) & (size >= 4))
        if 0 < len(asking) <= MAX_LOOKED_UP:
            familiar, index = _familiar(self._language)
            pairs = sorted_set(*index.sharing(self.text.take(asking)))
            listed = familiar.take(pairs % len(familiar))
            variant = np.append(variant, asking[pairs // len(familiar)])
            right = pa.concat_arrays([right, listed])
        plain = Cells.of(folded(right))
        once = np.unique(variant * len(plain.values) + plain.codes, return_index=True)[1]
        variant, right, codes = variant[once], right.take(once), plain.codes[once]
        both = self.text.take(variant), plain.values.take(codes)
        edits = edit_distances(*both)
        uses = self.uses_of(plain.values)[codes]
        expected = _expected(self._language.frequencies(plain.values)[codes], uses)
        kept = (edits > 0) & (edits <= 1 + (size[variant] >= 7))
        return variant[kept], right.filter(kept), (expected * slip_chances(*both, edits))[kept]

    def uses_of(self, words: Array) -> Ints:
        places = pc.index_in(words, self.text).fill_null(-1)
        return np.asarray(np.append(self.uses, [0]).take(places))

    def evidence(self, judged: Ints) -> Evidence:
        terms, worded = self._terms, self.worst[judged] != NO_GROUP
        word = self.worst[judged][worded]
        text, mended = self.text.take(word), ~np.isnan(self.odds[word])
        right = folded(self.corrections.take(word[mended]))
        known = word_frequencies(right)
        of_corrections = edit_evidence(text.filter(mended), right) | {
            "uses": self.uses_of(right),
            "level": (level := self._language.frequencies(right)),
            "gap": level - self.level[word[mended]],
            "ordinary": known.english - known.abroad_on_average,
        }
        of_words = {
            "level": self.level[word],
            "native": self._native[word],
            "length": lengths(text),
            "other_uses": self.uses[word] - terms.counts[judged][worded],
            "odds": self.odds[word],
            "lead": self.lead[word],
            "latin": ~has(text, "[^a-z']"),
            **_strangeness(text, self._language),
        }
        found: Evidence = {}
        for name, values in of_words.items():
            found[f"word_{name}"] = each = np.full(len(judged), np.nan, np.float32)
            each[worded] = values
        for name, values in of_corrections.items():
            found[f"correction_{name}"] = each = np.full(len(judged), np.nan, np.float32)
            each[np.flatnonzero(worded)[mended]] = values
        unknown, lone = self.level == 0, self._spread == 1
        words, unknowns = (
            np.bincount(self._owners, of, len(terms))[judged] for of in (None, unknown[self._codes])
        )
        total = len(self.text) + 1
        return found | {
            "words": words,
            "unknown_words": unknowns,
            "column_words": len(self.text),
            "column_unknown_uses": self.uses[unknown].sum() / (self.uses.sum() + 1),
            "column_unknown_recurring": (unknown & (self.uses > 2)).sum() / total,
            "column_unknown_far": (unknown & ~(self.odds > -1)).sum() / total,
            "column_unknown_near": (unknown & (self.odds > 0)).sum() / (unknown.sum() + 2),
            "column_rare_words": (~unknown & (self.level < EVERYDAY)).sum() / total,
            "column_ordinary": self._known.is_ordinary.sum() / ((~unknown).sum() + 1),
            "column_lone_words": lone.sum() / (len(self._codes) + 1),
        }


def cased_like(new: str, old: str) -> str:
    """Give a word the capitals of another, in which a stray small letter counts for nothing."""
    if sum(map(str.isupper, old)) > max(1, len(old) / 2):
        return new.upper()
    if new.isupper() or new.istitle() or new.islower():
        return new.capitalize() if any(map(str.isupper, old[:2])) else new.lower()
    return new


def _only_words(text: Array) -> Array:
    return replaced(text, r"'*[^\pL\pM']+'*|^'+|'+$", " ")


def _respelt(text: str, old: str, new: str) -> str:
    return re.sub(rf"(?<![^\W\d_]){re.escape(old)}(?![^\W\d_])", lambda _: new, text)


def _expected(level: Floats, uses: Ints) -> Floats:
    """Weigh how much a word is to be expected, by its language and by its uses in the column."""
    return np.asarray(10 ** (level.clip(min=0.5) - ONE_USE) + uses)


@cache
def _familiar(language: WordList) -> tuple[Array, Index]:
    words = language.familiar.filter(has(language.familiar, r"^\pL{4,}$"))
    return words, Index(folded(words))


@cache
def _trigram_costs(language: WordList) -> Floats:
    """Return the surprisal of each letter after each two, in the language's familiar words."""
    seen = np.bincount(_trigrams(folded(language.familiar))[1], minlength=_LETTERS**3)
    counts = seen.reshape(-1, _LETTERS) + 0.1
    return np.asarray(-np.log(counts / counts.sum(axis=1, keepdims=True)).ravel())


def _trigrams(words: Array) -> tuple[CodePoints, Ints]:
    letters = CodePoints(words, ended=True)
    symbols = np.where(letters.points > 0, (letters.points - 96).clip(1, _LETTERS - 1), 0)
    context = letters.before(symbols, 2) * _LETTERS + letters.before(symbols, 1)
    return letters, (context * _LETTERS + symbols).astype(np.int64)


def _strangeness(words: Array, language: WordList) -> dict[str, Floats]:
    """Measure how unlike the language each word is spelt, at its worst and on average."""
    if not len(words):
        return dict.fromkeys(("strangest", "strangeness"), np.zeros(0))
    letters, trigrams = _trigrams(words)
    costs = _trigram_costs(language)[trigrams]
    mean = np.bincount(letters.owners, costs) / letters.lengths
    return {"strangest": letters.highest(costs), "strangeness": mean}

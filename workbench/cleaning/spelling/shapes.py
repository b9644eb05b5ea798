"""How surprising each term's shape and characters are, going by the column's other terms."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.cleaning.spelling.code_points import MIXER, CodePoints, Hashes, Sort, sorts_of
from workbench.cleaning.spelling.terms import Evidence, Terms
from workbench.compute.lexicon import split_words
from workbench.compute.text_patterns import lengths
from workbench.table.arrays import Array, Floats, Ints, Mask, joined, to_mask
from workbench.table.cells import Cells
from workbench.table.text import value_shapes

CHARACTERS_READ = 120
USUAL_SHAPES = 12
# A longer context is trusted over a shorter one once it has been seen about this often.
SMOOTHING = 2


def outlines(shapes: Array) -> Array:
    """Reduce each run of like characters in a shape to one, so that AAA-99 becomes A-9."""
    return pc.replace_substring_regex(shapes, "(A)A*|(a)a*|(9)9*", r"\1\2\3")


def in_a_run(terms: Terms, some: Ints) -> Mask:
    """Mark those that follow or precede two others in a numbering, as r10 does r8 and r9."""
    parts = pc.extract_regex(terms.text.take(some), r"^(?P<stem>\D+)(?P<number>[1-9]\d{0,8})$")
    found = to_mask(parts.is_valid())
    if found.any():
        stem, number = (parts.filter(found).field(name) for name in ("stem", "number"))
        number = np.asarray(number.cast(pa.int64()))
        near = [joined(stem, pa.array(number + step).cast(stem.type)) for step in (-2, -1, 1, 2)]
        known = terms.text.filter(pc.is_in(terms.text, pa.concat_arrays(near)))
        present = np.array([to_mask(pc.is_in(each, known)) for each in near])
        found = found.copy()
        found[found] = present[:2].all(axis=0) | present[2:].all(axis=0)
    return found


def shape_evidence(terms: Terms) -> Evidence:
    from rapidfuzz import distance, process

    shapes = Cells.of(value_shapes(pc.utf8_slice_codeunits(terms.text, 0, CHARACTERS_READ)))
    found: Evidence = {}
    total = terms.rows.sum()
    groupings: dict[str, Ints] = {
        "shape": shapes.codes,
        "outline": Cells.of(outlines(shapes.values)).codes[shapes.codes],
        "marks": Cells.of(pc.replace_substring_regex(shapes.values, "[Aa9]", "")).codes[
            shapes.codes
        ],
        "layout": Cells.of(pc.replace_substring_regex(shapes.values, "[Aa]", "9")).codes[
            shapes.codes
        ],
        "length": lengths(shapes.values)[shapes.codes],
    }
    for name, codes in groupings.items():
        rows, members = np.bincount(codes, terms.rows), np.bincount(codes, terms.weights)
        found[f"{name}_share"] = (rows[codes] - terms.counts) / (total - terms.counts + 1)
        found[f"{name}_others"] = members[codes] - 1
        found[f"{name}_rarity"] = rows.max() / rows[codes]
        found[f"column_{name}_agreement"] = np.square(rows / total).sum()
    found |= _token_evidence(shapes, terms)
    rows = np.bincount(shapes.codes, terms.rows)
    usual = np.argsort(-rows, kind="stable")[:USUAL_SHAPES]
    written = shapes.values.to_pylist()
    edits = process.cdist(written, [written[at] for at in usual], scorer=distance.OSA.distance)
    beside = ((edits == 1) * rows[usual]).max(axis=1)
    size = lengths(terms.text)
    usual_size = terms.share(size, by_rows=True)
    deviation = np.sqrt(terms.share(np.square(size - usual_size), by_rows=True))
    return found | {
        "shape_beside_share": (beside / total)[shapes.codes],
        "shape_beside_ratio": (beside / rows)[shapes.codes],
        "shape_edits": edits[shapes.codes, 0],
        "length": size,
        "length_off": (size - usual_size) / (deviation + 0.5),
        "column_length": usual_size,
    }


def _token_evidence(shapes: Cells, terms: Terms) -> Evidence:
    """Count the other terms that have a word with the outline of each term's rarest, such as 9A."""
    tokens, owners = split_words(outlines(shapes.values))
    codes, members = Cells.of(tokens).codes, np.bincount(shapes.codes, terms.weights)
    others = np.bincount(codes, members[owners]) - 1
    rarest = np.minimum.reduceat(others[codes], np.searchsorted(owners, np.arange(len(members))))
    return {
        "token_others": rarest[shapes.codes],
        "token_share": rarest[shapes.codes] / members.sum(),
        "column_token_outlines": len(others),
    }


def character_evidence(terms: Terms) -> Evidence:
    """Give each term the surprisal of its least expected character, under n-gram models of the
    other terms: of the characters themselves and of their classes, by what precedes or by place."""
    letters = CodePoints(terms.text, CHARACTERS_READ, ended=True)
    sorts = sorts_of(letters.points)
    classes = np.where(sorts == Sort.MARK, letters.points + 8, sorts.astype(np.uint64))
    counter = _Others(letters, (np.sqrt(terms.counts) * terms.weights)[letters.owners])
    found: Evidence = {}
    for name, symbols, orders in (("character", letters.points, 3), ("class", classes, 3)):
        context = np.zeros(len(symbols), np.uint64)
        alone = chance = counter.chance(symbols, context, 0.01)
        models = {
            "alone": alone,
            "by_place": counter.chance(symbols, letters.places.view(np.uint64), alone),
        }
        for steps in range(1, orders + 1):
            context = (context + letters.before(symbols, steps) + 1) * np.uint64(MIXER)
            models[f"after_{steps}"] = chance = counter.chance(symbols, context, chance)
        for model, chance in models.items():
            found[f"{name}_{model}"] = worst = -np.log(-letters.highest(-chance))
            if model in ("by_place", f"after_{orders}"):
                typical = np.quantile(worst, 0.6, weights=terms.rows, method="inverted_cdf")
                found[f"{name}_{model}_excess"] = worst - typical
        found[f"{name}_mean"] = np.bincount(letters.owners, -np.log(chance)) / letters.lengths
    for sort in (Sort.SPACE, Sort.MARK, Sort.DIGIT, Sort.CAPITAL, Sort.SMALL, Sort.BEYOND_ASCII):
        shares = np.bincount(letters.owners, sorts == sort) / (letters.lengths - 1).clip(min=1)
        found[f"{sort.name.lower()}_share"] = shares
        found[f"column_{sort.name.lower()}_share"] = terms.share(shares, by_rows=True)
    return found


class _Others:
    """Counts what the other terms have, in hash tables that are large enough for few collisions."""

    def __init__(self, letters: CodePoints, weights: Floats) -> None:
        self._weights, bits = weights, max(12, len(weights).bit_length() + 2)
        self._shift = np.uint64(64 - bits)
        self._owners = letters.owners.view(np.uint64) * np.uint64(0xC2B2AE3D27D4EB4F)

    def chance(self, symbols: Hashes, context: Hashes, otherwise: Floats | float) -> Floats:
        joint = self._count((context * np.uint64(MIXER) >> np.uint64(7)) + symbols)
        return (joint + SMOOTHING * otherwise) / (self._count(context) + SMOOTHING)

    def _count(self, keys: Hashes) -> Floats:
        everywhere, own = (
            (each * np.uint64(MIXER) >> self._shift).view(np.int64)
            for each in (keys, keys + self._owners)
        )
        total = np.bincount(everywhere, self._weights).take(everywhere)
        return (total - np.bincount(own, self._weights).take(own)).clip(min=0)

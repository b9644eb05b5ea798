"""Fit the weights of the evidence for matching two tables, by conditional logistic regression.

It reads links/*/ (left.csv, right.csv, and truth.csv with `row` and `other_row`), and the tables
of duplicates and of names below. Other tables of those kinds are left to test on.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
from scipy.optimize import minimize

import workbench
from workbench.linkage.link_model import LinkModel
from workbench.shipped import resource
from workbench.table.arrays import Floats, Ints
from workbench.transform.joins.similar_rows import SimilarRows

DUPLICATES = "febrl3", "cora"
NAMES = {
    "errors/beers/clean.csv": "brewery-name",
    "errors/billionaire/clean.csv": "Company Name",
    "published/r--ISLR--College.csv": "rownames",
}
# An extract has these shares of the entities in both lists and in the left one alone, and at most
# this many entities. The second kind has only the first column, which holds names.
EXTRACTS = (1, 0, None), (0.34, 0.33, None), (0.1, 0.45, None), (0, 0.5, None), (0.6, 0.2, 40)
NAME_EXTRACTS = (0.7, 0.3, None), (0.15, 0.85, None), (0.2, 0, None), (0.6, 0.2, 12)
# Every pair of lists counts as this many records, but no record counts as more than a few.
RECORDS, HEAVIEST = 1000, 5
RIDGE = 0.3


@dataclass(frozen=True)
class Lists:
    """Two tables, each indexed by the entity that a row describes."""

    left: pd.DataFrame
    right: pd.DataFrame

    def extract(
        self, both: float, left: float, most: int | None, columns: int | None = None
    ) -> "Lists":
        entities = np.random.default_rng(0).permutation(
            self.left.index.union(self.right.index).unique()
        )[:most]
        shared, ours, theirs = np.split(
            entities, (np.cumsum([both, left]) * len(entities)).astype(int)
        )
        return Lists(
            self.left[self.left.index.isin([*shared, *ours])].iloc[:, :columns],
            self.right[self.right.index.isin([*shared, *theirs])].iloc[:, :columns],
        )


def fit_links(folder: Path) -> None:
    examples = [_examples(lists) for lists in _all_lists(folder)]
    pairs = pd.concat(examples, keys=range(len(examples)))
    records = pairs.index.factorize()[0]
    offset, is_partner, counts = (pairs.pop(n).to_numpy() for n in ("offset", "partner", "counts"))
    features, chosen = (
        pairs.to_numpy(),
        is_partner / np.bincount(records, is_partner).clip(min=1)[records],
    )
    record_counts = np.bincount(records, counts) / np.bincount(records)

    def loss(weights: Floats) -> tuple[float, Floats]:
        """Each record chooses among its candidates and having no partner, whose log odds are 0."""
        odds = features @ weights + offset
        total = 1 + np.bincount(records, np.exp(odds))
        return (
            record_counts @ np.log(total) - counts * chosen @ odds + RIDGE * weights @ weights,
            counts * (np.exp(odds) / total[records] - chosen) @ features + 2 * RIDGE * weights,
        )

    fitted = minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
    weights = dict(zip(pairs.columns, fitted.round(3).tolist(), strict=True))
    resource("link_weights.json").write_text(json.dumps(weights, indent=2) + "\n")


def _examples(lists: Lists) -> pd.DataFrame:
    """Return the candidate pairs, indexed by their left record, with their features."""
    ours, theirs = (
        workbench.open(side.reset_index(drop=True)).table for side in (lists.left, lists.right)
    )
    only = [(ours.columns[0], theirs.columns[0])] if len(ours.columns) == 1 else []
    linker = SimilarRows.of(ours, theirs, only).linker
    evidence = linker.evidence
    assert evidence is not None
    entities: Ints = np.empty(linker.size, np.int64)
    entities[linker.here], entities[linker.there] = lists.left.index, lists.right.index
    is_partner = entities[evidence.left] == entities[evidence.right]
    model = LinkModel(evidence, is_one_to_one=lists.left.index.is_unique)
    pairs = pd.DataFrame(model.features(is_partner.astype(float)), index=evidence.left).assign(
        offset=model.prior_odds(is_partner.sum()),
        partner=is_partner,
        counts=min(HEAVIEST, RECORDS / linker.split),
    )
    # One to one, a record that has a partner is no candidate for any other.
    is_taken = np.isin(evidence.right, evidence.right[is_partner]) & model.is_one_to_one
    return pairs.iloc[np.flatnonzero(is_partner | ~is_taken)]


def _all_lists(folder: Path) -> Iterator[Lists]:
    linked = [linked_lists(path.parent) for path in sorted(folder.glob("links/*/truth.csv"))]
    for whole in linked + [split_duplicates(folder / "duplicates" / name) for name in DUPLICATES]:
        yield from (whole.extract(*extract) for extract in EXTRACTS)
    for whole in linked + [retyped(read_text(folder / path)[name]) for path, name in NAMES.items()]:
        yield from (whole.extract(both, left, most, 1) for both, left, most in NAME_EXTRACTS)


def read_text(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False, encoding_errors="replace")


def linked_lists(folder: Path) -> Lists:
    left, right = read_text(folder / "left.csv"), read_text(folder / "right.csv")
    truth = pd.read_csv(folder / "truth.csv") - 1
    entities = np.arange(len(right)) + len(left)
    entities[truth["other_row"]] = truth["row"]
    return Lists(left, right.set_axis(entities))


def split_duplicates(folder: Path) -> Lists:
    """Put one record of each entity on the right, and its duplicates on the left."""
    records = read_text(folder / "records.csv").sample(frac=1, random_state=0)
    entities = read_text(folder / "truth.csv").set_index("id")["entity"][records.pop("id")]
    records = records.set_axis(entities.factorize()[0])
    return Lists(records[records.index.duplicated()], records[~records.index.duplicated()])


def retyped(names: "pd.Series[str]") -> Lists:
    """Make a list of names, and a longer one of the same names as people type them."""
    names = names[
        ~names.str.lower().str.replace(r"\W", "", regex=True).duplicated() & (names != "")
    ]
    typed, chance = names.sample(1500, replace=True, random_state=0), Random(0)
    return Lists(typed.map(lambda name: _mistyped(name, chance)).to_frame(), names.to_frame())


def _mistyped(name: str, chance: Random) -> str:
    for _ in range(chance.choice((0, 1, 1, 1, 2))):
        at, words = chance.randrange(len(name)) + 1, name.split()
        name = chance.choice(
            [
                name[:at] + name[at + 1 :],
                name[:at] + name[at : at + 2][::-1] + name[at + 2 :],
                name[:at] + chance.choice("aeiourstn") + name[at + 1 :],
                " ".join([*words[:-1], words[-1][:4]]),
                " ".join(words[1:] + words[:1] if len(words) > 2 else words),
                f"{name} {chance.choice(('Inc.', 'Ltd', 'LLC', 'GmbH'))}",
            ]
        )
    return name

import json
from random import Random

import numpy as np
import pandas as pd
import pytest

from fitting.boosting import Fitting
from fitting.examples import Detector, examples
from fitting.spoiler.sheet import Sheet
from fitting.table_pass import write_table_pass
from tests.support import project_of, table_of
from workbench.engine.scorer import Candidates, Forest, Scorer, corroborated, tempered


def test_a_forest_adds_the_log_odds_of_its_leaves():
    forest = Forest([-1.0, [0, 5.0, 0.0, [1, 0.5, 1.0, 3.0]]])
    found = forest.probabilities(np.array([[5, 9], [6, 0], [6, 1]], np.float32))
    assert np.log(found / (1 - found)) == pytest.approx([-1, 0, 2])


def test_unknown_evidence_is_lower_than_any_that_is_known():
    column = table_of(x="a|b")["x"]
    found = Candidates(column, {"size": [np.nan, -1e9]}, positions=np.arange(2)).matrix(["size"])
    assert found[0, 0] < found[1, 0]


def test_a_witness_raises_only_what_is_probable():
    found = corroborated(np.array([0.3, 0.6, 0.6, 0.99]), [True, True, False, True])
    assert found.tolist() == [0.3, 0.9, 0.6, 0.99]


def test_what_may_be_meant_is_kept_below_likely():
    assert tempered(np.array([0.99, 0.99, 0.3]), [True, False, True]).tolist() == [0.75, 0.99, 0.3]


@pytest.mark.parametrize(
    ("rows_with_typos", "confidence"),
    [((), "possible"), ((4, 4, 4), "possible"), ((4, 9, 17), "likely")],
    ids=["sound", "one odd record", "three columns"],
)
def test_separate_errors_in_other_columns_make_a_doubt_likely(rows_with_typos, confidence):
    columns = {"team": ["Sales", "Finance", "Legal"] * 70 + ["qwxz"]}
    for place, word in enumerate(("Birmingham", "Manchester", "Liverpool")):
        columns[f"c{place}"] = cells = Random(place).choices([word, "York"], k=211)
        for first in rows_with_typos[place : place + 1]:
            for slip in range(2, 7):
                cells[first + 30 * slip] = word[:slip] + word[slip + 1 :]
    lines = project_of(id=range(211), **columns).findings()
    assert lines[lines.value == "qwxz"].confidence.tolist() == [confidence]


def test_doubts_are_weighed_in_rows_that_a_step_has_added():
    towns = ["Birmngham", *Random(1).choices(["Birmingham", "York", "Manchester"], k=210)]
    project = project_of(id=range(211), tags=["a;b"] * 211, town=towns)
    project.apply({"step": "items_to_rows", "column": "tags", "separator": ";"})
    found = project.findings().query("column == 'town'")
    assert found.value.tolist() == ["Birmngham"] * 2


def test_the_table_pass_is_fitted_to_how_the_odds_grow(tmp_path):
    chance = np.random.default_rng(0)
    dirt, odds = np.log1p(chance.integers(0, 6, 5_000)), chance.normal(size=5_000)
    wrong = chance.logistic(size=5_000) < odds + 2 * dirt - 1
    cells = pd.DataFrame({"check": "a", "dirt": dirt, "odds": odds, "wrong": wrong, "weight": 1})
    write_table_pass(path := tmp_path / "table.json", [cells])
    assert json.loads(path.read_text())["power"] == pytest.approx(2, abs=0.2)


def test_a_fit_is_written_as_data_that_tells_wrong_from_right(tmp_path):
    def lengths(table):
        column = table.columns[0]
        values = np.arange(len(column.counts))
        yield Candidates(column, {"length": list(map(len, column.distinct.to_pylist()))}, values)

    def lengthened(sheet, name, rows, chance):
        return {row: sheet.columns[name][row] * 3 for row in rows}

    sheets = [
        (f"t{n}", Sheet({"word": [f"w{n}{row:03}" * (3 if row == 7 else 1) for row in range(90)]}))
        for n in range(10, 50)
    ]
    detector = Detector(lengths, [lengthened] * 2, second_pass={"max_iter": 80})
    fitting = Fitting(examples(sheets, detector), detector)
    fitting.write(path := tmp_path / "lengths.json")
    fitted = Scorer(**json.loads(path.read_text("utf-8")))
    words = [f"w99{row:03}" * (3 if row < 15 else 1) for row in range(90)]
    [candidates] = lengths(table_of(word=words))
    assert (fitted.probabilities(candidates) > 0.5).tolist() == [True] * 15 + [False] * 75
    assert ((fitting.cross_validated(fitting.blind_scorers()) > 0.5) == fitting.wrong).mean() > 0.95

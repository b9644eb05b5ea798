"""What holds for every step. A new step needs a line in EXAMPLES."""

import json

import pandas as pd
import pytest

import workbench
from tests.engine.examples_cleaning import CLEANING
from tests.engine.examples_modelling import MODELLING
from tests.engine.examples_preparing import PREPARING
from tests.engine.examples_review import REVIEW_EXAMPLES
from tests.support import contents, project_of, replay_ledger
from workbench.engine.step import STEPS, parse_step
from workbench.errors import WorkbenchError
from workbench.history.states import run_step

COLUMNS = {
    "id": 'r1|r2|r3|r4|r5|="r6"|r7|r8|r8',
    "city": "Rome| rome|ParÃ©||Oslo|Rome|N/A|Oslo|Oslo",
    "size": "12|15|1,800||20|22|tall|25|25",
    "seen": "2031-02-09|19/07/2031|2031-03-01||2031-02-30|4 Jul 2031|2031-06-12 9:30 pm|?|?",
    "note": "U.S.|Ohio|ger|Euro|mar|(202) 555-0143|1 Elm Street|a@B.org|a@B.org",
}
EXAMPLES = [
    *PREPARING,
    *CLEANING,
    {"step": "edit_cell", "row": 1, "column": "city", "after": "Turin"},
    {"step": "correct_cells", "column": "size", "rows": [1], "before": ["12"], "after": ["13"]},
    {"step": "replace_values", "columns": ["city"], "mapping": {"Oslo": "Bergen"}},
    {"step": "set_missing", "columns": ["city", "size"], "values": ["N/A", "tall"]},
    {"step": "trim", "columns": ["city"]},
    *REVIEW_EXAMPLES,
    {"step": "recase", "columns": ["city"], "case": "upper"},
    {"step": "recase", "columns": ["city"], "case": "title", "rows": [2]},
    {"step": "standardise_numbers", "columns": ["size"]},
    {"step": "standardise_dates", "columns": ["seen"]},
    {"step": "convert_units", "columns": ["size"], "unit": "m", "assume": "cm", "rename": False},
    {"step": "standardise_times", "columns": ["seen"]},
    *(
        {"step": f"standardise_{what}", "columns": ["note"]}
        for what in ("countries", "states", "languages", "currencies", "months", "weekdays")
    ),
    {"step": "standardise_phones", "columns": ["note"], "region": "US"},
    {"step": "standardise_addresses", "columns": ["note"]},
    {"step": "standardise_codes", "columns": ["note"], "kind": "email"},
    {"step": "mend_text", "columns": ["city"]},
    {"step": "remove_guards", "columns": ["id"]},
    {"step": "standardise_dates", "columns": ["seen"], "order": "dmy", "format": "D MMM YYYY"},
    {"step": "remove_duplicates"},
    {"step": "remove_duplicates", "columns": ["city"], "keep": "last"},
    {"step": "split", "method": "by_value", "column": "city", "test_value": "Oslo"},
    {"step": "describe_column", "column": "size", "description": "In centimetres"},
    {"step": "restore_meanings", "meanings": {"size": {"type": "text"}}},
    *MODELLING,
    {"step": "delete_rows", "rows": [1]},
    {"step": "delete_columns", "columns": ["seen"]},
    {"step": "rename_column", "column": "city", "name": "town"},
    {"step": "set_meaning", "columns": ["size"], "role": "target"},
    *({"step": "impute", "columns": ["size"], "method": m} for m in ("mean", "median", "mode")),
    {"step": "impute", "columns": ["city"], "method": "constant", "value": "Unknown"},
    *(
        {"step": "treat_outliers", "columns": ["size"], "action": action}
        for action in ("cap", "remove", "set_missing")
    ),
    {"step": "treat_outliers", "columns": ["size"], "rule": "z_score", "threshold": 2},
    *({"step": "scale", "columns": ["size"], "method": m} for m in ("min_max", "z_score")),
]
DEGENERATE = {
    "empty": lambda: project_of(**{name: [] for name in COLUMNS}),
    "one row": lambda: project_of(**{name: c.split("|")[0] for name, c in COLUMNS.items()}),
    "all missing": lambda: project_of(**dict.fromkeys(COLUMNS, "||")),
    "constant": lambda: project_of(**dict.fromkeys(COLUMNS, "7|7|7")),
    "huge": lambda: project_of(**dict.fromkeys(COLUMNS, "1e308|-1e308|1e999|5||1e-320")),
    "infinite": lambda: workbench.open(
        pd.DataFrame(dict.fromkeys(COLUMNS, (1.0, float("inf"), None, 3.0, float("-inf"))))
    ),
}

every_example = pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["step"])


def test_every_step_has_an_example():
    assert {example["step"] for example in EXAMPLES} == set(STEPS)


@pytest.mark.parametrize("step", STEPS.values())
def test_step_and_parameters_explain_themselves(step):
    assert step.about
    assert all(field.title and field.description for field in step.model_fields.values())


@every_example
def test_step_converts_to_the_dict_that_fills_its_form(example):
    # Anything named `keys` would make `dict` take the step for a mapping.
    step = parse_step(example)
    assert dict(step) == {name: getattr(step, name) for name in type(step).model_fields}


@every_example
def test_step_is_pure_repeatable_and_undone(example):
    project = project_of(**COLUMNS)
    source, before = project.table, contents(project.table)
    entry = project.apply(example)
    result = contents(project.table)
    assert not entry.effect.is_nothing
    assert contents(source) == before
    assert project.undo()
    assert contents(project.table) == before
    project = project_of(**COLUMNS)
    assert project.apply(example).learned == entry.learned
    assert contents(project.table) == result


@every_example
def test_step_and_what_it_learned_survive_json(example):
    project = project_of(**COLUMNS)
    entry = project.apply(example)
    step, learned = json.loads(json.dumps([entry.step.to_json(), entry.learned], allow_nan=False))
    assert parse_step(step) == entry.step
    entry.step.check_learned(entry.learned)
    entry.step.check_learned(learned)
    assert contents(
        run_step(parse_step(step), entry.id, project.source.table, learned)[1]
    ) == contents(project.table)


@every_example
def test_only_declared_columns_change(example):
    entry = project_of(**COLUMNS).apply(example)
    assert set(entry.effect.cells_by_column) <= set(entry.step.reads())


@every_example
def test_source_plus_ledger_is_the_result(example):
    project = project_of(**COLUMNS)
    project.apply(example)
    assert replay_ledger(project.source.table, project.ledger()) == contents(project.table)


@every_example
@pytest.mark.parametrize("shape", DEGENERATE)
def test_degenerate_tables_work_or_are_refused_clearly(example, shape):
    project = DEGENERATE[shape]()
    refusal = None
    try:
        json.dumps(project.apply(example).learned, allow_nan=False)
    except WorkbenchError as error:
        refusal = error
    # A refusal that wraps another exception is a crash in disguise.
    assert refusal is None or (refusal.__cause__ is None and project.steps == [])
    assert replay_ledger(project.source.table, project.ledger()) == contents(project.table)

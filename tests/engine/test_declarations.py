"""Steps answer for themselves: no module asks which step or rule it has been given."""

import ast
from pathlib import Path

import pytest

import workbench
from workbench.batch.running import run_batch
from workbench.cleaning.rules.rules_file import RULES
from workbench.engine.partitioning import RowWise, WholeTable
from workbench.engine.rule import Rule
from workbench.engine.step import STEPS, Step, parse_step
from workbench.errors import WorkbenchError
from workbench.recipes.recipe import Recipe, RecipeStep

PACKAGE = Path(workbench.__file__).parent
KINDS = [*STEPS.values(), *RULES.values()]
# By class name, the module that defines each step or rule, or a base that some of them share.
HOMES = {
    base.__name__: base.__module__
    for kind in KINDS
    for base in kind.__mro__
    if issubclass(base, Step | Rule) and base not in (Step, Rule)
}
IDS = {kind.id for kind in KINDS}


def questions(source, module):
    """The lines that test for a class or an id, or fetch a parameter by its name."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case (
                ast.Call(func=ast.Name("isinstance" | "issubclass"), args=[_, tested])
                | ast.MatchClass(cls=tested)
            ):
                asks = names_foreign_class(tested, module)
            case ast.Compare(left=ast.Attribute(attr="id"), comparators=[tested]):
                asks = any(getattr(each, "value", None) in IDS for each in ast.walk(tested))
            case ast.Compare(ops=[ast.Is() | ast.IsNot() | ast.Eq() | ast.NotEq() | ast.In()]):
                sides = [node.left, *getattr(node.comparators[0], "elts", node.comparators)]
                asks = any(type(s) is ast.Name and names_foreign_class(s, module) for s in sides)
            case ast.Call(func=ast.Name("getattr" | "hasattr"), args=[held, ast.Constant(), *_]):
                asks = ast.unparse(held).endswith(("step", "rule"))
            case _:
                asks = False
        if asks:
            yield node.lineno


def names_foreign_class(node, module):
    names = (getattr(each, "id", getattr(each, "attr", "")) for each in ast.walk(node))
    return any(HOMES.get(name, module) != module for name in names)


def test_no_module_asks_which_step_it_has():
    found = []
    for path in PACKAGE.rglob("*.py"):
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        found += [f"{module}:{line}" for line in questions(path.read_text("utf-8"), module)]
    assert found == []


@pytest.mark.parametrize(
    "source",
    [
        "isinstance(step, Impute | int)",
        "issubclass(kind, steps.RewriteStep)",
        "match step:\n case Split(): pass",
        "type(step) is Join",
        "type(step) in (Join, Pivot)",
        "step.id in ('pivot', 'other')",
        "getattr(item.step, 'by', None)",
        "isinstance(rule, FormulaRule)",
    ],
)
def test_each_way_of_asking_is_noticed(source):
    assert list(questions(source, "workbench.elsewhere"))


@pytest.mark.parametrize(
    ("step", "scope", "partitioning"),
    [
        ({"step": "trim", "columns": "a"}, "any", "RowWise"),
        ({"step": "trim", "columns": "a", "rows": [1]}, "file", "RowWise"),
        ({"step": "edit_cell", "row": 1, "column": "a", "after": ""}, "file", "RowWise"),
        ({"step": "remove_duplicates", "rows": [1, 2]}, "file", "ByKey"),
        ({"step": "sort_rows", "by": "a"}, "any", "Sorting"),
        ({"step": "impute", "columns": "a", "method": "carry_forward"}, "any", "Windowed"),
        ({"step": "impute", "columns": "a", "method": "interpolate"}, "any", "WholeTable"),
        ({"step": "treat_outliers", "columns": "a", "action": "remove"}, "training", "RowWise"),
        ({"step": "balance"}, "training", "WholeTable"),
        ({"step": "split"}, "training", "WholeTable"),
    ],
)
def test_a_step_says_where_it_can_run(step, scope, partitioning):
    step = parse_step(step)
    assert (step.scope(), type(step.partitioning()).__name__) == (scope, partitioning)


def test_a_key_keeps_all_its_columns_while_a_list_of_subjects_shrinks():
    trim = parse_step({"step": "trim", "columns": ["a", "b"]})
    assert trim.without({"a"}).reads() == ("b",)
    assert trim.without({"a", "b"}) is None
    key = parse_step({"step": "remove_duplicates", "columns": ["a", "b"]})
    assert key.without({"a"}) == key


def test_a_parameter_is_found_by_its_purpose_and_not_by_its_name():
    dates = parse_step({"step": "standardise_dates", "columns": "a", "order": "dmy"})
    assert dates.with_setting("date_order", "mdy").order == "mdy"
    ranks = parse_step({"step": "encode", "columns": "a", "method": "ordinal", "order": ["x"]})
    assert ranks.setting("date_order") is None
    assert ranks.with_setting("date_order", "mdy") == ranks


class Silent(Step):
    def apply(self, table, learned):
        return table

    def describe(self):
        return "Did nothing"


class Ranking(Silent):
    def partitioning(self):
        return WholeTable()


def test_a_step_that_declares_nothing_is_row_wise_and_holds_no_data():
    step = Silent()
    assert isinstance(step.partitioning(), RowWise)
    assert (step.scope(), step.data_held(is_fitted=True)) == ("any", "")


def test_a_batch_refuses_an_unknown_whole_table_step_by_name(tmp_path, monkeypatch):
    # An id in the class body would register the step for every other test.
    monkeypatch.setattr(Ranking, "id", "ranking", raising=False)
    (tmp_path / "in.csv").write_text("a\n1\n")
    with pytest.raises(WorkbenchError, match=r"Step 1, ranking .* needs the whole table"):
        run_batch(Recipe((RecipeStep(Ranking()),)), [tmp_path / "in.csv"], tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("rule", ["iqr", "mahalanobis"])
def test_a_step_fitted_per_group_needs_its_groups_and_knows_them(open_text, rule):
    rows = "".join(f"{n % 7},{n * n % 11},{'ab'[n % 2]}\n" for n in range(60))
    step = {"step": "treat_outliers", "columns": ["x", "y"], "by": "kind", "action": "set_missing"}
    entry = open_text(f"x,y,kind\n{rows}").apply(step | {"rule": rule})
    assert list(entry.step.learned_columns(entry.learned)) == ["kind"]
    later = open_text("x,y,kind\n1,2,a\n2,3,c\n").table
    (known,) = entry.step.known_values(later, entry.learned)
    assert known.values.filter(~known.is_known).to_pylist() == ["c"]

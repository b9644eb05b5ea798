"""Lists with brackets, quotes, and separators inside their items."""

import json
import random

import pytest

from tests.support import cells, project_of, table_of
from workbench.compute.facets import rows_with_values, value_counts
from workbench.compute.list_items import items_of, likely_separator
from workbench.transform.lists import ItemsToColumns


def items(values):
    column = table_of(tags=values)["tags"]
    found = items_of(column, likely_separator(column))
    return [found.text.filter(found.owners == code).to_pylist() for code in column.codes]


@pytest.mark.parametrize(
    "lists",
    [
        {'["a", "b, c"]': ["a", "b, c"], '["d;e|f"]': ["d;e|f"], "[]": []},
        {"['kettle' ; 'lamp']": ["kettle", "lamp"], "[ 'lamp' ]": ["lamp"]},
        {"""["Bob's, Inc", 'say "hi"', 'it\\'s']""": ["Bob's, Inc", 'say "hi"', "it's"]},
        {'{red,"dark, blue"}': ["red", "dark, blue"], "{}": [], "{red}": ["red"]},
        {"('a',)": ["a"], "(1, 2)": ["1", "2"], "(3)": ["3"]},
        {r'["caf\u00e9", "\ud83d\ude00", "a\\b"]': ["café", "😀", "a\\b"]},
        {'[["a", "]"], {"k": 1, "l": 2}]': ['["a", "]"]', '{"k": 1, "l": 2}']},
        {"Fruit (figs; plums), Nuts": ["Fruit (figs; plums)", "Nuts"], "(none)": ["(none)"]},
        {"[draft] plan, notes [old, v2]": ["[draft] plan", "notes [old, v2]"]},
        {'"Roy, Ana", "Sen ""B"", Bo"': ["Roy, Ana", 'Sen "B", Bo'], "“a, b”, c": ["a, b", "c"]},
        {"'80s, rock 'n' roll, kids' songs": ["'80s", "rock 'n' roll", "kids' songs"]},
        {'12" pipe, 14" pipe, sad :(, x': ['12" pipe', '14" pipe', "sad :(", "x"]},
        {"1,2-diol, water": ["1,2-diol", "water"], "1,000 Islands": ["1,000 Islands"]},
        {"1,2,3": ["1", "2", "3"], "4, 5": ["4", "5"]},
        {'["a", null, "null"]': ["a", "null"], "['a', None]": ["a"], "[None, b]": ["None", "b"]},
        {r'"C:\temp"; b': [r"C:\temp", "b"]},
    ],
)
def test_the_items_of_a_list(lists):
    assert items(list(lists)) == list(lists.values())


@pytest.mark.parametrize("write", [json.dumps, repr])
def test_any_list_of_text_is_read_back(write):
    lots = random.Random(2)
    words = ["x" + "".join(lots.choices("aé,;|'\"\\[](){} ", k=4)) + "y" for _ in range(200)]
    lists = [lots.sample(words, lots.randint(0, 4)) for _ in range(200)]
    assert items(list(map(write, lists))) == lists


def test_a_misspelt_item_is_mended_within_its_brackets():
    usual = ["[pottery; cycling]", "[cycling]", "[cycling; pottery; chess (blitz; rapid)]"] * 20
    project = project_of(hobbies=[*usual, "[pottery]", "[pottery; cyclnig]"])
    project.accept([finding for finding in project.check() if finding.kind == "spelling"])
    assert cells(project, "hobbies") == [*usual, "[pottery]", "[pottery; cycling]"]


def test_an_empty_list_keeps_its_row_and_has_no_item():
    project = project_of(tags=['["a", "b"]', "[]", '["b"]'])
    project.apply({"step": "items_to_columns", "column": "tags"})
    assert project.table.names == ["tags", "tags_b", "tags_a"]
    assert cells(project, "tags_b") == ["1", "0", "1"]
    project.apply({"step": "items_to_rows", "column": "tags"})
    assert cells(project, "tags") == ["a", "b", "", "b"]


def test_items_that_were_learned_with_their_quotes_are_still_found():
    learned = {"tags": {"separator": ",", "items": ["'b']"], "other": False}}
    table = ItemsToColumns(column="tags").apply(table_of(tags=["['a', 'b']", "['a']"]), learned)
    assert cells(table, "tags_'b']") == ["1", "0"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('["nut", "egg", "a, b"]', '["it\'s \\"n\\"", "a, b"]'),
        ("[ 'egg' ; 'fig' ; 'nut' ]", "[ 'fig' ; 'it\\'s \"n\"' ]"),
        ("{egg}", "{}"),
        ("Pie (egg, nut), egg", "Pie (egg, nut)"),
        ('"nut","x, y"', '"it\'s ""n""","x, y"'),
    ],
)
def test_renaming_items_keeps_the_form_of_the_cell(before, after):
    project = project_of(tags=[before])
    mapping = {"nut": 'it\'s "n"', "egg": ""}
    project.apply({"step": "rename_items", "columns": ["tags"], "mapping": mapping})
    assert cells(project, "tags") == [after]


def test_the_facet_counts_and_finds_items():
    column = table_of(tags=['["a, b", "c"]', '["c", "c"]', "[]", ""])["tags"]
    assert value_counts(column, column.counts, ",").top == [("c", 2), ("", 1), ("a, b", 1)]
    assert rows_with_values(column, {"a, b", ""}, ",").tolist() == [True, False, False, True]

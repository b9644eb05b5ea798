from collections import Counter

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench
from tests.invented import expenses
from workbench.transform.table_diff import TableDiff, shared_key


def table_of(*arguments, **keywords):
    return workbench.open(pd.DataFrame(*arguments, **keywords).astype(str)).table


def test_rows_added_removed_and_changed_in_any_order(open_text):
    old = open_text("sku,name,price\nA1,bolt,2.50\nA2,nut,1\nA3,pin,N/A\nA4,rod,7\n").table
    new = open_text("price,SKU,name,bin\n,A3,pin,x\n2.5,A1,Bolt,x\n9,A4,rod,x\n3,A5,cog,x\n").table
    diff = TableDiff.of(old, new)
    assert diff.key == ("SKU",)
    assert (diff.columns_added, diff.columns_renamed) == (["bin"], {"sku": "SKU"})
    assert [tuple(line.values()) for line in pa.Table.from_batches(diff.lines()).to_pylist()] == [
        ("removed", 2, None, "A2", None, None, None),
        ("added", None, 4, "A5", None, None, None),
        ("changed", 4, 3, "A4", "price", "7", "9"),
        ("changed", 1, 2, "A1", "name", "bolt", "Bolt"),
    ]


def test_the_key_is_not_a_row_number_that_shifted():
    old = expenses(3, 80)
    new = old.drop(index=2).reset_index(drop=True)
    tables = [table_of(frame.reset_index(names="id")) for frame in (old, new)]
    assert shared_key(*tables) == ("claim",)


def test_the_key_of_two_months_is_their_id_though_no_row_is_in_both():
    assert shared_key(table_of(expenses(3, 80)), table_of(expenses(4, 80))) == ("claim",)


def test_a_key_of_two_columns_comes_before_an_amount_that_happens_to_be_unique():
    rows = [(town, year) for town in ("Ely", "Rye", "Wem") for year in range(2020, 2030)]
    old = pd.DataFrame(rows, columns=["town", "year"]).assign(people=range(900, 3900, 100))
    new = old.assign(people=old.people.mask(old.index == 4, 77))
    diff = TableDiff.of(table_of(old), table_of(new))
    assert (diff.key, diff.describe()) == (("town", "year"), "1 cell changed in 1 row")


def test_a_key_must_be_in_both_tables():
    with pytest.raises(workbench.WorkbenchError, match=r"“b” cannot be in the key.*share a"):
        TableDiff.of(table_of({"a": [1]}), table_of({"a": [1], "b": [2]}), ["b"])


ROWS = st.lists(st.tuples(*[st.sampled_from(["", "p", "q", "r"])] * 2), max_size=8)


@settings(max_examples=35)
@given(ROWS, ROWS, st.sampled_from([None, [], ["k"], ["k", "v"]]))
def test_the_old_table_and_the_diff_give_the_new_one(old, new, key):
    diff = TableDiff.of(*(table_of(rows, columns=["k", "v"]) for rows in (old, new)), key)
    made = {number: dict(zip("kv", row, strict=True)) for number, row in enumerate(old, start=1)}
    for line in pa.Table.from_batches(diff.lines()).to_pylist():
        if line["change"] == "removed":
            del made[line["old_row"]]
        elif line["change"] == "changed":
            made[line["old_row"]][line["column"]] = line["new"]
    added = [new[position] for position in diff.added]
    assert Counter([*(tuple(row.values()) for row in made.values()), *added]) == Counter(new)
    assert bool(diff) == (Counter(old) != Counter(new))

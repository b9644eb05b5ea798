from unittest.mock import patch

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from workbench.table import dictionary_encoding

# The long ones differ only where no fingerprint looks.
values = st.text("ab\0é", max_size=10) | st.text("ab", max_size=1).map(
    lambda middle: "x" * 12 + middle.ljust(1) + "x" * 60
)


@given(st.lists(st.lists(values, max_size=12), min_size=1, max_size=4).filter(any), st.booleans())
def test_sorting_and_hashing_both_give_the_values_in_order_of_appearance(chunks, by_sorting):
    rows = [value for chunk in chunks for value in chunk]
    column = pa.chunked_array([pa.array(["skipped", *chunk])[1:] for chunk in chunks])
    with patch.object(dictionary_encoding, "_is_much_distinct_text", lambda _: by_sorting):
        codes, found = dictionary_encoding.dictionary_encode(column)
    assert found.to_pylist() == list(dict.fromkeys(rows))
    assert found.take(codes).to_pylist() == rows

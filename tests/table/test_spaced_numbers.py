"""Numbers whose thousands are set apart by a space or an apostrophe settle their decimal mark."""

import pytest


@pytest.mark.parametrize("space", [" ", "\u00a0", "\u202f", "\u2009", "'"])
@pytest.mark.parametrize("mark", [",", "."])
def test_they_are_numbers(open_text, space, mark):
    lines = ["k;v", "a;1 000,5", "b;-12 345,125", "c;2 000 000,75", ""]
    project = open_text("\n".join(lines).replace(" ", space).replace(",", mark), "sums.csv")
    assert project.to_pandas()["v"].tolist() == [1000.5, -12345.125, 2000000.75]

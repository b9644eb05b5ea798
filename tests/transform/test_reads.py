from typing import Any

import pytest

from workbench.engine.step import Step
from workbench.transform.columns import ReorderColumns
from workbench.transform.date_columns import Age
from workbench.transform.reshaping import Pivot


@pytest.mark.parametrize(
    ("kind", "parameters", "expected"),
    [
        (Age, {"column": "born", "name": "years"}, ("born",)),
        (Age, {"column": "born", "at": "seen"}, ("born", "seen")),
        (Age, {"column": "", "at": ""}, ("",)),
        (ReorderColumns, {"columns": ["b", "a"]}, ("b", "a")),
        (Pivot, {"names_from": "k", "values_from": "v", "by": ["x", "y"]}, ("k", "v", "x", "y")),
    ],
)
def test_a_step_reads_the_columns_that_its_parameters_name(
    kind: type[Step], parameters: dict[str, Any], expected: tuple[str, ...]
) -> None:
    assert kind.from_parameters(parameters).reads() == expected

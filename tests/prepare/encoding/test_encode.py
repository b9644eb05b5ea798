import numpy as np
import pytest
from sklearn.preprocessing import OneHotEncoder

from tests.support import cells, project_of
from workbench.errors import WorkbenchError

SPLIT = {"step": "split", "method": "by_value", "column": "set", "test_value": "t"}


def applied(name, columns, *before, **parameters):
    project = project_of(**columns)
    for step in (*before, {"step": name, "columns": ["x"], **parameters}):
        project.apply(step)
    return project


def test_one_hot_agrees_with_scikit_learn_on_rare_and_unseen_values():
    x = np.array(list("aaabbbcdaz"))[:, None]
    project = applied("encode", {"x": x[:, 0], "set": "a|" * 8 + "t|t"}, SPLIT, min_count=2)
    theirs = OneHotEncoder(min_frequency=2, handle_unknown="infrequent_if_exist").fit(x[:8])
    assert project.table.names[:3] == ["x_a", "x_b", "x_other"]
    assert (
        project.to_pandas().iloc[:, :3].to_numpy().tolist()
        == theirs.transform(x).toarray().tolist()
    )


def test_one_hot_keeps_gaps_apart_and_overwrites_no_column():
    project = applied("encode", {"x": "2|2.0||10", "x_2": "p|q|r|s"})
    assert project.table.names == ["x_2_2", "x_10", "x_missing", "x_2"]
    assert [cells(project, name) for name in ("x_2_2", "x_2")] == [list("1100"), list("pqrs")]


@pytest.mark.parametrize(
    ("x", "parameters", "expected"),
    [
        ("M|S||L", {"method": "ordinal", "order": ["S", "M", "L"]}, "1|0||2"),
        ("10|9|100", {"method": "ordinal"}, "1|0|2"),
        ("No|Yes|Yes|", {"method": "binary"}, "0|1|1|"),
        ("well|well|ill", {"method": "binary"}, "0|0|1"),
        ("a|b|c", {"method": "binary", "positive": "b"}, "0|1|0"),
    ],
)
def test_ranks_and_binary(x, parameters, expected):
    assert "|".join(cells(applied("encode", {"x": x}, **parameters), "x")) == expected


@pytest.mark.parametrize(
    ("parameters", "fault"),
    [
        ({"method": "ordinal", "order": ["a", "b"]}, "leaves out “c”"),
        ({"method": "binary", "positive": "B"}, "never says"),
        ({"method": "binary"}, "Say which"),
    ],
)
def test_an_encoding_that_would_lose_values_by_a_slip_is_refused(parameters, fault):
    with pytest.raises(WorkbenchError, match=fault):
        applied("encode", {"x": "a|b|c"}, **parameters)

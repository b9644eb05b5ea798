"""Values that are the same meet in a batch, though their text differs and their parts do."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.batch.support import assert_same
from workbench.batch.running import run_batch
from workbench.project.project import Project
from workbench.project.verifying import verify

ROWS = [{"summary": "rows"}]


@pytest.fixture
def source(tmp_path):
    """The second half has the towns and instants of the first, written in another way."""
    lines = [
        f"{town} {n},2031-03-01T{n // 6 + hours:02}:{n % 6}0+0{hours}:00"
        for town, hours in (("Évry", 1), ("E\u0301vry", 2))
        for n in range(40)
    ]
    (path := tmp_path / "in.csv").write_text("\n".join(["town,at", *lines, ""]), "utf-8")
    return path


@pytest.mark.parametrize(
    ("step", "rows"),
    [
        ({"step": "remove_duplicates"}, 40),
        ({"step": "aggregate", "by": "town", "summaries": ROWS}, 40),
        ({"step": "aggregate", "by": "at", "summaries": ROWS}, 40),
        ({"step": "aggregate", "by": "at", "period": "hour", "summaries": ROWS}, 7),
        ({"step": "sort_rows", "by": ["town"]}, 80),
    ],
)
def test_a_batch_gives_what_a_project_gives(source, tmp_path, step, rows):
    project = Project.open(source)
    project.apply(step)
    assert len(project.table) == rows
    run_batch({"steps": [step]}, [source], tmp_path / "out", exact=True, part_bytes=500)
    assert_same(tmp_path / "out", project, tmp_path)


def test_parts_with_other_offsets_go_out_in_one_zone(source, tmp_path):
    recipe, out = {"steps": [{"step": "trim", "columns": ["town"]}]}, tmp_path / "out"
    run_batch(recipe, [source], out, part_bytes=500, to="parquet")
    assert pq.read_table(out / "data")["at"].type == pa.timestamp("us", "UTC")
    assert (result := verify(source, out / "ledgers", out / "data")), result.message

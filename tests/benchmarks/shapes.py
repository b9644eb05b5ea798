"""Times opening, each check, writing and saving on tables of many shapes, worst first.

python -m tests.benchmarks.shapes [SHAPE...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import workbench
from tests.benchmarks.dirty_table import SYLLABLES, dirty_columns, write_columns
from tests.benchmarks.scripts import Stopwatch
from workbench.checks.catalogue import all_checks
from workbench.table.arrays import texts

SHOWN = 12


def _phrases(rows, words, syllables):
    chance = np.random.default_rng(1)
    vocabulary = ["".join(parts) for parts in chance.choice(SYLLABLES, (50_000, syllables))]
    picks = chance.integers(0, len(vocabulary), (rows, words)).tolist()
    return texts([" ".join(vocabulary[pick] for pick in row).title() for row in picks])


def _wide():
    blocks = (dirty_columns(1000, seed) for seed in range(100))
    return {f"{n}_{name}": cells for n, block in enumerate(blocks) for name, cells in block.items()}


SHAPES = {
    "small": lambda: dirty_columns(1000),
    "long": lambda: dirty_columns(1_000_000),
    "wide": _wide,
    "prose": lambda: dirty_columns(50_000) | {"text": _phrases(50_000, 200, 2)},
    "names": lambda: {"name": _phrases(500_000, 2, 3), "city": dirty_columns(500_000)["city"]},
}
ON_REQUEST = {"longest": lambda: dirty_columns(10_000_000)}


def measure(columns, folder):
    write_columns(path := folder / "table.csv", columns)
    watch = Stopwatch()
    project = watch.time("open", lambda: workbench.open(path))
    for check in all_checks():
        parts = check.parts(project.table)
        watch.time(f"check {check.id}", lambda c=check, p=parts: [list(c.run(part)) for part in p])
    for suffix in ("csv", "parquet"):
        watch.time(f"export {suffix}", lambda s=suffix: project.export(folder / f"out.{s}"))
    watch.time("open parquet", lambda: workbench.open(folder / "out.parquet"))
    watch.time("save the project", lambda: project.save(folder / "project.wbp"))
    watch.time("reopen the project", lambda: workbench.open(folder / "project.wbp"))
    return watch


if __name__ == "__main__":
    for shape in sys.argv[1:] or SHAPES:
        with tempfile.TemporaryDirectory() as scratch:
            seconds = measure((SHAPES | ON_REQUEST)[shape](), Path(scratch))
        checks = sum(taken for work, taken in seconds.items() if work.startswith("check"))
        print(f"{shape}: open {seconds['open']:.2f} s, all checks {checks:.2f} s", flush=True)
        for work in sorted(seconds, key=seconds.get, reverse=True)[:SHOWN]:
            print(f"{seconds[work]:10.2f}  {work}")

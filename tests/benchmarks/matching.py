"""Matches two tables without a key, beside pandas reading both. Run nothing else meanwhile.

python -m tests.benchmarks.matching [ROWS]
"""

import sys
import tempfile
from itertools import accumulate
from pathlib import Path
from statistics import median

import pandas as pd

import workbench
from tests.benchmarks.timing import Stopwatch, in_own_process, peak_gb
from tests.invented import Inventor

MOST_TIMES_PANDAS, MOST_GB = 60, 2
SHARED, RUNS = 0.7, 7


def people(inventor):
    while True:
        yield from inventor.households()


def companies(inventor):
    words = [inventor.word(inventor.randint(2, 4)) for _ in range(5000)]
    while True:
        name = *inventor.sample(words, 2), inventor.choice(("Ltd", "Inc", "Group", "GmbH"))
        yield {"name": " ".join(name), "city": inventor.choice(inventor.towns)[0]}


def products(inventor):
    """Descriptions draw on a vocabulary in which a few words are common, as in any language."""
    words = [inventor.word(inventor.randint(1, 4)).lower() for _ in range(5000)]
    commonness = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    while True:
        text = inventor.choices(words, cum_weights=commonness, k=inventor.randint(8, 24))
        for version in inventor.products():
            yield {**version, "description": " ".join(text)}


KINDS = {kind.__name__: kind for kind in (people, companies, products)}


def write_tables(kind, paths, size):
    """The tables' first rows are the same records. Each row of the second has a slip."""
    inventor, shared = Inventor(), int(SHARED * size)
    records = KINDS[kind](inventor)
    rows = [next(records) for _ in range(2 * size - shared)]
    inventor.shuffle(rows)
    name = next(iter(rows[0]))
    slipped = [{**row, name: inventor.slip(row[name])} for row in rows[:shared] + rows[size:]]
    # A second shop words a description in its own way.
    for row in slipped if kind == "products" else ():
        words = row["description"].split()
        row["description"] = " ".join(word for word in words if inventor.random() < 0.8)
    for path, table in zip(paths, (rows[:size], slipped), strict=True):
        pd.DataFrame(table).to_csv(path, index=False)


def measure(paths, size):
    """Each run opens the files afresh, so that nothing is cached. The median counts: on a busy
    machine, the fastest of pandas' short runs is luckier than the fastest of the long ones."""
    runs = [Stopwatch() for _ in range(RUNS)]
    for watch in runs:
        watch.time("pandas", lambda: [pd.read_csv(path) for path in paths])
        project = watch.time("open", lambda: workbench.open(paths[0]))
        found = watch.time("match", lambda project=project: project.matches(paths[1]))
        del project
    joined = found[found["confidence"] != "possible"]
    right = ((joined["row"] == joined["other_row"]) & (joined["row"] <= SHARED * size)).sum()
    pandas, opening, matching = (median(run[work] for run in runs) for work in runs[0])
    fastest = min(run["match"] for run in runs) / min(run["pandas"] for run in runs)
    return (
        f"{matching:.2f} s with opening the second table, after {opening:.2f} s for the first; "
        f"{matching / pandas:.0f} times pandas' {pandas:.3f} s (at most {MOST_TIMES_PANDAS}), "
        f"or {fastest:.0f} by the fastest runs; {runs[0]['match']:.2f} s the first time; "
        f"{peak_gb():.2f} GB (at most {MOST_GB}); "
        f"precision {right / len(joined):.3f}, recall {right / int(SHARED * size):.3f}"
    )


def main(size=100_000):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "here.csv"), Path(folder, "there.csv")]
        for kind in KINDS:
            in_own_process("matching", "write_tables", kind, paths, size)
            print(f"{kind}: {in_own_process('matching', 'measure', paths, size)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

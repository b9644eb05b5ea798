"""What the user waits for, beside each peer: python -m tests.benchmarks.waits [WAIT...]

It needs the `benchmarks` extra and a display. Run nothing else meanwhile. Every figure comes from a
process of its own, after a small table has been through the same work, so imports are not timed.
"""

import argparse
import os
import statistics
import tempfile
import time
from functools import cache, partial
from pathlib import Path

from tests.benchmarks.timing import in_own_process
from tests.benchmarks.work import COLUMN_STEPS

SMALL = 1_000
# A tenth of the time that OpenRefine takes to recase a column, which `tests.benchmarks` measures.
FRESH_SECONDS = 0.3


class Bench:
    """Each public method yields a wait's name, our seconds, the peer's, and the ratio aimed at."""

    def __init__(self, folder, rows, runs, clock):
        self._folder, self._rows, self._runs, self._clock = folder, rows, runs, clock
        self._file = cache(self._written)

    def first_rows(self):
        for ending in ("csv", "parquet"):
            large, small = (self._time("shown", ending, rows) for rows in (10 * self._rows, SMALL))
            yield f"First rows of a {ending} file; of {SMALL:,} rows", large, small, 2

    def csv(self):
        yield "Open CSV; Polars", self._time("opened", "csv"), self._time("by_polars", "csv"), 2

    def xlsx(self):
        peer = self._time("by_polars", "xlsx")
        yield "Open xlsx; Polars with fastexcel", self._time("opened", "xlsx"), peer, 1.2
        yield "Verify xlsx; the same", self._time("verified", "xlsx"), peer, 1.2

    def json(self):
        wrapped, lines = (self._time("opened", ending) for ending in ("json", "jsonl"))
        yield "Open JSON with wrapped rows; as JSON Lines", wrapped, lines, 3

    def wide(self):
        took = partial(self._time, ending="wide.csv", rows=SMALL)
        peer = took("by_pandas")
        yield "Open 2,000 columns; pandas", took("opened"), peer, 5
        yield "Open and check them; pandas", took("checked"), peer, 20

    def highlights(self):
        path = self._file("csv", self._rows)
        runs = [
            in_own_process("window", "until_fresh", path, self._clock) for _ in range(self._runs)
        ]
        for change in runs[0]:
            ours = statistics.median(run[change] for run in runs)
            yield f"Fresh highlights after {change}; the goal", ours, FRESH_SECONDS, 1

    def _time(self, work, ending, rows=None):
        paths = self._file(ending, rows or self._rows), self._file(ending.split(".")[-1], SMALL)
        call = ("window", "until_shown") if work == "shown" else ("waits", "timed", work)
        runs = (in_own_process(*call, *paths, self._clock) for _ in range(self._runs))
        return statistics.median(runs)

    def _written(self, ending, rows):
        path = self._folder / f"{rows}.{ending}"
        source = None if ending.endswith("csv") else self._file("csv", rows)
        in_own_process("waits", "write", path, rows, source)
        return path


def write(path, rows, source):
    import pyarrow.csv
    import pyarrow.parquet

    import workbench
    from tests.benchmarks.dirty_table import write_dirty_table
    from tests.benchmarks.shapes import write_shape
    from tests.benchmarks.subjects.files import with_origin, wrapped

    if not source:
        write_shape("2000-columns", path) if "wide" in path.name else write_dirty_table(path, rows)
    elif path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.csv.read_csv(source), path)
    elif path.suffix == ".xlsx":
        project = workbench.open(source)
        project.apply(COLUMN_STEPS["recase"])
        project.export_all(path, {"ledger": path.with_suffix(".ledger.csv")})
    else:
        workbench.open(source).export(plain := path.with_suffix(".plain.jsonl"))
        lines = with_origin(plain.read_bytes())
        path.write_bytes(lines if path.suffix == ".jsonl" else wrapped(lines))


def timed(work, path, small, clock):
    import pandas as pd
    import polars as pl

    import workbench
    from workbench.project.verifying import verify

    def verified(output):
        assert verify(*map(output.with_suffix, (".csv", ".ledger.csv", ".xlsx")))

    def read_with_polars(file):
        return (
            pl.read_csv(file, infer_schema=False) if file.suffix == ".csv" else pl.read_excel(file)
        )

    do = {
        "opened": workbench.open,
        "checked": lambda file: workbench.open(file).check(),
        "verified": verified,
        "by_pandas": pd.read_csv,
        "by_polars": read_with_polars,
    }[work]
    do(small)
    start = clock()
    _kept_so_that_freeing_is_not_timed = do(path)
    return clock() - start


def main():
    waits = [name for name in vars(Bench) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="first_rows takes ten times")
    parser.add_argument("--runs", type=int, default=1, help="to take the medians of")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    parser.add_argument("waits", nargs="*", help=", ".join(waits))
    asked = parser.parse_args()
    clock = time.process_time if asked.cpu else time.perf_counter
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
        bench = Bench(Path(folder), asked.rows, asked.runs, clock)
        print(f"{'Seconds':56}{'ours':>8}{'peer':>8}{'ratio':>8}{'at most':>9}")
        for wait in asked.waits or waits:
            for name, ours, peer, most in getattr(bench, wait)():
                verdict = "met" if ours <= most * peer else "MISSED"
                figures = f"{ours:8.2f}{peer:8.2f}{ours / peer:8.1f}{most:9}"
                print(f"{name:56}{figures}  {verdict}", flush=True)


if __name__ == "__main__":
    main()

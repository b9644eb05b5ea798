"""Our figures beside the peers', from one run: python -m tests.benchmarks [--rows N] [WHO...]

It needs the `benchmarks` extra, Debian's `openrefine` and a display. Run nothing else meanwhile.
"""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from tests.benchmarks.targets import targets
from tests.benchmarks.timing import in_own_process
from tests.private_folders import folders_within

RUNNERS = {
    "window": ("window", "in_window"),
    "session": ("window", "over_mixed_steps"),
    "api": ("scripts", "with_workbench"),
    "openrefine": ("openrefine", "measure"),
    "pandas": ("scripts", "with_pandas"),
    "polars": ("scripts", "with_polars"),
}


def print_figures(results):
    print(f"{'':48}" + "".join(f"{who:>11}" for who in results))
    for work in dict.fromkeys(name for figures in results.values() for name in figures):
        cells = (f"{each[work]:11.3f}" if work in each else " " * 11 for each in results.values())
        print(f"{work:48}" + "".join(cells))


def print_targets(results, runs):
    print(f"\n{'':48}{'ours':>11}{'at most':>11}")
    lines = zip(targets(**results), *(targets(**run) for run in runs), strict=True)
    for (name, ours, most), *each_run in lines:
        met = sum(figure <= limit for _, figure, limit in each_run)
        verdict = f"{'met' if ours <= most else 'MISSED'}; held in {met} of {len(runs)} runs"
        print(f"{name:48}{ours:11.3f}{most:11.3f}  {verdict}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=1, help="to take the medians of")
    parser.add_argument("who", nargs="*", help=", ".join(RUNNERS))
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(folders_within(folder))
        path = Path(folder, "dirty.csv")
        in_own_process("dirty_table", "write_dirty_table", path, asked.rows)
        print(f"{asked.rows:,} rows, {path.stat().st_size / 1e6:.0f} MB; seconds or GB")
        runs = [
            {who: in_own_process(*RUNNERS[who], path) for who in asked.who or RUNNERS}
            for _ in range(asked.runs)
        ]
    results = {
        who: {work: statistics.median(run[who][work] for run in runs) for work in figures}
        for who, figures in runs[0].items()
    }
    print_figures(results)
    if len(results) == len(RUNNERS):
        print_targets(results, runs)


if __name__ == "__main__":
    main()

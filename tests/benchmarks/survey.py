"""Times everything on tables of many shapes, and lists the worst first.

    python -m tests.benchmarks.survey [SHAPE_OR_FILE...] [--subject NAME]... [--show N]

A subject is a module of `subjects/`, whose `measure(path, scratch, watch)` times its work.
Where a shape a tenth of the size came before, each figure is followed by how much it grew.
"""

import argparse
import importlib
import os
import pkgutil
import tempfile
from pathlib import Path

from tests.benchmarks.shapes import SHAPES
from tests.benchmarks.timing import Stopwatch, in_own_process, peak_gb
from tests.private_folders import folders_within

SUBJECTS = [each.name for each in pkgutil.iter_modules([Path(__file__).with_name("subjects")])]
USUAL_SHAPES = ["1k", "100k", "1m", "200-columns", "2000-columns", "prose", "names"]
A_TENTH_OF = {"1m": "100k", "10m": "1m", "2000-columns": "200-columns"}


def run_subject(subject, path):
    watch = Stopwatch()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(folders_within(scratch))
        module = importlib.import_module(f"tests.benchmarks.subjects.{subject}")
        module.measure(path, Path(scratch), watch)
    return watch, peak_gb()


def print_worst(seconds, at_a_tenth, shown):
    for work in sorted(seconds, key=seconds.get, reverse=True)[:shown]:
        growth = f"x{seconds[work] / at_a_tenth[work]:.1f}" if at_a_tenth.get(work) else ""
        print(f"{seconds[work]:10.2f} {growth:>7}  {work}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", default=USUAL_SHAPES, help=", ".join(SHAPES))
    parser.add_argument("--subject", action="append", choices=SUBJECTS)
    parser.add_argument("--show", type=int, default=10)
    asked, measured = parser.parse_args(), {}
    for table in asked.tables:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{table}.csv") if table in SHAPES else Path(table).resolve()
            if table in SHAPES:
                in_own_process("shapes", "write_shape", table, path)
            for subject in asked.subject or SUBJECTS:
                seconds, memory = in_own_process("survey", "run_subject", subject, path)
                measured[table, subject] = seconds
                print(f"{path.name}, {subject}: {len(seconds)} timed, peak {memory:.2f} GB")
                print_worst(seconds, measured.get((A_TENTH_OF.get(table), subject), {}), asked.show)


if __name__ == "__main__":
    main()

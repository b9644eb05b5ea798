"""Fit the scorer again: python -m fitting FOLDER. docs/accuracy.md says what the folder holds."""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

from fitting import detectors
from fitting.boosting import Fitting
from fitting.examples import examples, real_tables
from fitting.links import fit_links
from fitting.table_pass import scans, write_table_pass
from workbench.shipped import resource


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(detectors.__path__)]
    parser = argparse.ArgumentParser(prog="python -m fitting", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=[*names, "links"], help="fit this model alone")
    asked = parser.parse_args()
    if not (tables := list(real_tables(asked.folder))):
        parser.error(f"{asked.folder} has no published/*.csv or lake/*/*/clean.csv.")
    blind, spoilers = {}, []
    for name in (name for name in names if asked.only in (None, name)):
        detector = import_module(f"fitting.detectors.{name}").DETECTOR
        fitting = Fitting(examples(tables, detector), detector)
        fitting.write(resource(f"scorer/{name}.json"))
        blind[name] = fitting.blind_scorers()
        spoilers.append(detector.spoilers)
        print(name, *fitting.report(fitting.cross_validated(blind[name])), sep="\n  ", flush=True)
    if not asked.only:
        write_table_pass(resource("scorer/table.json"), scans(tables, spoilers, blind))
    if asked.only in (None, "links"):
        fit_links(asked.folder)


if __name__ == "__main__":
    main()

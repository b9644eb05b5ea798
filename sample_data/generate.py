"""Writes the sample files: python -m workbench.sample_data.generate [FOLDER]"""

import csv
import json
import sys
from pathlib import Path

from workbench.sample_data import hospital, invoices, payments, sensors, spectra

from workbench.shipped import HOSPITAL, INVOICES, PAYMENTS, SENSORS, SPECTRA


def write_samples(folder: Path) -> None:
    tables = {
        HOSPITAL: hospital.spoiled().rows,
        SENSORS: sensors.readings(),
        PAYMENTS: payments.payments(),
        SPECTRA: spectra.spectra(),
    }
    for sample, rows in tables.items():
        with (folder / sample.file).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0], lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
    rules = json.dumps({"format": 1, "rules": hospital.RULES}, indent=2) + "\n"
    (folder / str(HOSPITAL.rules_file)).write_bytes(rules.encode())
    invoices.write_workbooks(folder / INVOICES.file, folder / str(INVOICES.next_file))


if __name__ == "__main__":
    write_samples(Path(sys.argv[1]) if sys.argv[1:] else HOSPITAL.path.parent)

"""The files that are installed with the code: resources and samples."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path


def resource(name: str) -> Path:
    return Path(str(files("workbench.resources") / name))


@dataclass(frozen=True)
class Sample:
    file: str
    title: str
    summary: str
    rules_file: str | None = None
    # Its next delivery, to refresh with.
    next_file: str | None = None

    @property
    def path(self) -> Path:
        return Path(str(files("workbench.sample_data") / self.file))

    @property
    def rules_path(self) -> Path | None:
        return self.path.with_name(self.rules_file) if self.rules_file else None

    @property
    def next_path(self) -> Path | None:
        return self.path.with_name(self.next_file) if self.next_file else None


HOSPITAL = Sample(
    "hospital_readmissions.csv",
    "Hospital readmissions",
    "1,000 admissions with every kind of problem",
    "hospital_readmissions.rules.json",
)
SENSORS = Sample(
    "greenhouse_sensors.csv", "Greenhouse sensors", "Hourly readings with dropouts and spikes"
)
PAYMENTS = Sample("card_payments.csv", "Card payments", "Imbalanced: few of 1,200 are fraud")
SPECTRA = Sample("oil_spectra.csv", "Olive oil spectra", "Wide: 120 measurements of 90 oils")
INVOICES = Sample(
    "invoices_january.xlsx",
    "Monthly invoices",
    "Two months of a workbook with a lookup sheet",
    next_file="invoices_february.xlsx",
)
SAMPLES = (HOSPITAL, SENSORS, PAYMENTS, SPECTRA, INVOICES)

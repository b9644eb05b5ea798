from workbench.sample_data.generate import write_samples

import workbench
from tests.support import contents
from workbench.shipped import HOSPITAL


def held(path):
    """A workbook's bytes depend on the versions of the libraries that zip it."""
    if path.suffix != ".xlsx":
        return path.read_bytes()
    sheets = workbench.open(path).source.sheets
    return {sheet: contents(workbench.open(path, sheets=sheet).table) for sheet in sheets}


def test_the_shipped_samples_are_what_the_generator_writes(tmp_path):
    write_samples(tmp_path)
    shipped = [p for p in HOSPITAL.path.parent.iterdir() if p.suffix in (".csv", ".json", ".xlsx")]
    assert {p.name: held(p) for p in shipped} == {p.name: held(p) for p in tmp_path.iterdir()}

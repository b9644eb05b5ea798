import os

import pytest
from hypothesis import HealthCheck, settings

import workbench
from workbench.shipped import HOSPITAL

os.environ["QT_QPA_PLATFORM"] = os.environ.get("WORKBENCH_TEST_PLATFORM", "offscreen")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test touches the settings or the work of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(home / name))


@pytest.fixture
def open_text(tmp_path):
    """Open the text of a CSV file as a project."""

    def open_text(text, name="table.csv", encoding="utf-8", **reading):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return workbench.open(tmp_path / name, **reading)

    return open_text


@pytest.fixture
def hospital():
    project = workbench.open(HOSPITAL.path)
    project.load_rules(HOSPITAL.rules_path)
    return project

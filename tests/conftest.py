import os
import tempfile

import pytest
from hypothesis import HealthCheck, settings

import workbench
from tests import postgres_server
from tests.private_folders import folders_within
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


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        postgres_server.reserve()
        config.add_cleanup(postgres_server.release)


@pytest.fixture
def postgres(monkeypatch, tmp_path):
    """The address of the tests' own server, with its password as somebody would paste it."""
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))
    return postgres_server.address()


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """`mktemp` lists all its earlier folders, which is too slow to do for every test."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def private_folders(homes, monkeypatch):
    """No test touches the settings or the work of whoever runs it."""
    for name, folder in folders_within(tempfile.mkdtemp(dir=homes)).items():
        monkeypatch.setenv(name, folder)


@pytest.fixture(scope="session")
def qapp_cls():
    from workbench.gui.application import Application

    return Application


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

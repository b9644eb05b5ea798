"""Jobs import heavy libraries on first use, and must never meet a half-made module."""

import importlib
import sys
import threading

import pytest

from workbench.gui.state.jobs import JobRunner


@pytest.fixture
def jobs(qapp):
    runner = JobRunner(qapp)
    yield runner
    runner.shut_down()
    runner.deleteLater()


@pytest.mark.parametrize("load", [__import__, importlib.import_module])
def test_two_jobs_never_load_modules_at_once(jobs, qtbot, tmp_path, monkeypatch, load):
    monkeypatch.syspath_prepend(tmp_path)
    names = [f"{load.__name__}_{n}" for n in range(3)]
    for name in names:
        (tmp_path / f"{name}.py").write_text(
            "import sys, time\n"
            "sys.loading.append(__name__)\n"
            "time.sleep(0.05)\n"
            "BESIDE = len(sys.loading) - 1\n"
            "sys.loading.remove(__name__)\n"
        )
    importlib.invalidate_caches()
    monkeypatch.setattr(sys, "loading", [], raising=False)
    loaded = []
    for name in names:
        jobs.run(name, "Importing", lambda name=name: load(name), loaded.append)
    qtbot.waitUntil(lambda: not jobs.jobs)
    assert [module.BESIDE for module in loaded] == [0, 0, 0]


def test_a_loaded_module_does_not_wait_for_a_slow_one(jobs, qtbot, tmp_path, monkeypatch):
    (tmp_path / "slow_library.py").write_text(
        "import sys\nsys.begun.set()\nWAS_RELEASED = sys.released.wait(5)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("begun", "released"):
        monkeypatch.setattr(sys, name, threading.Event(), raising=False)
    loaded = []
    jobs.run("slow", "Importing", lambda: __import__("slow_library"), loaded.append)
    assert sys.begun.wait(5)
    importlib.import_module("json")
    sys.released.set()
    qtbot.waitUntil(lambda: not jobs.jobs)
    assert loaded[0].WAS_RELEASED

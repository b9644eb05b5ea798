import shutil
import subprocess
import sys

import platformdirs
import pytest

from workbench.errors import WorkbenchError
from workbench.gui.shell import desktop_entry

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has desktop entries.")

AWKWARD = '/opt/my "100%" $tools\\/python'


def entry():
    return platformdirs.user_data_path() / "applications/workbench.desktop"


def test_the_help_menu_adds_the_entry_and_takes_it_away(user):
    user.menu("Help", "Show in the applications menu")
    assert f'Exec="{sys.executable}" -P -m workbench %f\n' in entry().read_text("utf-8")
    assert list(platformdirs.user_data_path().glob("icons/hicolor/*/apps/workbench.svg"))
    user.menu("Help", "Show in the applications menu")
    assert "no longer" in user.window.messages.text
    assert list(platformdirs.user_data_path().rglob("workbench.*")) == []


def test_the_path_is_quoted_and_another_copys_entry_does_not_count(monkeypatch):
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(sys, "executable", AWKWARD)
        desktop_entry.set_installed(True)
        assert desktop_entry.is_installed()
    assert r'Exec="/opt/my \\"100%%\\" \\$tools\\\\/python" -P' in entry().read_text("utf-8")
    assert not desktop_entry.is_installed()


def test_a_bundle_is_started_with_the_file_alone(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    desktop_entry.set_installed(True)
    assert f'Exec="{sys.executable}" %f\n' in entry().read_text("utf-8")


@pytest.mark.skipif(not shutil.which("desktop-file-validate"), reason="Needs desktop-file-utils.")
def test_the_entry_is_valid(monkeypatch):
    monkeypatch.setattr(sys, "executable", AWKWARD)
    desktop_entry.set_installed(True)
    verdict = subprocess.run(["desktop-file-validate", entry()], capture_output=True, check=False)
    assert (verdict.returncode, verdict.stdout) == (0, b"")


def test_a_folder_that_cannot_be_written_is_named():
    entry().parent.parent.mkdir(parents=True)
    entry().parent.touch()
    with pytest.raises(WorkbenchError, match="applications"):
        desktop_entry.set_installed(True)

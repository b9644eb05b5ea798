import platformdirs
from PySide6.QtGui import QFileOpenEvent


def test_files_that_macos_hands_over_together_open_as_one_table(qapp, user, tmp_path):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text("id,city\n1,Rome\n")
    qapp.files_requested.connect(user.window.open_files)
    qapp.request(tmp_path / "a.csv")
    for name in ("a.csv", "b.csv"):
        qapp.sendEvent(qapp, QFileOpenEvent(str(tmp_path / name)))
    user.pump()
    user.settle()
    assert len(user.window.current.document.table) == 2


def test_the_tests_keep_out_of_the_users_own_folders(tmp_path_factory):
    for folder in (platformdirs.user_config_path(), platformdirs.user_data_path()):
        assert folder.is_relative_to(tmp_path_factory.getbasetemp())

"""What the window remembers between runs."""

from pathlib import Path
from typing import cast, get_args

import platformdirs
from PySide6.QtCore import QByteArray, QSettings

from workbench.gui.theme import ThemeName

MAX_RECENT_FILES = 6


class Preferences:
    def __init__(self) -> None:
        path = platformdirs.user_config_path("workbench", appauthor=False) / "window.ini"
        self._settings = QSettings(str(path), QSettings.Format.IniFormat)

    @property
    def theme(self) -> ThemeName:
        name = self._settings.value("theme")
        return cast(ThemeName, name) if name in get_args(ThemeName) else "system"

    @theme.setter
    def theme(self, name: ThemeName) -> None:
        self._settings.setValue("theme", name)

    @property
    def wants_guide(self) -> bool:
        return bool(self._settings.value("guide", True, bool))

    @wants_guide.setter
    def wants_guide(self, is_wanted: bool) -> None:
        self._settings.setValue("guide", is_wanted)

    @property
    def database(self) -> str:
        """The address that was last opened, without its password."""
        return str(self._settings.value("database", ""))

    @database.setter
    def database(self, address: str) -> None:
        self._settings.setValue("database", address)

    @property
    def recent_files(self) -> list[Path]:
        names = cast(list[str], self._settings.value("recent", [], list))
        return [Path(name) for name in names]

    def remember_file(self, path: Path) -> None:
        others = [other for other in self.recent_files if other != path]
        self._settings.setValue("recent", [str(p) for p in [path, *others][:MAX_RECENT_FILES]])

    def layout(self, name: str) -> QByteArray:
        return cast(QByteArray, self._settings.value(f"layout/{name}", QByteArray(), QByteArray))

    def remember_layout(self, name: str, state: QByteArray) -> None:
        self._settings.setValue(f"layout/{name}", state)

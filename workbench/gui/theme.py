"""Light and dark themes. Colours and icons handed out here follow a change of theme."""

import json
import warnings
from functools import cache
from pathlib import Path
from string import Template
from typing import Literal

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from workbench.shipped import resource

ThemeName = Literal["system", "light", "dark"]

FONT_PIXELS = 13
_ROLES = {
    "window": ("Window",),
    "surface": ("Base", "AlternateBase"),
    "raised": ("Button", "ToolTipBase"),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "faint": ("PlaceholderText",),
    "accent": ("Highlight", "Link", "Accent"),
    "on_accent": ("HighlightedText",),
    "border": ("Mid", "Dark", "Light"),
}


@cache
def colour(name: str) -> QColor:
    """Return a theme colour, or a kind of problem's. `apply_theme` updates it in place."""
    return QColor()


def faded(name: str, opacity: float) -> QColor:
    shade = QColor(colour(name))
    shade.setAlphaF(opacity)
    return shade


def icon(name: str, tone: str = "muted") -> QIcon:
    """Return a Material Design icon in a theme colour."""
    tones = dict.fromkeys(("color", "color_active", "color_selected"), colour(tone))
    try:
        font = _icon_font(QApplication.instance())
        return QIcon(font.icon(f"mdi6.{name}", color_disabled=colour("faint"), **tones))
    except Exception as error:
        # Another package's step may name an icon that does not exist. qtawesome raises no less.
        warnings.warn(str(error), stacklevel=2)
        return QIcon()


@cache
def _icon_font(_application: object) -> qtawesome.IconicFont:
    """Load our one font, which lasts as long as the application. `qtawesome.icon` would load a
    dozen, and on Windows install them among the user's own."""
    folder = Path(qtawesome.__file__).with_name("fonts")
    font, names = (next(folder.glob(f"materialdesignicons6-*.{end}")) for end in ("ttf", "json"))
    return qtawesome.IconicFont(("mdi6", font.name, names.name, str(folder)))


@cache
def icon_pixmap(name: str, tone: str, size: int) -> QPixmap:
    """Return a cached pixmap of an icon. Call this at each paint, since the theme may change."""
    pixmap = icon(name, tone).pixmap(size * 3, size * 3)
    ratio = max(screen.devicePixelRatio() for screen in QApplication.screens())
    pixels = round(size * ratio)
    pixmap = pixmap.scaled(pixels, pixels, mode=Qt.TransformationMode.SmoothTransformation)
    pixmap.setDevicePixelRatio(ratio)
    return pixmap


def app_icon() -> QIcon:
    return QIcon(str(resource("icons/workbench.svg")))


def apply_theme(name: ThemeName) -> None:
    """Widgets that cache colours should refresh them on `QEvent.PaletteChange`."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if name == "system":
        name = "dark" if app.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
    if app.property("theme") == name:
        return
    if app.property("theme") is None:
        app.setStyle("Fusion")
        font = app.font()
        font.setFamilies(["Inter", font.family()])
        font.setPixelSize(FONT_PIXELS)
        app.setFont(font)
    app.setProperty("theme", name)

    tokens = json.loads(resource(f"themes/{name}.json").read_bytes())
    for token, value in (tokens.pop("kinds") | tokens).items():
        colour(token).setRgba(QColor(value).rgba())
    icon_pixmap.cache_clear()
    palette = QPalette()
    for token, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], colour(token))
    for role in _ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], colour("faint"))
    # Replacing a style sheet directly takes four times as long as clearing it first.
    app.setStyleSheet("")
    app.setPalette(palette)
    sheet = Template(resource("themes/style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(tokens, icons=resource("icons").as_posix()))

"""Icons, themes and templates. Installed as `workbench.resources`."""

from importlib.resources import files
from pathlib import Path


def resource(name: str) -> Path:
    return Path(str(files(__name__))) / name

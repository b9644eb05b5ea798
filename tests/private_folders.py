"""Keeping a run away from the settings and the work of whoever starts it."""

from pathlib import Path

# What platformdirs reads: on Linux and macOS, and on Windows.
_VARIABLES = (
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"),
    *("WIN_PD_OVERRIDE_APPDATA", "WIN_PD_OVERRIDE_LOCAL_APPDATA"),
)


def folders_within(home):
    """The environment variables that put Workbench's own folders in `home`."""
    return {name: str(Path(home, name)) for name in _VARIABLES}

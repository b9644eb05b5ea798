"""The entry point: a subcommand if one is named, and otherwise the window."""

import io
import os
import re
import sys
from pathlib import Path

from workbench.cli import BAD_INPUT

_NO_DISPLAY = """\
Workbench cannot open its window, because there is no display (DISPLAY is not set).
Without one, `workbench check FILE` lists a table's problems and `workbench clean` fixes them."""


def main() -> None:
    arguments = sys.argv[1:]
    if _asks_for_window(arguments):
        sys.exit(_open_window(arguments))

    from workbench.cli.commands import app

    if isinstance(sys.stdout, io.TextIOWrapper):
        # When redirected on Windows, stdout has a code page that lacks most of the world's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    # On Windows, Typer would expand every argument, and take `sales[1].csv` for `sales1.csv`.
    app(prog_name="workbench", windows_expand_args=False)


def _asks_for_window(arguments: list[str]) -> bool:
    """The window opens for no arguments, or for files, a folder or an address. A bare word is
    taken for a subcommand, unless it stands alone and is a file's or a folder's name."""
    if not arguments or any(argument.startswith("-") for argument in arguments):
        return not arguments
    return not re.fullmatch(r"[\w-]*", arguments[0]) or (
        len(arguments) == 1 and Path(arguments[0]).exists()
    )


def _open_window(arguments: list[str]) -> int:
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    if sys.platform == "linux" and not has_display:
        print(_NO_DISPLAY, file=sys.stderr)
        return BAD_INPUT

    from workbench.gui.application import run

    return run(arguments)


if __name__ == "__main__":
    main()

"""The entry point: a subcommand if one is named, and otherwise the window."""

import io
import os
import sys
from pathlib import Path

from workbench.cli import BAD_INPUT

_NO_DISPLAY = """\
Workbench cannot open its window, because there is no display (DISPLAY is not set).
Without one, `workbench check FILE` lists a table's problems and `workbench clean` fixes them."""


def main() -> None:
    arguments = sys.argv[1:]
    if _asks_for_window(arguments):
        sys.exit(_open_window(Path(arguments[0]) if arguments else None))

    from workbench.cli.commands import app

    if isinstance(sys.stdout, io.TextIOWrapper):
        # When redirected on Windows, stdout has a code page that lacks most of the world's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Windows' shells do not expand *.csv. Typer does, but only if it reads sys.argv itself.
    app(prog_name="workbench")


def _asks_for_window(arguments: list[str]) -> bool:
    """The window opens for no arguments, or for one file. A bare word is taken for a subcommand."""
    if len(arguments) != 1:
        return not arguments
    path = Path(arguments[0])
    return not arguments[0].startswith("-") and (bool(path.suffix) or path.is_file())


def _open_window(path: Path | None) -> int:
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    if sys.platform == "linux" and not has_display:
        print(_NO_DISPLAY, file=sys.stderr)
        return BAD_INPUT

    from workbench.gui.application import run

    return run(path)


if __name__ == "__main__":
    main()

"""The reading options as command-line flags, derived from their declaration."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli.common import explaining_errors
from workbench.io.databases.address import require_no_address
from workbench.io.options import ReadOptions

# Pydantic checks the values, so all else is taken as text.
_TYPES: dict[str, Any] = {"sheets": list[str], "header_row": int, "header_rows": int}
_TYPES |= dict.fromkeys(("header", "labels", "fixed_width"), bool)


def with_reading_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `reading` parameter with a flag per option."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        with explaining_errors():
            for value in arguments.values():
                for each in value if isinstance(value, list | tuple) else [value]:
                    if isinstance(each, Path):
                        require_no_address(each)
        given = {name: arguments.pop(name) for name in ReadOptions.model_fields}
        command(reading={name: v for name, v in given.items() if v is not None}, **arguments)

    own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]
    parameters = [*own, *map(_flag, ReadOptions.model_fields)]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _flag(name: str) -> inspect.Parameter:
    spellings = ("--sheet", "--sheets") if name == "sheets" else ()
    option = typer.Option(
        *spellings, help=ReadOptions.model_fields[name].description, rich_help_panel="Reading"
    )
    annotation = Annotated[_TYPES.get(name, str) | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )

"""The subcommands. Each is a thin front on `Project`, which `--help` does not wait to import."""

from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli import FAILED, gate, printing
from workbench.cli.batch import batch
from workbench.cli.common import (
    AsJson,
    Columns,
    Level,
    explaining_errors,
    open_project,
    pairs_in,
    proposing_columns,
    require_different,
)
from workbench.cli.diff import diff
from workbench.cli.reading_flags import with_reading_flags
from workbench.cli.refresh import refresh
from workbench.errors import WorkbenchError
from workbench.project.companions import COMPANIONS, companion_path, report_format
from workbench.version import VERSION

app = typer.Typer(
    help="Find and fix what is wrong with a table, and account for every change.\n\n"
    "With no command, `workbench FILE` opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)


# These are text, since a path would lose a slash of a database's address.
Files = Annotated[
    list[str],
    typer.Argument(metavar="FILE...", help="A table, a project, a database, or files to stack."),
]
Rules = Annotated[Path | None, typer.Option(help="A rules file to check against.", readable=False)]
Skip = Annotated[
    list[str] | None, typer.Option(metavar="KIND", help="A kind of problem not to look for.")
]
Only = Annotated[
    list[str] | None, typer.Option(metavar="KIND", help="Look for this kind alone, such as drift.")
]
Like = Annotated[
    str | None,
    typer.Option(metavar="EARLIER", help="A table, project or recipe to find drift from."),
]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"workbench {VERSION}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
@with_reading_flags
def check(
    files: Files,
    *,
    reading: dict[str, Any],
    findings: Annotated[Path | None, typer.Option(help="Write a line per flagged cell.")] = None,
    rules: Rules = None,
    like: Like = None,
    skip: Skip = None,
    only: Only = None,
    fail_on: Annotated[
        Level | None,
        typer.Option(help="Exit with 1 if a problem is at least this certain, or there is no row."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List a table's problems, and its drift from an earlier delivery."""
    with explaining_errors():
        file = Path(files[0])
        require_different(file, rules, findings)
        require_different(Path(like) if like else None, findings)
        skipped = gate.kinds_left_out(skip, only)
        earlier, read_as = gate.open_earlier(like, files[0], reading) if like else (None, reading)
        project = open_project(files, read_as, quiet=as_json)
        if rules:
            project.load_rules(rules)
        notes = gate.compare(project, earlier) if earlier else []
        found = project.check(skipped)
        if findings:
            project.export_findings(findings)
    failure = gate.failure(found, project.table, fail_on.value) if fail_on else ""
    if as_json:
        printing.document(gate.summary(project, found, notes, failure))
    else:
        printing.notes(notes)
        if len(project.table) or found or not failure:
            printing.findings(found, project.table)
        printing.notes([failure] * bool(failure))
    if failure:
        raise typer.Exit(FAILED)


@app.command()
@with_reading_flags
def clean(
    files: Files,
    *,
    reading: dict[str, Any],
    output: Annotated[Path, typer.Option("--output", "-o", help="Write the cleaned table.")],
    recipe: Annotated[Path | None, typer.Option(help="Steps to replay.", readable=False)] = None,
    columns: Columns = None,
    refit: Annotated[bool, typer.Option("--refit", help="Relearn the recipe's values.")] = False,
    accept: Annotated[
        Level | None,
        typer.Option(help="Apply each fix this certain that only restates."),
    ] = None,
    model_ready: Annotated[
        bool, typer.Option("--model-ready", help="Leave only numbers and no gaps.")
    ] = False,
    target: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="What to predict. Implies --model-ready and a split."),
    ] = None,
    parts: Annotated[
        bool, typer.Option("--parts", help="Also write NAME_train and NAME_test, as --target does.")
    ] = False,
    rules: Rules = None,
    like: Like = None,
    fail_on: Annotated[
        Level | None,
        typer.Option(help="Write nothing, and exit with 1, if a problem this certain is left."),
    ] = None,
    skip: Skip = None,
    only: Only = None,
    report: Annotated[
        list[Path] | None, typer.Option(help="Write the report, as .html or .pdf.")
    ] = None,
    ledger: Annotated[Path | None, typer.Option(help="Write a line per change.")] = None,
    save_recipe: Annotated[Path | None, typer.Option(help="Write the steps as JSON.")] = None,
    beside: Annotated[
        list[str] | None,
        typer.Option(
            "--with", metavar="NAME", help=f"Also write, beside the table: {', '.join(COMPANIONS)}."
        ),
    ] = None,
    source_note: Annotated[
        str | None, typer.Option(help="Where the data came from, for the report.")
    ] = None,
    no_values: Annotated[
        bool, typer.Option("--no-values", help="Show no cell values in the report.")
    ] = False,
    exact: Annotated[
        bool, typer.Option("--exact", help="Put no apostrophe before formulas in CSV files.")
    ] = False,
    replace_source: Annotated[
        bool, typer.Option("--replace-source", help="Allow the output to replace FILE.")
    ] = False,
) -> None:
    """Replay a recipe, accept fixes, or both, and write the result."""
    from workbench.recipes.recipe import Recipe
    from workbench.table.train_test import split_column

    with explaining_errors():
        paths = _companion_paths(output, beside or [], report or [], ledger, save_recipe)
        file = Path(files[0])
        # A recipe may be saved over the one that was replayed.
        others = [path for name, path in paths.items() if name != "recipe"]
        require_different(None if replace_source else file, output, rules, recipe, *others)
        require_different(file, rules, *paths.values())
        require_different(output, save_recipe)
        for written in (output, *others):
            require_different(Path(like) if like else None, written)
        if (skip or only) and not fail_on:
            raise WorkbenchError("--skip and --only choose what --fail-on looks for. Give it too.")
        skipped = gate.kinds_left_out(skip, only)
        steps = Recipe.read(recipe) if recipe else None
        earlier, read_as = gate.open_earlier(like, files[0], reading) if like else (None, reading)
        project = open_project(files, steps.reading.model_dump() | reading if steps else read_as)
        if rules:
            project.load_rules(rules)
        if steps:
            with proposing_columns():
                printing.notes(project.replay(steps, refit, pairs_in(columns, "--column")))
        awaiting = project.accept(accept.value).awaiting if accept else []
        model_ready |= target is not None
        if not model_ready:
            printing.steps(project.steps)
        printing.awaiting(awaiting, project.table)
        if earlier := earlier or (steps if steps and steps.profile else None):
            printing.notes(gate.compare(project, earlier, pairs_in(columns, "--column")))
        gate.enforce(project, fail_on.value if fail_on else None, skipped)
        if model_ready:
            readiness = project.readiness(target)
            project.commit(readiness.preview())
            printing.steps(project.steps)
            printing.notes(readiness.warnings)
            parts |= split_column(project.table) is not None
        if source_note is not None:
            project.describe_source(source_note)
        exported = project.export_all(output, paths, exact, replace_source, not no_values, parts)
    printing.exported(exported, project.table)


@app.command("rules")
@with_reading_flags
def draft_rules(
    files: Files,
    *,
    reading: dict[str, Any],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write them as JSON.")
    ] = None,
) -> None:
    """Draft rules from a table that you trust, to check later ones against."""
    with explaining_errors():
        require_different(Path(files[0]), output)
        project = open_project(files, reading)
        project.set_rules([*project.rules, *project.draft_rules()])
        notes = project.save_rules(output) if output else []
    printing.rules(project.rules)
    printing.notes(notes)
    if output:
        printing.wrote(output)


@app.command()
def verify(
    source: Annotated[str, typer.Argument(help="The table as it came.")],
    ledger: Annotated[Path, typer.Argument(help="Its ledger, or FOLDER/ledgers.", readable=False)],
    output: Annotated[Path, typer.Argument(help="The result, or FOLDER/data.", readable=False)],
) -> None:
    """Confirm that source and ledger give the output, or name the first difference."""
    from workbench.project import verifying

    with explaining_errors():
        result = verifying.verify(source, ledger, output)
    printing.verification(result)
    if not result:
        raise typer.Exit(FAILED)


def _companion_paths(
    output: Path, beside: list[str], reports: list[Path], ledger: Path | None, recipe: Path | None
) -> dict[str, Path]:
    paths = {name: companion_path(output, name) for name in beside}
    by_format = {report_format(path): path for path in reports}
    if len(by_format) < len(reports):
        raise WorkbenchError("Give --report at most once for HTML and once for PDF.")
    named = {"ledger": ledger, "recipe": recipe}
    return paths | by_format | {name: path for name, path in named.items() if path}


app.command()(diff)
app.command()(refresh)
app.command()(batch)

"""The `cgplib` command.

A command reports bad input by raising one of `USER_ERRORS`; `main` prints it as one line.
Commands import what they need when called, so that `--help` is quick.
"""

from __future__ import annotations

import ast
import io
import signal
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

USER_ERRORS = (ValueError, TypeError, OSError, ImportError, RuntimeError, MemoryError)

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def overview(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Graph-based genetic programming: two papers regenerated, and tools for your own problems."""
    if version:
        from cgplib.papers.provenance import code

        typer.echo(", ".join(f"{name} {value}" for name, value in code().items()))
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


@app.command()
def reproduce(
    sections: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SECTION",
            help="Notebooks or their folders, such as parity, 06_parity or wilson_banzhaf.",
        ),
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="A few short runs only.")] = False,
    full: Annotated[
        bool, typer.Option("--full", help="Compute the whole confirmatory study again: an hour.")
    ] = False,
    runs: Annotated[
        int | None, typer.Option(help="Runs of each experiment (the notebook's own).")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Seed of all the runs' seeds (1).")] = None,
    jobs: Annotated[int | None, typer.Option(help="Cores to use (all).")] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Folder for the results (figures, or results/... for other settings)."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    parameter: Annotated[
        list[str] | None,
        typer.Option("--parameter", "-p", metavar="NAME=VALUE", help="Set a notebook parameter."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Rewrite every result, even if the records differ.")
    ] = False,
) -> None:
    """Execute the notebooks of the study that you are in, or of our two papers."""
    from cgplib.papers.reproduce import reproduce

    options = {"quick": quick or None, "runs": runs, "seed": seed}
    overrides = dict(map(_name_and_value, parameter or []))
    overrides |= {name: value for name, value in options.items() if value is not None}
    tally = reproduce(
        sections or [],
        overrides,
        jobs=jobs,
        out=out,
        scheduler=scheduler,
        replace=replace,
        full=full,
    )
    if tally.different and not replace:
        raise typer.Exit(3)


@app.command()
def site(
    folder: Annotated[
        Path | None, typer.Argument(metavar="DIR", help="A results folder (figures).")
    ] = None,
) -> None:
    """Build the results site, with a page for each notebook, and the article. Nothing is run."""
    from cgplib.papers import folders
    from cgplib.papers.site import build

    typer.echo(f"Open {build(folder or folders.workspace() / 'figures')}")


@app.command(context_settings={"ignore_unknown_options": True})
def lab(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DIR] [JUPYTER_OPTIONS]",
            help="Where your copies of the notebooks live (cgplib-notebooks; in a checkout, "
            "its own notebooks). Files already there are never replaced. Further options, such "
            "as --allow-root or --ip 127.0.0.1, go to Jupyter.",
        ),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open a browser.")] = True,
    port: Annotated[int | None, typer.Option(help="The server's port (8888).")] = None,
    prepare: Annotated[
        bool, typer.Option("--prepare", help="Copy and compile, but start no server.")
    ] = False,
) -> None:
    """Open the notebooks in JupyterLab."""
    from cgplib.lab import folder_and_options, lab

    folder, options = folder_and_options(words or [])
    lab(folder, options, browser=browser, port=port, prepare=prepare)


@app.command()
def new(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where it goes.")]) -> None:
    """Start a study of your own: a notebook, an environment file, a test and an article.

    Files already there are never replaced.
    """
    from cgplib.papers.new import new_study

    new_study(folder)


@app.command()
def kit(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", help="Where they go. Files already there are never replaced."
        ),
    ] = Path("cgplib-kit"),
) -> None:
    """Write each lesson as slides, and as a worksheet with and without answers."""
    from cgplib.lecturer.kit import write_kit

    write_kit(folder)


@app.command()
def mark(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="Holds a folder of notebooks for each student.")
    ],
    out: Annotated[
        Path, typer.Option(help="The table of marks. The feedback goes into a folder beside it.")
    ] = Path("marks.csv"),
    lesson: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Mark only this lesson; may be repeated.")
    ] = None,
    seconds: Annotated[float, typer.Option(help="Time for each statement and each check.")] = 20,
    jobs: Annotated[int | None, typer.Option(help="Notebooks to run at once (one a core).")] = None,
) -> None:
    """Mark students' notebooks, by running their code with your rights.

    Their code can read, change or send whatever you can, and is in no sandbox. So mark in a
    container, or under an account that holds nothing else.
    """
    from cgplib.lecturer.marking.command import mark

    mark(folder, out, numbers=lesson or [], seconds=seconds, jobs=jobs)


@app.command()
def solve(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="Data or a truth table: a text table, a workbook, .pla, .plu, .truth or .blif. "
            "It may be compressed.",
        ),
    ],
    target: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="What to predict (the last column); may be a list."),
    ] = None,
    seconds: Annotated[float | None, typer.Option(help="Time to search for.")] = None,
    seed: Annotated[int | None, typer.Option(help="Seed of the search (a random one).")] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Export to a .py, .v, .blif, .tex, .txt, .dot, .svg or .json file."),
    ] = None,
    task: Annotated[
        str | None, typer.Option(help="circuit, regression or classification (as the file looks).")
    ] = None,
    functions: Annotated[
        str | None, typer.Option(help='The gates or functions to use, such as "nand" or "add mul".')
    ] = None,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Leave this out; may be a list.")
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(help="A workbook's sheet, by name or number (the one with data).")
    ] = None,
    header: Annotated[
        bool | None, typer.Option(help="Whether the first row names the columns (as it looks).")
    ] = None,
    encoding: Annotated[str, typer.Option(help="Of a text file, such as cp1252.")] = "utf-8",
    decimal: Annotated[
        str | None, typer.Option(metavar="MARK", help="A point or a comma (as the file looks).")
    ] = None,
) -> None:
    """Find a circuit or a formula for your own file."""
    from cgplib.io.solve import solve

    reading = {"sheet": sheet, "header": header, "encoding": encoding, "decimal": decimal}
    solve(file, target or [], seconds, seed, out, task, functions, drop=drop or [], **reading)


def _name_and_value(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ValueError(f"a parameter is given as NAME=VALUE, not {text!r}")
    try:
        parsed = ast.literal_eval(value)
    except (ValueError, SyntaxError):
        parsed = value  # A bare word.
    return name.strip(), list(parsed) if isinstance(parsed, tuple) else parsed


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Tidy up as after Ctrl-C.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A console may lack a letter, such as θ.
            stream.reconfigure(errors="backslashreplace")
    try:
        status = app(standalone_mode=False)
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    except Exception as error:
        usage = hasattr(error, "format_message")  # typer's own errors; their class varies.
        if not usage and not isinstance(error, USER_ERRORS):
            raise
        message = error.format_message() if usage else str(error)  # type: ignore[attr-defined]
        typer.echo(f"cgplib: error: {' '.join(message.split())}", err=True)
        status = 2 if usage else 1
    if status == 130:
        typer.echo("cgplib: interrupted", err=True)
    sys.exit(status)


if __name__ == "__main__":
    main()

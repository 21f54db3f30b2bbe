"""The commands. Each imports what it needs when it runs, so that help and config errors come at once."""

import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

import reportgen
from reportgen.cli.ctrl_c import quiet_ctrl_c
from reportgen.cli.quick_exit import quick_exit
from reportgen.problems import ConfigError, DataError, OutputError, Problem, ReportError
from reportgen.runtime.garbage_collection import RARE_COLLECTION, keep_freed_memory
from reportgen.runtime.machine import machine_failures_explained
from reportgen.stack_room import with_stack_room
from reportgen.version import VERSION

EXAMPLES = """Examples:

\b
  reportgen app                           do it all in the browser
  reportgen init                          write a sample to start from
  reportgen init shop.csv google.csv      write a config for your files
  reportgen init duckdb:///ads.duckdb --table campaign_report --table orders
  reportgen check brief.yaml              see what was read
  reportgen build brief.yaml --period 2026-Q3
  reportgen verify brief.pdf --data shop.csv google.csv
"""

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False, no_args_is_help=True)
ConfigArgument = Annotated[Path, typer.Argument(metavar="CONFIG", help="The YAML config.")]
DataOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Use this file in place of the config's data.")]


def _version(asked: bool) -> None:
    if asked:
        print(f"reportgen {VERSION}")
        raise typer.Exit


@app.callback(epilog=EXAMPLES)
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Turn marketing spend and sales into a budget brief that finance can trust."""


@app.command("app", epilog="Example: reportgen app marketing-brief")
def open_app(
    folder: Annotated[Path, typer.Argument(help="The project folder, which is made if need be.")] = Path(),
    port: Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help="Unset: any that is free.")] = None,
    browser: Annotated[bool, typer.Option(" /--no-browser", show_default=False, help="Only print the address.")] = True,
) -> None:
    """Go from your downloads to the PDF in the browser."""
    from reportgen.app.server import serve

    def announce(address: str) -> None:
        print("reportgen is running on this computer alone. Press Ctrl-C to stop it. Its address is:", file=sys.stderr)
        print(address, flush=True)

    serve(folder, port, browser, announce)


@app.command(epilog="Example: reportgen build brief.yaml --period 2026-Q3 --format pdf,xlsx")
def build(
    config: ConfigArgument,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Unset: output/<config name>/<period>.")] = None,
    formats: Annotated[
        str, typer.Option("--format", metavar="LIST", help="The files to write. Add pptx for slides.")
    ] = "html,pdf,xlsx,json",
    data: DataOption = None,
    period: Annotated[str | None, typer.Option(metavar="P", help="2026-Q3, 2026-09, 2026 or all.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, max=256, metavar="N", help="Processes. Unset: one a core.")] = None,
) -> None:
    """Write the brief as HTML, PDF, a workbook and JSON, and slides if asked."""
    from reportgen.cli import screen
    from reportgen.config.load import load_settings
    from reportgen.render.outputs import parse_formats
    from reportgen.runtime.workers import cores

    wanted, settings = parse_formats(formats), load_settings(config, data_file=data, period=period)
    if settings.config.by:
        from reportgen.api.batch import write_batch

        with _temporary_files_removed(), screen.progress() as progress:
            batch = write_batch(settings, out, wanted, jobs or cores(), progress)
        screen.show_batch(batch)
        problems = batch.problems
    else:
        from reportgen.api.doubts import doubts_about
        from reportgen.api.single import write_brief

        with _temporary_files_removed(), screen.progress() as progress:
            written = write_brief(settings, out, wanted, jobs or cores(), progress)
        screen.show_brief(written)
        screen.show_notices(map(str, doubts_about(written.figures.plan, settings)))
        problems = written.outputs.missing
    if problems:
        raise OutputError(*problems)


@contextmanager
def _temporary_files_removed() -> Iterator[None]:
    """WeasyPrint removes its folder in a finaliser, which the quick exit in `run` skips."""
    import tempfile

    with tempfile.TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True) as folder:
        tempfile.tempdir = folder
        yield


@app.command(epilog="Example: reportgen init shopify.csv google.csv agency.xlsx")
def init(
    data: Annotated[
        list[str] | None, typer.Argument(help="Your files, and any database's address. With none, a sample is written.")
    ] = None,
    table: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A table to read. It may repeat.")] = None,
    env: Annotated[str | None, typer.Option(metavar="NAME", help="The variable that holds the address.")] = None,
    config: Annotated[Path, typer.Option(metavar="PATH", help="Where to write the config.")] = Path("brief.yaml"),
) -> None:
    """Write a commented config for your files, and say what was guessed."""
    from reportgen.cli import screen

    with screen.progress() as progress:
        started = reportgen.init(_files_and_tables(data or [], table or [], env), config, progress=progress)
    screen.show_started(started)
    problems: Sequence[Problem] = started.problems
    if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
        from reportgen.cli.questions import settle

        problems = settle(config, problems)
    screen.show_next_step(started, problems)
    if problems:
        raise DataError(*problems)


def _files_and_tables(arguments: list[str], tables: list[str], env: str | None) -> list[Any]:
    from reportgen.api.tables import address_in

    addresses: list[Any] = [*filter(None, map(address_in, arguments)), *([{"env": env}] if env else [])]
    if len(addresses) > 1 or (tables and not addresses):
        raise ConfigError(Problem("table_without_database"))
    in_database = [reportgen.DatabaseTable(address, table) for address in addresses for table in tables or [""]]
    return [*(each for each in arguments if not address_in(each)), *in_database]


@app.command(epilog="Example: reportgen check brief.yaml --csv > clean.csv")
def check(
    config: ConfigArgument,
    csv: Annotated[bool, typer.Option("--csv", help="Print the clean table instead.")] = False,
    data: DataOption = None,
) -> None:
    """Show what was read, set aside and totalled, without fitting."""
    from reportgen.cli import screen

    with screen.progress() as progress:
        checked = reportgen.check(config, data, progress=progress)
    if csv:
        sys.stdout.buffer.write(checked.to_csv().encode())
    else:
        screen.show_checked(checked)
    screen.show_notices(f"A build would stop. {problem.with_choices()}" for problem in checked.problems)


@app.command(epilog="Example: reportgen verify brief.pdf --data shopify.csv google.csv")
def verify(
    pdf: Annotated[Path, typer.Argument(metavar="PDF", help="A brief.pdf.")],
    more_data: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="")] = None,
    data: Annotated[
        list[Path] | None, typer.Option(metavar="FILE...", help="The files that it was built from.")
    ] = None,
) -> None:
    """Check a PDF against its stored figures and the data."""
    from reportgen.cli import screen
    from reportgen.cli.verdict import show_verdict

    with screen.progress() as progress:
        verdict = reportgen.verify(pdf, [*(data or []), *(more_data or [])], progress=progress)
    show_verdict(verdict)
    if not verdict.passed:
        raise typer.Exit(1)


@with_stack_room
def run() -> None:
    # The matrices are small, and the cores are better used by the worker processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # statsmodels loads its optional parser of formulas if it can. We write no formulas, so it is marked as absent.
    sys.modules.setdefault("formulaic", None)  # type: ignore[arg-type]
    gc.set_threshold(*RARE_COLLECTION)
    keep_freed_memory()
    for stream in (sys.stdout, sys.stderr):
        _keep_every_letter(stream)
    try:
        with quick_exit(), quiet_ctrl_c(), machine_failures_explained():
            app(prog_name="reportgen")
    except ReportError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)


def _keep_every_letter(stream: Any) -> None:
    """Windows gives redirected output a code page that lacks most of the world's letters."""
    is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
    stream.reconfigure(encoding=stream.encoding if is_chosen else "utf-8", errors="replace")

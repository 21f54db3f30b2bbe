"""What the commands print. Results go to stdout; progress and notices go to stderr."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from reportgen.cli.next_command import next_command
from reportgen.config.names import printable
from reportgen.problems import Problem

if TYPE_CHECKING:
    from reportgen.api.batch import BatchWritten
    from reportgen.api.check import Checked, TableSummary
    from reportgen.api.init import Initialised
    from reportgen.api.single import Written

QUIET_SECONDS = 0.5  # quicker work shows no bar
LEDGER_LABEL_WIDTH = 42


def say(text: str = "", indent: int = 0) -> None:
    print(" " * indent + printable(text))


@contextmanager
def progress() -> Iterator[Callable[[str, float], None]]:
    started: dict[str, float] = {}
    tasks: dict[str, Any] = {}
    bars: list[Any] = []

    def update(name: str, share: float) -> None:
        if name not in tasks and (
            share >= 1 or time.monotonic() - started.setdefault(name, time.monotonic()) < QUIET_SECONDS
        ):
            return
        if not bars:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

            columns = (
                TextColumn("{task.description}", markup=False),
                BarColumn(),
                TaskProgressColumn(),
                TimeRemainingColumn(),
            )
            bars.append(stack.enter_context(Progress(*columns, console=Console(stderr=True), refresh_per_second=4)))
        if name not in tasks:
            tasks[name] = bars[0].add_task(printable(name), total=1)
        bars[0].update(tasks[name], completed=share)

    with ExitStack() as stack:
        yield update


def show_brief(written: "Written") -> None:
    say(written.headline)
    for finding in written.figures.findings:
        say(f"{finding.severity}: {finding.title}. {finding.message}", 2)
    say()
    if written.earlier:
        say(f"The earlier build was moved to {written.earlier}")
    for name in written.outputs.files:
        say(str(written.folder / name))
    show_notices(written.outputs.notices)


def show_batch(batch: "BatchWritten") -> None:
    from reportgen.document.request import headline

    for figures in batch.briefs.values():
        say(f"{figures.about.group}: {headline(figures)}")
        for finding in (finding for finding in figures.findings if finding.severity == "warning"):
            say(f"warning: {finding.title}. {finding.message}", 2)
    if batch.briefs:
        say()
        say(str(batch.folder / "index.html"))
    show_notices(batch.notices)


def show_notices(notices: Iterable[str]) -> None:
    for notice in dict.fromkeys(notices):
        print(notice, file=sys.stderr)


def show_started(started: "Initialised") -> None:
    for guess in started.guesses:
        say(str(guess))
    for doubt in started.doubts:
        say(f"Doubt: {doubt}")
    say()
    say(f"Wrote {' and '.join(map(str, started.files))}.")


def show_next_step(started: "Initialised", problems: Sequence[Problem]) -> None:
    config = str(started.config)
    if problems:
        next_step = "Before it builds, settle this:"
    elif started.doubts:
        next_step = f"Next: settle the doubts, which are marked in the config, and run {next_command('check', config)}"
    else:
        next_step = f"Next: {next_command('build', config)}"
    for line in next_step.splitlines():
        say(line)


def show_checked(checked: "Checked") -> None:
    for group, table in checked.tables.items():
        if group:
            say(f"== {group}")
        _show_sources(table)
        _show_ledger(table)
        _show_totals(table)


def _show_sources(table: "TableSummary") -> None:
    for file in table.files:
        say(
            f"{file.name}: {file.rows:,} data rows"
            + (f", of which {file.filtered:,} were not asked for" if file.filtered else "")
        )
        for aside in file.set_aside:
            say(f"set aside: {aside}", 2)
    for row in table.left_out[:20]:
        say(f"Left out, for a blank cell: {row.where}")
    for note in table.notes:
        say(note)
    say()


def _show_ledger(table: "TableSummary") -> None:
    for balance in table.ledger:
        lines = [("in the file", balance.total)]
        lines += [(f"less {entry.label}", -entry.amount) for entry in balance.set_aside]
        lines += [(f"from {entry.label}", entry.amount) for entry in balance.added]
        say(f"{balance.source}, {balance.heading}, read as {', '.join(balance.columns)}")
        lines.append(("counted", balance.counted))
        width = max(LEDGER_LABEL_WIDTH, *(len(label) for label, _ in lines))
        for label, amount in lines:
            say(f"{label:<{width}}{amount:>20,.2f}", 2)
    say()


def _show_totals(table: "TableSummary") -> None:
    say(f"{table.rows_read:,} rows read, {table.rows_usable:,} usable")
    if table.grain:
        say(f"By {table.grain}, {table.first} to {table.last}. Period to report: {table.period or 'all'}")
    if gaps := [str(day) for day in table.gaps]:
        say(f"No outcome for: {', '.join(gaps[:12])}{' and more' if gaps[12:] else ''}")
    width = max(map(len, table.columns))
    for name, column in table.columns.items():
        if column.total is not None:
            summary = f"total {column.total:>20,.2f}" + (f"  × {column.scale:,.12g}" if column.scale != 1 else "")
        else:
            summary = f"{column.categories} categories" if column.mean is None else f"mean  {column.mean:>20,.2f}"
        say(f"{name:<{width}}  {summary}", 2)

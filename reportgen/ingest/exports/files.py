"""This module reads one file into tallies, with real dates and under the config's names for its columns."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.names import fold
from reportgen.ingest.exports.file_dates import with_dates
from reportgen.ingest.exports.layout import Layout, Request, find_layout
from reportgen.ingest.exports.refunded_tax import RefundedTax
from reportgen.ingest.exports.repeats import Repeats
from reportgen.ingest.exports.scan import Scan
from reportgen.ingest.exports.stated_days import stated_days
from reportgen.ingest.exports.tallies import PIVOT_VALUES, field
from reportgen.ingest.exports.totals import Sorted, sort_rows
from reportgen.ingest.questions import answers, at_stake
from reportgen.ingest.readers.across import AMOUNTS, DATES, SUMMARY, turned
from reportgen.ingest.readers.frames import FrameSheet
from reportgen.ingest.readers.opening import open_sheets
from reportgen.ingest.readers.sheet import Progress, Sheet
from reportgen.problems import DataError, Place, Problem, quote
from reportgen.schema.ledger import Fate, SetAside
from reportgen.wording import say

LINES_SHOWN = 12
DITTO = ('"', "''", "〃", "”", "ditto", "Ditto")


@dataclass(frozen=True)
class FileRows:
    layout: Layout
    tallies: pd.DataFrame  # as in Scan, with real dates
    path: Path | None  # None for a DataFrame
    set_aside: tuple[SetAside, ...]
    totals: dict[str, float]  # of every row, by amount
    taken_out: dict[tuple[Fate, str], float]  # what is in the totals but in no tally, by fate and amount
    signs: dict[int, set[str]]  # the currency signs in each column's cells
    filter_values: dict[str, set[str]]  # some of those under each heading of `where`, folded
    matched: set[tuple[str, str]]  # the folded heading, and the value or pattern of `where`
    owners: dict[str, set[str]]  # some of the accounts and campaigns, by folded heading
    order_numbers: Array  # as in Scan
    notes: tuple[str, ...]
    stated_days: tuple[date, ...]  # the first and last that a platform says it reports, if it does
    refunded_tax: RefundedTax | None = None  # a database does not report it

    @cached_property
    def sha256(self) -> str | None:
        return fingerprint(self.path) if self.path else None

    @property
    def name(self) -> str:
        return self.layout.sheet.name

    def cell(self, line: int, name: str) -> Place:
        places = self.layout.amounts | self.layout.controls
        return self.layout.cell(line, places.get(name, places.get(PIVOT_VALUES, 0)))


def read_file(file: Path | pd.DataFrame, request: Request, progress: Progress | None) -> FileRows:
    path = None if isinstance(file, pd.DataFrame) else file
    sheets: list[Sheet] = open_sheets(path, request.source.sheet, request.locale) if path else [FrameSheet(file)]
    if request.across:
        sheets = turned(sheets, request.across, request.locale)
    layout = find_layout(sheets, request, path.name if path else FrameSheet.name)
    layout.sheet.keeps_times = bool(request.timezone)
    scan, duplicates = _scan_once_each(layout, request, progress)
    if scan.labels and not request.is_clean and (halves := scan.labels.likely_subtotals()):
        scan = Scan(layout, request, progress, duplicates, halves=halves)
    rows = sort_rows(scan, request)
    if not len(rows.data):
        raise DataError(*rows.problems or [Problem("empty_file.header", layout.sheet.file)])
    if layout.date is not None:
        rows.data = with_dates(rows.data, layout, request, rows.problems)
        if unclear := scan.keys.clocks[layout.date].unclear_order:
            choices = answers("ambiguous_date", request.locale_key, "en_GB", "en_US")
            rows.problems.append(Problem("ambiguous_date.stamp", layout.sheet.file, choices, text=unclear))
    if problems := rows.problems + unnamed_rows(rows.data, layout):
        raise DataError(*problems)

    rows.put_aside("repeated row", duplicates.lines.tolist() if duplicates else [])
    headings = [fold(heading) for heading in layout.headings]
    return FileRows(
        layout=layout,
        tallies=rows.data.drop(columns="label"),
        path=path,
        set_aside=_set_aside(rows, layout),
        totals=scan.totals,
        taken_out=rows.amounts | {(Fate.DUPLICATE, name): amount for name, amount in scan.duplicated.items()},
        signs=scan.numbers.currencies,
        filter_values={headings[at]: values for at, values in scan.keys.seen.items()},
        matched={(headings[at], pattern) for at, pattern in scan.keys.matched},
        owners={headings[at]: names - {""} for at, names in scan.labels.owners.items()} if scan.labels else {},
        order_numbers=np.concatenate(scan.order_numbers),
        notes=tuple(_notes(scan, request)),
        stated_days=stated_days(layout, rows.data["date"], request.locale) if request.date else (),
        refunded_tax=scan.numbers.refunded_tax,
    )


def fingerprint(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _scan_once_each(layout: Layout, request: Request, progress: Progress | None) -> tuple[Scan, Repeats | None]:
    """Return a scan of the file without its repeated rows, and those rows."""
    scan, answer = Scan(layout, request, progress), request.source.duplicates
    if answer == "keep" or request.is_clean or not len(scan.tallies) or not layout.amounts:
        return scan, None
    restated = scan.restated.repeats()
    pasted = None if restated and restated.code == "synced_again" else _pasted(scan)
    if pasted and scan.prints.is_sample:
        pasted = _pasted(Scan(layout, request, progress, sample=False))
    repeats = max(filter(None, [pasted, restated]), key=lambda each: len(each.lines), default=None)
    if not repeats:
        return scan, None
    if answer == "drop":
        return Scan(layout, request, progress, duplicates=repeats), repeats
    sheet = layout.sheet
    choices = answers(repeats.code, (*request.key, "duplicates"), "drop", "keep")
    facts = at_stake(sheet.mention(repeats.lines), len(repeats.lines), repeats.amount)
    original = f"{sheet.line_word} {sheet.row_of(repeats.original)}"
    raise DataError(Problem(repeats.code, sheet.place(repeats.lines[0]), choices, original=original, **facts))


def _pasted(scan: Scan) -> Repeats | None:
    tallies = scan.tallies
    if "date" not in tallies or scan.prints.is_sample:
        return scan.prints.repeats(is_dated="date" in tallies, entries=0)
    amounts = field(tallies, "sum", scan.amounts).sum(axis=1)
    with_money = (tallies["fate"] == Fate.COUNTED).to_numpy() & (amounts != 0)
    keys = [key for key in ("date", "group", "name", "item") if key in tallies]
    entries = len(tallies.loc[with_money, keys].drop_duplicates())
    has_few_prices = len(np.unique(amounts)) < entries / 2
    return scan.prints.repeats(is_dated=True, entries=0 if has_few_prices else entries)


def unnamed_rows(tallies: pd.DataFrame, layout: Layout) -> list[Problem]:
    if layout.pivot is None:
        return []
    is_unnamed = tallies["name"].isin(("", *DITTO)) & (tallies["fate"] == Fate.COUNTED) & (tallies["doubt"] == "")
    unnamed = tallies.loc[is_unnamed, ["line", "name"]][:LINES_SHOWN].to_numpy()
    return [
        Problem("blank_cell.ditto" if name else "blank_cell", layout.cell(at, layout.pivot)) for at, name in unnamed
    ]


def _set_aside(rows: Sorted, layout: Layout) -> tuple[SetAside, ...]:
    sheet = layout.sheet
    titles = [at + 1 for at, row in enumerate(sheet.head[: layout.header]) if "".join(row).strip()]
    by_kind = {"title": titles} | {
        kind: sorted(set(map(sheet.row_of, lines))) for kind, lines in rows.set_aside.items()
    }
    return tuple(SetAside(kind, len(lines), tuple(lines[:LINES_SHOWN])) for kind, lines in by_kind.items() if lines)


def _notes(scan: Scan, request: Request) -> Iterator[str]:
    source = scan.layout.sheet.name
    if scan.numbers.dashes:
        yield say("ledger.note.dashes", source=source)
    if any(clock.is_counted_in_utc for clock in scan.keys.clocks.values()):
        yield say("ledger.note.utc", source=source)
    if scan.further_lines:
        yield say("ledger.note.order_lines", source=source)
    headings = [heading for heading in scan.layout.headings if heading not in (DATES, AMOUNTS, request.across)]
    if request.across and (summaries := list(filter(SUMMARY.search, headings))):
        yield say("ledger.note.undated_columns", source=source, headings=", ".join(map(quote, summaries[:LINES_SHOWN])))

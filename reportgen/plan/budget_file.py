"""Read the approved budget from a spreadsheet that has a row for each month, quarter or year."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from pathlib import Path

import numpy as np

from reportgen.config.approved_budget import BudgetFile
from reportgen.config.currencies import meanings, sign_in_heading
from reportgen.config.exports import unit_in_heading
from reportgen.config.headings import says
from reportgen.config.load import Settings
from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.config.sources import Source
from reportgen.ingest.exports.columns import NumberReader
from reportgen.ingest.exports.dates import likely_orders, names_a_month, readings_of
from reportgen.ingest.exports.files import fingerprint
from reportgen.ingest.exports.layout import Layout, Request, find_layout
from reportgen.ingest.readers.across import AMOUNTS, DATES, turned
from reportgen.ingest.readers.opening import open_sheets
from reportgen.periods import DAY, Period, month_start, period_name
from reportgen.problems import Change, Choice, DataError, Problem, suggest
from reportgen.schema.budget import Approval, Approvals

MOST_ROWS = 20_000
# The names that the columns are read under. A channel's own column is read under its label, and no label is blank.
OUTCOME, SPEND = "", " "
CELL = "  "  # any amount of a table that has its months across


@dataclass(frozen=True)
class _BudgetRow:
    line: int
    period: str
    channel: str | None
    amounts: dict[str, float]  # without its blank cells


def read_budget_file(path: Path, keys: BudgetFile, settings: Settings) -> Approvals:
    locale = keys.locale or settings.config.locale
    spend = keys.spend if isinstance(keys.spend, dict) else {SPEND: keys.spend}
    wanted = {name: heading for name, heading in ({OUTCOME: keys.outcome} | spend).items() if heading}
    sheets = open_sheets(path, keys.sheet, locale)
    request = Request(
        origin=str(settings.where("approved_budget")),
        key=settings.where("approved_budget").key,
        source=Source(file=keys.file),
        amounts={CELL: AMOUNTS} if keys.across else {**wanted},
        date=[keys.date or DATES],
        pivot=keys.across or keys.channel,
        locale=locale,
    )
    layout = find_layout(turned(sheets, keys.across, locale) if keys.across else sheets, request, path.name)
    rows = _rows(layout, request, settings.config)
    rows = [row for row in rows if fold(row.channel or "") not in map(fold, keys.unless)]
    if keys.across:
        rows = _gathered(rows, wanted, layout, settings)
    if not rows:
        raise DataError(Problem("budget_file_empty", layout.sheet.file))

    units = {
        name: unit_in_heading(wanted.get(name, "") + " " + (keys.across or ""))
        for name in (*wanted, SPEND, *settings.config.channels)
    }
    factors = {name: unit[1] if unit else 1 for name, unit in units.items()}
    by_period: dict[Period, dict[str, float]] = defaultdict(dict)
    for row, period in zip(rows, _periods(rows, layout, locale, settings.config.fiscal_year_start), strict=True):
        for name, amount in row.amounts.items():
            key = _label(row, layout, settings) if name == SPEND and row.channel is not None else name
            if key in by_period[period]:
                raise DataError(Problem("budget_period_twice.file", layout.sheet.place(row.line), period=period.label))
            by_period[period][key] = amount * (keys.scale or factors[name])
    entries = [
        Approval(period.first, period.last, amounts.pop(OUTCOME, None), amounts.pop(SPEND, None), amounts)
        for period, amounts in by_period.items()
    ]
    return Approvals(tuple(entries), path.name, fingerprint(path))


def _rows(layout: Layout, request: Request, config: Config) -> list[_BudgetRow]:
    """Return the rows that hold an amount, without those that are labelled as a total."""
    assert layout.date is not None
    reader, rows = NumberReader(layout, request), []
    for block in layout.sheet.batches(layout.header, layout.used):
        if len(block.lines) and layout.sheet.row_of(block.lines[-1]) > MOST_ROWS:
            raise DataError(Problem("budget_file_too_long", layout.sheet.file, most=MOST_ROWS))
        every_row = np.ones(len(block.lines), bool)
        columns = {name: reader.read(block, at, False, every_row) for name, at in layout.amounts.items()}
        for row, line in enumerate(block.lines.tolist()):
            cells = block.cells(row)
            period, channel = cells[layout.date], None if layout.pivot is None else cells[layout.pivot]
            if says(period, "total"):
                continue
            for name, at in layout.amounts.items():
                if columns[name].unreadable[row] or columns[name].values[row] < 0:
                    raise DataError(Problem("budget_not_an_amount", layout.cell(line, at), text=cells[at]))
            amounts = {name: float(each.values[row]) for name, each in columns.items() if each.values[row] >= 0}
            if channel and says(channel, "total") and fold(channel) not in map(fold, config.channels):
                amounts.pop(SPEND, None)
            if amounts and (period or channel):  # a row of amounts with no label at all is a total
                rows.append(_BudgetRow(line, period, channel, amounts))
    for at in layout.amounts.values():
        signs = {*reader.currencies.get(at, ()), sign_in_heading(layout.headings[at])}
        if others := sorted(
            sign for sign in signs if sign and config.currency and config.currency not in meanings(sign)
        ):
            place = layout.cell(layout.header + 1, at)
            raise DataError(Problem("budget_other_currency", place, theirs=others[0], ours=config.currency))
    return rows


def _gathered(cells: list[_BudgetRow], wanted: dict[str, str], layout: Layout, settings: Settings) -> list[_BudgetRow]:
    """Return a row for each month of a table that has its months across. `wanted` gives the row of each amount."""
    present = {fold(cell.channel or ""): cell.channel or "" for cell in cells}
    for name in (name for name in wanted.values() if fold(name) not in present):
        raise layout.sheet.refuse("budget_has_no_row", name=name, suggestion=suggest(name, present.values(), "rows"))
    names = {fold(row): name for name, row in wanted.items()}
    others = [cell for cell in cells if cell.channel and cell.amounts[CELL] and not says(cell.channel, "total")]
    others = [cell for cell in others if fold(cell.channel or "") not in names and SPEND not in wanted]
    is_by_channel = bool(wanted.keys() - {OUTCOME})
    for cell in others:
        names[fold(cell.channel or "")] = _label(cell, layout, settings, wanted) if is_by_channel else SPEND
    months: dict[str, _BudgetRow] = {}
    for cell in cells:
        if (key := names.get(fold(cell.channel or ""))) is not None:
            amounts = months.setdefault(cell.period, _BudgetRow(cell.line, cell.period, None, {})).amounts
            amounts[key] = amounts.get(key, 0) + cell.amounts[CELL]
    return list(months.values())


def _label(row: _BudgetRow, layout: Layout, settings: Settings, mapped: dict[str, str] | None = None) -> str:
    """Return the channel that a row names. With months across, `mapped` holds the channels that already have a row."""
    labels = {fold(label): label for label in settings.config.channels}
    name = row.channel or ""
    if fold(name) not in labels:
        hint = suggest(name, labels.values(), "channels")
        key = settings.where("approved_budget").key
        free = [label for label in labels.values() if mapped is not None and label not in mapped]
        choices = [Choice.of("budget_row.is", Change("set", (*key, "spend", each), name), label=each) for each in free]
        choices.append(Choice.of("budget_row.leave", Change("add", (*key, "unless"), name)))
        place = layout.sheet.place(row.line)
        raise DataError(Problem("budget_unknown_channel", place, choices, name=name, suggestion=hint))
    return labels[fold(name)]


def _periods(rows: list[_BudgetRow], layout: Layout, locale: str | None, fiscal_start: int) -> list[Period]:
    """Return each row's period. A cell may name it, as 2026-Q3 and Jul 2026 do, or be its first or last day."""
    assert layout.date is not None
    readings = {row.period: readings_of(row.period, locale) for row in rows if not period_name(row.period)}
    # A budget's dates are the ends of months, which settles whether 01/07/2026 is in July.
    readings = {text: {order: day for order, day in days.items() if _is_an_end(day)} for text, days in readings.items()}
    order = likely_orders(filter(None, readings.values()), locale)[0] if any(readings.values()) else ""
    days = {text: each[order] for text, each in readings.items() if order in each}
    months = _months_a_row([day for text, day in days.items() if not names_a_month(text, day)], layout)

    periods = []
    for row in rows:
        if name := period_name(row.period):
            periods.append(Period.named(name, fiscal_start))
            continue
        day = days.get(row.period)
        length = 1 if day and names_a_month(row.period, day) else months
        if not day or not length:
            raise DataError(Problem("not_a_budget_period", layout.cell(row.line, layout.date), value=row.period))
        first = day if day.day == 1 else month_start(day, 1 - length)
        periods.append(Period.spanning(first, length, fiscal_start))
    return periods


def _is_an_end(day: date) -> bool:
    return day.day == 1 or (day + DAY).day == 1


def _months_a_row(days: list[date], layout: Layout) -> int | None:
    """Return how many months a row that has a plain date stands for, by its heading or else by the dates' spacing."""
    heading = layout.headings[layout.date or 0]
    if says(heading, "month"):
        return 1
    months = sorted({12 * day.year + day.month for day in days})
    spacing = min((later - earlier for earlier, later in pairwise(months)), default=None)
    return spacing if spacing in (1, 3, 12) else None

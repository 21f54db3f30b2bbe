"""What a reader should know about the data itself."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from reportgen.arrays import Array
from reportgen.brief.figures import Finding, Tie
from reportgen.config.models import Config
from reportgen.data.table import Table
from reportgen.dataset.dataset import Dataset
from reportgen.formats import Formats, counted, listing
from reportgen.periods import DAY

MOST_UNCLAIMED = 0.01  # of the period's spend


def data_findings(
    table: Table, dataset: Dataset, ties: tuple[Tie, ...], config: Config, fmt: Formats
) -> Iterator[Finding]:
    yield from _ledger(ties, fmt)
    yield from _rows_left_out(table, dataset, config, fmt)
    yield from _gaps(table, dataset)
    yield from _unclaimed(table, dataset, config, fmt)
    yield from _oddities(dataset, fmt)
    for label, spend in zip(dataset.labels, dataset.cost.T, strict=True):
        if (credits := spend < 0).any():
            yield Finding(
                "negative_spend",
                "note",
                label,
                f"{label} has negative spend",
                f"{label} has negative spend in {counted(credits.sum(), 'row')}, {fmt.exact(spend[credits].sum())} in "
                "all. It is kept in the totals, and buys nothing in the model.",
                "If it is a credit note, move it to the date of the spend that it refunds.",
            )


def name_rows(dataset: Dataset, rows: Array | list[int]) -> str:
    calendar = dataset.calendar
    if not calendar:
        return f"data row{'s' * (len(rows) > 1)} {listing((str(row + 1) for row in rows), 8)}"
    dates = listing((f"{calendar.date_of(int(row))}" for row in rows), 8)
    return f"the {calendar.grain}{'s' * (len(rows) > 1)} dated {dates}"


def _ledger(ties: tuple[Tie, ...], fmt: Formats) -> Iterator[Finding]:
    for tie in ties:
        if tie.status == "agrees":
            continue
        name, kind = (f"{tie.channel} spend", "money") if tie.channel else (f"the total of {fmt.noun}", "outcome")
        message = (
            f"In the data, {name} is {fmt.exact(tie.data, kind)}, {'above' if tie.difference > 0 else 'below'} "
            f"the ledger's {fmt.exact(tie.ledger, kind)}."
        )
        if tie.timing:
            message += f" Rows that straddle the period's ends could explain up to {fmt.estimate(tie.timing, kind)}."
        by_timing = tie.status == "timing"
        yield Finding(
            "ledger_mismatch",
            "note" if by_timing else "warning",
            tie.channel,
            "The data differs from the ledger",
            message,
            "Use daily data to tie out exactly." if by_timing else "Look for fees, tax, refunds or a missing account.",
        )


def _unclaimed(table: Table, dataset: Dataset, config: Config, fmt: Formats) -> Iterator[Finding]:
    window = dataset.reported
    first, last = window.start or date.min, window.end or date.max
    amounts = [(each, each.between(first, last) * config.spend_scale) for each in table.unclaimed]
    total = sum(amount for _, amount in amounts)
    if total <= MOST_UNCLAIMED * window.cost.sum():
        return
    places = [
        f"{fmt.exact(amount)} in {each.source} with a blank under {listing(each.headings, joiner='or')}"
        if each.kind == "blank_filter"
        else f"{fmt.exact(amount)} in {each.source} under {each.name or 'other names'}"
        for each, amount in sorted(amounts, key=lambda pair: -pair[1])
        if amount > 0
    ]
    yield Finding(
        "unclaimed_spend",
        "warning",
        None,
        f"{fmt.exact(total)} of spend is in no channel",
        f"In this period the files hold {listing(places, 4)}. If a channel was renamed, it only seems to have stopped.",
        "Add it to a channel, with pivot.into or by filling in the blanks. If it is not ours, remove it with where.",
    )


def _oddities(dataset: Dataset, fmt: Formats) -> Iterator[Finding]:
    for row, share in dataset.part_rows.items() if not dataset.days else ():
        yield Finding(
            "part_row",
            "warning" if row in dataset.reported.rows else "note",
            None,
            f"The {'last' if row else 'first'} row looks incomplete",
            f"In {name_rows(dataset, [row])}, {fmt.noun} came to {fmt.percent(share)} of usual and spend fell too, as "
            "if days are missing. The row is in the totals, and out of the fit.",
            "Download it again once all its days are in.",
        )
    for odd in dataset.odd_values:
        label = None if odd.channel is None else dataset.labels[odd.channel]
        name, kind = (f"{label} spend", "money") if label else (fmt.noun, "outcome")
        yield Finding(
            "odd_value",
            "warning",
            label,
            f"One value of {name} looks wrong",
            f"In {name_rows(dataset, [odd.row])}, {name} is {fmt.exact(odd.value, kind)}, against a usual "
            f"{fmt.estimate(odd.usual, kind)}. It is in the totals but not the fit, and does not set the budget.",
            "Check the cell for a typing error.",
        )


def _rows_left_out(table: Table, dataset: Dataset, config: Config, fmt: Formats) -> Iterator[Finding]:
    last = dataset.period.last if dataset.period else None
    if blanks := [row for row in table.left_out if not (last and row.day and row.day > last)]:
        places = "; ".join(row.where for row in blanks[:5]) + ("; and more" if len(blanks) > 5 else "")
        yield Finding(
            "rows_left_out",
            "warning",
            None,
            f"{counted(len(blanks), 'row')} left out",
            f"Left out of every fit and total, for a blank cell: {counted(len(blanks), 'row')} ({places}).",
            "Fill in the cells if the figures are known.",
        )
    known = ~np.isnan(dataset.outcome)
    for name, values in dataset.controls.items():
        unknown = np.isnan(values) if values.dtype.kind == "f" else np.array([not isinstance(v, str) for v in values])
        if len(rows := np.flatnonzero(unknown & known)):
            yield Finding(
                "rows_left_out",
                "warning",
                None,
                f"{counted(len(rows), 'row')} with no {name}",
                f"{name} has no value in {name_rows(dataset, rows)}. Such rows are out of the fit but in the totals.",
                f"Fill in {name}, with 0 if a blank means none.",
            )
    for exclusion in config.exclude:
        if not last or exclusion.first <= last:
            reason = f" ({exclusion.reason})" if exclusion.reason else ""
            yield Finding(
                "excluded",
                "note",
                None,
                "Dates were kept out of the fit",
                f"{fmt.day(exclusion.first)} to {fmt.day(exclusion.last)} is out of the fit but in the totals{reason}.",
                "Nothing, if the reason holds.",
            )


def _gaps(table: Table, dataset: Dataset) -> Iterator[Finding]:
    calendar = dataset.calendar
    if not calendar:
        return
    period = range(len(dataset))
    if dataset.period:
        rows = dataset.span(dataset.period)[0]
        period = range(int(rows[0]), int(rows[-1]) + 1)
    if dataset.days and dataset.period and dataset.reported.start == dataset.period.first:
        period = range(max(period.start, 0), period.stop)  # the part week before the first row has its days
    explained = {calendar.row_on_or_before(row.day) for row in table.left_out if row.day}
    missing = {
        *np.flatnonzero(np.isnan(dataset.outcome)).tolist(),
        *range(period.start, 0),
        *range(len(dataset), period.stop),
    }
    if dataset.days and dataset.period and dataset.reported.end != dataset.period.last:
        missing.add(calendar.row_holding((dataset.reported.end or dataset.period.first) + DAY))
    if gaps := sorted(missing - explained):
        inside = sum(row in period for row in gaps)
        effect = (
            f"The period's totals are short by {counted(inside, calendar.grain)}." if inside else "The period is whole."
        )
        yield Finding(
            "date_gap",
            "warning" if inside else "note",
            None,
            f"{counted(len(gaps), calendar.grain)} missing",
            f"There is no data for {name_rows(dataset, gaps)}. {effect} Across a gap, carry-over is worked out "
            "as if spend was at its usual level.",
            "Add the missing rows.",
        )

"""These findings tell the reader about the data itself, such as gaps, odd values and differences from the ledger."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from reportgen.config.models import Config
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.reported_period import is_unfinished
from reportgen.findings.finding import finding, name_rows
from reportgen.formats import Formats, counted, listing
from reportgen.ingest.table import CleanTable
from reportgen.periods import DAY, Period
from reportgen.schema.figures import Finding, Tie
from reportgen.wording import say

MOST_UNCLAIMED = 0.01  # of the period's spend
MOST_PLACES = 5


def data_findings(
    table: CleanTable, dataset: Dataset, ties: tuple[Tie, ...], config: Config, fmt: Formats
) -> Iterator[Finding]:
    yield from _ledger(ties, fmt)
    yield from _rows_left_out(table, dataset, config, fmt)
    yield from _gaps(table, dataset, config)
    yield from _unclaimed(table, dataset, config, fmt)
    yield from _oddities(dataset, fmt)
    yield from _credit_notes(dataset, fmt)


def _credit_notes(dataset: Dataset, fmt: Formats) -> Iterator[Finding]:
    for label, spend in zip(dataset.labels, dataset.cost.T, strict=True):
        credits = spend[spend < 0]
        if len(credits):
            rows = counted(len(credits), "row")
            yield finding("negative_spend", "note", label, rows=rows, amount=fmt.exact(credits.sum()))


def _ledger(ties: tuple[Tie, ...], fmt: Formats) -> Iterator[Finding]:
    for tie in ties:
        if tie.status == "agrees":
            continue
        kind = "money" if tie.channel else "outcome"
        by_timing = tie.status == "timing"
        yield finding(
            "ledger_mismatch",
            "note" if by_timing else "warning",
            tie.channel,
            {"above": tie.difference > 0, "below": tie.difference <= 0, "straddle": tie.timing, "timing": by_timing},
            name=say(
                f"data_findings.phrase.{'spend_of' if tie.channel else 'total_of'}", channel=tie.channel, noun=fmt.noun
            ),
            data=fmt.exact(tie.data, kind),
            ledger=fmt.exact(tie.ledger, kind),
            timing=fmt.estimate(tie.timing, kind),
        )


def _unclaimed(table: CleanTable, dataset: Dataset, config: Config, fmt: Formats) -> Iterator[Finding]:
    window = dataset.reported
    first = window.start or date.min
    last = window.end or date.max
    amounts = [(each, each.between(first, last) * config.spend_scale) for each in table.unclaimed]
    total = sum(amount for _, amount in amounts)
    if total <= MOST_UNCLAIMED * window.cost.sum():
        return
    places = [
        say(
            "data_findings.phrase.blank_filter" if each.kind == "blank_filter" else "data_findings.phrase.unclaimed",
            amount=fmt.exact(amount),
            source=each.source,
            headings=listing(each.headings, joiner="or"),
            name=each.name or say("data_findings.phrase.other_names"),
        )
        for each, amount in sorted(amounts, key=lambda pair: -pair[1])
        if amount > 0
    ]
    yield finding("unclaimed_spend", "warning", amount=fmt.exact(total), places=listing(places, 4))


def _oddities(dataset: Dataset, fmt: Formats) -> Iterator[Finding]:
    for row, share in dataset.part_rows.items() if not dataset.days else ():
        yield finding(
            "part_row",
            "warning" if row in dataset.reported.rows else "note",
            cases={"first": not row, "last": row},
            rows=name_rows(dataset, [row]),
            noun=fmt.noun,
            share=fmt.percent(share),
        )
    for odd in dataset.odd_values:
        label = None if odd.channel is None else dataset.labels[odd.channel]
        kind = "money" if label else "outcome"
        yield finding(
            "odd_value",
            "warning",
            label,
            name=say("data_findings.phrase.spend_of", channel=label) if label else fmt.noun,
            rows=name_rows(dataset, [odd.row]),
            value=fmt.exact(odd.value, kind),
            usual=fmt.estimate(odd.usual, kind),
        )


def _rows_left_out(table: CleanTable, dataset: Dataset, config: Config, fmt: Formats) -> Iterator[Finding]:
    last = dataset.period.last if dataset.period else None
    if blanks := [row for row in table.left_out if not (last and row.day and row.day > last)]:
        places = "; ".join(str(row.where) for row in blanks[:MOST_PLACES])
        if len(blanks) > MOST_PLACES:
            places = say("data_findings.phrase.and_more", places=places)
        yield finding("rows_left_out", "warning", counted=counted(len(blanks), "row"), places=places)
    known = ~np.isnan(dataset.outcome)
    for name, values in dataset.controls.items():
        unknown = np.isnan(values) if values.dtype.kind == "f" else np.array([not isinstance(v, str) for v in values])
        if len(rows := np.flatnonzero(unknown & known)):
            yield finding(
                "rows_left_out",
                "warning",
                cases={"control": True},
                counted=counted(len(rows), "row"),
                name=name,
                rows=name_rows(dataset, rows),
            )
    for exclusion in config.exclude:
        if not last or exclusion.first <= last:
            yield finding(
                "excluded",
                "note",
                cases={"reason": exclusion.reason},
                first=fmt.day(exclusion.first),
                last=fmt.day(exclusion.last),
                reason=exclusion.reason or "",
            )


def _gaps(table: CleanTable, dataset: Dataset, config: Config) -> Iterator[Finding]:
    """Yield a finding about the rows that are missing, which is a warning if any of them is in the reported period."""
    calendar, period, reported = dataset.calendar, dataset.period, dataset.reported
    if not calendar:
        return
    if period and reported.end and is_unfinished(period, table, config):  # the days to come are not missing
        period = Period(period.first, min(reported.end, period.last))
    rows = range(len(dataset))
    if period:
        spanned = dataset.span(period)[0]
        rows = range(int(spanned[0]), int(spanned[-1]) + 1)
    if dataset.days and period and reported.start == period.first:
        rows = range(max(rows.start, 0), rows.stop)  # the part week before the first row has its days
    explained = {calendar.row_on_or_before(row.day) for row in table.left_out if row.day}
    missing = {
        *np.flatnonzero(np.isnan(dataset.outcome)).tolist(),
        *range(rows.start, 0),
        *range(len(dataset), rows.stop),
    }
    if dataset.days and period and reported.end != period.last:
        missing.add(calendar.row_holding((reported.end or period.first) + DAY))
    if gaps := sorted(missing - explained):
        inside = sum(row in rows for row in gaps)
        short = counted(inside, calendar.grain)
        if dataset.days and period:
            inside = period.days - len(dataset.days.between(period))
            short = counted(inside, "day")
        yield finding(
            "date_gap",
            "warning" if inside else "note",
            cases={"inside": inside, "outside": not inside},
            counted=counted(len(gaps), calendar.grain),
            rows=name_rows(dataset, gaps),
            short=short,
        )

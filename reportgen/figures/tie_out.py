"""Check the totals that page 1 prints against those in finance's ledger."""

from typing import Literal

import numpy as np

from reportgen.config.models import Config
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.spans import share_in_span
from reportgen.ingest.table import CleanTable
from reportgen.schema.figures import Tie

MOST_ROUNDING = 5e-4  # of a ledger figure, however many zeros it ends in


def tie_out(table: CleanTable, dataset: Dataset, config: Config) -> tuple[Tie, ...]:
    if not config.ledger:
        return ()
    window, ties = dataset.reported, []
    if config.ledger.outcome is not None:
        timing = _timing(table, dataset, config.outcome.column, config.outcome.scale)
        ties.append(_tie(None, config.ledger.outcome, window.outcome, dataset, timing))
    for (label, column), spend in zip(config.spend_columns.items(), window.cost.tolist(), strict=True):
        if label in config.ledger.spend:
            timing = _timing(table, dataset, column, config.spend_scale)
            ties.append(_tie(label, config.ledger.spend[label], spend, dataset, timing))
    return tuple(ties)


def _tie(channel: str | None, ledger: float, data: float, dataset: Dataset, timings: tuple[float, float]) -> Tie:
    zeros = len(f"{ledger:.0f}") - len(f"{ledger:.0f}".rstrip("0"))
    rounding = max(min(1, 0.005 * ledger), min(10**zeros / 2, MOST_ROUNDING * ledger))
    # Days that the rows add can explain only an excess, and days that they miss only a shortfall.
    added, missed = timings
    timing = added if data > ledger else missed
    status: Literal["agrees", "timing", "differs"]
    status = "agrees" if abs(data - ledger) <= rounding else "timing" if abs(data - ledger) <= timing else "differs"
    return Tie(channel, ledger, data, data - ledger, "days" if dataset.days else "rows", timing, status)


def _timing(table: CleanTable, dataset: Dataset, column: str, scale: float) -> tuple[float, float]:
    """Return the largest excess and shortfall that rows straddling the period's ends could explain."""
    if dataset.days and column not in table.shared_by_days:
        return 0.0, 0.0
    added, missed = _straddling(table, dataset, column)
    if dataset.days:  # its end weeks were shared evenly, and may have leaned either way
        added = missed = added + missed
    return added * scale, missed * scale


def _straddling(table: CleanTable, dataset: Dataset, column: str) -> tuple[float, float]:
    """Return, pro rata, what the period's rows hold of days outside it, and what other rows hold of days inside it."""
    period, calendar = dataset.period, table.calendar
    if not period or not calendar:
        return 0.0, 0.0
    rows, values = calendar.rows_in(period), np.abs(np.nan_to_num(table.frame[column].to_numpy()))
    added = missed = 0.0
    edges = np.unique([rows.start - 1, rows.start, rows.stop - 1, rows.stop])
    shares = share_in_span(calendar, edges, period.first, period.last)
    for row, inside in zip(edges.tolist(), shares.tolist(), strict=True):
        nearest = np.clip(row, 0, min(len(dataset), len(values)) - 1)  # it stands in for a row outside the data
        value = float(values[nearest])
        if row in rows:
            added += value * (1 - inside)
        else:
            missed += value * inside
    return added, missed

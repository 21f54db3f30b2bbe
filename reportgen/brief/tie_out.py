"""The data's totals against finance's."""

from typing import Literal

import numpy as np

from reportgen.brief.figures import Account, Tie
from reportgen.config.models import Config
from reportgen.data.table import Table
from reportgen.dataset.dataset import Dataset
from reportgen.periods import DAY

MOST_ROUNDING = 5e-4  # of a ledger figure, however many zeros it ends in


def tie_out(table: Table, dataset: Dataset, books: Account, config: Config) -> tuple[Tie, ...]:
    if not config.ledger:
        return ()
    entries: list[tuple[str | None, str, float, float, float]] = [
        (label, column, config.spend_scale, config.ledger.spend[label], books.spend[label])
        for label, column in config.spend_columns.items()
        if label in config.ledger.spend
    ]
    if config.ledger.outcome is not None:
        entries.insert(0, (None, config.outcome.column, config.outcome.scale, config.ledger.outcome, books.outcome))
    return tuple(_tie(table, dataset, *entry) for entry in entries)


def _tie(
    table: Table, dataset: Dataset, channel: str | None, column: str, scale: float, ledger: float, data: float
) -> Tie:
    def agrees(total: float) -> bool:
        zeros = len(f"{ledger:.0f}") - len(f"{ledger:.0f}".rstrip("0"))
        return abs(total - ledger) <= max(min(1, 0.005 * ledger), min(10**zeros / 2, MOST_ROUNDING * ledger))

    basis: Literal["days", "rows"] = "rows"
    timing, by_day = 0.0, _on_days(table, dataset, column)
    if by_day is not None and (agrees(by_day * scale) or not agrees(data)):
        basis, data = "days", by_day * scale
    elif by_day is None:
        # Days that the rows add can explain only an excess, and days that they miss only a shortfall.
        added, missed = _straddling(table, dataset, column)
        timing = scale * (added if data > ledger else missed)
    status: Literal["agrees", "timing", "differs"]
    status = "agrees" if agrees(data) else "timing" if abs(data - ledger) <= timing else "differs"
    return Tie(channel, ledger, data, data - ledger, basis, timing, status)


def _on_days(table: Table, dataset: Dataset, column: str) -> float | None:
    period = dataset.period
    if table.days is None or column not in table.days or not period:
        return None
    days = table.days[column].loc[str(period.first) : str(period.last)]
    return float(days.sum()) if days.count() == (period.last - period.first).days + 1 else None


def _straddling(table: Table, dataset: Dataset, column: str) -> tuple[float, float]:
    """Pro rata, the amounts on days that the period's rows add to it, and on days of it that they miss."""
    period, calendar = dataset.period, table.calendar
    if not period or not calendar:
        return 0.0, 0.0
    rows, values = calendar.rows_in(period), np.abs(np.nan_to_num(table.frame[column].to_numpy()))
    added = missed = 0.0
    for row in {rows.start - 1, rows.start, rows.stop - 1, rows.stop}:
        first, last = calendar.covers(range(row, row + 1))
        inside = max((min(last, period.last) - max(first, period.first) + DAY) / (last - first + DAY), 0)
        value = float(values[np.clip(row, 0, len(dataset) - 1)])  # the nearest row stands in for a later one
        added, missed = (added + value * (1 - inside), missed) if row in rows else (added, missed + value * inside)
    return added, missed

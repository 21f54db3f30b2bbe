"""This module lays each amount out by calendar day, and marks the days on which it is unknown.

Impressions, clicks, conversions, claims and the business's own measures are called metrics here. A gap in a metric
makes that metric unknown, and changes nothing else.
"""

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.models import Config
from reportgen.ingest.exports.repeats import run_lengths
from reportgen.ingest.exports.tallies import NO_LINE, days_of, figure
from reportgen.ingest.joining.part import Part
from reportgen.ingest.sources.coverage import LONG_GAP, Span, has_rows_on_most_days

UNTRACKED = 28  # days in a row with no figure, from a platform that leaves a zero blank


def amounts_by_day(parts: list[Part], unknown: list[list[Span]], days: Array, config: Config) -> dict[str, Array]:
    """Return each amount on each of these days, with NaN where it is unknown. `unknown` has each part's gaps."""
    amounts: dict[str, Array] = {}
    metrics = []
    for part, gaps in zip(parts, unknown, strict=True):
        tallies = part.counted_by_day()
        is_within = (days_of(tallies) >= days[0]) & (days_of(tallies) <= days[-1])
        tallies = tallies if is_within.all() else tallies[is_within]
        places = (days_of(tallies) - days[0]).astype(int)
        is_known = _within(days, (part.first, part.last)) | bool(part.source.keys.outside)
        for gap in gaps:
            is_known &= ~_within(days, gap)
        for name in (name for name in config.read_amounts if name in part.source.columns):
            sums = np.bincount(places, part.money.converted(tallies, name), len(days))
            amounts[name] = np.where(is_known, sums, np.nan) + amounts.get(name, 0)
            has_blank = np.bincount(places, has_gap(part, tallies, name), len(days)) > 0
            if name in part.source.metrics:
                is_written = np.bincount(places, figure(tallies, "count", name), len(days)) > 0
                metrics.append((part, name, has_blank, ~is_written))
            elif name == config.outcome.column or config.blank_spend != "zero":
                amounts[name][has_blank] = np.nan

    for part, name, has_blank, is_unwritten in metrics:
        is_gap = np.isnan(amounts[name]) | has_blank
        if spend := part.source.metrics[name]:
            has_spent = np.sum([amounts[column] for column in spend], axis=0) != 0
            shortest_gap = UNTRACKED if part.source.leaves_zeros_blank else 1
            is_gap = (is_gap | (run_lengths(is_unwritten) >= shortest_gap)) & has_spent
        elif part.source.keys.absent != "zero" and has_rows_on_most_days(part.source):
            is_gap |= run_lengths(is_unwritten & _within(days, (part.first, part.last))) >= LONG_GAP
        amounts[name] = np.where(is_gap, np.nan, np.nan_to_num(amounts[name]))
    return amounts


def has_gap(part: Part, tallies: pd.DataFrame, name: str) -> Array:
    """Return which tallies have a blank in this column that does not stand for zero."""
    is_zero = bool(part.source.metrics.get(name)) and part.source.leaves_zeros_blank
    return (figure(tallies, "blank", name) != NO_LINE) & (not is_zero)


def _within(days: Array, span: Span) -> Array:
    return (days >= np.datetime64(span[0])) & (days <= np.datetime64(span[1]))

"""This module defines the clean table, with the record of what was set aside to make it."""

import csv
import io
import math
import re
from dataclasses import dataclass, field, replace
from datetime import date
from typing import TYPE_CHECKING

import numpy as np

from reportgen.arrays import Array
from reportgen.config.models import Config
from reportgen.periods import Calendar, Period
from reportgen.problems import Place
from reportgen.schema.ledger import Balance, FileRecord, Unclaimed

if TYPE_CHECKING:
    import pandas as pd

FORMULA_START = r"[=+\-@\t\r]"
DAYS_FROM = "days from "
CAMPAIGN_METRICS = ("impressions", "clicks", "conversions", "reported")


@dataclass(frozen=True)
class LeftOut:
    where: Place
    column: str
    day: date | None


@dataclass(frozen=True)
class RegionDays:
    """This class holds each region's amounts as (region, day), from `first` on. An unknown amount is NaN."""

    first: date
    outcome: Array
    spend: dict[str, Array]


@dataclass(frozen=True)
class Regions:
    """This class holds each region's amounts. Every array is (region, row of the table)."""

    names: tuple[str, ...]
    outcome: Array
    spend: dict[str, Array]  # by channel label, for those whose files have regions
    impressions: dict[str, Array] = field(default_factory=dict)  # likewise, with NaN where not known
    # The controls and organic activity that differ between regions, by column. A category is 0 or 1, as "column=name".
    controls: dict[str, Array] = field(default_factory=dict)
    days: RegionDays | None = None  # if the table has days


@dataclass(frozen=True)
class Campaigns:
    """This class holds amounts by `channel`, `campaign` and `date`, in the table's units. An unknown amount is NaN.

    A date is a day if the table has `days`, and otherwise the date of one of its rows.
    """

    frame: "pd.DataFrame"

    @classmethod
    def of(cls, frame: "pd.DataFrame") -> "Campaigns":
        frame = frame.reindex(columns=["channel", "campaign", "date", "spend", *CAMPAIGN_METRICS])
        return cls(frame.astype({"channel": "category", "campaign": "category"}))

    def totals(self, first: date | None, last: date | None) -> "pd.DataFrame":
        """Return a row for each campaign with its sums between these dates. A sum over a gap is NaN."""
        rows = self._between(first, last).drop(columns="date").set_index(["channel", "campaign"])
        sums, gaps = (each.groupby(["channel", "campaign"], observed=True).sum() for each in (rows, rows.isna()))
        totals = sums.mask(gaps > 0).reset_index().astype({"channel": str, "campaign": str})
        return totals.sort_values(["channel", "campaign"], ignore_index=True)

    def to_csv(self, last: date | None) -> str:
        rows = self._between(None, last).astype({"channel": str, "campaign": str})
        rows = rows.sort_values(["channel", "campaign", "date"])
        names = {key: rows[key].astype("category").map(_cell) for key in ("channel", "campaign")}
        return rows.assign(**names).to_csv(index=False, lineterminator="\n")

    def _between(self, first: date | None, last: date | None) -> "pd.DataFrame":
        days = self.frame["date"].to_numpy().astype("datetime64[D]")
        return self.frame[(days >= np.datetime64(first or date.min)) & (days <= np.datetime64(last or date.max))]


@dataclass(frozen=True)
class CleanTable:
    """This class holds unscaled values under the config's column names. If it is dated, no date lacks a row.

    A row whose outcome is NaN is in no fit and no total, though any spend in it still carries over. In
    impressions, clicks, conversions, claims and measures, NaN means only that the figure is not known.
    """

    frame: "pd.DataFrame"
    calendar: Calendar | None
    rows_read: int
    files: tuple[FileRecord, ...]
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[str, ...] = ()
    days: "pd.DataFrame | None" = None  # amounts by calendar day, if the outcome was summed from days; NaN if unknown
    shared_by_days: frozenset[str] = frozenset()  # columns of `days` that come from weeks or months, spread evenly
    ledger: tuple[Balance, ...] = ()
    unclaimed: tuple[Unclaimed, ...] = ()
    parts: "pd.DataFrame | None" = None  # row for row with `frame`, the columns that were summed into its channels
    regions: Regions | None = None
    campaigns: Campaigns | None = None
    spend_currencies: dict[str, frozenset[str]] = field(default_factory=dict)  # by spend column, as its files have it
    spend_fees: dict[str, float] = field(default_factory=dict)  # by spend column, as a share
    summed_rows: dict[str, bytes] = field(default_factory=dict)  # what databases gave, by the name of its file

    def to_csv(self, config: Config, rows: int | None = None, group: str | None = None) -> str:
        """Return the table as CSV that the config can read back, with each channel's parts beside their sum."""
        frame = (self.frame if self.parts is None else self.frame.join(self.parts)).iloc[:rows]
        frame = frame[frame[config.amount_columns].notna().any(axis=1)]
        columns = {name: [_cell(value) for value in values.tolist()] for name, values in frame.items()}
        if self.calendar:
            columns = {config.date_column: [str(self.calendar.date_of(row)) for row in frame.index]} | columns
        if config.by and group:
            columns = {config.by: [_cell(group)] * len(frame)} | columns
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([map(_cell, columns), *zip(*columns.values(), strict=True)])
        return text.getvalue()

    def days_to_csv(self, last: date) -> str:
        assert self.days is not None
        return self.days.loc[: str(last)].to_csv(
            lineterminator="\n", header=[*map(_cell, self.days)], index_label="date"
        )

    def regions_to_csv(self, rows: int, period: Period | None = None) -> str:
        """Return CSV with a line for each region and amount, and a figure in it for each row of the table.

        The lines whose amount starts with "days from" have a figure for each day of `period` instead.
        """
        regions = self.regions
        assert regions
        amounts = {"outcome": regions.outcome} | _prefixed("spend:", regions.spend)
        amounts |= _prefixed("impressions:", regions.impressions) | _prefixed("control:", regions.controls)
        amounts = {amount: values[:, :rows] for amount, values in amounts.items()}
        if period and (days := regions.days):
            first = max(period.first, days.first)
            inside = slice((first - days.first).days, (period.last - days.first).days + 1)
            by_day = {"outcome": days.outcome} | _prefixed("spend:", days.spend)
            amounts |= {f"{DAYS_FROM}{first}:{amount}": values[:, inside] for amount, values in by_day.items()}
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["region", "amount", *map(self.calendar.date_of, range(rows))] if self.calendar else [])
        for amount, values in amounts.items():
            named = zip(regions.names, values.tolist(), strict=True)
            writer.writerows([_cell(name), amount, *figures] for name, figures in named)
        return text.getvalue()

    def with_regions(self, content: bytes) -> "CleanTable":
        """Return the table with the regions that `regions_to_csv` wrote."""
        _, *lines = csv.reader(io.StringIO(content.decode()))
        cells: dict[str, list[list[str]]] = {}
        for _, amount, *figures in lines:
            cells.setdefault(amount, []).append(figures)
        amounts = {amount: np.array(figures, float) for amount, figures in cells.items()}

        def under(prefix: str) -> dict[str, Array]:
            return {key.removeprefix(prefix): values for key, values in amounts.items() if key.startswith(prefix)}

        days = None
        if first := next(iter(under(DAYS_FROM)), "").partition(":")[0]:
            start = f"{DAYS_FROM}{first}:"
            days = RegionDays(date.fromisoformat(first), amounts[f"{start}outcome"], under(f"{start}spend:"))
        names = tuple(_text_of(line[0]) for line in lines[: len(amounts["outcome"])])
        regions = Regions(names, amounts["outcome"], under("spend:"), under("impressions:"), under("control:"), days)
        return replace(self, regions=regions)

    def with_campaigns(self, content: bytes) -> "CleanTable":
        """Return the table with the campaigns that `Campaigns.to_csv` wrote."""
        import pyarrow.csv

        types = {"channel": "string", "campaign": "string", "date": "timestamp[s]"}
        types |= dict.fromkeys(("spend", *CAMPAIGN_METRICS), "float64")
        options = pyarrow.csv.ConvertOptions(column_types=types)
        frame = pyarrow.csv.read_csv(io.BytesIO(content), convert_options=options).to_pandas()
        names = {key: frame[key].astype("category").map(_text_of) for key in ("channel", "campaign")}
        return replace(self, campaigns=Campaigns.of(frame.assign(**names)))

    def with_days(self, content: bytes, config: Config) -> "CleanTable":
        """Return the table with the days that `days_to_csv` wrote."""
        import pandas as pd

        days = pd.read_csv(io.BytesIO(content), index_col=0, engine="pyarrow")
        days.index = pd.DatetimeIndex(days.index)
        return replace(self, days=days.set_axis(config.amount_columns, axis="columns"))


def _prefixed(prefix: str, amounts: dict[str, Array]) -> dict[str, Array]:
    return {prefix + name: values for name, values in amounts.items()}


def _text_of(cell: str) -> str:
    """Return the text that `_cell` wrote."""
    return re.sub(f"^'(?={FORMULA_START})", "", cell)


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return f"'{value}" if re.match(FORMULA_START, value) else value  # or a spreadsheet would run it
    return "" if math.isnan(value) else _positional(float(value) + 0.0)


def _positional(value: float) -> str:
    """Return the shortest digits that give the value back, with no exponent. `repr` is the quick way for most."""
    text = repr(value)
    return np.format_float_positional(value, trim="-") if "e" in text else text.removesuffix(".0")

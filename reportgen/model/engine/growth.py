"""The rough course of the outcome, by which the base's columns and the channels' curves are scaled."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import isotonic_regression

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset
from reportgen.model.spec import FASTEST_GROWTH, LAUNCH_RISE, UNSTEADY

FEWEST_WEEKS = 4  # a weekday pattern needs this many
MARKED = 0.7  # a weekday pattern is marked if the quietest day is under this share of the busiest
CLOSED = 0.02  # the business is closed on a weekday that sells under this share of the average day
SMOOTHING_DAYS = 70


@dataclass(frozen=True)
class Growth:
    """This class is the outcome's course, from the outcome alone. It only scales columns, so it may be rough."""

    dataset: Dataset
    yearly: float  # in logs
    by_weekday: Array  # the outcome at a trend of 1, by row number modulo 7
    proportional: bool  # False for an outcome that is undated, or often zero or negative
    launch: Array | None = None  # the log trend up to the last fitted row, where no steady growth describes it

    @classmethod
    def of(cls, dataset: Dataset, scales: bool) -> "Growth":
        """Return the outcome's growth and weekday pattern, or a constant if the base is not to scale."""
        outcome, fitted = dataset.outcome, dataset.fitted
        days = np.bincount(fitted % 7, minlength=7)
        has_weekdays = scales and dataset.days_per_row == 1 and days.min() >= FEWEST_WEEKS
        is_open = np.ones(7, bool)
        if has_weekdays:
            sizes = np.abs(outcome[fitted])
            is_open = np.bincount(fitted % 7, sizes) / days > CLOSED * sizes.mean()
            fitted = fitted[is_open[fitted % 7]]
        is_positive = np.mean(outcome[fitted] > 0) >= 0.7 and np.mean(outcome[fitted] < 0) <= 0.02
        if not (scales and dataset.calendar and is_positive):
            return cls(dataset, 0.0, is_open * np.abs(outcome[fitted]).mean(), proportional=False)

        selling = fitted[outcome[fitted] > 0]
        yearly = _yearly_growth(dataset, selling)
        growth = cls(dataset, yearly, np.ones(7), proportional=True, launch=_launch(dataset, selling, yearly))
        detrended = outcome[fitted] / growth.trend(fitted)
        by_weekday = np.full(7, np.abs(detrended).mean())
        if has_weekdays:
            by_weekday = is_open * np.maximum(np.bincount(fitted % 7, detrended, 7) / days, CLOSED * by_weekday)
        return replace(growth, by_weekday=by_weekday)

    def trend(self, rows: Array) -> Array:
        """Return the business's relative size in each row. A launch goes on at the pace of its last quarter."""
        if self.launch is None:
            return np.exp(self.yearly * self.dataset.years(rows))
        last, quarter = len(self.launch) - 1, self.dataset.rows_a_quarter
        pace = min((self.launch[last] - self.launch[last - quarter]) / quarter, FASTEST_GROWTH / (4 * quarter))
        return np.exp(self.launch[np.clip(rows, 0, last)] + pace * np.maximum(rows - last, 0))

    @property
    def marked_weekdays(self) -> Array | None:
        """Return the weekday pattern over its average, if the days differ so much that an effect may follow them."""
        is_marked = self.by_weekday.min() < MARKED * self.by_weekday.max()
        return self.by_weekday / self.by_weekday.mean() if is_marked else None

    def at(self, rows: Array) -> Array:
        return self.by_weekday[rows % 7] * self.trend(rows)


def _yearly_growth(dataset: Dataset, selling: Array) -> float:
    """Return the log growth. Each row is set against the same row a year before, so a season cannot pass for growth."""
    later = selling[np.isin(selling - dataset.rows_a_year, selling)]
    if len(later) < dataset.rows_a_quarter:
        return 0.0
    ratios = np.log(dataset.outcome[later] / dataset.outcome[later - dataset.rows_a_year])
    central = np.clip(ratios, *np.quantile(ratios, [0.1, 0.9]))
    return float(np.clip(central.mean(), -FASTEST_GROWTH, FASTEST_GROWTH))


def _launch(dataset: Dataset, selling: Array, yearly: float) -> Array | None:
    """Return a smooth and rising log trend by row, if the business grew several times over at a changing pace."""
    quarter, year = dataset.rows_a_quarter, dataset.rows_a_year
    rows = np.arange(dataset.fitted[-1] + 1)
    first = selling[0] + np.arange(quarter)
    whole_years = (rows[-1] - first[-1]) // year
    if whole_years < 1:  # a rise within one year may be a season
        return None
    logs = np.interp(rows, selling, np.log(dataset.outcome[selling]))
    if np.median(logs[first + whole_years * year] - logs[first]) < np.log(LAUNCH_RISE):
        return None
    trend = gaussian_filter1d(isotonic_regression(logs).x, dataset.rows_in(SMOOTHING_DAYS), mode="nearest")
    if np.ptp(trend[selling] - yearly * dataset.years(selling)) < UNSTEADY:
        return None
    return trend - trend[selling].mean()

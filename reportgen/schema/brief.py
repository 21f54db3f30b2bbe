"""The frozen brief that every writer formats."""

import hashlib
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from reportgen.arrays import Array
from reportgen.formats import Formats
from reportgen.schema.figures import About, Commentary, Figures
from reportgen.schema.stored import dump_figures


@dataclass(frozen=True)
class ResponseCurve:
    amounts: Array
    outcome: Array
    low: Array
    high: Array
    observed_up_to: float
    within: Array  # of `outcome`, what comes in the period itself
    by_shape: Array  # shape by amount, for a return of 1; only the shapes that were drawn
    drawn_shapes: Array  # by draw, the position of its shape in `by_shape`
    drawn_returns: Array


@dataclass(frozen=True)
class Refit:
    """The fit with no prior, for the workbook to repeat. Its effects are in the order of `Detail.contributions`."""

    rows: Array
    values: Array  # by row: the outcome, then each effect's column, with the baseline taken out
    degrees_of_freedom: int
    miss_rate: float
    coefficients: Array
    margins: Array  # half of each range
    to_period: Array  # what a coefficient of 1 buys in the period


@dataclass(frozen=True)
class RegionalCourse:
    """The outcome per row in an experiment's regions, and what the other regions lead one to expect."""

    dates: tuple[date, ...]
    actual: Array
    expected: Array


@dataclass(frozen=True)
class Detail:
    """Row-level figures for the charts and the workbook. They stay out of `brief.json`, which travels in the PDF."""

    dates: tuple[date, ...] | None
    outcome: Array
    spend: dict[str, Array]
    controls: dict[str, Array]
    fitted: Array
    whole_rows: int  # the rest is a week that the period's end cuts short
    reported: Array
    shares: Array  # of each reported row, what counts in the period
    days: dict[date, list[float]]  # the period's outcome and spends by day, if its totals are summed from days
    period_names: tuple[str, ...]  # by row
    residuals: dict[str, Array]  # of each channel's own line, over the fitted rows
    base: Array
    contributions: dict[tuple[str, ...], Array]  # by channel, or by channels estimated as one
    cap: float  # the factor that keeps their total in the period within what was sold
    curves: dict[str, ResponseCurve]
    column_names: tuple[str, ...]  # the baseline's; the contributions' columns follow them
    columns: Array
    coefficients: Array
    refit: Refit | None
    prices: dict[str, Array]  # of a thousand impressions
    organic: dict[str, Array]
    courses: tuple[RegionalCourse | None, ...]  # by experiment
    profit_gains: dict[str, float]  # by channel, the plan's change in profit; empty with no margin


@dataclass(frozen=True)
class Look:
    """The logo, templates and commentary that the team adds to the pages."""

    logo: str | None  # a data URL
    templates: dict[str, str]
    commentary: Commentary = field(default_factory=Commentary)


@dataclass(frozen=True)
class Brief:
    figures: Figures
    detail: Detail
    look: Look
    settings_json: bytes
    attached_table: bytes | None
    attached_days: bytes | None
    attached_regions: bytes | None
    attached_campaigns: bytes | None = None
    summed_rows: dict[str, bytes] = field(default_factory=dict)  # what databases gave, by the name of its file

    @cached_property
    def json(self) -> bytes:
        return dump_figures(self.figures)

    @cached_property
    def fingerprint(self) -> str:
        return sha256(self.json)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def formats_for(about: About) -> Formats:
    return Formats(about.locale, about.currency, about.outcome, about.unit)

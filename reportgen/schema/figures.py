"""Every figure in a brief, as `brief.json` holds it. Scales are applied; returns are per 1 of currency."""

from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from reportgen.arrays import Interval
from reportgen.periods import Grain
from reportgen.schema.budget import Approvals, BudgetAgainstActual, BudgetRequest, Pacing
from reportgen.schema.channels import ChannelFigures, Combined
from reportgen.schema.experiments import Clarity, ExperimentResult, NextTest, Organic
from reportgen.schema.ledger import Balance, FileRecord
from reportgen.schema.lines import Line, LineCredit, Together
from reportgen.schema.model import Assumptions, Backtest, ModelTerms
from reportgen.schema.over_time import PeriodComparison, Previous
from reportgen.schema.plan import Forecast, Plan
from reportgen.schema.regions import RegionFigures
from reportgen.schema.scorecard import CampaignScore, Scorecard

FORMAT = 2  # what it adds to format 1 has defaults, so that format 1 opens as it is
Severity = Literal["note", "warning"]
PeriodKind = Literal["month", "quarter", "year", "period", "all"]


@dataclass(frozen=True)
class About:
    title: str
    group: str | None
    outcome: str
    unit: str | None
    currency: str | None
    locale: str | None
    margin: float | None
    grain: Grain | None
    week_ending: bool
    rate_per: float  # the amount of spend that printed rates are for
    brand: str | None
    colour: str
    paper: str
    spend_columns: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by channel, to know it if it is renamed
    outcome_is_claimed: bool = False  # it is a platform's own conversions, so base is not "what would have come anyway"

    @property
    def break_even_return(self) -> float | None:
        """Return the outcome that 1 of spend must buy to pay for itself."""
        return 1 / self.margin if self.margin else None


@dataclass(frozen=True)
class Signatures:
    prepared_by: str | None
    approved_by: str | None
    date: date | None


@dataclass(frozen=True)
class Rows:
    read: int
    used: int


@dataclass(frozen=True)
class PeriodTotals:
    label: str
    start: date | None
    end: date | None
    kind: PeriodKind
    rows: int
    outcome: float
    base: float
    unexplained: float
    spend: float
    incremental: float
    incremental_interval: Interval
    base_share: float | None  # None where the split is withheld
    base_share_interval: Interval | None
    outcome_per_spend: float | None
    return_: Annotated[float | None, Field(alias="return")]
    profit: float | None
    profit_interval: Interval | None
    basis: Literal["days", "rows"] = "rows"  # days: the totals are for the calendar's own days, whatever the grain
    evidence: Clarity | None = None  # for marketing as a whole
    base_parts: dict[str, float] = field(default_factory=dict)
    holiday_parts: dict[str, float] = field(default_factory=dict)  # the holidays' part of base, by occasion


@dataclass(frozen=True)
class Tie:
    channel: str | None  # None for the outcome
    ledger: float
    data: float
    difference: float
    basis: Literal["days", "rows"]
    timing: float  # the most that rows straddling the period's ends could explain
    status: Literal["agrees", "timing", "differs"]


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    channel: str | None
    title: str
    message: str
    advice: str
    cases: tuple[str, ...] = ()  # with the code, these choose the sentences
    values: dict[str, str] = field(default_factory=dict)  # what was put into them


@dataclass(frozen=True)
class Commentary:
    """The team's own words, as Markdown."""

    summary: str | None = None
    channels: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Record:
    """What the brief was made from."""

    files: tuple[FileRecord, ...]
    notes: tuple[str, ...]
    table_sha256: str
    settings_sha256: str
    data_attached: bool
    own_templates: bool
    days_sha256: str | None = None  # of the amounts by day, where the period is summed from them
    ledger: tuple[Balance, ...] = ()  # where each source's money went
    regions_sha256: str | None = None  # of the amounts by region, where they are attached
    campaigns_sha256: str | None = None  # likewise, by campaign


@dataclass(frozen=True)
class Figures:
    format: int
    version: str
    about: About
    rows: Rows
    alone: dict[str, Line | None]
    together: Together
    credit: LineCredit
    period: PeriodTotals
    channels: dict[str, ChannelFigures]
    combined: tuple[Combined, ...]
    plan: Plan
    comparisons: tuple[PeriodComparison, ...]
    forecast: Forecast | None
    previous: Previous | None
    backtest: Backtest | None
    model: ModelTerms
    tie_out: tuple[Tie, ...]
    findings: tuple[Finding, ...]
    record: Record
    assumptions: Assumptions | None = None
    commentary: Commentary = field(default_factory=Commentary)
    experiments: tuple[ExperimentResult, ...] = ()
    next_test: NextTest | None = None
    organic: dict[str, Organic | None] = field(default_factory=dict)
    scorecard: Scorecard | None = None  # None only in briefs from earlier versions, as is `request`
    campaigns: tuple[CampaignScore, ...] = ()  # the largest first
    approvals: Approvals | None = None  # those that touch the reported or the planned period
    budget: BudgetAgainstActual | None = None
    request: BudgetRequest | None = None
    pacing: Pacing | None = None
    sign_off: Signatures | None = None
    regions: dict[str, RegionFigures] = field(default_factory=dict)

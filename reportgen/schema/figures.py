"""Every figure in a brief, as `brief.json` holds it. Scales are applied; returns are per 1 of currency."""

from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from reportgen.arrays import Interval
from reportgen.periods import Grain
from reportgen.schema.budget import Approvals, BudgetAgainstActual, BudgetRequest, Pacing
from reportgen.schema.experiments import Clarity, ExperimentResult, NextTest, Organic
from reportgen.schema.ledger import Balance, FileRecord
from reportgen.schema.plan import Forecast, Plan, Slot
from reportgen.schema.regions import Pooling, RegionFigures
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
class Budget:
    """A line's split into base and incremental outcome at one amount of spend per row."""

    budget: float
    base: float
    incremental: float
    base_share: float | None  # None where base or incremental is negative
    beyond_observed: bool


@dataclass(frozen=True)
class Line:
    intercept: float
    intercept_interval: Interval
    slope: float
    slope_interval: Interval
    correlation: float
    r2: float
    mse: float
    rmse: float
    sse: float
    flat_sse: float
    rank: int
    break_even_margin: float | None
    split: tuple[Budget, ...]


@dataclass(frozen=True)
class Together:
    intercept: float
    intercept_interval: Interval
    slopes: dict[str, float | None]
    slope_intervals: dict[str, Interval | None]
    r2: float
    mse: float
    rmse: float


@dataclass(frozen=True)
class LineCredit:
    """What the channels are credited with over the period, by each way of fitting."""

    alone: float
    together: float
    double_counted: float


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
class DataAloneReturn:
    """The statsmodels fit of the planning model's columns, with no prior on the returns."""

    return_: Annotated[float, Field(alias="return")]
    return_interval: Interval


@dataclass(frozen=True)
class Bend:
    """The hypothesis test for whether a channel's response departs from a straight line."""

    found: bool
    p: float
    flattens: bool
    above: float
    top: float
    line_excess: float


@dataclass(frozen=True, kw_only=True)
class ChannelFigures:
    spend: float
    incremental: float | None = None
    incremental_interval: Interval | None = None
    return_: Annotated[float | None, Field(alias="return")] = None
    return_interval: Interval | None = None
    marginal_return: float | None = None
    marginal_interval: Interval | None = None
    break_even_margin: float | None = None
    break_even_interval: tuple[float | None, float | None] | None = None  # None for an end with no bound
    profit: float | None = None
    profit_interval: Interval | None = None
    evidence: Literal["clear", "unclear", "none"]
    action: Literal["raise", "cut", "hold"]
    bend: Bend | None = None
    delay_days: float | None = None
    lowest_spend: float
    highest_spend: float
    never_near_zero: bool
    data_alone: DataAloneReturn | None = None
    tested: bool = False  # its estimate draws on an experiment
    interval_without_tests: Interval | None = None  # its return's range, had there been no experiment
    reported: float | None = None  # the outcome that its platform claims for the period
    reported_is: Literal["above", "within", "below"] | None = None  # the claim, against the range of the estimate
    reported_times: float | None = None  # the claim, as a multiple of the estimate
    data_allows_claim: bool | None = None  # if so, only the prior puts the claim outside the range
    cost_per_thousand: float | None = None  # of impressions, in the reported period
    planned_cost_per_thousand: float | None = None  # the likely price, at which the plan is made


@dataclass(frozen=True)
class Combined:
    """Channels that could only be estimated as one."""

    channels: tuple[str, ...]
    spend: float
    incremental: float
    incremental_interval: Interval
    return_: Annotated[float | None, Field(alias="return")]
    profit: float | None
    profit_interval: Interval | None
    break_even_margin: float | None = None
    evidence: Clarity | None = None
    data_alone: DataAloneReturn | None = None

    @property
    def return_interval(self) -> Interval | None:
        low, high = self.incremental_interval
        return (low / self.spend, high / self.spend) if self.spend > 0 else None


@dataclass(frozen=True)
class Account:
    outcome: float
    spend: dict[str, float]
    incremental: dict[str, float | None]


@dataclass(frozen=True)
class Bridge:
    """The parts of a change in outcome. They add up to it."""

    base: float
    controls: float
    channels: dict[str, float]
    unexplained: float
    season: float | None = None  # of `base`, what the season and holidays account for


@dataclass(frozen=True)
class PeriodComparison:
    kind: Literal["last_period", "last_year"]
    label: str
    start: date
    end: date
    rows: int
    account: Account
    outcome_change: float | None  # as a share
    bridge: Bridge


@dataclass(frozen=True)
class Published:
    """What was taken from the previous brief."""

    label: str
    start: date
    end: date
    sha256: str
    account: Account
    forecast: Forecast | None
    calendar: dict[str, tuple[Slot, ...]] = field(default_factory=dict)  # its plan by channel and week
    set_aside: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Score:
    """The previous brief's forecast, set against the outcome and spend that happened."""

    outcome: float
    spend: float
    error: float | None  # the forecast's excess, as a share of what happened
    within_range: bool
    at_real_spend: float | None = None  # the forecast again, moved along its own curves to the spend that happened
    error_at_real_spend: float | None = None


@dataclass(frozen=True)
class Followed:
    proposed: float
    spent: float


@dataclass(frozen=True)
class Previous:
    published: Published
    restated: Account | None  # None if this table does not cover those dates
    score: Score | None
    plan: dict[str, Followed] | None = None  # None if this table does not cover the period that was planned


@dataclass(frozen=True)
class Errors:
    """Each method's absolute forecast errors, summed over the rows, as a share of the outcome (WAPE)."""

    start: date
    end: date
    model: float | None
    no_media: float | None
    last_year: float | None


@dataclass(frozen=True)
class Backtest:
    folds: tuple[Errors, ...]
    overall: Errors
    marketing_helps: bool  # the error is at least a tenth larger without it


@dataclass(frozen=True)
class Sampling:
    chains: int
    draws: int
    r_hat: float  # the largest among the returns
    converged: bool


@dataclass(frozen=True)
class ModelTerms:
    start: date | None
    allowed_for: tuple[str, ...]
    left_out: tuple[str, ...]
    controls: tuple[str, ...]
    country: str | None = None  # whose holidays
    events: tuple[str, ...] = ()  # those that the history shows
    steps: tuple[date, ...] = ()  # lasting changes in the base that the model found
    sampling: Sampling | None = None  # None where the model is plain least squares
    bend_level: float | None = None  # the p-value under which a bend counts as found
    pooled: bool = False  # whether differences between regions informed the estimates
    pooling: Pooling | None = None  # None without `regions`


@dataclass(frozen=True)
class Assumptions:
    """The priors. With the `return` basis, `typical` is one channel's return; with `share`, all marketing's share."""

    basis: Literal["return", "share"]
    typical: float
    interval: Interval
    channel_spread: float  # of log returns, around the channels' common level
    no_effect_chance: float
    unlikely_share: float  # of the outcome, for all marketing
    longest_carry_over_days: int | None
    change_chance: float | None  # that a channel is getting better or worse
    yearly_change: float | None  # by this much, in logs
    chasing: float | None  # the elasticity of spend to demand that nothing in the model explains
    expected: dict[str, Interval] = field(default_factory=dict)  # the team's own 90% ranges for the return
    transfer: float | None = None  # the relative doubt in carrying an experiment's result to other dates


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

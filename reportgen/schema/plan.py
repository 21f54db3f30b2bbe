"""The plan and the forecast, as `brief.json` holds them."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from reportgen.arrays import Interval
from reportgen.schema.regions import AcrossRegions, RegionalMove

Stop = Literal["max_change", "min", "max", "locked", "unknown_effect", "no_spend", "few_rows"]
ScenarioKind = Literal["less", "more", "most_profitable", "target", "usual", "named"]
SpendChange = Literal["launched", "stopped", "dark", "trial", "one_off"]
TotalBasis = Literal["usual", "stated", "approved", "profit", "min_return"]
# met: the total meets the goal. at_edge: it is as far from usual as past spend can speak for. no_evidence: the data
# cannot say, so the total was not searched for. out_of_reach: even the smallest total returns less than `min_return`.
GoalStatus = Literal["met", "at_edge", "no_evidence", "out_of_reach"]


@dataclass(frozen=True)
class Move:
    current: float
    proposed: float
    low: float
    high: float
    gain: float
    stopped_by: Stop | None
    beyond_observed: bool
    usual: float | None = None  # what moves are measured from; `current` is what the reported period spent


@dataclass(frozen=True)
class Result:
    """What a split should bring in the planned period. Gains are against usual spend."""

    total: float
    unspent: float
    gain: float
    gain_interval: Interval
    outcome: float
    profit_gain: float | None
    profit_gain_interval: Interval | None
    channels: dict[str, Move]
    gain_later: float = field(default=0.0, kw_only=True)  # of `gain`, what comes after the period: not in `outcome`
    outcome_interval: Interval | None = field(default=None, kw_only=True)
    # What all of this spend should buy, over the spend. It is None while marketing as a whole is unclear.
    expected_return: float | None = field(default=None, kw_only=True)
    expected_return_interval: Interval | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class AgainstProposal:
    """How a scenario differs from the proposal, which is what a reader who asks "what if we cut 10%?" means."""

    spend: float
    gain: float
    gain_interval: Interval
    profit: float | None
    profit_interval: Interval | None
    profit_chance: float | None  # that it makes more profit than the proposal


@dataclass(frozen=True)
class Scenario:
    kind: ScenarioKind
    result: Result | None  # None where the limits or the curves rule it out
    at_edge: bool = False
    name: str | None = None  # the team's own, for a named one
    against_proposal: AgainstProposal | None = None


@dataclass(frozen=True)
class Slot:
    """One week's or month's part of a total."""

    start: date
    amount: float


@dataclass(frozen=True)
class Quarter:
    """One quarter's or one month's part of a long plan, by channel."""

    label: str
    amounts: dict[str, float]


@dataclass(frozen=True)
class Plan(Result):
    chance: float | None  # that the proposal beats the present plan; None if they are the same
    hold_reason: str | None
    channel_to_test: str | None
    max_change: float
    target: float | None
    scenarios: tuple[Scenario, ...]
    label: str | None = None  # of the planned period; these three are None for one more period like `all`
    start: date | None = None
    end: date | None = None
    usual: float | None = None  # the channels' usual spend in it, together
    year_before: float | None = None  # what they spent on the same dates a year earlier
    usual_basis: Literal["season", "last_period", "same"] | None = None  # last_period: too little history for more
    usual_changes: dict[str, SpendChange] = field(default_factory=dict)  # allowed for
    unmeasured_events: tuple[str, ...] = ()  # in the period but never in the history, so not in the forecast
    set_aside: dict[str, float] = field(default_factory=dict)  # in `total`, but in no channel and not `unspent`
    controls: dict[str, float | str] = field(default_factory=dict)  # those that the team stated for the period
    calendar: dict[str, tuple[Slot, ...]] = field(default_factory=dict)  # by channel; it adds up to `proposed`
    follows_budget: bool = False  # the calendar follows the approved budget's months or quarters, not the usual timing
    quarters: tuple[Quarter, ...] = ()  # for a plan of more than one
    months: tuple[Quarter, ...] = ()  # likewise, labelled as 2027-01
    goal: Literal["sales", "profit"] = "sales"
    min_return: float | None = None
    total_basis: TotalBasis | None = None  # where `total` came from
    goal_status: GoalStatus | None = None  # None unless the goal is profit or there is a `min_return`
    smaller_earns_more: bool = False  # the `less` scenario very likely makes more profit, and the data supports that
    regions: dict[str, dict[str, RegionalMove]] = field(default_factory=dict)  # by region, then regional channel
    across_regions: AcrossRegions | None = None  # None unless it was asked for


@dataclass(frozen=True)
class Forecast:
    label: str | None
    start: date
    end: date
    rows: int
    spend: float
    outcome: float
    interval: Interval
    by_row: tuple[Slot, ...] = ()  # by week, or by month for monthly data; it adds up to `outcome`
    spends: dict[str, float] = field(default_factory=dict)  # by channel
    # By channel, amounts and what each would buy in the period, so that the next brief can score it at the real spend.
    curves: dict[str, tuple[tuple[float, float], ...]] = field(default_factory=dict)

"""The scorecard and the campaigns, as `brief.json` holds them. These figures are measured or claimed, not modelled."""

from dataclasses import dataclass, field
from datetime import date


@dataclass(frozen=True, kw_only=True)
class Rates:
    """What was counted in a period, and what it cost. A figure is None if it was not given or has a gap."""

    impressions: float | None = None
    clicks: float | None = None
    conversions: float | None = None
    reported: float | None = None  # the outcome that the platform claims
    cost_per_thousand: float | None = None
    cost_per_click: float | None = None
    cost_per_conversion: float | None = None
    click_rate: float | None = None  # clicks per impression
    conversion_rate: float | None = None  # conversions per click
    reported_return: float | None = None  # the platform's ROAS


@dataclass(frozen=True, kw_only=True)
class Activity(Rates):
    """One period of a channel or a campaign."""

    spend: float
    share: float | None = None  # of all the period's spend


@dataclass(frozen=True, kw_only=True)
class TotalActivity(Activity):
    """One period of the whole business. Each count and its cost cover only the channels that give that count."""

    outcome: float
    outcome_per_spend: float | None = None
    cost_per_outcome: float | None = None
    measures: dict[str, float | None] = field(default_factory=dict)
    measure_costs: dict[str, float | None] = field(default_factory=dict)  # all spend, over each measure


@dataclass(frozen=True)
class CostDrivers:
    """Why the cost per conversion moved. The parts are money per conversion, and they add up to `change`."""

    change: float
    price: float  # of impressions, or of clicks where impressions are not given
    click_rate: float | None  # None where impressions are not given
    conversion_rate: float


@dataclass(frozen=True, kw_only=True)
class Movement(Rates):
    """Each figure's change since an earlier period, where 0.1 is 10% higher. It is None unless both are known."""

    spend: float | None = None  # None also if nothing was spent then
    spend_difference: float = 0.0  # in money
    cost_drivers: CostDrivers | None = None
    # Only the total has the rest.
    outcome: float | None = None
    outcome_per_spend: float | None = None
    cost_per_outcome: float | None = None
    measures: dict[str, float | None] = field(default_factory=dict)
    measure_costs: dict[str, float | None] = field(default_factory=dict)


@dataclass(frozen=True)
class ChannelScore:
    now: Activity
    before: Activity | None  # None if the data does not cover that period
    year_before: Activity | None
    since_before: Movement | None
    since_year_before: Movement | None


@dataclass(frozen=True)
class TotalScore:
    now: TotalActivity
    before: TotalActivity | None
    year_before: TotalActivity | None
    since_before: Movement | None
    since_year_before: Movement | None


@dataclass(frozen=True)
class EarlierPeriod:
    """The dates that are compared with. For an unfinished period, they are the same days of the earlier one."""

    label: str
    start: date
    end: date


@dataclass(frozen=True)
class Scorecard:
    total: TotalScore
    channels: dict[str, ChannelScore]
    before: EarlierPeriod | None
    year_before: EarlierPeriod | None


@dataclass(frozen=True)
class CampaignScore:
    channel: str
    name: str
    now: Activity
    before: Activity | None  # None if the data does not cover the last period
    since_before: Movement | None

"""These records hold what is known of each channel, or of channels that could only be estimated as one."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from reportgen.arrays import Interval
from reportgen.schema.experiments import Clarity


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
    data_allows_claim: bool | None = None  # the claim is within the model's range, or that of the data alone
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

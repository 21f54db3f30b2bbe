"""The figures and the plan by region, as `brief.json` holds them."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from reportgen.arrays import Interval

# Why differences between regions informed no estimate. national_spend: no channel's spend is split by region.
# fixed_shares: the split never changes. follows_sales: it follows the regions' sales. few_regions: fewer than two
# regions traded throughout. short_history: there are too few rows to compare.
UnpooledReason = Literal["national_spend", "fixed_shares", "follows_sales", "few_regions", "short_history"]
# What the plan did with a channel's split between regions. not_compared: the regions say nothing of this channel.
# unclear: its effect is not shown, or the fit did not converge. too_alike: no move is likely enough to gain.
RegionalVerdict = Literal["moved", "not_compared", "unclear", "too_alike", "locked"]


@dataclass(frozen=True)
class RegionChannel:
    spend: float | None  # None for a national channel, whose incremental outcome is shared out by the regions' sizes
    incremental: float | None  # None for a channel that has no estimate of its own
    incremental_interval: Interval | None


@dataclass(frozen=True)
class RegionFigures:
    """One region in the reported period. The totals cover only the channels whose spend is split by region."""

    outcome: float
    channels: dict[str, RegionChannel]
    spend: float
    incremental: float | None
    incremental_interval: Interval | None
    return_: Annotated[float | None, Field(alias="return")]  # over the spend of the channels that have an estimate
    return_interval: Interval | None


@dataclass(frozen=True)
class Pooling:
    """How the model used the regions."""

    channels: tuple[str, ...]  # those whose estimates the differences between regions informed
    reason: UnpooledReason | None  # why there are none
    left_out: tuple[str, ...]  # regions that were not compared, because they did not trade throughout
    spread: float  # the assumed standard deviation of a channel's log effectiveness between regions
    outcome_elsewhere: float  # of the reported period's outcome, the part that is in no region
    spend_elsewhere: float  # likewise of its spend, which includes the national channels


@dataclass(frozen=True)
class RegionalMove:
    """One channel's planned spend in one region. Over the regions, they add up to the channel's own two amounts."""

    usual: float
    proposed: float
    moved: float = 0.0  # the part of the change that comes from other regions, and not from the channel's new total


@dataclass(frozen=True)
class AcrossRegions:
    """This class holds what `plan.across_regions` adds.

    Its gain is over the same channel totals at the usual shares. The plan's own gain and the forecast leave it out.
    """

    moved: float  # the money that changes region
    gain: float
    gain_interval: Interval
    channels: dict[str, RegionalVerdict]  # for each channel whose spend is split by region

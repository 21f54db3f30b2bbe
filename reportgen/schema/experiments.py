"""Past experiments, the next experiment and organic lines, as `brief.json` holds them."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from reportgen.arrays import Interval

Clarity = Literal["clear", "unclear"]


@dataclass(frozen=True)
class ExperimentResult:
    """This class holds an experiment's lift, and the model's own for the same channel, dates and change of spend."""

    channel: str  # for a joint experiment, the name of the channels as a group
    first: Annotated[date, Field(alias="from")]
    last: Annotated[date, Field(alias="to")]
    change: Literal["holdout", "added"]
    regions: tuple[str, ...]
    measured_to: date | None  # the last day of carry-over that is counted; None for a result that the team gave
    spend: float
    lift: float
    lift_interval: Interval
    model_without: float | None  # None if past spend cannot measure the channel
    model_without_interval: Interval | None
    evidence_without: Clarity | None
    model_with: float | None
    model_with_interval: Interval | None
    evidence_with: Clarity | None
    joint_channels: tuple[str, ...] = ()  # the labels of channels that were tested together
    counted_to: date | None = None  # the last day on which a given lift was counted; None if it has all carry-over
    set_aside: bool = False  # the team chose to show it and not to use it

    @property
    def channels(self) -> tuple[str, ...]:
        return self.joint_channels or (self.channel,)


@dataclass(frozen=True)
class NextTest:
    """This class holds the advised experiment, which is a pause of one channel in part of the market."""

    channel: str
    weeks: int
    share: float  # of the channel's spend
    spend: float  # the amount withheld
    regions: tuple[str, ...]  # none without regional rows, and then `narrows_by` rests on an assumed precision
    narrows_by: float  # the share by which the channel's range should narrow, on average over the possible results
    settles: bool  # it narrows by half or more
    at_stake: float  # the outcome that the withheld spend would have bought
    at_stake_interval: Interval
    profit_interval: Interval | None  # the change in profit: the spend that is saved, less the margin that is lost
    smallest_return: float | None = None  # the smallest outcome per 1 of spend that it would detect four times in five
    affordable: bool = True  # it puts at most 5% of a quarter's outcome at stake


@dataclass(frozen=True)
class Organic:
    """This class holds the outcome that an unpaid activity brought, which is also one of the parts of base."""

    incremental: float
    incremental_interval: Interval
    evidence: Clarity

"""These records set the reported period against earlier ones and against the previous brief."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from reportgen.schema.plan import Forecast, Slot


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

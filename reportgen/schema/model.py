"""These records say what the model holds and assumes, and how well it was sampled and would have forecast."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from reportgen.arrays import Interval
from reportgen.schema.regions import Pooling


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

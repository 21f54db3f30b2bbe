"""These records hold the straight-line fits of the outcome on spend."""

from dataclasses import dataclass

from reportgen.arrays import Interval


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

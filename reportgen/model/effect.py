"""What one channel's spend does, as the planning model has it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from reportgen.arrays import Array
from reportgen.model.shapes import Shapes

STOCK_BINS = 32  # a long period's rows are summarised by this many groups of like spend
MULTIPLES = np.r_[0, 0.01, 0.04, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1, 1.15, 1.3, 1.6, 2, 2.7, 4, 7, 15, 50, 300, 1e4, 1e7]


@dataclass(frozen=True)
class Candidates:
    """A channel's column under every shape, each scaled to sum to its spend, so that a coefficient is a return."""

    shapes: Shapes
    spend: Array
    typical: float
    scales: Array
    stocks: Array
    columns: Array

    @classmethod
    def of(cls, spend: Array, fitted: Array, shapes: Shapes, rows_a_quarter: int) -> "Candidates":
        seen = np.maximum(spend[fitted], 0)
        typical = float(seen[seen > 0].mean())
        # Spend before the table is taken to be like its first quarter.
        early = spend[:rows_a_quarter].mean()
        stocks = shapes.stocks(spend, np.full(shapes.lags, early))
        bent = shapes.bend(stocks / typical)
        scales = seen.sum() / np.maximum(bent[:, fitted].sum(axis=1), 1e-9)
        return cls(shapes, spend, typical, scales, stocks, bent * scales[:, None])


@dataclass(frozen=True)
class Effect:
    channels: tuple[int, ...]
    candidates: Candidates
    weights: Array  # of each shape in the averaged column
    coefficient: float
    drawn_shapes: Array
    drawn_returns: Array
    clear: bool  # it can be told from zero
    exact_interval: tuple[float, float] | None = None  # for a plain line, which needs no refits

    @cached_property
    def column(self) -> Array:
        return self.weights @ self.candidates.columns

    @property
    def stock(self) -> Array:
        """Spend with the learned carry-over, before any bend."""
        return self.weights.reshape(len(self.candidates.stocks), -1).sum(axis=1) @ self.candidates.stocks

    def estimate(self, by_shape: Array) -> float:
        return float(self.coefficient * (self.weights @ by_shape))

    def draws(self, by_shape: Array) -> Array:
        return self.drawn_returns * by_shape[self.drawn_shapes]

    def interval(self, by_shape: Array) -> tuple[float, float]:
        if self.exact_interval:
            return self.exact_interval[0] * float(by_shape[0]), self.exact_interval[1] * float(by_shape[0])
        draws = self.draws(by_shape)
        low, high = shortest_interval(draws[self.drawn_returns > 0] if self.clear else draws, self.estimate(by_shape))
        return low if self.clear else min(low, 0.0), high

    def over(self, rows: Array) -> Array:
        """By shape, what a return of 1 would have bought in these rows."""
        return self.candidates.columns[:, rows].sum(axis=1)


def shortest_interval(draws: Array, estimate: float) -> tuple[float, float]:
    """The shortest range that holds 95% of the draws, stretched if need be to hold the estimate."""
    ordered, inside = np.sort(draws), int(0.95 * len(draws))
    start = int(np.argmin(ordered[inside:] - ordered[:-inside]))
    return min(float(ordered[start]), estimate) + 0.0, max(float(ordered[start + inside]), estimate)


class Response:
    """The outcome from one more period like the reported one, for any amount spread over it in the same way.

    The period is treated as repeating, so that what its spend buys after it ends is counted.
    """

    def __init__(self, effect: Effect, rows: Array) -> None:
        self.effect, candidates = effect, effect.candidates
        pattern = np.maximum(candidates.spend[rows], 0)
        self.current = float(candidates.spend[rows].sum())
        if self.current <= 0:
            pattern = np.full(len(rows), candidates.typical)
        self.reference = self.current if self.current > 0 else float(pattern.sum())
        self.peak = float(pattern.max() / pattern.sum())  # the busiest row's share of the amount
        before = np.resize(pattern[::-1], candidates.shapes.lags)[::-1]
        stocks = np.sort(candidates.shapes.stocks(pattern, before), axis=1) / (candidates.typical * pattern.sum())
        starts = np.unique(np.linspace(0, len(rows), STOCK_BINS, endpoint=False).astype(int))
        self._counts = np.diff(starts, append=len(rows))
        self._stocks = np.add.reduceat(stocks, starts, axis=1) / self._counts

    def by_shape(self, amounts: Array | float) -> Array:
        candidates = self.effect.candidates
        stocks = np.multiply.outer(np.maximum(amounts, 0), self._stocks)
        return (candidates.shapes.bend(np.moveaxis(stocks, -2, 0)) @ self._counts).T * candidates.scales

    def slope(self, below: float = 0, above: float = 0.005) -> Array:
        """By shape, the outcome per extra unit of spend, between shares of the present amount below and above it."""
        if self.current <= 0:
            below, above = 0, 0.25  # some curves are vertical at zero
        low, high = self.by_shape(max(self.current, 0) + self.reference * np.array([-below, above]))
        return (high - low) / (self.reference * (below + above))

    @cached_property
    def curve(self) -> CubicHermiteSpline:
        """The estimate as a smooth function of the amount, which is quick enough to optimise."""
        amounts = MULTIPLES * self.reference
        nudge = 1e-4 * np.maximum(amounts, amounts[1])
        both = self.effect.coefficient * (
            self.by_shape(np.array([amounts, amounts + nudge]).ravel()) @ self.effect.weights
        )
        values, nudged = both.reshape(2, -1)
        slopes, secants = (nudged - values) / nudge, np.abs(np.diff(values) / np.diff(amounts))
        # Fritsch and Carlson's bound keeps each piece monotone.
        steepest = 3 * np.minimum(np.r_[secants[0], secants], np.r_[secants, secants[-1]])
        return CubicHermiteSpline(amounts, values, np.clip(slopes, -steepest, steepest))

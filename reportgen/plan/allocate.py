"""The best split of a total within bounds, and its rounding."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.interpolate import PPoly
from scipy.optimize import brentq, minimize

from reportgen.arrays import Array
from reportgen.plan.limits import Bounds

SEARCH_STEPS = 120
SMALLEST_MOVE = 0.01  # of a channel's spend; less is not worth asking for


class Curves:
    """Each channel's outcome as a function of its amount. None for a channel whose effect is unknown."""

    def __init__(self, curves: Sequence[PPoly | None]) -> None:
        self._curves = curves

    def of(self, channel: int, amounts: Array | float, derivative: int = 0) -> Array:
        curve = self._curves[channel]
        return curve(np.clip(amounts, 0, curve.x[-1]), derivative) if curve else np.zeros_like(amounts)

    def outcome(self, amounts: Array) -> float:
        return float(sum(self.of(channel, amount) for channel, amount in enumerate(amounts)))

    def slopes(self, amounts: Array) -> Array:
        return np.array([self.of(channel, amount, 1) for channel, amount in enumerate(amounts)])


def in_proportion(total: float, usual: Array, bounds: Bounds) -> Array:
    """The usual shares of the total, as nearly as the bounds allow."""
    if total >= bounds.high.sum() or total <= bounds.low.sum():
        return (bounds.high if total >= bounds.high.sum() else bounds.low).copy()
    if abs(usual.sum() - total) <= 1e-12 * total and bounds.allows(usual):
        return usual.copy()
    shares = np.maximum(usual, 1e-12 * total) / total

    def scaled(log_factor: float) -> Array:
        return np.clip(shares * total * np.exp(log_factor), bounds.low, bounds.high)

    return scaled(brentq(lambda log_factor: scaled(log_factor).sum() - total, -700, 40, xtol=1e-15))


def search(total: float, curves: Curves, bounds: Bounds) -> Array:
    """A near-best split by dynamic programming, which an S-shaped curve cannot trap as it can a hill-climber."""
    room, to_place = bounds.high - bounds.low, total - bounds.low.sum()
    if to_place <= 0 or to_place >= room.sum():
        return (bounds.low if to_place <= 0 else bounds.high).copy()
    steps = np.linspace(0, to_place, SEARCH_STEPS + 1)
    best, choices = np.zeros(len(steps)), []
    for channel in range(len(room)):
        values = curves.of(channel, bounds.low[channel] + np.minimum(steps, room[channel]))
        before = sliding_window_view(np.r_[np.full(SEARCH_STEPS, -np.inf), best], len(steps))[:, ::-1]
        options = before + values
        choices.append(options.argmax(axis=1))
        best = options.max(axis=1)
    amounts, left = bounds.low.copy(), SEARCH_STEPS
    for channel in reversed(range(len(room))):
        amounts[channel] += min(steps[choices[channel][left]], room[channel])
        left -= choices[channel][left]
    return _settle(amounts, total, curves, bounds, np.ones(len(room), bool))


def optimise(total: float, curves: Curves, bounds: Bounds) -> Array:
    start = search(total, curves, bounds)
    size = np.abs(curves.slopes(start)).max() * total
    if not size or not bounds.low.sum() < total < bounds.high.sum():
        return start
    polished = minimize(
        lambda shares: -curves.outcome(shares * total) / size,
        start / total,
        jac=lambda shares: -curves.slopes(shares * total) * total / size,
        bounds=list(zip(bounds.low / total, bounds.high / total, strict=True)),
        constraints={"type": "eq", "fun": lambda shares: shares.sum() - 1, "jac": np.ones_like},
        method="SLSQP",
        options={"ftol": 1e-11},
    ).x
    amounts = _settle(
        np.clip(polished * total, bounds.low, bounds.high), total, curves, bounds, np.ones(len(start), bool)
    )
    return max(amounts, start, key=curves.outcome)


def round_moves(amounts: Array, usual: Array, curves: Curves, bounds: Bounds) -> Array:
    """Make each move a round figure. The sum stays, and so does an amount that sits on its channel's own limit."""
    total, slack = amounts.sum(), 1e-7 * np.abs(amounts).sum()
    sizes = np.minimum(total / 300, np.maximum(amounts, usual) / 30)
    steps = 10 ** np.floor(np.log10(np.where(sizes > 0, sizes, 1)) + 1e-9)
    fewest, most = np.ceil((bounds.low - usual) / steps - 1e-9), np.floor((bounds.high - usual) / steps + 1e-9)
    moves = np.where(np.abs(amounts - usual) < SMALLEST_MOVE * usual, 0, np.round((amounts - usual) / steps))
    rounded = np.where(fewest <= most, usual + np.clip(moves, fewest, most) * steps, amounts)
    free = np.ones(len(amounts), bool)
    for bound, stated in zip((bounds.low, bounds.high), bounds.stated, strict=True):
        pinned = stated & (np.abs(amounts - bound) <= slack)
        rounded, free = np.where(pinned, bound, rounded), free & ~pinned

    # What rounding left over goes first where it keeps the moves round and wakes no held channel.
    moved = free & (rounded != usual) & (fewest <= most)
    rounded = _settle(rounded, total, curves, Bounds(usual + fewest * steps, usual + most * steps, free), moved)
    for channels in (moved, free, np.ones(len(amounts), bool)):
        rounded = _settle(rounded, total, curves, bounds, channels)
    return np.where(np.abs(rounded - usual) <= 1e-11 * total, usual, np.clip(rounded, bounds.low, bounds.high))


def _settle(amounts: Array, total: float, curves: Curves, bounds: Bounds, channels: Array) -> Array:
    """Bring the sum to the total: add where the next unit earns most, or take where it earns least."""
    amounts, missing = amounts.copy(), total - amounts.sum()
    if abs(missing) <= 1e-13 * total:
        return amounts
    for channel in np.argsort(-np.sign(missing) * curves.slopes(amounts), kind="stable"):
        if channels[channel] and abs(missing) > 1e-13 * total:
            settled = np.clip(amounts[channel] + missing, bounds.low[channel], bounds.high[channel])
            amounts[channel], missing = settled, missing - (settled - amounts[channel])
    return amounts

"""How far each channel may move, and what sets each bound."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.config.plan import PlanSettings


@dataclass(frozen=True)
class Bounds:
    low: Array
    high: Array
    stated: Array  # the channel has limits of its own, which are kept to the cent

    def shortfall(self, total: float) -> float:
        missing = float(self.low.sum() - total)
        return missing if missing > 1e-9 * total else 0.0

    def allows(self, amounts: Array) -> bool:
        slack = 1e-9 * np.abs(amounts).sum()
        return bool(np.all((self.low - slack <= amounts) & (amounts <= self.high + slack)))


def bounds_for(
    total: float, current: Array, labels: tuple[str, ...], known: Array, doubtful: Array, plan: PlanSettings
) -> Bounds:
    """Within its own limits, a channel whose effect is not `known` is held, and a `doubtful` one is not raised."""
    shares = np.maximum(current, 0) / (np.maximum(current, 0).sum() or 1)
    held = ~known | (current <= 0)
    centre = shares * (total - current[current < 0].sum())
    low = np.where(held, current, centre * max(1 - plan.max_change, 0))
    high = np.where(held, current, centre * (1 + plan.max_change))
    stated = np.array([label in plan.limits for label in labels])
    for at, label in enumerate(labels):
        if limit := plan.limits.get(label):
            low[at], high[at] = limit.min, max(total, limit.min) if limit.max is None else limit.max
            if not known[at]:
                low[at] = high[at] = np.clip(current[at], limit.min, limit.max)
    high = np.where(doubtful, np.minimum(high, current), high)
    low = np.where(doubtful & ~stated, np.minimum(low, high), low)
    return Bounds(low, np.maximum(high, low), stated)

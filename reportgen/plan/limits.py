"""How far each channel may move, and what sets each bound."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.config.plan import PlanSettings


@dataclass(frozen=True)
class Bounds:
    low: Array
    high: Array
    stated: Array  # two lines, for low and high: the bound is the channel's own limit, which is kept to the cent

    def shortfall(self, total: float) -> float:
        missing = float(self.low.sum() - total)
        return missing if missing > 1e-9 * abs(total) else 0.0

    def allows(self, amounts: Array) -> bool:
        slack = 1e-9 * np.abs(amounts).sum()
        return bool(np.all((self.low - slack <= amounts) & (amounts <= self.high + slack)))


def bounds_for(
    total: float, usual: Array, labels: tuple[str, ...], known: Array, doubtful: Array, plan: PlanSettings
) -> Bounds:
    """Within its own limits, a channel whose effect is not `known` is held, and a `doubtful` one is not raised."""
    shares = np.maximum(usual, 0) / (np.maximum(usual, 0).sum() or 1)
    held = ~known | (usual <= 0)
    centre = shares * (total - usual[usual < 0].sum())
    high = np.where(held, usual, centre * (1 + plan.max_change))
    high = np.where(doubtful, np.minimum(high, usual), high)
    low = np.minimum(np.where(held, usual, centre * max(1 - plan.max_change, 0)), high)
    stated = np.zeros((2, len(labels)), bool)
    for at, label in enumerate(labels):
        if not (limit := plan.limits.get(label)):
            continue
        stated[:, at] = limit.min is not None, limit.max is not None
        least, most = limit.min or 0, np.inf if limit.max is None else limit.max
        if known[at] and limit.min is not None:
            low[at] = least
        if known[at] and not doubtful[at] and limit.max is not None:
            high[at] = most
        low[at], high[at] = np.clip([low[at], high[at]], least, most)
    return Bounds(low, high, stated)

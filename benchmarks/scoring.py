"""What the accuracy benchmarks share."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import minimize

MULTIPLES = np.linspace(0.7, 1.3, 13)


def best_multiples(curves, spend):
    """The best split of the same total, each channel within 30% of its spend."""
    splines = [CubicSpline(MULTIPLES, curve) for curve in np.array(curves) / np.abs(curves).max()]
    share, rng = spend / spend.sum(), np.random.default_rng(0)
    tries = [
        minimize(
            lambda m: -sum(spline(value) for spline, value in zip(splines, m, strict=True)),
            start,
            bounds=[(0.7, 1.3)] * len(spend),
            constraints={"type": "eq", "fun": lambda m: share @ m - 1},
            method="SLSQP",
        )
        for start in [np.ones(len(spend)), *rng.uniform(0.7, 1.3, (3, len(spend)))]
    ]
    return min((t for t in tries if abs(share @ t.x - 1) < 1e-6), key=lambda t: t.fun).x

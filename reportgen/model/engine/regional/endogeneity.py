"""Allow for spend that follows local demand, which raises sales and spend together without one causing the other.

If a region's log spend x is a plan plus c times a part d of its demand, then E[d | x] = c Cov(d) Cov(x)⁻¹ x. That
expectation is a control function: it enters the regression as a column, whose coefficient c has a wide prior. So the
contrasts say little about a channel whose spend moves no more than demand could have moved it.
"""

import numpy as np

from reportgen.arrays import Array
from reportgen.model.engine.regional.noise import LocalNoise

TAPER_WEEKS = 26  # the autocovariance of spend is tapered to zero at this lag, which keeps it positive definite
NUGGET = 0.02  # of spend's variance


def revealed_demand(departures: Array, is_on: Array, demand: LocalNoise) -> Array:
    """Return the lasting and the passing demand that spend reveals at an elasticity of 1, as (2, region, step).

    `departures` (region, step) is the log of spend over its usual share, in the steps in which the channel `is_on`.
    """
    spend = departures[:, is_on]
    gaps = np.rint(demand.timeline.gaps[np.ix_(is_on, is_on)]).astype(int)
    by_gap = np.bincount(gaps.ravel(), (spend.T @ spend).ravel()) / ((len(spend) - 1) * spend.shape[1])
    by_gap[1:] /= 2
    covariance = by_gap[gaps] * np.maximum(1 - gaps / TAPER_WEEKS, 0) + NUGGET * by_gap[0] * np.eye(len(gaps))
    innovations = np.zeros(departures.shape)
    innovations[:, is_on] = np.linalg.solve(covariance, spend.T).T
    lasting = (
        demand.timeline.free_of_lines.T @ demand.timeline.projected(demand.lasting) @ demand.timeline.free_of_lines
    )
    return np.array([innovations @ lasting, innovations * demand.white_share]) * demand.spreads[:, None] ** 2

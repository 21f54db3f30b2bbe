"""Allow for spend that follows local demand, which raises sales and spend together without one causing the other.

If a region's log spend x is a plan plus c times a signal s of its demand d, then E[d | x] = c Cov(d, s) Cov(x)⁻¹ x.
That expectation is a control function (Wooldridge, "Control Function Methods in Applied Econometrics", 2015): it enters
the regression as a column, whose coefficient c has a wide prior. Nobody knows which signal a platform or a team
follows, so there is a column for each of several.
"""

import numpy as np

from reportgen.arrays import Array
from reportgen.model.engine.regional.noise import LocalNoise
from reportgen.model.regional import RegionalPrior

TAPER_WEEKS = 26  # the autocovariance of spend is tapered to zero at this lag, which keeps it positive definite
NUGGET = 0.02  # of spend's variance


def revealed_demand(departures: Array, is_on: Array, demand: LocalNoise, prior: RegionalPrior) -> Array:
    """Return the control functions as (signal, region, step), each scaled by its coefficient's prior spread.

    `departures` (region, step) is the log of spend over its usual share, in the steps in which the channel `is_on`.
    """
    spend = departures[:, is_on]
    plan = _autocovariance(spend, demand.times.gaps[np.ix_(is_on, is_on)])
    variances = demand.spreads[:, None] ** 2
    columns = []
    for spread, averaging, covariance in _signals(demand, prior):
        with_demand = averaging[is_on] @ covariance
        # Adding the signal's own covariance keeps a column small where spend hardly moves.
        of_spend = plan + variances.mean() * with_demand @ averaging[is_on].T
        columns.append(spread * variances * (np.linalg.solve(of_spend, spend.T).T @ with_demand))
    return np.array(columns)


def _signals(demand: LocalNoise, prior: RegionalPrior) -> list[tuple[float, Array, Array]]:
    """Return each signal's prior spread, its (step, step) averaging, and the covariance of the demand that it reads.

    The signals are a step's lasting demand, its passing demand, and all demand averaged over the weeks around it.
    """
    times = demand.times
    same_step = np.eye(len(times.gaps))
    lasting = times.free_of_lines.T @ times.projected(demand.lasting) @ times.free_of_lines
    passing = demand.white_share * same_step
    signals = [(prior.endogeneity_spread, same_step, lasting), (prior.passing_endogeneity_spread, same_step, passing)]
    for weeks in prior.followed_weeks:
        bell = np.exp(-((times.gaps / weeks) ** 2) / 2)
        signals.append((prior.endogeneity_spread, bell / bell.sum(axis=1, keepdims=True), lasting + passing))
    return signals


def _autocovariance(spend: Array, gaps: Array) -> Array:
    """Return the (step, step) covariance of (region, step) spend, taken to depend only on the weeks between steps."""
    weeks = np.rint(gaps).astype(int)
    by_gap = np.bincount(weeks.ravel(), (spend.T @ spend).ravel()) / ((len(spend) - 1) * spend.shape[1])
    by_gap[1:] /= 2
    return by_gap[weeks] * np.maximum(1 - weeks / TAPER_WEEKS, 0) + NUGGET * by_gap[0] * np.eye(len(weeks))

"""Model a region's own base and errors, with one covariance over time that is scaled for each region.

    outcome[r, t] / (size[r] × scale[t]) = level[t] + own line[r, t] + spread[r] × error[r, t] + marketing

Every step's level is free, and so is each region's line: a constant, a trend and a multiple of the market's base.
The error has a white part, an AR(1) part, a random walk and a yearly pattern, in shares that maximise the restricted
likelihood (Patterson and Thompson, 1971) on a grid.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import null_space, solve_triangular

from reportgen.arrays import Array
from reportgen.model.regional import RegionalPrior

WEEKS_A_YEAR = 365.25 / 7
SEASON_WIDTHS = (1.0, 0.15)  # of the periodic kernels for a broad season and for a few weeks of each year
SPREAD_WEIGHT = 10  # the regions' common spread counts as this many steps of a region's own
LEAST_VARIANCE = 1e-12


class StepTimes:
    """This class holds what the covariances need to know about the steps."""

    def __init__(self, weeks: Array, lines: Array) -> None:
        """`weeks` is each step's time, and `lines` (step, column) the terms that are free in each region."""
        self.gaps = np.abs(weeks[:, None] - weeks)
        self.free_of_lines = null_space(lines.T, rcond=1e-9).T
        walk = np.minimum.outer(weeks - weeks[0], weeks - weeks[0]) / WEEKS_A_YEAR
        apart = np.sin(np.pi * self.gaps / WEEKS_A_YEAR) ** 2
        self.slow_parts = np.array([walk, *(np.exp(-2 * apart / width**2) for width in SEASON_WIDTHS)])

    def projected(self, covariance: Array) -> Array:
        return self.free_of_lines @ covariance @ self.free_of_lines.T


@dataclass(frozen=True)
class LocalNoise:
    times: StepTimes
    spreads: Array  # (region,)
    # The AR(1) part's weekly autocorrelation and its share of 1, and then the variance of each of the slow parts.
    settings: tuple[float, ...] = (0.65, 0.3, 0.0, 0.0, 0.0)

    @property
    def white_share(self) -> float:
        return 1 - self.settings[1]

    @property
    def lasting(self) -> Array:
        """Return the covariance of all but the white part, as (step, step)."""
        autocorrelation, share, *slow = self.settings
        return share * autocorrelation**self.times.gaps + np.tensordot(slow, self.times.slow_parts, 1)

    @cached_property
    def _root(self) -> Array:
        covariance = self.lasting + self.white_share * np.eye(len(self.times.gaps))
        return np.linalg.cholesky(self.times.projected(covariance))

    @cached_property
    def _whitener(self) -> Array:
        return solve_triangular(self._root, self.times.free_of_lines, lower=True, check_finite=False)

    @cached_property
    def loadings(self) -> Array:
        """Return the unit vector along which a step's level moves the whitened regions."""
        return 1 / self.spreads / np.linalg.norm(1 / self.spreads)

    def whiten(self, series: Array) -> Array:
        """Return (..., region, step) series less each region's line, with independent errors of variance 1."""
        white = series.reshape(-1, series.shape[-1]) @ self._whitener.T
        return white.reshape(*series.shape[:-1], -1) / self.spreads[:, None]

    def without_levels(self, white: Array) -> Array:
        """Return whitened series less each step's level, which leaves the contrasts between regions."""
        return white - self.loadings[:, None] * (self.loadings @ white)[..., None, :]

    def learned(self, residuals: Array, used: float, prior: RegionalPrior) -> "LocalNoise":
        """Return the noise that fits these (region, step) residuals, whose fit `used` this many degrees of freedom."""
        contrasts = self.without_levels(residuals / self.spreads[:, None]) @ self.times.free_of_lines.T
        count, steps = len(self.spreads) - 1, contrasts.shape[1]
        factor = np.transpose(np.linalg.qr(contrasts, mode="r"))

        def log_likelihood(noise: LocalNoise) -> float:
            squares = np.sum(solve_triangular(noise._root, factor, lower=True, check_finite=False) ** 2)
            return float(-count * (np.log(noise._root.diagonal()).sum() + steps * np.log(squares + 1e-300) / 2))

        best = self
        grids = (prior.weekly_autocorrelations, prior.persistent_shares, *[prior.slow_variances] * 3)
        for at, grid in enumerate(grids):
            trials = (replace(best, settings=(*best.settings[:at], each, *best.settings[at + 1 :])) for each in grid)
            best = max(trials, key=log_likelihood)

        white = best.without_levels(best.whiten(residuals))
        degrees_of_freedom = steps * (1 - best.loadings**2) * max(1 - used / (count * steps), 0.1)
        squares = np.sum(white**2, axis=1) * best.spreads**2
        common = np.exp(np.log(squares / degrees_of_freedom + LEAST_VARIANCE).mean())
        return replace(best, spreads=np.sqrt((squares + SPREAD_WEIGHT * common) / (degrees_of_freedom + SPREAD_WEIGHT)))

"""This module regresses on the contrasts between regions, with each region's own coefficients integrated out.

A local column has one normal coefficient for each region. Those of a channel are its regions' departures from the
common return, and their weighted sum is held at zero, so that the common return is the whole market's. The
coefficients' precision is block-diagonal but for the steps' levels and those sums, so the Woodbury identity inverts it
in a time that is linear in the regions.
"""

import numpy as np

from reportgen.arrays import Array
from reportgen.model.engine.regional.noise import LocalNoise


class Contrasts:
    """This class takes inner products between regional series, net of the levels and the local coefficients."""

    def __init__(self, noise: LocalNoise, local: Array, variances: Array, weights: Array) -> None:
        """`local` is (column, region, step) and `variances` (column,). `weights` is (sum, region, column)."""
        self._noise = noise
        self._local = noise.whiten(local).transpose(1, 0, 2)
        self._blocks = np.linalg.inv(self._local @ self._local.transpose(0, 2, 1) + np.diag(1 / variances))
        levels = self._local * noise.loadings[:, None, None]
        links = np.concatenate([levels, weights.transpose(1, 2, 0)], axis=2)
        self._links = (self._blocks @ links).reshape(-1, links.shape[2])
        is_level = np.arange(links.shape[2]) < levels.shape[2]
        self._core = np.linalg.inv(np.diag(1.0 * is_level) - links.reshape(self._links.shape).T @ self._links)

    def _scores(self, series: Array) -> tuple[Array, Array]:
        """Return the contrasts (series, cell) and their products with the local columns (region, column, series)."""
        white = self._noise.without_levels(self._noise.whiten(series))
        return white.reshape(len(series), -1), self._local @ white.transpose(1, 2, 0)

    def _solve(self, scores: Array) -> Array:
        linked = self._links @ (self._core @ (self._links.T @ scores.reshape(len(self._links), -1)))
        return self._blocks @ scores + linked.reshape(scores.shape)

    def products(self, series: Array) -> Array:
        """Return the inner products between series (series, region, step), in units of the errors' variance."""
        white, scores = self._scores(series)
        return white @ white.T - np.tensordot(scores, self._solve(scores), ((0, 1), (0, 1)))

    def local_coefficients(self, series: Array) -> Array:
        """Return the posterior mean of the local coefficients as (region, column), for one (region, step) series."""
        return self._solve(self._scores(series[None])[1])[..., 0]

    @property
    def local_variances(self) -> Array:
        """Return the local coefficients' posterior variances, as (region, column)."""
        linked = np.sum(self._links @ self._core * self._links, axis=1).reshape(self._blocks.shape[:2])
        return np.maximum(np.diagonal(self._blocks, axis1=1, axis2=2) + linked, 0)


def integrated_out(products: Array, count: int) -> Array:
    """Return the Gram matrix of the other series, with the first `count` integrated out under N(0, 1) coefficients."""
    overlaps = products[:count, count:]
    return products[count:, count:] - overlaps.T @ np.linalg.solve(products[:count, :count] + np.eye(count), overlaps)

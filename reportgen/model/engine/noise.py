"""The errors' covariance, and regression under it.

    error[t] = scale[t] × (swing[t] + jitter[t])

`swing` is AR(1) and `jitter` is independent, so after one differencing the covariance is tridiagonal, and nothing
here is quadratic in the rows. Variances are in units of the overall noise variance, which is left unknown.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack, solve_triangular

from reportgen.arrays import Array


@dataclass(frozen=True)
class Noise:
    """Arrays are by row of the dataset."""

    scales: Array
    variances: Array  # of swing and jitter together: 1, and more for a holiday or an outlier
    persistence: float = 0.0  # of the swing, from one row to the next
    swing: float = 0.0  # its variance

    def over(self, rows: Array) -> "Whitener":
        return Whitener(self, rows)


class Whitener:
    """Turns values on these rows into values with independent errors of one size."""

    def __init__(self, noise: Noise, rows: Array) -> None:
        self._scales = noise.scales[rows, None]
        self._kept = noise.persistence ** np.diff(rows)
        jitter = noise.variances[rows] - noise.swing
        band = np.array([noise.swing + jitter, np.r_[-self._kept * jitter[:-1], 0]])
        band[0, 1:] += self._kept**2 * (jitter[:-1] - noise.swing)
        self._root = lapack.dpbtrf(band, lower=True)[0]

    @property
    def log_determinant(self) -> float:
        """Of the covariance's square root, less the scales."""
        return float(np.log(self._root[0]).sum())

    def __call__(self, columns: Array) -> Array:
        """`columns` is row by column."""
        scaled = np.divide(columns, self._scales, order="F")
        scaled[1:] -= self._kept[:, None] * scaled[:-1]
        return lapack.dtbtrs(self._root, scaled, uplo="L", overwrite_b=True)[0]


class Ridge:
    """Generalised least squares on the baseline's columns, each with a zero-mean normal prior of known precision."""

    def __init__(self, columns: Array, precisions: Array, whiten: Whitener) -> None:
        self._whiten = whiten
        white = whiten(columns)
        self._root = np.linalg.cholesky(white.T @ white + np.diag(precisions))
        self._basis = solve_triangular(self._root, white.T, lower=True, check_finite=False)

    def coefficients(self, series: Array) -> Array:
        """For one series, or a line of coefficients for each line of several."""
        projected = self._basis @ self._whiten(np.atleast_2d(series).T)
        solved = solve_triangular(self._root, projected, lower=True, trans="T", check_finite=False).T
        return solved if series.ndim > 1 else solved[0]

    def variance_of(self, combination: Array) -> float:
        """The posterior variance of a weighted sum of the coefficients."""
        return float(np.sum(solve_triangular(self._root, combination, lower=True) ** 2))

    def products(self, series: Array) -> Array:
        """The inner products between the lines of `series` once the baseline is integrated out."""
        white = self._whiten(series.T)
        explained = self._basis @ white
        return white.T @ white - explained.T @ explained

    def residuals(self, series: Array) -> Array:
        """Lines of the same length as those of `series`, whose plain inner products are `products`."""
        white = self._whiten(series.T).T
        directions, weights = self._square_root
        return white - (white @ directions.T * weights) @ directions

    @cached_property
    def _square_root(self) -> tuple[Array, Array]:
        # With B's rows rotated to be orthogonal, I - B'B has the root I - B' diag(1 / (1 + sqrt(1 - shrinkage))) B.
        shrinkage, rotation = np.linalg.eigh(self._basis @ self._basis.T)
        return rotation.T @ self._basis, 1 / (1 + np.sqrt(np.clip(1 - shrinkage, 0, 1)))

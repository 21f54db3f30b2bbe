"""The errors' covariance, and regression under it.

    error[t] = scale[t] × (persistent[t] + white[t])

The persistent part is AR(1) and the white part is independent, so after one differencing the covariance is
tridiagonal, and nothing here is quadratic in the rows. Variances are in units of the overall noise variance.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack, solve_triangular

from reportgen.arrays import Array


@dataclass(frozen=True)
class Noise:
    """This class describes the errors. Its arrays have a value for each of the dataset's rows."""

    scales: Array
    variances: Array  # of both parts together: 1, and more for a holiday or an outlier
    autocorrelation: float = 0.0  # of the AR(1) part, from one row to the next
    persistent_share: float = 0.0  # that part's share of an ordinary row's variance

    def over(self, rows: Array) -> "Whitener":
        return Whitener(self, rows)


class Whitener:
    """This class turns values on some rows into values whose errors are independent and of one size."""

    def __init__(self, noise: Noise, rows: Array) -> None:
        kept = noise.autocorrelation ** np.diff(rows)
        white = noise.variances[rows] - noise.persistent_share
        band = np.array([noise.persistent_share + white, np.append(-kept * white[:-1], 0)])
        band[0, 1:] += kept**2 * (white[:-1] - noise.persistent_share)
        diagonal, below = lapack.dpbtrf(band, lower=True)[0]
        self.log_determinant = float(np.log(diagonal).sum())  # of the covariance's square root, without the scales
        # Each row of the root is divided by its diagonal here, because LAPACK's solve is much quicker for ones.
        self._unit_root = np.array([np.ones(len(rows)), below / np.roll(diagonal, -1)])
        self._own_weights = 1 / (noise.scales[rows] * diagonal)[:, None]
        self._earlier_weights = (kept / (noise.scales[rows[:-1]] * diagonal[1:]))[:, None]

    def __call__(self, columns: Array) -> Array:
        """Return the whitened columns. Both are (row, column)."""
        differenced = columns * self._own_weights
        if not self._earlier_weights.any():  # the errors are independent already
            return differenced
        differenced[1:] -= columns[:-1] * self._earlier_weights
        return lapack.dtbtrs(self._unit_root, differenced, uplo="L", diag="U", overwrite_b=True)[0]


class Ridge:
    """This class is generalised least squares on the base's columns, each with a zero-mean normal prior."""

    def __init__(self, columns: Array, precisions: Array, whiten: Whitener) -> None:
        self._whiten = whiten
        white = whiten(columns)
        self._root = np.linalg.cholesky(white.T @ white + np.diag(precisions))
        self._basis = solve_triangular(self._root, white.T, lower=True, check_finite=False)

    def coefficients(self, series: Array) -> Array:
        """Return the posterior mean of the coefficients: series of (..., row) give (..., column)."""
        projected = self._basis @ self._whiten(np.atleast_2d(series).T)
        solved = solve_triangular(self._root, projected, lower=True, trans="T", check_finite=False).T
        return solved if series.ndim > 1 else solved[0]

    def variance_of(self, combination: Array) -> float:
        """Return the posterior variance of a weighted sum of the coefficients."""
        return float(np.sum(solve_triangular(self._root, combination, lower=True) ** 2))

    def products(self, series: Array) -> Array:
        """Return the inner products between series (series, row), once the base is integrated out."""
        white = self._whiten(series.T)
        explained = self._basis @ white
        return white.T @ white - explained.T @ explained

    def residuals(self, series: Array) -> Array:
        """Return the series (series, row) transformed so that their plain inner products equal `products`."""
        white = self._whiten(series.T).T
        directions, weights = self._square_root
        return white - (white @ directions.T * weights) @ directions

    @cached_property
    def _square_root(self) -> tuple[Array, Array]:
        # With B's rows rotated to be orthogonal, I - B'B has the root I - B' diag(1 / (1 + sqrt(1 - shrinkage))) B.
        shrinkage, rotation = np.linalg.eigh(self._basis @ self._basis.T)
        return rotation.T @ self._basis, 1 / (1 + np.sqrt(np.clip(1 - shrinkage, 0, 1)))

"""Fit plain straight lines with statsmodels OLS."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from statsmodels.regression.linear_model import OLS

from reportgen.arrays import Array


@dataclass(frozen=True)
class Lines:
    """This class holds a least-squares fit. The intercept comes first in `coefficients` and `intervals`."""

    coefficients: Array
    intervals: Array
    covariance: Array
    sse: float
    flat_sse: float
    rows: int

    @property
    def r2(self) -> float:
        return 1 - self.sse / self.flat_sse

    @property
    def mse(self) -> float:
        return self.sse / self.rows


def least_squares(outcome: Array, columns: Array) -> tuple[Any, Array]:
    """Return the OLS results on columns scaled to length 1, and those lengths. With QR, that keeps the most digits."""
    lengths = np.linalg.norm(columns, axis=0)
    return OLS(outcome, columns / lengths, hasconst=False).fit(method="qr"), lengths


def fit_lines(outcome: Array, columns: Array) -> Lines:
    """Regress the outcome (row,) on an intercept and the columns (row, column)."""
    fit, lengths = least_squares(outcome, np.column_stack([np.ones(len(outcome)), columns]))
    return Lines(
        coefficients=fit.params / lengths,
        intervals=fit.conf_int() / lengths[:, None],
        covariance=fit.cov_params() / np.outer(lengths, lengths),
        sse=float(fit.ssr),
        flat_sse=float(np.var(outcome) * len(outcome)),
        rows=len(outcome),
    )

"""What the data says with no prior on the returns. It is statsmodels OLS on the planning model's own columns."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from statsmodels.regression.linear_model import OLS
from statsmodels.tools.sm_exceptions import ModelWarning

from reportgen.arrays import Array, Interval
from reportgen.model.interface import Model

MISS_RATE = 0.05
NOTHING_NEW = 1e-10  # a column adds nothing if the others leave this share of its sum of squares
SHAPES_TRIED = 3  # about how many independent looks the choice of a column's shape amounts to


@dataclass(frozen=True)
class Regression:
    """This class holds statsmodels' results, on columns that were scaled to length 1 to keep the most digits."""

    results: Any
    lengths: Array

    @property
    def coefficients(self) -> Array:
        return self.results.params / self.lengths

    def intervals(self, miss_rate: float) -> Array:
        return self.results.conf_int(miss_rate) / self.lengths[:, None]

    @property
    def p_values(self) -> Array:
        with np.errstate(divide="ignore"):  # an exact fit has no error to divide by
            return self.results.pvalues


@dataclass(frozen=True)
class DataAloneFit:
    """This class holds the regression of the outcome on the effects' columns, both net of the base."""

    rows: Array
    outcome: Array  # a value for each of `rows`, and then any that sum up the contrasts between regions
    columns: Array  # (effect, row)
    degrees_of_freedom: int
    fit: Regression
    miss_rate: float  # the significance level of each range
    intervals: Array
    pooled_interval: tuple[float, float]  # of one return for all the channels

    @property
    def returns(self) -> Array:
        return self.fit.coefficients


def regress(outcome: Array, columns: Array, degrees_of_freedom: int) -> Regression:
    """Regress the outcome (row,) on the columns (column, row), with no intercept.

    The base has been taken out of both, and `degrees_of_freedom` allows for what that used up.
    """
    lengths = np.linalg.norm(columns, axis=1)
    lengths[lengths == 0] = 1
    regression = OLS(outcome, columns.T / lengths, hasconst=False)
    regression.df_resid = degrees_of_freedom
    with warnings.catch_warnings():
        # A column of zeros holds the place of an effect that only an experiment can show.
        warnings.simplefilter("ignore", ModelWarning)
        return Regression(regression.fit(), lengths)


def fit_data_alone(model: Model) -> DataAloneFit:
    """Return each effect's least-squares return and range, with the base taken out and the shapes as estimated."""
    outcome, columns = map(np.hstack, zip(model.partial_regression(), model.regional_regression(), strict=True))
    degrees_of_freedom = max(model.degrees_of_freedom, 1) + len(outcome) - len(model.training_rows)
    fit = regress(outcome, columns, degrees_of_freedom)
    # Shapes were learned from these same rows, and with many channels one looks good by chance (Bonferroni).
    miss_rate = MISS_RATE / (SHAPES_TRIED + len(columns)) if model.sampling else MISS_RATE
    pooled = regress(outcome, columns.sum(axis=0, keepdims=True), degrees_of_freedom + len(columns) - 1)
    low, high = pooled.intervals(miss_rate)[0].tolist()
    return DataAloneFit(
        model.training_rows, outcome, columns, degrees_of_freedom, fit, miss_rate, fit.intervals(miss_rate), (low, high)
    )


def interval_on(model: Model, at: int, rows: Array, miss_rate: float) -> Interval:
    """Return the range of the effect at position `at` from these rows alone. It is unbounded if they cannot tell."""
    partial = model.trained_on(rows)
    outcome, columns = partial.partial_regression()
    own, others = columns[at], np.delete(columns, at, axis=0).T
    outcome, novel = (series - others @ np.linalg.lstsq(others, series)[0] for series in (outcome, own))
    if partial.degrees_of_freedom < 2 or novel @ novel <= NOTHING_NEW * (own @ own):
        return -np.inf, np.inf
    low, high = regress(outcome, novel[None], partial.degrees_of_freedom).intervals(miss_rate)[0].tolist()
    return low, high

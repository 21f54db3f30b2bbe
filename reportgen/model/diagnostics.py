"""Tests of the fitted model: bends, channels that lift or hide one another, and rows that sway it."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import stdtr, stdtrit

from reportgen.arrays import Array
from reportgen.model.planning import PlanningModel

SIGNIFICANT = 0.01
MOST_PAIRED = 8  # only the largest clear channels are tested in pairs
OVERLAP = 0.9  # correlation, after the baseline is taken out


@dataclass(frozen=True)
class BendTest:
    p: float
    flattens: bool
    above: float  # spend per row above which a line and a curve part ways for good
    top: float  # the highest spend per row
    line_excess: float  # at the top, a line's outcome per row less a curve's


class Diagnosis:
    def __init__(self, model: PlanningModel) -> None:
        self.model, self._clean = model, model.without_baseline
        self._outcome = self._clean(model.history.outcome[None])[0]
        self._stocks = np.array([effect.stock / effect.candidates.typical for effect in model.effects])
        self._columns = self._clean(np.array([effect.column / effect.candidates.typical for effect in model.effects]))

    def _added(self, present: Array, extras: Array) -> tuple[Array, Array]:
        """The coefficient and p value of each extra series, added alone to the present ones."""
        basis = np.linalg.qr(present.T)[0]
        series = self._clean(extras)
        outcome, novel = (values - values @ basis @ basis.T for values in (self._outcome, series))
        energy, freedom = np.sum(novel**2, axis=1), self.model.freedom - 1
        testable = (energy > 1e-10 * np.sum(extras[:, self.model.history.fitted] ** 2, axis=1)) & (freedom > 1)
        testable &= outcome @ outcome > 1e-12 * (self._outcome @ self._outcome)
        coefficients = novel @ outcome / np.where(testable, energy, 1)
        explained = coefficients**2 * energy
        t = np.sqrt(explained * max(freedom, 1) / np.maximum(outcome @ outcome - explained, 1e-15 * explained + 1e-300))
        return coefficients, np.where(testable, 2 * stdtr(max(freedom, 1), -t), np.nan)

    def bends(self) -> list[BendTest | None]:
        """Per effect, a squared term beside straight lines for all. None where there are too few rows or levels."""
        tests: list[BendTest | None] = []
        coefficients, p_values = self._added(self._clean(self._stocks), self._stocks**2)
        for effect, stock, curvature, p in zip(self.model.effects, self._stocks, coefficients, p_values, strict=True):
            if np.isnan(p):
                tests.append(None)
                continue
            seen, typical = stock[self.model.history.fitted], effect.candidates.typical
            slope, intercept = np.polyfit(seen, seen**2, 1)
            crossing = slope / 2 + np.sqrt(max(slope**2 / 4 + intercept, 0))
            excess = -curvature * (seen.max() ** 2 - slope * seen.max() - intercept)
            tests.append(BendTest(float(p), bool(curvature < 0), crossing * typical, seen.max() * typical, excess))
        return tests

    def synergies(self) -> list[tuple[int, int]]:
        """Pairs of effects that do more together than apart."""
        clear = [at for at, effect in enumerate(self.model.effects) if effect.clear][:MOST_PAIRED]
        pairs = list(combinations(clear, 2))
        if not pairs:
            return []
        centred = self._stocks - self._stocks[:, self.model.history.fitted].mean(axis=1, keepdims=True)
        coefficients, p_values = self._added(self._columns, np.array([centred[a] * centred[b] for a, b in pairs]))
        return [pairs[at] for at in np.flatnonzero((coefficients > 0) & (p_values < SIGNIFICANT / len(pairs)))]

    def overlaps(self) -> list[tuple[int, int, float]]:
        lengths = np.linalg.norm(self._columns, axis=1) + 1e-300
        alike = self._columns @ self._columns.T / np.outer(lengths, lengths)
        return [(a, b, float(alike[a, b])) for a, b in combinations(range(len(alike)), 2) if alike[a, b] > OVERLAP]

    def influential_rows(self) -> list[int]:
        """Rows far beyond the usual noise, or with a large Cook's distance, the worst first."""
        freedom = self.model.freedom
        basis = np.linalg.qr(self._columns.T)[0]
        residuals = self._outcome - basis @ (basis.T @ self._outcome)
        if freedom < 8 or residuals @ residuals < 1e-12 * (self._outcome @ self._outcome):
            return []
        leverage = np.minimum(np.sum(basis**2, axis=1), 0.99)
        squared = residuals**2 / (residuals @ residuals / freedom * (1 - leverage))
        cook = squared * leverage / (1 - leverage) / basis.shape[1]
        badness = np.maximum(cook, squared / stdtrit(freedom, SIGNIFICANT / 2 / len(residuals)) ** 2)
        worst = np.argsort(-badness)[:5]
        swaying = self.model.history.fitted[worst[badness[worst] > 1]].tolist()
        return list(dict.fromkeys([*self.model.regression.noise.outliers, *swaying]))[:5]

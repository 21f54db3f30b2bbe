"""How much the baseline wanders and how long surprises last, learned by restricted likelihood.

Drift and season are ridge-penalised columns and the errors are AR(1), so nothing here is quadratic in the rows.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.linalg import lapack, solve_triangular

from reportgen.arrays import Array

PERSISTENCE_GRID = np.array([0, 0.12, 0.24, 0.36, 0.48, 0.6, 0.72, 0.84])
LOG_SIZE_GRID = np.log([0.003, 0.02, 0.08, 0.25, 0.7, 2, 7, 30, 200])  # a group's variance over the noise's
LEVEL_POWERS = np.array([0, 0.5, 1, 1.5])  # errors may grow as this power of the expected outcome
FULL_WEIGHT, OUTLIER = 2.5, 4.5  # in standard errors
FREE = -1  # the group of columns that are not penalised


@dataclass(frozen=True)
class Noise:
    persistence: float  # AR(1) coefficient from one row to the next
    sizes: tuple[float, ...]  # per group of penalised columns
    scales: Array | None = None  # by row of the history, the size of its error beside a usual row's
    outliers: tuple[int, ...] = ()  # rows whose scale was raised most, the worst first

    def whiten(self, columns: Array, steps: Array) -> Array:
        """Prais-Winsten transform of row-by-column values. `steps` are the rows' places on the calendar."""
        if self.scales is not None:
            columns = columns / self.scales[steps, None]
        if not self.persistence:
            return columns
        kept = self.persistence ** np.diff(steps)[:, None]
        return np.vstack([columns[:1], (columns[1:] - kept * columns[:-1]) / np.sqrt(1 - kept**2)])

    def penalties(self, groups: Array) -> Array:
        # The last entry serves FREE: just enough to keep a redundant column from breaking the solve.
        return np.array([*(1 / size for size in self.sizes), 1e-12])[groups]


def learn_noise(
    outcome: Array, columns: Array, groups: Array, steps: Array, persistent: bool, scales: Array | None = None
) -> Noise:
    """Set each parameter in turn to its likelihood-weighted mean over a grid, fitting on the rows in `steps`."""
    if np.all(groups == FREE) and not persistent:
        return Noise(0, ())
    stacked = np.column_stack([columns[steps], outcome[steps]])
    freedom = len(steps) - np.sum(groups == FREE)

    @cache
    def gram(persistence: float) -> tuple[Array, float]:
        white = Noise(persistence, (), scales).whiten(stacked, steps)
        return white.T @ white, float(np.log1p(-(persistence ** (2 * np.diff(steps)))).sum()) if persistence else 0.0

    def log_likelihood(persistence: float, log_sizes: Array) -> float:
        products, log_determinant = gram(persistence)
        penalties = Noise(persistence, tuple(np.exp(log_sizes))).penalties(groups)
        root, failed = lapack.dpotrf(products + np.diag(np.r_[penalties, 1e-9]), lower=True, clean=False)
        if failed:
            return -1e300
        logs = np.log(root.diagonal())
        return float(np.log(penalties).sum() / 2 - log_determinant / 2 - logs[:-1].sum() - freedom * logs[-1])

    persistence, log_sizes = 0.24 * persistent, np.zeros(groups.max() + 1)
    for _ in range(2):
        for group in np.unique(groups[groups != FREE]):
            trials = np.where(np.arange(len(log_sizes)) == group, LOG_SIZE_GRID[:, None], log_sizes)
            log_sizes[group] = _weighted_mean(LOG_SIZE_GRID, [log_likelihood(persistence, trial) for trial in trials])
        if persistent:
            persistence = _weighted_mean(PERSISTENCE_GRID, [log_likelihood(p, log_sizes) for p in PERSISTENCE_GRID])
    return Noise(persistence, tuple(np.exp(log_sizes)), scales)


def learn_uneven_noise(outcome: Array, columns: Array, groups: Array, steps: Array, persistent: bool) -> Noise:
    """As `learn_noise`, but peak weeks may be noisier, and a row far off the fit counts for less.

    `outcome` is in units of its mean size.
    """
    noise = learn_noise(outcome, columns, groups, steps, persistent)
    expected = Regression.towards_zero(columns, groups, noise).predict(outcome, steps)
    misses, level = (outcome - expected)[steps], np.maximum(expected, 0.3)
    if np.median(np.abs(misses)) < 1e-9:
        return noise
    level /= np.exp(np.log(level[steps]).mean())
    scores = [-len(steps) / 2 * np.log(np.sum((misses / level[steps] ** power) ** 2)) for power in LEVEL_POWERS]
    scales = level ** _weighted_mean(LEVEL_POWERS, scores)
    distances = np.abs(misses / scales[steps])
    distances /= 1.4826 * np.median(distances)  # the median's estimate of a normal's standard deviation
    scales[steps] *= np.maximum(distances / FULL_WEIGHT, 1)
    outliers = steps[np.argsort(-distances)[: np.sum(distances > OUTLIER)]]
    return replace(learn_noise(outcome, columns, groups, steps, persistent, scales), outliers=tuple(outliers.tolist()))


def _weighted_mean(grid: Array, log_likelihoods: list[float]) -> float:
    return float(np.average(grid, weights=np.exp(np.array(log_likelihoods) - max(log_likelihoods))))


class BaselineRemover:
    """Gives rows whose inner products are those left once the penalised baseline is fitted and taken out."""

    def __init__(self, baseline: Array, groups: Array, noise: Noise, steps: Array) -> None:
        self._noise, self._steps = noise, steps
        white = noise.whiten(baseline[steps], steps)
        root = np.linalg.cholesky(white.T @ white + np.diag(noise.penalties(groups)))
        basis = solve_triangular(root, white.T, lower=True, check_finite=False)
        shrinkage, rotation = np.linalg.eigh(basis @ basis.T)
        self._basis = rotation.T @ basis
        # I - B'B has the square root I - B' diag(1 / (1 + sqrt(1 - shrinkage))) B.
        self._weights = 1 / (1 + np.sqrt(np.clip(1 - shrinkage, 0, 1)))

    def __call__(self, series: Array) -> Array:
        """`series` has one series to a line, with a value for every row of the history; only fitted rows come back."""
        white = self._noise.whiten(series[:, self._steps].T, self._steps).T
        return np.ascontiguousarray(white - (white @ self._basis.T * self._weights) @ self._basis)


@dataclass(frozen=True)
class Regression:
    """Least squares on whitened rows, plus one row for each column that is pulled towards a target."""

    columns: Array
    noise: Noise
    penalties: Array
    targets: Array

    @classmethod
    def towards_zero(cls, columns: Array, groups: Array, noise: Noise) -> "Regression":
        return cls(columns, noise, noise.penalties(groups), np.zeros(len(groups)))

    def stacked(self, outcome: Array, steps: Array) -> tuple[Array, Array]:
        white = self.noise.whiten(np.column_stack([self.columns[steps], outcome[steps]]), steps)
        pulls = np.sqrt(self.penalties)
        return np.r_[white[:, -1], pulls * self.targets], np.vstack([white[:, :-1], np.diag(pulls)])

    def predict(self, outcome: Array, steps: Array) -> Array:
        left, right = self.stacked(outcome, steps)
        return self.columns @ np.linalg.solve(right.T @ right, right.T @ left)

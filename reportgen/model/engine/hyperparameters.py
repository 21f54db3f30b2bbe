"""How much each part of the baseline moves, how long surprises last, where the level steps, and which rows are odd.

These are set once, by empirical Bayes, with a normal stand-in for the channels' prior. Group variances follow the
fixed-point rule of MacKay, "Bayesian Interpolation" (1992), and the noise's shape is averaged over a small grid.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from reportgen.arrays import Array
from reportgen.model.engine import terms
from reportgen.model.engine.baseline import SMALLEST_SIZE, Baseline
from reportgen.model.engine.noise import Noise, Ridge
from reportgen.model.engine.terms import FREE, WIDE
from reportgen.model.spec import BaselinePrior

HEAVY_TAILED = ("holidays", "control", "organic")
ROUNDS = 5
NOISE_ROUNDS = (1, 3)  # those in which the noise's shape is learned again
UPDATES_A_ROUND = 2
WEEKLY_PERSISTENCE = np.array([0.2, 0.45, 0.65, 0.82])
SWING_SHARES = np.array([0.05, 0.3, 0.6, 0.9])
FIRST_NOISE = 0.04  # of the outcome, in a week
SMALLEST_NOISE = 1e-6
NO_PRIOR = 1e-9  # a precision that only keeps a redundant column from breaking the solve
DAYS_AFTER_A_STEP = 28  # a change nearer than this to either end is an odd week, not a step
ROWS_FOR_OUTLIERS = 12
FAR_OUT = 4.5  # in standard errors
NOISE_FLOOR = 0.4  # errors follow the base, or this share of the outcome if that is more
MAD_TO_SD = 1.4826
SPEND_FLOOR = 0.1  # of a channel's average, added before taking logs


@dataclass(frozen=True)
class MediaApproximation:
    """The channels as normal random effects, over the fitted rows."""

    mean: Array  # by row
    returns: Array  # row by channel, scaled so that a coefficient's prior variance is 1
    shapes: Array  # row by direction: the main ways in which the candidates differ
    exposure: Array  # row by channel, for all the dataset's rows


@dataclass(frozen=True)
class Hyperparameters:
    baseline: Baseline
    noise: Noise
    precisions: Array  # of the baseline's coefficients
    prior_means: Array
    drift_variance: float = 0.0  # a year, over the noise variance
    outliers: tuple[int, ...] = ()  # the worst first

    @classmethod
    def plain(cls, baseline: Baseline) -> "Hyperparameters":
        rows, count = baseline.dataset.rows, len(baseline.groups)
        noise = Noise(baseline.growth.at(rows), np.ones(len(rows)))
        return cls(baseline, noise, np.full(count, NO_PRIOR), np.zeros(count))

    def ridge(self, rows: Array) -> Ridge:
        return Ridge(self.baseline.columns(rows), self.precisions, self.noise.over(rows))


def learn(baseline: Baseline, channels: MediaApproximation, prior: BaselinePrior) -> Hyperparameters:
    if not baseline.dataset.calendar or not baseline.learns_shapes:
        return Hyperparameters.plain(baseline)
    learner = _Learner(baseline, channels, prior)
    for number in range(ROUNDS):
        learner.improve(learns_noise=number in NOISE_ROUNDS, may_step=0 < number < ROUNDS - 1)
    return learner.result()


class _Learner:
    def __init__(self, baseline: Baseline, channels: MediaApproximation, prior: BaselinePrior) -> None:
        dataset = baseline.dataset
        self.baseline = baseline
        self.channels = channels
        self.prior = prior
        self.rows = dataset.fitted
        self.weeks_per_row = (dataset.days_per_row or 7) / 7
        self.guesses = {group: variance * min(self.weeks_per_row, 1) for group, variance in prior.variances.items()}
        self.variances = {group: 5 * guess for group, guess in self.guesses.items()}  # too loose is the safer start
        self.own_factors = np.ones(len(baseline.groups))  # on a column's variance, for heavy tails
        self.noise_variance = FIRST_NOISE**2 / self.weeks_per_row
        self.noise = Noise(baseline.growth.at(dataset.rows), np.ones(len(dataset)))
        if baseline.has("drift"):
            swing = 0.5 * min(self.weeks_per_row, 1)
            self.noise = replace(self.noise, persistence=0.5**self.weeks_per_row, swing=swing)
        self.distances = np.zeros(len(self.rows))

    def _groups(self) -> Array:
        channels = self.channels
        return np.r_[self.baseline.groups, ["return"] * channels.returns.shape[1], ["shape"] * channels.shapes.shape[1]]

    def _precisions(self, groups: Array) -> Array:
        known = {group: 1 / variance for group, variance in self.variances.items()}
        known |= {FREE: NO_PRIOR, WIDE: self.noise_variance / self.prior.event_spread**2, "return": self.noise_variance}
        precisions = np.array([known[group] for group in groups.tolist()])
        precisions[: len(self.own_factors)] /= self.own_factors
        return np.maximum(precisions, NO_PRIOR)

    def improve(self, learns_noise: bool, may_step: bool) -> None:
        channels, groups = self.channels, self._groups()
        target = self.baseline.dataset.outcome[self.rows] - channels.mean
        stacked = np.column_stack([self.baseline.columns(self.rows), channels.returns, channels.shapes, target])
        if learns_noise and self.baseline.has("drift"):
            self._learn_noise(stacked, groups)
        whiten = self.noise.over(self.rows)
        white = whiten(stacked)
        coefficients, inverse_root = self._learn_variances(white.T @ white, groups)
        basis = inverse_root @ white[:, :-1].T

        first_row = None
        if may_step and self.baseline.has("drift") and len(self.baseline.steps) < self.prior.most_steps:
            first_row = self._best_step(white[:, -1] - white[:, :-1] @ coefficients, basis)
        own = coefficients[: len(self.baseline.groups)]
        self._reweigh(own, target - stacked[:, :-1] @ coefficients, leverage=np.sum(basis**2, axis=0))
        self.baseline = self.baseline.resized(own)
        if first_row is not None:
            self.baseline = self.baseline.with_step(first_row)
            self.own_factors = np.r_[self.own_factors, 1]

    def _learn_noise(self, stacked: Array, groups: Array) -> None:
        penalty = np.diag(np.r_[self._precisions(groups), SMALLEST_NOISE**2])
        degrees_of_freedom = len(self.rows) - np.sum(groups == FREE)

        def log_likelihood(noise: Noise) -> float:
            whiten = noise.over(self.rows)
            white = whiten(stacked)
            root, failed = lapack.dpotrf(white.T @ white + penalty, lower=True, clean=False)
            logs = np.log(np.abs(root.diagonal()) + 1e-300)
            return (
                -1e300 if failed else float(-whiten.log_determinant - logs[:-1].sum() - degrees_of_freedom * logs[-1])
            )

        swing = _weighted_mean(SWING_SHARES, [log_likelihood(replace(self.noise, swing=s)) for s in SWING_SHARES])
        self.noise = replace(self.noise, swing=swing)
        trials = [replace(self.noise, persistence=weekly**self.weeks_per_row) for weekly in WEEKLY_PERSISTENCE]
        weekly = _weighted_mean(WEEKLY_PERSISTENCE, [log_likelihood(trial) for trial in trials])
        self.noise = replace(self.noise, persistence=weekly**self.weeks_per_row)

    def _learn_variances(self, gram: Array, groups: Array) -> tuple[Array, Array]:
        """Returns the coefficients, and the inverse of the Cholesky root of their precision."""
        weight, tails = self.prior.guess_weight, self.prior.tails
        degrees_of_freedom = len(self.rows) - np.sum(groups == FREE)
        heavy = np.flatnonzero(np.isin(self.baseline.kinds, HEAVY_TAILED))
        for _ in range(UPDATES_A_ROUND):
            precisions = self._precisions(groups)
            inverse_root = lapack.dtrtri(np.linalg.cholesky(gram[:-1, :-1] + np.diag(precisions)), lower=True)[0]
            coefficients = inverse_root.T @ (inverse_root @ gram[-1, :-1])
            self.noise_variance = max(
                (gram[-1, -1] - coefficients @ gram[-1, :-1]) / degrees_of_freedom, SMALLEST_NOISE**2
            )
            determined = 1 - precisions * np.sum(inverse_root**2, axis=0)
            squares = coefficients**2 * precisions / self.noise_variance  # in units of the prior variance
            own_variances = self.own_factors[heavy] * squares[heavy]
            self.own_factors[heavy] = (own_variances + tails) / (determined[heavy] + tails)
            for group, variance in self.variances.items():
                members = groups == group
                seen = variance * squares[members].sum() + weight * self.guesses[group]
                self.variances[group] = seen / (determined[members].sum() + weight)
        return coefficients, inverse_root

    def _best_step(self, residuals: Array, basis: Array) -> int | None:
        """The row from which a lasting change would explain most, if that is beyond chance."""
        dataset = self.baseline.dataset
        margin = max(dataset.rows_in(DAYS_AFTER_A_STEP), 3)
        firsts = self.rows[margin : len(self.rows) - margin + 1 : dataset.rows_in(7)]
        if not len(firsts):
            return None
        steps = (self.rows[:, None] >= firsts) * self.baseline.growth.at(self.rows)[:, None]
        white = self.noise.over(self.rows)(steps)
        energy = np.sum(white**2, axis=0) - np.sum((basis @ white) ** 2, axis=0)
        scores = np.abs(residuals @ white) / np.sqrt(self.noise_variance * np.maximum(energy, NO_PRIOR))
        return int(firsts[scores.argmax()]) if scores.max() > self.prior.step_threshold else None

    def _reweigh(self, coefficients: Array, misses: Array, leverage: Array) -> None:
        """Errors grow with the base, a holiday differs from year to year, and a row far off counts for less."""
        baseline, rows = self.baseline, self.baseline.dataset.rows
        columns, scales = baseline.columns(rows), self.noise.scales
        if baseline.growth.proportional:
            scales = np.maximum(columns @ coefficients, SMALLEST_SIZE * baseline.growth.at(rows))
            expected = baseline.dataset.outcome[self.rows] - misses
            scales[self.rows] = np.maximum(scales[self.rows], NOISE_FLOOR * expected)
        in_holidays = baseline.kinds == "holidays"
        variation = self.prior.holiday_variation * (columns[:, in_holidays] @ coefficients[in_holidays]) / scales
        variances = 1 + variation**2 / self.noise_variance
        if len(self.rows) >= ROWS_FOR_OUTLIERS:
            usual = scales[self.rows] * np.sqrt(variances[self.rows] * (1 - np.minimum(leverage, 0.8)))
            distances = np.abs(misses) / usual
            # With few rows the median alone is too often small, and would take ordinary rows for outliers.
            self.distances = distances / max(MAD_TO_SD * np.median(distances), self.noise_variance**0.5)
            variances[self.rows] *= np.maximum(self.distances / self.prior.outlier_threshold, 1) ** 2
        self.noise = replace(self.noise, scales=scales, variances=variances)

    def result(self) -> Hyperparameters:
        baseline = self.baseline
        precisions = self._precisions(baseline.groups)
        means = np.zeros(len(precisions))
        if baseline.has("drift") and baseline.growth.proportional and self.channels.exposure.size:
            endogeneity = self._endogeneity()
            baseline = replace(baseline, terms=(*baseline.terms, endogeneity))
            precision = self.noise_variance / self.prior.endogeneity_spread**2
            precisions = np.r_[precisions, np.full(len(endogeneity.titles), max(precision, NO_PRIOR))]
            means = np.r_[means, np.full(len(endogeneity.titles), self.prior.endogeneity)]
        outliers = self.rows[np.argsort(-self.distances)[: np.sum(self.distances > FAR_OUT)]]
        drift = self.variances["drift"] if baseline.has("drift") else 0.0
        return Hyperparameters(baseline, self.noise, precisions, means, drift, tuple(outliers.tolist()))

    def _endogeneity(self) -> terms.Term:
        """For each channel, the demand that its spend would reveal if it followed the swing with elasticity 1.

        If log spend is a plan plus c times the swing, the swing's regression on it has slope c var(swing) / var(log
        spend). So the columns matter only where demand swings much and spend varies little.
        """
        dataset, baseline = self.baseline.dataset, self.baseline
        relative = np.maximum(self.channels.exposure, 0) / baseline.growth.trend(dataset.rows)[:, None]
        logs = np.log(relative + SPEND_FLOOR * relative[self.rows].mean(axis=0))
        foreseen = np.hstack([term.at(dataset.rows) for term in baseline.terms])
        foreseen = foreseen[:, np.isin(baseline.groups, (FREE, "control", "broad season"))]
        surprises = logs - foreseen @ np.linalg.lstsq(foreseen[self.rows], logs[self.rows])[0]
        swing = self.noise_variance * self.noise.swing
        values = surprises * swing / (surprises[self.rows].var(axis=0) + swing + 1e-300)
        titles = tuple(f"demand followed by spend {number + 1}" for number in range(values.shape[1]))
        return terms.tabulated("endogeneity", "endogeneity", titles, "endogeneity", values)


def _weighted_mean(grid: Array, log_likelihoods: list[float]) -> float:
    return float(np.average(grid, weights=np.exp(np.array(log_likelihoods) - max(log_likelihoods))))

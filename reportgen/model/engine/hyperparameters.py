"""Learn how much each part of the base moves, how errors persist, where the level steps, and which rows are odd.

These are set once, by empirical Bayes, with a normal approximation to the channels' prior. Group variances follow the
fixed-point rule of MacKay, "Bayesian Interpolation" (1992), and the errors' AR(1) part is averaged over a small grid.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from reportgen.arrays import Array
from reportgen.model.engine import terms
from reportgen.model.engine.baseline import SMALLEST_SIZE, Baseline
from reportgen.model.engine.noise import Noise, Ridge
from reportgen.model.engine.terms import FREE, WIDE
from reportgen.model.spec import NOISE_FLOOR, BaselinePrior
from reportgen.wording import say

HEAVY_TAILED = ("holidays", "control", "organic")
ROUNDS = 5
NOISE_ROUNDS = (1, 3)  # the rounds in which the errors' autocorrelation is learned
UPDATES_A_ROUND = 2
FIRST_NOISE = 0.04  # the first guess at a week's error, as a share of the outcome
SMALLEST_NOISE = 1e-6
NO_PRIOR = 1e-9  # a precision that only keeps a redundant column from breaking the solve
UNPENALISED = 1e3  # a nuisance column that is scaled up this much has next to no prior
DAYS_AFTER_A_STEP = 28  # a change nearer than this to either end is an odd week, not a step
ROWS_FOR_OUTLIERS = 12
MAD_TO_SD = 1.4826
SPEND_FLOOR = 0.1  # this share of a channel's average is added before logs are taken


@dataclass(frozen=True)
class MediaApproximation:
    """This class holds the channels as normal random effects, by row of the dataset."""

    mean: Array  # by row
    returns: Array  # row by channel, scaled so that a coefficient's prior variance is 1
    shapes: Array  # row by direction: the main ways in which the candidates differ
    exposure: Array  # row by channel


@dataclass(frozen=True)
class Hyperparameters:
    """This class holds what is learned about the base and the errors, and then kept fixed while sampling."""

    baseline: Baseline
    noise: Noise
    precisions: Array  # of the baseline's coefficients
    prior_means: Array
    drift_variance: float = 0.0  # of a year's drift, over the noise variance
    outliers: tuple[int, ...] = ()  # the worst first
    demand: Callable[[Array], Array] | None = None  # see `Baseline.demand`

    @classmethod
    def plain(cls, baseline: Baseline) -> "Hyperparameters":
        rows, count = baseline.dataset.rows, len(baseline.groups)
        noise = Noise(baseline.growth.at(rows), np.ones(len(rows)))
        return cls(baseline, noise, np.full(count, NO_PRIOR), np.zeros(count))

    @property
    def demand_columns(self) -> Array:
        """Return demand, and a steady change in the size of its swings, as (row, 2) and all but unpenalised.

        The base's priors leave some of both in the residuals, where an effect that follows demand would claim them.
        """
        dataset = self.baseline.dataset
        if not self.demand:
            return np.zeros((len(dataset), 0))
        demand = self.demand(dataset.rows)
        widening = (demand - demand[dataset.fitted].mean()) * dataset.years(dataset.rows)
        return np.column_stack([demand, widening]) * self.baseline.growth.at(dataset.rows)[:, None] * UNPENALISED

    def ridge(self, rows: Array, nuisance: tuple[Array, ...] = ()) -> Ridge:
        """Return the regression on the base and on any nuisance columns, whose prior precisions are 1."""
        columns = np.hstack([self.baseline.columns(rows), *(each[rows] for each in nuisance)])
        precisions = np.r_[self.precisions, np.ones(columns.shape[1] - len(self.precisions))]
        return Ridge(columns, precisions, self.noise.over(rows))


def learn(baseline: Baseline, channels: MediaApproximation, prior: BaselinePrior) -> Hyperparameters:
    """Return the hyperparameters. Undated or very short data gets no priors on the base, and independent errors."""
    if not baseline.dataset.calendar or not baseline.learns_shapes:
        return Hyperparameters.plain(baseline)
    learner = _Learner(baseline, channels, prior)
    for number in range(ROUNDS):
        learner.improve(learns_noise=number in NOISE_ROUNDS, may_step=0 < number < ROUNDS - 1)
    return learner.result()


class _Learner:
    """This class holds the estimates of the hyperparameters, which each round improves."""

    def __init__(self, baseline: Baseline, channels: MediaApproximation, prior: BaselinePrior) -> None:
        dataset = baseline.dataset
        self.baseline = baseline
        self.channels = channels
        self.prior = prior
        self.rows = baseline.open_rows
        self.weeks_per_row = (dataset.days_per_row or 7) / 7
        self.guesses = {group: variance * min(self.weeks_per_row, 1) for group, variance in prior.variances.items()}
        self.variances = {group: 5 * guess for group, guess in self.guesses.items()}  # too loose is the safer start
        self.own_factors = np.ones(len(baseline.groups))  # each column's own factor gives heavy tails
        self.noise_variance = FIRST_NOISE**2 / self.weeks_per_row
        self.noise = Noise(baseline.growth.at(dataset.rows), np.ones(len(dataset)))
        if baseline.has("drift"):
            persistent_share = 0.5 * min(self.weeks_per_row, 1)
            self.noise = replace(self.noise, autocorrelation=0.5**self.weeks_per_row, persistent_share=persistent_share)
        self.distances = np.zeros(len(self.rows))

    def _groups(self) -> Array:
        channels = self.channels
        return np.r_[self.baseline.groups, ["return"] * channels.returns.shape[1], ["shape"] * channels.shapes.shape[1]]

    def _precisions(self, groups: Array) -> Array:
        """Return each column's prior precision, in units of the noise's precision."""
        known = {group: 1 / variance for group, variance in self.variances.items()}
        known |= {FREE: NO_PRIOR, WIDE: self.noise_variance / self.prior.event_spread**2, "return": self.noise_variance}
        precisions = np.array([known[group] for group in groups.tolist()])
        precisions[: len(self.own_factors)] /= self.own_factors
        return np.maximum(precisions, NO_PRIOR)

    def improve(self, learns_noise: bool, may_step: bool) -> None:
        """Run one round: fit a ridge regression, and update the variances, the row weights and the steps from it."""
        channels, groups = self.channels, self._groups()
        target = self.baseline.dataset.outcome[self.rows] - channels.mean[self.rows]
        stacked = np.column_stack(
            [self.baseline.columns(self.rows), channels.returns[self.rows], channels.shapes[self.rows], target]
        )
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
        self.demand = self.baseline.demand(own)
        self.baseline = self.baseline.resized(own)
        if first_row is not None:
            self.baseline = self.baseline.with_step(first_row)
            self.own_factors = np.r_[self.own_factors, 1]

    def _learn_noise(self, stacked: Array, groups: Array) -> None:
        """Set the AR(1) part's share and autocorrelation to their posterior means over the prior's grids."""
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

        shares, weeklies = self.prior.persistent_shares, self.prior.weekly_autocorrelations
        share = _weighted_mean(shares, [log_likelihood(replace(self.noise, persistent_share=each)) for each in shares])
        self.noise = replace(self.noise, persistent_share=share)
        trials = [replace(self.noise, autocorrelation=weekly**self.weeks_per_row) for weekly in weeklies]
        weekly = _weighted_mean(weeklies, [log_likelihood(trial) for trial in trials])
        self.noise = replace(self.noise, autocorrelation=weekly**self.weeks_per_row)

    def _learn_variances(self, gram: Array, groups: Array) -> tuple[Array, Array]:
        """Update the groups' variances, and return the coefficients and the inverse Cholesky root of their precision.

        `gram` holds the inner products of the whitened columns, with the outcome last.
        """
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
            # A Student-t prior is a normal one whose variance has a factor for each column, and this is its update.
            relative_squares = self.own_factors[heavy] * squares[heavy]
            self.own_factors[heavy] = (relative_squares + tails) / (determined[heavy] + tails)
            for group, variance in self.variances.items():
                members = groups == group
                squared_sum = variance * squares[members].sum() + weight * self.guesses[group]
                self.variances[group] = squared_sum / (determined[members].sum() + weight)
        return coefficients, inverse_root

    def _best_step(self, residuals: Array, basis: Array) -> int | None:
        """Return the row from which a lasting change of level would explain most, if that is beyond chance."""
        dataset = self.baseline.dataset
        margin = max(dataset.rows_in(DAYS_AFTER_A_STEP), 3)
        firsts = self.rows[margin : len(self.rows) - margin + 1 : dataset.rows_in(7)]
        if not len(firsts):
            return None
        steps = (self.rows[:, None] >= firsts) * self.baseline.growth.at(self.rows)[:, None]
        white = self.noise.over(self.rows)(steps)
        squared_norms = np.sum(white**2, axis=0) - np.sum((basis @ white) ** 2, axis=0)
        scores = np.abs(residuals @ white) / np.sqrt(self.noise_variance * np.maximum(squared_norms, NO_PRIOR))
        return int(firsts[scores.argmax()]) if scores.max() > self.prior.step_threshold else None

    def _reweigh(self, coefficients: Array, misses: Array, leverage: Array) -> None:
        """Update the size of each row's error, which grows with the base and is larger for holidays and outliers."""
        baseline, rows = self.baseline, self.baseline.dataset.rows
        columns, scales = baseline.columns(rows), self.noise.scales
        if baseline.growth.proportional:
            scales = np.maximum(columns @ coefficients, SMALLEST_SIZE * baseline.growth.at(rows))
            expected = baseline.dataset.outcome[self.rows] - misses
            scales[self.rows] = np.maximum(scales[self.rows], NOISE_FLOOR * expected)
        in_holidays = baseline.kinds == "holidays"
        variation = (
            self.prior.holiday_variation * (columns[:, in_holidays] @ coefficients[in_holidays]) / (scales + 1e-300)
        )
        variances = 1 + variation**2 / self.noise_variance
        if len(self.rows) >= ROWS_FOR_OUTLIERS:
            usual = scales[self.rows] * np.sqrt(variances[self.rows] * (1 - np.minimum(leverage, 0.8)))
            distances = np.abs(misses) / usual
            # With few rows the median alone is too often small, and would take ordinary rows for outliers.
            self.distances = distances / max(MAD_TO_SD * np.median(distances), self.noise_variance**0.5)
            variances[self.rows] *= np.maximum(self.distances / self.prior.outlier_threshold, 1) ** 2
            # A row that is far out, as in a stock-out, counts for next to nothing.
            variances[self.rows] *= np.clip(self.distances / self.prior.far_out_threshold, 1, 10) ** 4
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
        outliers = self.rows[np.argsort(-self.distances)[: np.sum(self.distances > self.prior.far_out_threshold)]]
        drift = self.variances["drift"] if baseline.has("drift") else 0.0
        return Hyperparameters(baseline, self.noise, precisions, means, drift, tuple(outliers.tolist()), self.demand)

    def _endogeneity(self) -> terms.Term:
        """Return a column for each channel, of the unexplained demand that its spend reveals at an elasticity of 1.

        If log spend is a plan plus c times the errors' AR(1) part d, the regression of d on log spend has the slope
        c var(d) / var(log spend). So the columns matter only where demand moves much and spend varies little.
        """
        dataset, baseline = self.baseline.dataset, self.baseline
        relative = np.maximum(self.channels.exposure, 0) / baseline.growth.trend(dataset.rows)[:, None]
        logs = np.log(relative + SPEND_FLOOR * relative[self.rows].mean(axis=0))
        predictable = np.hstack([term.at(dataset.rows) for term in baseline.terms])
        predictable = predictable[:, np.isin(baseline.groups, (FREE, "control", "broad season"))]
        surprises = logs - predictable @ np.linalg.lstsq(predictable[self.rows], logs[self.rows])[0]
        demand_variance = self.noise_variance * self.noise.persistent_share
        values = surprises * demand_variance / (surprises[self.rows].var(axis=0) + demand_variance + 1e-300)
        titles = tuple(say("model_terms.endogeneity", number=number + 1) for number in range(values.shape[1]))
        return terms.tabulated("endogeneity", "endogeneity", titles, "endogeneity", values)


def _weighted_mean(grid: tuple[float, ...], log_likelihoods: list[float]) -> float:
    return float(np.average(grid, weights=np.exp(np.array(log_likelihoods) - max(log_likelihoods))))

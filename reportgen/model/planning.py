"""The planning model: one least-squares fit of the baseline and every channel's averaged shape."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import eigh

from reportgen.arrays import Array
from reportgen.model.baseline import Baseline, make_baseline
from reportgen.model.effect import Candidates, Effect
from reportgen.model.history import History
from reportgen.model.lines import fit_lines, least_squares
from reportgen.model.noise import FREE, BaselineRemover, Noise, Regression, learn_noise, learn_uneven_noise
from reportgen.model.sampler import SEED, THOROUGH, Draws, Effort, sample
from reportgen.model.shapes import candidate_shapes

SHAPE_COMPONENTS = 6  # per channel, the main ways its shapes differ, allowed for while the noise is learned
SHAPE_ERROR = 0.055  # relative doubt added to every return, since no candidate is the true shape
PULL_STRENGTH = 9  # a pull row's weight, in multiples of the refits' own precision
CLEAR_T = 2.2  # above the usual 1.96, since a column's shape was learned from the same data

Units = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class PlanningModel:
    history: History
    baseline: Baseline
    effects: tuple[Effect, ...]
    regression: Regression  # the baseline's columns, then the effects'
    coefficients: Array

    def base(self, term: str | None = None) -> Array:
        """By row, the whole base or one term's part of it."""
        chosen = [at for at, column in enumerate(self.baseline.columns) if term in (None, column.term)]
        return self.regression.columns[:, chosen] @ self.coefficients[chosen]

    @cached_property
    def without_baseline(self) -> BaselineRemover:
        return BaselineRemover(self.baseline.values, self.baseline.groups, self.regression.noise, self.history.fitted)

    @property
    def freedom(self) -> int:
        return len(self.history.fitted) - int(np.sum(self.baseline.groups == FREE)) - len(self.effects)


def fit_planning_model(history: History, units: Units, effort: Effort = THOROUGH) -> PlanningModel:
    baseline = make_baseline(history, len(units))
    straight = _fit_straight(history, units, baseline) if units else _fit_baseline(history, baseline)
    return straight or _fit_shaped(history, units, baseline, effort)


def _fit_baseline(history: History, baseline: Baseline) -> PlanningModel:
    size = np.abs(history.outcome[history.fitted]).mean()
    noise = learn_noise(history.outcome / size, baseline.values, baseline.groups, history.fitted, baseline.wanders)
    regression = Regression.towards_zero(baseline.values, baseline.groups, noise)
    return PlanningModel(history, baseline, (), regression, _solve(regression, history))


def _fit_straight(history: History, units: Units, baseline: Baseline) -> PlanningModel | None:
    """Plain OLS, where there are too few rows to learn shapes or straight lines leave nothing to learn."""
    fitted, shapes = history.fitted, candidate_shapes(None, bends=False)
    candidates = [Candidates.of(history.spend_of(unit), fitted, shapes, 1) for unit in units]
    free = baseline.groups == FREE
    columns = np.column_stack([baseline.values[:, free], *(each.columns[0] for each in candidates)])
    scaled = columns[fitted] / np.linalg.norm(columns[fitted], axis=0)
    _, leftover, rank, _ = np.linalg.lstsq(scaled, history.outcome[fitted], rcond=1e-8)
    if rank < columns.shape[1] or (
        baseline.learns_shapes and leftover[0] > 1e-12 * np.var(history.outcome[fitted]) * len(fitted)
    ):
        return None

    lines, count = fit_lines(history.outcome[fitted], columns[fitted, 1:]), len(units)
    rng, freedom, draws = np.random.default_rng(SEED), len(fitted) - columns.shape[1], THOROUGH.draws
    errors = rng.multivariate_normal(np.zeros(count), lines.covariance[-count:, -count:], draws, check_valid="ignore")
    returns = lines.coefficients[-count:] + errors * np.sqrt(freedom / rng.chisquare(freedom, (draws, 1)))
    effects = tuple(
        Effect(unit, each, np.ones(1), float(slope), np.zeros(draws, int), drawn, low > 0 or high < 0, (low, high))
        for unit, each, slope, drawn, (low, high) in zip(
            units, candidates, lines.coefficients[-count:], returns.T, lines.intervals[-count:].tolist(), strict=True
        )
    )
    kept = tuple(column for column in baseline.columns if column.group == FREE)
    plain = Baseline(kept, False, baseline.left_out, baseline.controls_left_out)
    no_pull = np.zeros(columns.shape[1])
    return PlanningModel(
        history, plain, effects, Regression(columns, Noise(0, ()), no_pull, no_pull), lines.coefficients
    )


def _fit_shaped(history: History, units: Units, baseline: Baseline, effort: Effort) -> PlanningModel:
    fitted, shapes = history.fitted, candidate_shapes(history.days_per_row, bends=True)
    candidates = [Candidates.of(history.spend_of(unit), fitted, shapes, history.rows_a_quarter) for unit in units]
    outcome_size = np.abs(history.outcome[fitted]).mean()
    spend_size = sum(each.columns[0, fitted].mean() for each in candidates)
    noise = _learn_noise(history, baseline, candidates, outcome_size, spend_size)

    remove_baseline = BaselineRemover(baseline.values, baseline.groups, noise, fitted)
    outcome = remove_baseline(history.outcome[None] / outcome_size)[0]
    cleaned = [remove_baseline(each.columns / spend_size) for each in candidates]
    freedom = len(fitted) - int(np.sum(baseline.groups == FREE))
    shares = np.array([each.columns[0, fitted].mean() for each in candidates]) / spend_size
    draws = sample(*_shortened(outcome, cleaned), shapes.prior, shares, freedom, effort)

    weights = [
        np.bincount(chosen, returns, len(shapes.prior)) + 1e-9 * returns.max(initial=1e-9) * shapes.prior
        for chosen, returns in zip(draws.shapes.T, draws.returns.T, strict=True)
    ]
    weights = [each / each.sum() for each in weights]
    pulls, targets, t_values = _pulls(outcome, cleaned, weights, draws, freedom)
    to_return, at = outcome_size / spend_size, len(baseline.columns)
    regression = Regression(
        np.column_stack([baseline.values, *(w @ each.columns for w, each in zip(weights, candidates, strict=True))]),
        noise,
        np.r_[noise.penalties(baseline.groups), pulls * spend_size**2],
        np.r_[np.zeros(at), targets * to_return],
    )
    coefficients = _solve(regression, history)
    while (negative := np.r_[np.zeros(at, bool), coefficients[at:] < -1e-9 * to_return]).any():
        regression.penalties[negative], regression.targets[negative] = 1e14 * spend_size**2, 0  # returns stop at zero
        coefficients = _solve(regression, history)
    coefficients[at:] = np.where(coefficients[at:] < 1e-9 * to_return, 0, coefficients[at:])

    returns = draws.returns * to_return * np.random.default_rng(SEED).lognormal(0, SHAPE_ERROR, draws.returns.shape)
    clear = ((returns == 0).mean(axis=0) < 0.025) & (t_values > CLEAR_T)
    effects = tuple(
        Effect(
            unit,
            candidates[i],
            weights[i],
            float(coefficients[at + i]),
            draws.shapes[:, i],
            returns[:, i],
            bool(clear[i]),
        )
        for i, unit in enumerate(units)
    )
    return PlanningModel(history, baseline, effects, regression, coefficients)


def _solve(regression: Regression, history: History) -> Array:
    fit, lengths = least_squares(*regression.stacked(history.outcome, history.fitted))
    return fit.params / lengths


def _learn_noise(
    history: History, baseline: Baseline, candidates: list[Candidates], outcome_size: float, spend_size: float
) -> Noise:
    """Shapes are not yet known, so each channel enters as its average shape plus penalised departures from it."""
    if np.all(baseline.groups == FREE):
        return Noise(0, ())
    averages, departures = [], []
    for each in candidates:
        prior = each.shapes.prior
        averages.append(prior @ each.columns / spend_size)
        spread = np.sqrt(prior)[:, None] * (each.columns / spend_size - averages[-1])
        seen = spread[:, history.fitted]
        departures += list(_main_directions(seen).T @ spread)
    size = np.sqrt(np.sum(np.array(departures)[:, history.fitted] ** 2) / len(history.fitted))
    columns = np.column_stack([baseline.values, *averages, *(np.array(departures) / size)])
    groups = np.r_[baseline.groups, [FREE] * len(averages), [baseline.groups.max() + 1] * len(departures)]
    return learn_uneven_noise(history.outcome / outcome_size, columns, groups, history.fitted, baseline.wanders)


def _main_directions(spread: Array) -> Array:
    count = len(spread)
    return eigh(spread @ spread.T, subset_by_index=(count - SHAPE_COMPONENTS, count - 1), check_finite=False)[1]


def _shortened(outcome: Array, cleaned: list[Array]) -> tuple[Array, list[Array]]:
    """The same inner products in fewer rows, where the table is much longer than it is wide."""
    if len(outcome) < 4 * sum(map(len, cleaned)):
        return outcome, cleaned
    short = np.transpose(np.linalg.qr(np.vstack([outcome, *cleaned]).T, mode="r"))
    return short[0].copy(), [part.copy() for part in np.split(short[1:], len(cleaned))]


def _pulls(
    outcome: Array, cleaned: list[Array], weights: list[Array], draws: Draws, freedom: int
) -> tuple[Array, Array, Array]:
    """Each channel's pull row, as weight and target, and its t value with no pull at all.

    An averaged column is smoother than any one shape, which would inflate its coefficient. The variance lost in
    averaging is put back as a pull to zero, beside a pull to the refits' median.
    """
    averaged = np.column_stack([w @ columns for w, columns in zip(weights, cleaned, strict=True)])
    gram = averaged.T @ averaged
    inverse = np.linalg.inv(gram + 1e-12 * np.eye(len(gram)))
    unpulled = inverse @ averaged.T @ outcome
    variance = np.sum((outcome - averaged @ unpulled) ** 2) / max(freedom - len(gram), 1) + 1e-24
    lost = [w @ np.einsum("kn,kn->k", columns, columns) for w, columns in zip(weights, cleaned, strict=True)]
    to_median = PULL_STRENGTH * variance / (draws.returns.var(axis=0) + 1e-8 * variance)
    pulls = to_median + np.maximum(lost - gram.diagonal(), 0)
    return (
        pulls,
        np.median(draws.returns, axis=0) * to_median / pulls,
        unpulled / np.sqrt(variance * inverse.diagonal()),
    )

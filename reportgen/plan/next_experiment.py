"""Choose the next experiment: the channel whose uncertainty costs most, and the smallest pause to settle it."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy.special import softmax

from reportgen.arrays import Array, Interval
from reportgen.experiments.design import Pause, pauses
from reportgen.experiments.measure import COOLDOWN_DAYS
from reportgen.formats import significant
from reportgen.model.interface import Model
from reportgen.model.intervals import interval_from_zero
from reportgen.model.spec import MediaPrior
from reportgen.plan.planner import Planner
from reportgen.plan.response import Response

SETTLES = 0.5  # the share by which an experiment must narrow the channel's range
WORTH_RUNNING = 0.15
AFFORDABLE = 0.05  # the share of a quarter's outcome that an experiment may put at stake
CHANNELS_TRIED = 3
PRIOR_DRAWS = 1000
RESULTS_TRIED = 60
LOW_TAILS = np.array([0.001, 0.0125, 0.025, 0.0375])


@dataclass(frozen=True)
class ExperimentDesign:
    pause: Pause
    spend: float  # the amount withheld
    at_stake: float  # the outcome that this spend would have bought
    at_stake_interval: Interval
    narrows_by: float

    @property
    def settles(self) -> bool:
        return self.narrows_by >= SETTLES


@dataclass(frozen=True)
class PausedReturns:
    """This class holds what 1 of a channel's spend buys."""

    average: Array  # draws of the return on its usual spend
    measured: Array  # draws of the return that a pause would measure
    estimate: float  # the return on the paused spend, with all its carry-over
    interval: Interval


def choose_experiment(planner: Planner, model: Model) -> tuple[int | None, ExperimentDesign | None]:
    """Return the channel whose experiment would remove most doubt, and its design if one is worth running."""
    lines = list(planner.lines.values())
    doubts = {at: line.usual * _doubt(line.response, model) for at, line in enumerate(lines) if line.usual > 0}
    ranked = sorted(doubts, key=lambda at: -doubts[at])[:CHANNELS_TRIED]
    designs = {at: _affordable(planner, model, at) for at in ranked if model.dataset.calendar}
    removed = {at: doubts[at] * max(design.narrows_by for design in each) for at, each in designs.items() if each}
    if not removed:
        return next(iter(ranked), None), None
    channel = max(removed, key=removed.__getitem__)
    if settling := [design for design in designs[channel] if design.settles]:
        return channel, min(settling, key=lambda design: design.spend)
    return channel, max(designs[channel], key=lambda design: design.narrows_by)


def _doubt(response: Response | None, model: Model) -> float:
    """Return the mean of the standard deviations of the channel's marginal and average returns."""
    if not response:
        return float(_prior_draws(model).std())
    return float(response.effect.draws(response.slope()).std() + _average_draws(response).std()) / 2


def _average_draws(response: Response) -> Array:
    return response.effect.draws(response.totals(np.array([response.usual]))[0, 0] / response.usual)


def _affordable(planner: Planner, model: Model, channel: int) -> list[ExperimentDesign]:
    """Return the channel's pauses that put little enough at stake, and narrow its range enough to be worth it."""
    dataset = model.dataset
    spend_a_row = float(planner.lines[dataset.labels[channel]].usual / planner.outlook.shares.sum())
    returns_for = cache(partial(_returns, planner, model, channel, spend_a_row))
    designs = []
    for pause in pauses(model, channel):
        rows = dataset.rows_in(7 * pause.weeks)
        spend = significant(spend_a_row * rows * pause.share)
        returns = returns_for(rows)
        stake = returns.interval[0] * spend, returns.interval[1] * spend
        narrows_by = _narrowing(returns, pause.standard_error / spend, model.spec.media)
        designs.append(ExperimentDesign(pause, spend, returns.estimate * spend, stake, narrows_by))
    lately = dataset.outcome[dataset.fitted[-dataset.rows_a_year :]]
    most = AFFORDABLE * np.abs(lately).mean() * dataset.rows_a_quarter
    return [design for design in designs if design.at_stake <= most and design.narrows_by >= WORTH_RUNNING]


def _narrowing(returns: PausedReturns, error: float, media: MediaPrior) -> float:
    """Return the expected share by which the return's range narrows, by reweighting draws for simulated results."""
    order = np.argsort(returns.average)
    average = returns.average[order]
    measured = returns.measured[order]
    width = _hdi_widths(average, np.full((1, len(average)), 1 / len(average)))[0]
    if not width:
        return 0.0
    truths = np.quantile(measured, (np.arange(RESULTS_TRIED) + 0.5) / RESULTS_TRIED)
    variances = error**2 + (media.transfer**2 + media.shape_error**2) * truths**2
    results = truths + np.sqrt(variances) * np.random.default_rng(0).normal(size=RESULTS_TRIED)
    weights = softmax(-((measured - results[:, None]) ** 2) / (2 * variances[:, None] + 1e-300), axis=1)
    return float(1 - _hdi_widths(average, weights).mean() / width)


def _hdi_widths(ordered: Array, weights: Array) -> Array:
    """Return the approximate width of the sorted draws' 95% highest-density interval, for each line of weights."""
    so_far = weights.cumsum()  # each line sums to 1, so line n runs from n to n + 1
    starts = np.arange(len(weights))[:, None] + LOW_TAILS
    low, high = (ordered[np.searchsorted(so_far, ends) % len(ordered)] for ends in (starts, starts + 0.95))
    return (high - low).min(axis=1)


def _returns(planner: Planner, model: Model, channel: int, spend_a_row: float, paused_rows: int) -> PausedReturns:
    """A short pause leaves much of a slow channel's adstock at work, so it measures less than the average return."""
    response = planner.lines[model.dataset.labels[channel]].response
    if not response:
        draws = _prior_draws(model)
        return PausedReturns(draws, draws, float(np.median(draws)), interval_from_zero(draws, 0))
    effect, dataset = response.effect, model.dataset
    lags = effect.lags
    since_start = np.arange(paused_rows + lags)
    steady = np.full(lags + len(since_start), spend_a_row * planner.outlook.delivery[channel])
    paused = steady * np.r_[np.ones(lags), since_start >= paused_rows]
    counted = np.array([since_start < paused_rows + dataset.rows_in(COOLDOWN_DAYS), since_start >= 0], float)
    kept, left = (effect.by_shape(len(dataset) + since_start, counted, path) for path in (steady, paused))
    measured, lost = (kept - left) / (spend_a_row * paused_rows)
    average = _average_draws(response)
    return PausedReturns(
        average, effect.draws(measured), float(effect.estimate(lost)), planner.evidence.interval(effect, lost)
    )


def _prior_draws(model: Model) -> Array:
    """Return draws for a channel that is not in the model, around the other channels' return or else the prior's."""
    prior = model.spec.returns
    dataset = model.dataset
    typical = prior.typical_return
    if not dataset.is_money:
        typical = prior.typical_share * abs(dataset.reported.outcome) / (abs(dataset.reported.cost.sum()) or 1)
    if working := [effect.coefficient for effect in model.effects if effect.coefficient > 0]:
        typical = float(np.median(working))
    return typical * np.random.default_rng(model.spec.seed).lognormal(0, prior.channel_spread, PRIOR_DRAWS)

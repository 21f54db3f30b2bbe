"""Choose the next experiment: the channel whose uncertainty costs most, and the smallest pause to settle it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from scipy.special import ndtri, softmax

from reportgen.arrays import Array, Interval
from reportgen.dataset.experiment import COOLDOWN_DAYS
from reportgen.experiments.design import Pause, pauses
from reportgen.experiments.running import running_experiments
from reportgen.formats import significant
from reportgen.model.interface import Model
from reportgen.model.intervals import interval_from_zero
from reportgen.plan.planner import Planner
from reportgen.plan.response import Response

SETTLES = 0.5  # the share by which an experiment must narrow the channel's range
WORTH_RUNNING = 0.15
AFFORDABLE = 0.05  # the share of a quarter's outcome that an experiment may put at stake
DETECTABLE = float(ndtri(0.975) + ndtri(0.8))  # in standard errors: 80% power in a two-sided test at 5%
FINEST_ERROR = 1e-9  # of a return, for data with no noise
CHANNELS_TRIED = 3
PRIOR_DRAWS = 1000
RESULTS_TRIED = 60
LOW_TAILS = np.array([0.001, 0.0125, 0.025, 0.0375])


@dataclass(frozen=True)
class ExperimentDesign:
    channel: int
    pause: Pause
    spend: float  # the amount withheld
    at_stake: float  # the outcome that this spend would have bought
    at_stake_interval: Interval
    narrows_by: float
    smallest_return: float
    is_affordable: bool

    @property
    def settles(self) -> bool:
        return self.narrows_by >= SETTLES


@dataclass(frozen=True)
class PausedReturns:
    """This class holds a channel's returns per unit of spend: on average, and as a pause would measure them."""

    average: Array  # draws of the return on its usual spend
    measured: Array  # draws of the return that a pause would measure
    estimate: float  # the return on the paused spend, with all its carry-over
    interval: Interval
    counted_share: float = 1.0  # the share of that return which falls before the cooldown ends


def choose_experiment(planner: Planner, model: Model, proposed: Array) -> tuple[int | None, ExperimentDesign | None]:
    """Return the position of the channel to test, and the best pause of it. Undated data has no design.

    `proposed` is the plan's amount for each channel, which is the spend that a pause would hold back.
    """
    dataset = model.dataset
    running = running_experiments(dataset, planner.settings.config.experiments)
    lines = {at: planner.lines[label] for at, label in enumerate(dataset.labels) if at not in running.channels}
    doubts = {
        at: proposed[at] * _doubt(line.response, model)
        for at, line in lines.items()
        if min(line.usual, proposed[at]) > 0
    }
    ranked = sorted(doubts, key=lambda at: -doubts[at])[:CHANNELS_TRIED]
    if not ranked or not dataset.calendar:
        return next(iter(ranked), None), None
    designs = [design for at in ranked for design in _designs(planner, model, at, proposed[at], running.is_busy)]
    best = _best(designs, doubts)
    return best.channel, best


def _best(designs: list[ExperimentDesign], doubts: dict[int, float]) -> ExperimentDesign:
    """Return the design that removes most uncertainty, or a cheaper one for that channel that settles its return."""
    useful = [design for design in designs if design.narrows_by >= WORTH_RUNNING]
    if not useful:  # narrowings this small are mostly simulation noise, so the most sensitive design is taken
        return max(designs, key=lambda design: (design.is_affordable, doubts[design.channel] / design.smallest_return))
    affordable = [design for design in useful if design.is_affordable]
    if not affordable:
        return min(useful, key=lambda design: design.at_stake)
    surest = max(affordable, key=lambda design: doubts[design.channel] * design.narrows_by)
    settling = [design for design in affordable if design.channel == surest.channel and design.settles]
    return min(settling, key=lambda design: design.spend, default=surest)


def _doubt(response: Response | None, model: Model) -> float:
    """Return the mean of the standard deviations of the channel's marginal and average returns."""
    if not response:
        return float(_prior_draws(model).std())
    return float(response.effect.draws(response.slope()).std() + _average_draws(response).std()) / 2


def _average_draws(response: Response) -> Array:
    return response.effect.draws(response.totals(np.array([response.usual]))[0, 0] / response.usual)


def _designs(planner: Planner, model: Model, channel: int, budget: float, is_busy: Array) -> Iterator[ExperimentDesign]:
    """Yield each possible pause of the channel, with what it would cost and what it would tell."""
    dataset = model.dataset
    spend_a_row = float(budget / planner.outlook.shares.sum())
    returns_for = cache(partial(_returns, planner, model, channel, spend_a_row))
    lately = dataset.outcome[dataset.fitted[-dataset.rows_a_year :]]
    most_at_stake = AFFORDABLE * float(np.abs(lately).mean()) * dataset.rows_a_quarter
    for pause in pauses(model, channel, is_busy):
        rows = dataset.rows_in(7 * pause.weeks)
        spend = significant(spend_a_row * rows * pause.share)
        returns = returns_for(rows)
        error = max(pause.standard_error / spend, FINEST_ERROR)
        yield ExperimentDesign(
            channel,
            pause,
            spend,
            at_stake=returns.estimate * spend,
            at_stake_interval=(returns.interval[0] * spend, returns.interval[1] * spend),
            narrows_by=max(_narrowing(returns, error, model.spec.media.transfer), 0),
            smallest_return=DETECTABLE * error / returns.counted_share,
            is_affordable=returns.estimate * spend <= most_at_stake,
        )


def _narrowing(returns: PausedReturns, error: float, transfer: float) -> float:
    """Return the expected share by which the return's range narrows, by reweighting draws for simulated results.

    `error` is the standard error of the measured return, and `transfer` the relative error of carrying it elsewhere.
    """
    order = np.argsort(returns.average)
    average = returns.average[order]
    measured = returns.measured[order]
    width = _hdi_widths(average, np.full((1, len(average)), 1 / len(average)))[0]
    if not width:
        return 0.0
    truths = np.quantile(measured, (np.arange(RESULTS_TRIED) + 0.5) / RESULTS_TRIED)
    variances = error**2 + (transfer * truths) ** 2
    results = truths + np.sqrt(variances) * np.random.default_rng(0).normal(size=RESULTS_TRIED)
    weights = softmax(-((measured - results[:, None]) ** 2) / (2 * variances[:, None]), axis=1)
    return float(1 - _hdi_widths(average, weights).mean() / width)


def _hdi_widths(ordered: Array, weights: Array) -> Array:
    """Return the approximate width of the 95% highest-density interval under each row of (result, draw) weights."""
    so_far = weights.cumsum()  # each row sums to 1, so row n runs from n to n + 1
    starts = np.arange(len(weights))[:, None] + LOW_TAILS
    low, high = (ordered[np.searchsorted(so_far, ends) % len(ordered)] for ends in (starts, starts + 0.95))
    return (high - low).min(axis=1)


def _returns(planner: Planner, model: Model, channel: int, spend_a_row: float, paused_rows: int) -> PausedReturns:
    """Return the channel's average return, and the return that a pause of this many rows would measure.

    A short pause leaves much of a slow channel's adstock at work, so it measures less than the average return.
    """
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
    rows = len(dataset) + since_start
    without_pause, with_pause = (effect.by_shape(rows, counted, path) for path in (steady, paused))
    measured, lost = (without_pause - with_pause) / (spend_a_row * paused_rows)
    return PausedReturns(
        average=_average_draws(response),
        measured=effect.draws(measured),
        estimate=float(effect.estimate(lost)),
        interval=planner.evidence.interval(effect, lost),
        counted_share=float(measured @ effect.weights / (lost @ effect.weights)),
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

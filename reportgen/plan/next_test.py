"""The test to run next: the channel with most riding on its doubt, and the smallest pause that would settle it."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.evidence import interval_from_zero
from reportgen.arrays import Array, Interval
from reportgen.model.effect import Model
from reportgen.plan.pauses import Pause, pauses
from reportgen.plan.planner import Planner

SETTLES = 0.5  # the share by which a test must narrow the channel's range
WORTH_RUNNING = 0.15
AFFORDABLE = 0.05  # of a quarter's outcome, that a test may put at stake
NEXT_OVER_AVERAGE = 0.6  # for a channel with no curve: what its next unit buys, over its average
PRIOR_DRAWS = 1000


@dataclass(frozen=True)
class Design:
    pause: Pause
    spend: float  # that is withheld
    at_stake: float  # the outcome that this spend would have bought
    at_stake_interval: Interval
    narrows_by: float

    @property
    def settles(self) -> bool:
        return self.narrows_by >= SETTLES


def most_in_doubt(planner: Planner, model: Model) -> int | None:
    """A move gains its size times the return on the next unit, so doubt costs in proportion to usual × that doubt."""
    doubt = {
        at: _marginal_draws(planner, model, at).std() * usual for at, usual in enumerate(planner.usual) if usual > 0
    }
    return max(doubt, key=doubt.__getitem__, default=None)


def design_test(planner: Planner, model: Model, channel: int) -> Design | None:
    """The cheapest pause that settles it, or else the surest that can be afforded. None if that is not worth it."""
    dataset = model.dataset
    if not dataset.days_per_row:
        return None
    weekly_spend = planner.usual[channel] * 7 / (planner.outlook.shares.sum() * dataset.days_per_row)
    returns, estimate, interval = _return_of(planner, model, channel)
    designs = []
    for pause in pauses(model):
        spend = float(weekly_spend * pause.weeks * pause.share)
        variance = pause.error**2 + (model.spec.media.transfer * estimate * spend) ** 2
        narrows_by = 1 - np.sqrt(variance / (variance + np.var(returns * spend) or 1))
        stake = interval[0] * spend, interval[1] * spend
        designs.append(Design(pause, spend, estimate * spend, stake, float(narrows_by)))
    lately = dataset.outcome[dataset.fitted[-dataset.rows_a_year :]]
    most = AFFORDABLE * np.abs(lately).mean() * dataset.rows_a_quarter
    affordable = [design for design in designs if design.at_stake <= most and design.narrows_by >= WORTH_RUNNING]
    if settling := [design for design in affordable if design.settles]:
        return min(settling, key=lambda design: design.spend)
    return max(affordable, key=lambda design: design.narrows_by, default=None)


def _marginal_draws(planner: Planner, model: Model, channel: int) -> Array:
    if response := planner.responses.get(channel):
        return response.effect.draws(response.slope())
    return NEXT_OVER_AVERAGE * _prior_draws(model)


def _return_of(planner: Planner, model: Model, channel: int) -> tuple[Array, float, Interval]:
    """On the channel's usual spend: its draws, estimate and range."""
    response = planner.responses.get(channel)
    if not response:
        draws = _prior_draws(model)
        return draws, float(np.median(draws)), interval_from_zero(draws, 0)
    by_shape = response.totals(np.array([response.usual]))[0, 0] / response.usual
    effect = response.effect
    return effect.draws(by_shape), float(effect.estimate(by_shape)), planner.evidence.interval(effect, by_shape)


def _prior_draws(model: Model) -> Array:
    """For a channel that the model does not hold: a return like the others', or else like the prior's."""
    prior = model.spec.returns
    dataset = model.dataset
    typical = prior.typical_return
    if not dataset.is_money:
        typical = prior.typical_share * abs(dataset.reported.outcome) / (abs(dataset.reported.cost.sum()) or 1)
    if working := [effect.coefficient for effect in model.effects if effect.coefficient > 0]:
        typical = float(np.median(working))
    return typical * np.random.default_rng(model.spec.seed).lognormal(0, prior.channel_spread, PRIOR_DRAWS)

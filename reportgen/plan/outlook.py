"""An outlook is the one prediction of the planned period, which the plan, its scenarios and the forecast all read.

An outlook is a `Repeat` or a `PlannedPeriod`. Both give `usual` spend and `responses` by the channel's position.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis.forecast import ForecastUncertainty
from reportgen.arrays import Array, Interval
from reportgen.dataset.axes import ChannelGroup
from reportgen.formats import significant
from reportgen.model.interface import MediaEffect, Model, Prediction
from reportgen.periods import Period
from reportgen.plan.approved import ApprovedPeriod
from reportgen.plan.calendar import SpendCalendar
from reportgen.plan.response import WITHIN_PERIOD, Response
from reportgen.plan.usual import usual_spend

NOT_APPROVED = ApprovedPeriod([], [])


@dataclass(frozen=True)
class Repeat:
    """This outlook is one more period like all the data. It is taken to repeat, so that its carry-over is counted."""

    model: Model
    period = None

    @cached_property
    def usual(self) -> Array:
        return self.model.dataset.usual_reported_cost

    @property
    def shares(self) -> Array:
        return self.model.dataset.reported.shares

    @cached_property
    def delivery(self) -> Array:
        return self.model.dataset.delivery(self.model.dataset.reported.rows)

    @cached_property
    def responses(self) -> dict[int, Response]:
        window = self.model.dataset.reported
        rows = np.arange(window.rows[-1] - len(window.rows), window.rows[-1]) + 1
        responses = {}
        for channel, effect in _single_effects(self.model).items():
            pattern = np.maximum(effect.exposure[window.rows], 0)
            if self.usual[channel] <= 0 or not pattern.any():
                pattern = effect.typical * effect.size(rows)
            repeated = np.resize(pattern[::-1], len(rows) + effect.lags)[::-1]
            responses[channel] = Response(
                effect=effect,
                usual=float(self.usual[channel]),
                reference=float(pattern.sum() / self.delivery[channel]),
                peak=float(pattern.max() / pattern.sum()),
                by_multiple=effect.response_curve(rows, repeated),
            )
        return responses

    def outcome(self, gain: float, gain_draws: Array) -> tuple[float, Interval | None]:
        return self.model.dataset.reported.outcome + gain, None


class PlannedPeriod:
    """This outlook is a dated period still to come, with its holidays, events and what is known of its controls."""

    def __init__(
        self, model: Model, period: Period, controls: Mapping[str, float | str], approved: ApprovedPeriod = NOT_APPROVED
    ) -> None:
        dataset = model.dataset
        self.model = model
        self.period = period
        self._controls = controls
        self._approved = approved
        self.calendar = SpendCalendar(dataset, period, approved)
        self.rows, self.shares, self.start, self.end = dataset.span(period)
        lags = max((effect.lags for effect in model.effects), default=1)
        self._reach = np.arange(self.rows[0], self.rows[-1] + lags)  # as far as its spend carries over
        self._inside = np.r_[self.shares, np.zeros(lags - 1)]
        # The week that straddles the last period's end is partly history, and partly to be planned.
        first_coming = min(self.rows[0], len(dataset))
        self.usual_spend = usual_spend(dataset, first_coming, self._reach[-1] + 1)
        self._before = self.usual_spend.spend[: self.rows[0] - first_coming]
        self._usual_by_row = self.usual_spend.spend[self.rows[0] - first_coming :]

    @cached_property
    def usual(self) -> Array:
        dataset, amounts = self.model.dataset, self._inside @ self._usual_by_row
        if self.usual_spend.basis == "season":
            # It is an estimate, and a request for $864,086 would claim otherwise.
            return np.array([significant(amount) for amount in amounts.tolist()])
        # With under a year of history, the last period's totals are repeated for as many periods as are planned.
        window, last = dataset.reported, dataset.period
        repeats = self.shares.sum() / (window.shares.sum() if dataset.days else len(window.rows))
        if last and last.months and self.period.months and window.is_whole:
            repeats = self.period.months / last.months
        is_plain = np.array([at not in self.usual_spend.changes for at in range(len(amounts))])
        return np.where(is_plain, np.maximum(dataset.usual_reported_cost, 0) * repeats, amounts)

    @cached_property
    def _usual_flighting(self) -> Array:
        usual = np.where(self._inside @ self._usual_by_row > 0, self._usual_by_row, 1.0)
        return usual / (self._inside @ usual)

    @cached_property
    def flighting(self) -> Array:
        """Return the flighting, as (rows, channels): how an amount of 1 is spread. With no usual spend it is even.

        It follows the months of an approved budget, so that the gains and the forecast are those of the calendar.
        """
        if not self.calendar.follows_budget:
            return self._usual_flighting
        labels = self.model.dataset.labels
        amounts = np.array([self._approved.channels.get(*pair) for pair in zip(labels, self.usual, strict=True)])
        return np.vstack([self.calendar.rates_of(self.timing(amounts)), self._usual_flighting[len(self.rows) :]])

    def timing(self, amounts: Array) -> Array:
        """Return the share of each of these amounts that falls on each of the calendar's dates, as (date, channel)."""
        return self.calendar.timing(self._usual_flighting[: len(self.rows)], amounts)

    @cached_property
    def delivery(self) -> Array:
        """Return each channel's exposure per unit of spend, at recent prices adjusted by last year's seasonal move."""
        dataset = self.model.dataset
        lately = dataset.rows[-dataset.rows_a_quarter :]
        then, lately_then = (rows - dataset.rows_a_year for rows in (self.rows, lately))
        then = np.where(then >= len(dataset), then - dataset.rows_a_year, then)
        if min(then.min(), lately_then.min()) < 0 or then.max() >= len(dataset):
            return dataset.delivery(lately)
        return dataset.delivery(lately) * dataset.delivery(then) / dataset.delivery(lately_then)

    def _exposure(self, amounts: Array, last_row: int) -> dict[ChannelGroup, Array]:
        """Return each effect's exposure up to a row, with the amounts spent in the period and usual spend around it."""
        dataset, inside = self.model.dataset, self._inside[:, None]
        elsewhere = self._usual_by_row * self.delivery
        if self.rows[0] < len(dataset):
            elsewhere[0] = np.nan_to_num(dataset.delivered[self.rows[0]])
        planned = self.flighting * amounts * self.delivery
        coming = np.vstack([self._before * self.delivery, inside * planned + (1 - inside) * elsewhere])
        paths = {
            effect.group: np.r_[effect.exposure[: self.rows[0]], coming[:, effect.group.indices].sum(axis=1)]
            for effect in self.model.effects
        }
        return {group: path[: last_row + 1] for group, path in paths.items()}

    def _predict(self, amounts: Array) -> Prediction:
        return self.model.predict(self.rows, self._exposure(amounts, self.rows[-1]), self._controls)

    @cached_property
    def responses(self) -> dict[int, Response]:
        effects, references = _single_effects(self.model), self.usual.copy()
        for channel, effect in effects.items():
            if references[channel] <= 0:
                references[channel] = effect.typical * effect.size(self.rows) @ self.shares
        idle, active = (self._exposure(amounts, self._reach[-1]) for amounts in (0 * references, references))
        return {
            channel: Response(
                effect=effect,
                usual=float(self.usual[channel]),
                reference=float(references[channel]),
                peak=float(self.flighting[: len(self.rows), channel].max()),
                by_multiple=effect.response_curve(self._reach, active[effect.group], idle[effect.group], self._inside),
            )
            for channel, effect in effects.items()
        }

    @cached_property
    def _at_usual(self) -> Prediction:
        return self._predict(self.usual)

    @cached_property
    def _uncertainty(self) -> ForecastUncertainty:
        return ForecastUncertainty(self._at_usual, self.shares)

    def outcome(self, gain: float, gain_draws: Array) -> tuple[float, Interval]:
        """Return the forecast and its range for a split that gains this much within the period over usual spend."""
        return self._uncertainty.around(float(self._at_usual.outcome @ self.shares) + gain, gain_draws)

    def forecast_at(self, amounts: Array) -> tuple[float, Interval]:
        """Return the forecast and its range at these amounts."""
        gain, draws = 0.0, np.zeros(1)
        for at, response in sorted(self.responses.items()):
            change = response.change(amounts[at])[WITHIN_PERIOD]
            gain += float(response.effect.estimate(change))
            draws = draws + response.effect.draws(change)
        return self.outcome(gain, draws)

    def by_row(self, amounts: Array) -> Array:
        """Return the forecast for each row's days in the period. A channel with no estimate spends as usual."""
        known = np.isin(np.arange(len(amounts)), list(self.responses))
        return self._predict(np.where(known, amounts, self.usual)).outcome * self.shares


def _single_effects(model: Model) -> dict[int, MediaEffect]:
    """Return the effects of the channels that have one of their own, by the channel's position."""
    return {effect.group.indices[0]: effect for effect in model.effects if effect.group.is_single}


Outlook = Repeat | PlannedPeriod

"""An outlook is the one prediction of the planned period, which the plan, its scenarios and the forecast all read.

Both kinds give each channel's `usual` spend and `responses`, by the channel's position in the dataset.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis.forecast import ForecastUncertainty
from reportgen.arrays import Array, Interval
from reportgen.model.effect import Model
from reportgen.model.predict import Prediction, predict
from reportgen.periods import Period
from reportgen.plan.response import Response
from reportgen.plan.usual import usual_spend

USUAL_DIGITS = 3  # it is an estimate, and a request for $864,086 would claim otherwise


@dataclass(frozen=True)
class Repeat:
    """One more period like all the data. It is treated as repeating, so that what carries over is counted."""

    model: Model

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
        patterns, paths = {}, {}
        for effect in self.model.effects:
            transform = effect.transform
            pattern = np.maximum(transform.exposure[window.rows], 0)
            if self.usual[list(effect.channels)].sum() <= 0 or not pattern.any():
                pattern = transform.typical * transform.size(rows)
            patterns[effect.channels] = pattern
            paths[effect.channels] = np.resize(pattern[::-1], len(rows) + transform.shapes.lags)[::-1]
        responses = {}
        for contribution in predict(self.model, rows, paths).contributions:
            channel, *others = contribution.effect.channels
            if not others:
                pattern, columns = patterns[channel,], contribution.columns.pooled()
                responses[channel] = Response(
                    effect=contribution.effect,
                    usual=float(self.usual[channel]),
                    reference=float(pattern.sum() / self.delivery[channel]),
                    peak=float(pattern.max() / pattern.sum()),
                    columns=columns,
                    idle_stocks=np.zeros_like(columns.stocks),
                    shares=np.ones((2, columns.stocks.shape[1])),
                )
        return responses

    def outcome(self, gain: float, gain_draws: Array) -> tuple[float, Interval | None]:
        return self.model.dataset.reported.outcome + gain, None


class PlannedPeriod:
    """A period still to come, with its holidays, its events and what is known of its controls."""

    def __init__(self, model: Model, period: Period, controls: Mapping[str, float | str]) -> None:
        dataset = model.dataset
        self.model = model
        self.period = period
        self._controls = controls
        self.rows, self.shares, self.start, self.end = dataset.span(period)
        lags = max((effect.transform.shapes.lags for effect in model.effects), default=1)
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
            return np.array([float(f"{amount:.{USUAL_DIGITS}g}") for amount in amounts])
        # With under a year of history, the last period's totals are repeated for as many periods as are planned.
        window, last = dataset.reported, dataset.period
        repeats = self.shares.sum() / (window.shares.sum() if dataset.days else len(window.rows))
        if last and last.months and self.period.months and window.is_whole:
            repeats = self.period.months / last.months
        is_plain = np.array([at not in self.usual_spend.changes for at in range(len(amounts))])
        return np.where(is_plain, np.maximum(dataset.usual_reported_cost, 0) * repeats, amounts)

    @cached_property
    def flighting(self) -> Array:
        """Return the flighting, as (rows, channels): how an amount of 1 is spread. With no usual spend it is even."""
        usual = np.where(self._inside @ self._usual_by_row > 0, self._usual_by_row, 1.0)
        return usual / (self._inside @ usual)

    @cached_property
    def delivery(self) -> Array:
        """Return what 1 of each channel's spend should deliver: at recent prices, moved as they moved a year before."""
        dataset = self.model.dataset
        lately = dataset.rows[-dataset.rows_a_quarter :]
        then, lately_then = (rows - dataset.rows_a_year for rows in (self.rows, lately))
        then = np.where(then >= len(dataset), then - dataset.rows_a_year, then)
        if min(then.min(), lately_then.min()) < 0 or then.max() >= len(dataset):
            return dataset.delivery(lately)
        return dataset.delivery(lately) * dataset.delivery(then) / dataset.delivery(lately_then)

    def _predict(self, amounts: Array, rows: Array) -> Prediction:
        """Predict these rows with the amounts spent in the period, and usual spend before and after it."""
        dataset, inside = self.model.dataset, self._inside[:, None]
        elsewhere = self._usual_by_row * self.delivery
        if self.rows[0] < len(dataset):
            elsewhere[0] = np.nan_to_num(dataset.delivered[self.rows[0]])
        planned = self.flighting * amounts * self.delivery
        coming = np.vstack([self._before * self.delivery, inside * planned + (1 - inside) * elsewhere])
        paths = {
            effect.channels: np.r_[effect.transform.exposure[: self.rows[0]], coming[:, effect.channels].sum(axis=1)]
            for effect in self.model.effects
        }
        return predict(self.model, rows, {unit: path[: rows[-1] + 1] for unit, path in paths.items()}, self._controls)

    @cached_property
    def responses(self) -> dict[int, Response]:
        references = self.usual.copy()
        for effect in self.model.effects:
            if len(effect.channels) == 1 and references[effect.channels[0]] <= 0:
                references[effect.channels[0]] = (
                    effect.transform.typical * effect.transform.size(self.rows) @ self.shares
                )
        idle, active = (self._predict(amounts, self._reach).contributions for amounts in (0 * references, references))
        return {
            channel: Response(
                effect=spending.effect,
                usual=float(self.usual[channel]),
                reference=float(references[channel]),
                peak=float(self.flighting[: len(self.rows), channel].max()),
                columns=spending.columns,
                idle_stocks=resting.columns.stocks,
                shares=np.array([np.ones(len(self._inside)), self._inside]),
            )
            for resting, spending in zip(idle, active, strict=True)
            for channel in spending.effect.channels
            if len(spending.effect.channels) == 1
        }

    @cached_property
    def _at_usual(self) -> Prediction:
        return self._predict(self.usual, self.rows)

    @cached_property
    def _uncertainty(self) -> ForecastUncertainty:
        return ForecastUncertainty(self._at_usual, self.shares)

    def outcome(self, gain: float, gain_draws: Array) -> tuple[float, Interval]:
        """Return the forecast and its range for a split that gains this much within the period over usual spend."""
        return self._uncertainty.around(float(self._at_usual.outcome @ self.shares) + gain, gain_draws)

    def by_row(self, amounts: Array) -> Array:
        """Return the forecast for each row's days in the period. A channel with no estimate spends as usual."""
        known = np.isin(np.arange(len(amounts)), list(self.responses))
        return self._predict(np.where(known, amounts, self.usual), self.rows).outcome * self.shares


Outlook = Repeat | PlannedPeriod

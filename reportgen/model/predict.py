"""The one prediction. Attribution, the plan, the forecast and the backtest all ask it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Array
from reportgen.model.effect import MediaEffect, Model
from reportgen.model.engine.media import MediaColumns


@dataclass(frozen=True)
class Contribution:
    """What one effect adds to the predicted rows."""

    effect: MediaEffect
    columns: MediaColumns

    @cached_property
    def column(self) -> Array:
        """By row, what a return of 1 would give."""
        return self.columns.mixed(self.effect.weights)

    @property
    def by_row(self) -> Array:
        return self.effect.coefficient * self.column

    def by_shape(self, shares: Array) -> Array:
        """What a return of 1 would give under each shape, over these shares of the rows."""
        return self.columns.products(shares[None])[:, 0]


@dataclass(frozen=True)
class Prediction:
    model: Model
    rows: Array
    contributions: tuple[Contribution, ...]
    controls: Mapping[str, float | str]

    @cached_property
    def base_columns(self) -> Array:
        return self.model.baseline.columns(self.rows, self.controls)

    @property
    def base(self) -> Array:
        return self.base_columns @ self.model.coefficients

    @property
    def outcome(self) -> Array:
        return self.base + sum(contribution.by_row for contribution in self.contributions)

    def base_by_term(self, shares: Array) -> Array:
        """Each of the baseline's terms, summed over these shares of the rows."""
        by_column = shares @ self.base_columns * self.model.coefficients
        widths = [len(term.titles) for term in self.model.baseline.terms]
        return np.add.reduceat(by_column, np.cumsum([0, *widths[:-1]]))


def predict(
    model: Model,
    rows: Array,
    exposure: Mapping[tuple[int, ...], Array] | None = None,
    controls: Mapping[str, float | str] | None = None,
) -> Prediction:
    """The outcome in these rows, past or coming, and its parts.

    `exposure` stands in for what happened: for each effect's channels, a path that ends at the last of the rows and
    reaches back far enough for carry-over. Coming rows need it. `controls` are values that hold in all these rows.
    """
    paths = exposure or {}
    contributions = tuple(
        Contribution(effect, effect.transform.columns(rows, paths.get(effect.channels))) for effect in model.effects
    )
    return Prediction(model, rows, contributions, controls or {})

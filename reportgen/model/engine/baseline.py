"""Everything in the model that is not marketing, and which of its terms the data has room for.

    base[t]  = level[t] + size[t] × (season + holidays + events + controls + organic)
    level[t] = growth[t] × (constant + trend + weekday + drift + steps)

`size` is the level as last estimated, so the model stays linear while a holiday scales with the business.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import ceil

import numpy as np
from scipy.ndimage import uniform_filter1d

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset
from reportgen.model.engine import terms
from reportgen.model.engine.controls import Control
from reportgen.model.engine.growth import FEWEST_WEEKS, Growth
from reportgen.model.engine.organic import organic_term
from reportgen.model.engine.terms import FREE, Term
from reportgen.model.spec import DEMAND_LIMITS

LEVEL_KINDS = ("level", "trend", "weekday", "drift", "step")
DEMAND_KINDS = ("season", "holidays", "event", "control")
SHAPE_TERMS = ("carry-over", "bends")
SPARE_ROWS = 6  # a calendar term must leave this many rows beyond the coefficients
ROWS_FOR_SHAPES = 10
SPARE_FOR_SHAPES = 3
ROWS_FOR_DRIFT = 20
ROWS_FOR_WEEKDAYS = 7 * FEWEST_WEEKS
DAYS_FOR_SEASON = 360
SMALLEST_SIZE = 0.1  # as a share of the outcome's trend, so that a base near zero cannot switch the other terms off


@dataclass(frozen=True)
class Baseline:
    """This class holds the base's terms, and makes their design matrix for past or coming rows."""

    dataset: Dataset
    terms: tuple[Term, ...]
    controls: tuple[Control, ...]
    growth: Growth
    learns_shapes: bool
    left_out: tuple[str, ...]  # terms that the data was too short for
    controls_left_out: tuple[str, ...]
    size: Array  # the level over `growth` in each row; coming rows keep the last value
    steps: tuple[int, ...] = ()

    def has(self, kind: str) -> bool:
        return any(term.kind == kind for term in self.terms)

    @cached_property
    def open_rows(self) -> Array:
        """Return the fitted rows without those of closed weekdays, which say nothing about anything else."""
        return self.dataset.fitted[self.growth.at(self.dataset.fitted) > 0]

    @cached_property
    def kinds(self) -> Array:
        return np.array([term.kind for term in self.terms for _ in term.titles])

    @cached_property
    def groups(self) -> Array:
        return np.array([group for term in self.terms for group in term.groups])

    @cached_property
    def in_level(self) -> Array:
        return np.isin(self.kinds, LEVEL_KINDS)

    def columns(self, rows: Array, stated: Mapping[str, float | str] | None = None) -> Array:
        """Return the design matrix as (row, column). `stated` gives some controls one value for all these rows."""
        return self._relative_columns(rows, stated or {}) * self.growth.at(rows)[:, None]

    def _relative_columns(self, rows: Array, stated: Mapping[str, float | str]) -> Array:
        is_known = not stated and rows.max() < len(self.dataset)
        return self._known_columns[rows] if is_known else self._computed_columns(rows, stated)

    @cached_property
    def _known_columns(self) -> Array:
        return self._computed_columns(self.dataset.rows, {})

    def _computed_columns(self, rows: Array, stated: Mapping[str, float | str]) -> Array:
        values = np.hstack([self._values(term, rows, stated) for term in self.terms])
        values[:, ~self.in_level] *= self.size[np.minimum(rows, len(self.size) - 1), None]
        return values

    def _values(self, term: Term, rows: Array, stated: Mapping[str, float | str]) -> Array:
        if term.kind != "control" or term.name not in stated:
            return term.at(rows)
        control = next(control for control in self.controls if control.name == term.name)
        encoded = control.encoded(np.full(len(rows), stated[term.name], self.dataset.controls[term.name].dtype), rows)
        return encoded[:, [control.titles.index(title) for title in term.titles]]

    def with_step(self, first_row: int) -> "Baseline":
        added = _tabulated(terms.step(first_row), self.dataset)
        return replace(self, terms=(*self.terms, added), steps=(*self.steps, first_row))

    def resized(self, coefficients: Array) -> "Baseline":
        """Return the baseline with its `size` set to the level that these coefficients give."""
        if not self.growth.proportional or not self.has("drift"):
            return self
        rows = self.dataset.rows
        slow = self.in_level & (self.kinds != "weekday")
        parts = self._relative_columns(rows, {}) * coefficients
        # A slow control, such as the number of shops, is as much a part of the business's size as the trend is.
        controls = parts[:, self.kinds == "control"].sum(axis=1)
        level = parts[:, slow].sum(axis=1) + uniform_filter1d(controls, self.dataset.rows_a_year)
        level[self.dataset.fitted[-1] :] = level[self.dataset.fitted[-1]]
        return replace(self, size=np.maximum(level, SMALLEST_SIZE))

    def demand(self, coefficients: Array) -> Callable[[Array], Array] | None:
        """Return a function from rows to the factor by which season, holidays, events and controls move the base."""
        if not self.growth.proportional or not self.has("drift"):
            return None
        moving = np.isin(self.kinds, DEMAND_KINDS) * coefficients

        @cache
        def up_to(years_ahead: int) -> Array:
            rows = np.arange(len(self.dataset) + years_ahead * self.dataset.rows_a_year)
            size = self.size[np.minimum(rows, len(self.size) - 1)]
            return np.clip(1 + self._relative_columns(rows, {}) @ moving / size, *DEMAND_LIMITS)

        def at(rows: Array) -> Array:
            rows_ahead = max(rows.max() + 1 - len(self.dataset), 0)
            return up_to(ceil(rows_ahead / self.dataset.rows_a_year))[rows]

        return at


def make_baseline(dataset: Dataset, effects: int, plain: bool = False) -> Baseline:
    """Return the terms that the rows have room for, beside this many `effects`.

    A `plain` baseline is for least squares, so it has no term that needs a prior, and nothing in it scales.
    """
    calendar, growth = dataset.calendar, Growth.of(dataset, scales=not plain)
    fitted = dataset.fitted[growth.at(dataset.fitted) > 0]
    chosen = [terms.level()]
    left_out = []

    def spare() -> int:
        return len(fitted) - effects - sum(term.groups.count(FREE) for term in chosen)

    def offer(term: Term, has_room: bool) -> None:
        if not has_room:
            left_out.append(term.kind)
        elif (FREE in term.groups or not plain) and (new := _independent(term, chosen, fitted)).titles:
            chosen.append(new)

    relative_outcome = dataset.outcome[fitted] / growth.at(fitted) if growth.proportional else None
    controls = [Control.of(name, dataset, fitted, relative_outcome, growth.yearly) for name in dataset.controls]
    fewest_spare, controls_left_out = spare() - spare() // 2, []
    for control in sorted(controls, key=lambda control: -_strength(control)):
        if spare() - len(control.titles) < fewest_spare:
            controls_left_out.append(control.name)
        else:
            offer(control.term, has_room=True)

    if calendar and dataset.days_per_row:
        offer(terms.trend(dataset), spare() > SPARE_ROWS)
        if calendar.grain == "day":
            offer(terms.weekday(calendar), len(fitted) >= ROWS_FOR_WEEKDAYS and spare() >= 2 * SPARE_ROWS)
        offer(terms.drift(dataset), len(fitted) >= ROWS_FOR_DRIFT and spare() >= SPARE_ROWS)
        days = (fitted[-1] - fitted[0] + 1) * dataset.days_per_row
        offer(terms.season(calendar, dataset.days_per_row), days >= DAYS_FOR_SEASON and spare() >= SPARE_ROWS)
    learns_shapes = len(fitted) >= ROWS_FOR_SHAPES and spare() >= SPARE_FOR_SHAPES
    if not learns_shapes:
        left_out += SHAPE_TERMS if calendar else ["bends"]
        left_out += ["events"] if dataset.events else []
    elif calendar and not plain:
        chosen = [term.in_group("control") if term.kind == "control" else term for term in chosen]
        chosen += [terms.event(calendar, event) for event in dataset.events]
        chosen += terms.holidays(calendar, dataset.country, len(dataset))
    carries_over = bool(calendar) and learns_shapes and not plain
    for label in dataset.organic:
        line = organic_term(label, dataset, growth.trend(dataset.rows), carries_over)
        if line and not carries_over and spare() <= SPARE_FOR_SHAPES:
            controls_left_out.append(label)
        elif line:
            offer(line, has_room=True)
    present = [term for term in (_tabulated(term, dataset) for term in chosen) if term.titles]
    return Baseline(
        dataset=dataset,
        terms=tuple(present),
        controls=tuple(controls),
        growth=growth,
        learns_shapes=learns_shapes,
        left_out=tuple(left_out),
        controls_left_out=tuple(controls_left_out),
        size=np.ones(len(dataset)),
    )


def _strength(control: Control) -> float:
    """Return the largest absolute correlation of one of the control's columns with the outcome."""
    fitted, outcome = control.dataset.fitted, control.dataset.outcome
    correlations = (abs(np.corrcoef(column[fitted], outcome[fitted])[0, 1]) for column in control.values.T)
    return round(max(correlations, default=0), 9)


def _independent(offered: Term, taken: list[Term], fitted: Array) -> Term:
    """Return the term without the unpenalised columns that repeat earlier ones, as holiday flags often do."""
    if FREE not in offered.groups:
        return offered
    free = np.hstack([term.at(fitted) for term in (*taken, offered) if FREE in term.groups])
    novelty = np.abs(np.diagonal(np.linalg.qr(free, mode="r"))) / (np.linalg.norm(free, axis=0) + 1e-300)
    return offered.only(np.asarray(novelty[-len(offered.titles) :] > 1e-6))


def _tabulated(term: Term, dataset: Dataset) -> Term:
    """Return the term without columns that are always zero, and with the dataset's own rows computed once."""
    values = term.at(dataset.rows)
    occurs = np.asarray(values.any(axis=0))
    known, term = values[:, occurs], term.only(occurs)
    return replace(term, at=lambda rows: known[rows] if rows.max() < len(known) else term.at(rows))

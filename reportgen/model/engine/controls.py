"""Turn controls into columns, and project them into the time to come."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset
from reportgen.model.engine.terms import FREE, Term
from reportgen.model.spec import FLAG_HANDICAPS, LEVEL_HANDICAPS
from reportgen.wording import say

NEAR_ZERO = 0.2  # a control that stays above this share of its median may act through its logarithm
CLEARLY_BETTER = 0.98  # another form replaces the logarithm if it leaves less than this share of the squared errors
PAST_TRIALS = 12
LATELY_DAYS = 28


@dataclass(frozen=True)
class Control:
    """A control's columns are zero for a flag that is off, for the commonest category, and for an average level."""

    name: str
    dataset: Dataset
    in_logs: bool
    growth: float = 0.0  # this yearly log growth is taken out of a volume that grows with the business

    @classmethod
    def of(cls, name: str, dataset: Dataset, rows: Array, relative_outcome: Array | None, growth: float) -> "Control":
        """Return the control in the form that fits best: in logs, as it is, or net of the yearly `growth`.

        `relative_outcome` is the outcome over its own growth on these `rows`, or None if the base does not scale.
        """
        values = dataset.controls[name]
        if relative_outcome is None or values.dtype.kind != "f":
            return cls(name, dataset, in_logs=False)
        observed = values[rows]
        if not np.nanmin(values) > NEAR_ZERO * np.median(observed) > 0:
            return cls(name, dataset, in_logs=False)
        forms = [cls(name, dataset, in_logs=True), cls(name, dataset, False), cls(name, dataset, False, growth)]
        squares = [
            _squares_left(relative_outcome, form._numbers(observed, rows)[name], dataset.years(rows)) for form in forms
        ]
        return forms[int(np.argmin(squares * CLEARLY_BETTER ** -np.arange(len(forms))))]

    def _numbers(self, values: Array, rows: Array) -> dict[str, Array]:
        """Return the values as numeric columns by title, with one for each category but the commonest."""
        if values.dtype.kind == "f":
            return {
                self.name: np.log(values) if self.in_logs else values / np.exp(self.growth * self.dataset.years(rows))
            }
        observed = self.dataset.controls[self.name][self.dataset.fitted].astype(str)
        categories, counts = np.unique(observed, return_counts=True)
        known = np.array([isinstance(value, str) for value in values])
        others = np.delete(categories, counts.argmax()).tolist()
        titles = {other: say("model_terms.category", name=self.name, category=other) for other in others}
        return {title: np.where(known, values == other, np.nan) for other, title in titles.items()}

    @cached_property
    def _fitted_columns(self) -> dict[str, Array]:
        """Return the columns that vary over the fitted rows, by title."""
        numbers = self._numbers(self.dataset.controls[self.name][self.dataset.fitted], self.dataset.fitted)
        return {title: column for title, column in numbers.items() if np.ptp(column) > 1e-12 * np.abs(column).max()}

    @property
    def titles(self) -> tuple[str, ...]:
        return tuple(self._fitted_columns)

    def encoded(self, values: Array, rows: Array) -> Array:
        """Return the standardised values as (row, column). A value that is unknown is taken as average."""
        numbers, columns = self._numbers(values, rows), np.zeros((len(values), len(self._fitted_columns)))
        for at, (title, observed) in enumerate(self._fitted_columns.items()):
            origin = 0 if observed.min() == 0 and not self.in_logs else observed.mean()
            columns[:, at] = (
                np.where(np.isnan(numbers[title]), observed.mean(), numbers[title]) - origin
            ) / observed.std()
        return columns

    @cached_property
    def values(self) -> Array:
        return self.encoded(self.dataset.controls[self.name], self.dataset.rows)

    @property
    def term(self) -> Term:
        return Term("control", self.name, self.titles, (FREE,) * len(self.titles), self._at)

    def _at(self, rows: Array) -> Array:
        known = len(self.values)
        values = self.values[np.minimum(rows, known - 1)]
        if rows.max() >= known:
            values[rows >= known] = self._by_rule(known, rows[rows >= known])[self._best_rule]
        return values

    def _by_rule(self, known: int, rows: Array) -> Array:
        """Return each rule's projection of later rows from the first `known` rows, as (rule, row, column)."""
        year, past = self.dataset.rows_a_year, self.values[:known]
        lately = np.tile(past[-self.dataset.rows_in(LATELY_DAYS) :].mean(axis=0), (len(rows), 1))
        average = np.tile(past.mean(axis=0), (len(rows), 1))
        if known < year:
            return np.array([lately, average, lately, average])
        last_year = past[known - year + (rows - known) % year]
        changes = (past[year:] - past[:-year])[-self.dataset.rows_a_quarter :]
        return np.array([lately, last_year, last_year + (changes.mean(axis=0) if len(changes) else 0), average])

    @cached_property
    def _misses(self) -> Array:
        """Return the errors of projections that were tried on past quarters, as (trial, rule, row, column)."""
        quarters = [np.arange(known, known + self.dataset.rows_a_quarter) for known in trial_origins(self.dataset)]
        misses = [self._by_rule(rows[0], rows) - self.values[rows] for rows in quarters]
        return np.reshape(misses, (len(misses), len(FLAG_HANDICAPS), self.dataset.rows_a_quarter, len(self.titles)))

    @cached_property
    def _best_rule(self) -> int:
        is_flag = np.mean(self.values == 0) > 0.5 or all(
            len(np.unique(observed)) <= 2 for observed in self._fitted_columns.values()
        )
        # Mostly the quarter's average counts, and a little whether the right rows are picked.
        misses = self._misses
        squares = (
            np.sum(misses.mean(axis=2) ** 2, axis=(0, 2)) + np.sum(misses**2, axis=(0, 2, 3)) / misses.shape[2] ** 2
        )
        return int(np.argmin((squares + 1e-9) * (FLAG_HANDICAPS if is_flag else LEVEL_HANDICAPS)))

    @property
    def past_misses(self) -> Array:
        """Return the best rule's error in each past quarter's average, as (trial, column)."""
        return self._misses[:, self._best_rule].mean(axis=1)


def _squares_left(outcome: Array, column: Array, years: Array) -> float:
    """Return the residual sum of squares of the outcome on a constant, a trend and the column."""
    columns = np.column_stack([np.ones(len(column)), years, column / (np.abs(column).max() or 1)])
    return float(np.sum((outcome - columns @ np.linalg.lstsq(columns, outcome)[0]) ** 2))


def trial_origins(dataset: Dataset) -> list[int]:
    """Return the past rows from which a quarter's projection can be tried and scored."""
    quarter, year = dataset.rows_a_quarter, dataset.rows_a_year
    last = len(dataset) - quarter
    first = year if last >= year + quarter else max(quarter // 2, 1)
    return np.unique(np.linspace(first, last, PAST_TRIALS).astype(int)).tolist() if last >= first else []

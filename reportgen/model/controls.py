"""Controls as columns, and what to expect of them in the time to come."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset
from reportgen.model.terms import FREE, Term

NEAR_ZERO = 0.2  # of a control's median; one that stays above this acts through its logarithm
PAST_TRIALS = 24


@dataclass(frozen=True)
class Control:
    """Columns are zero for a flag that is off, the commonest category, or a level at its average."""

    name: str
    titles: tuple[str, ...]
    values: Array  # row by column
    dataset: Dataset

    @classmethod
    def of(cls, name: str, dataset: Dataset, proportional: bool) -> "Control":
        values, fitted = dataset.controls[name], dataset.fitted
        if values.dtype.kind == "f":
            is_level = proportional and np.nanmin(values) > NEAR_ZERO * np.median(values[fitted]) > 0
            numbers = {name: np.log(values) if is_level else values}
        else:
            categories, counts = np.unique(values[fitted].astype(str), return_counts=True)
            known = np.array([isinstance(value, str) for value in values])
            others = np.delete(categories, counts.argmax()).tolist()
            numbers = {f"{name}: {other}": np.where(known, values == other, np.nan) for other in others}
        varying = {title: column for title, column in numbers.items() if _varies(column[fitted])}
        columns = [_standardised(column, fitted) for column in varying.values()]
        return cls(name, tuple(varying), np.array(columns).reshape(len(columns), len(values)).T, dataset)

    @property
    def term(self) -> Term:
        return Term("control", self.name, self.titles, (FREE,) * len(self.titles), self._at)

    def _at(self, rows: Array) -> Array:
        known = len(self.values)
        values = self.values[np.minimum(rows, known - 1)]
        if rows.max() >= known:
            values[rows >= known] = self.projected(known, rows[rows >= known])
        return values

    def projected(self, known: int, rows: Array) -> Array:
        """For later rows, from the first `known`, by whichever rule has done best on this control."""
        return self._by_rule(known, rows)[self._best_rule]

    def _by_rule(self, known: int, rows: Array) -> list[Array]:
        """As on average; as lately; as a year before; and as a year before, moved by the change since."""
        quarter, year = self.dataset.rows_a_quarter, self.dataset.rows_a_year
        past = self.values[:known]
        lately = past[-max(quarter // 3, 1) :].mean(axis=0)
        rules = [np.tile(level, (len(rows), 1)) for level in (past.mean(axis=0), lately)]
        if known < year:
            return rules * 2
        last_year = past[known - year + (rows - known) % year]
        changes = past[year:] - past[:-year]
        change = changes[-quarter:].mean(axis=0) if len(changes) else 0
        return [*rules, last_year, last_year + change]

    @cached_property
    def _best_rule(self) -> int:
        quarter, misses = self.dataset.rows_a_quarter, np.zeros(4)
        for known in trial_origins(self.dataset):
            rows = np.arange(known, known + quarter)
            errors = np.array(self._by_rule(known, rows)) - self.values[rows]
            misses += (errors.mean(axis=1) ** 2).sum(axis=1) + (errors**2).mean(axis=1).sum(axis=1) / quarter
        return int(np.argmin(misses.round(9)))


def trial_origins(dataset: Dataset) -> list[int]:
    """Earlier rows from which a quarter's projection can be scored."""
    quarter, year = dataset.rows_a_quarter, dataset.rows_a_year
    last = len(dataset) - quarter
    first = year if last >= year + quarter else max(quarter // 2, 1)
    return np.unique(np.linspace(first, last, PAST_TRIALS).astype(int)).tolist() if last >= first else []


def _varies(values: Array) -> bool:
    return bool(np.ptp(values) > 1e-12 * np.abs(values).max())


def _standardised(column: Array, fitted: Array) -> Array:
    """A row whose value is unknown is taken as average."""
    average = column[fitted].mean()
    origin = 0 if column[fitted].min() == 0 else average
    return (np.where(np.isnan(column), average, column) - origin) / column[fitted].std()

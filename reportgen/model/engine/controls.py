"""Controls as columns, and what to expect of them in the time to come."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset
from reportgen.model.engine.terms import FREE, Term

NEAR_ZERO = 0.2  # of a control's median; one that stays above this acts through its logarithm,
CLEARLY_BETTER = 0.98  # unless the plain values leave less than this share of the squared errors
PAST_TRIALS = 12
LATELY_DAYS = 28
# The rules are: as lately; as a year before; that, moved by the change since; and as on average. Each one's past
# squared misses are multiplied by its handicap, so a level stays and a flag recurs, unless the data says otherwise.
LEVEL_HANDICAPS = np.array([1, np.inf, 1.5, np.inf])
FLAG_HANDICAPS = np.array([1.3, 1, np.inf, 1.3])


@dataclass(frozen=True)
class Control:
    """Columns are zero for a flag that is off, the commonest category, or a level at its average."""

    name: str
    dataset: Dataset
    in_logs: bool
    growth: float = 0.0  # in logs a year, taken out of a volume that grows with the business, as searches do

    @classmethod
    def of(cls, name: str, dataset: Dataset, relative_outcome: Array | None, growth: float) -> "Control":
        """`relative_outcome` is over its own growth, on the fitted rows. None where the base does not scale."""
        values = dataset.controls[name]
        if relative_outcome is None or values.dtype.kind != "f":
            return cls(name, dataset, in_logs=False)
        seen = values[dataset.fitted]
        if not np.nanmin(values) > NEAR_ZERO * np.median(seen) > 0:
            return cls(name, dataset, in_logs=False)
        forms = [cls(name, dataset, in_logs=True), cls(name, dataset, False), cls(name, dataset, False, growth)]
        squares = [
            _squares_left(relative_outcome, form._numbers(seen, dataset.fitted)[name], dataset) for form in forms
        ]
        return forms[int(np.argmin(squares * CLEARLY_BETTER ** -np.arange(len(forms))))]

    def _numbers(self, values: Array, rows: Array) -> dict[str, Array]:
        """By column title; NaN where unknown."""
        if values.dtype.kind == "f":
            return {
                self.name: np.log(values) if self.in_logs else values / np.exp(self.growth * self.dataset.years(rows))
            }
        seen = self.dataset.controls[self.name][self.dataset.fitted].astype(str)
        categories, counts = np.unique(seen, return_counts=True)
        known = np.array([isinstance(value, str) for value in values])
        others = np.delete(categories, counts.argmax()).tolist()
        return {f"{self.name}: {other}": np.where(known, values == other, np.nan) for other in others}

    @cached_property
    def _seen(self) -> dict[str, Array]:
        """Over the fitted rows, the columns that vary."""
        numbers = self._numbers(self.dataset.controls[self.name][self.dataset.fitted], self.dataset.fitted)
        return {title: column for title, column in numbers.items() if np.ptp(column) > 1e-12 * np.abs(column).max()}

    @property
    def titles(self) -> tuple[str, ...]:
        return tuple(self._seen)

    def encoded(self, values: Array, rows: Array) -> Array:
        """Row by column. A value that is unknown is taken as average."""
        numbers, columns = self._numbers(values, rows), np.zeros((len(values), len(self._seen)))
        for at, (title, seen) in enumerate(self._seen.items()):
            origin = 0 if seen.min() == 0 and not self.in_logs else seen.mean()
            columns[:, at] = (np.where(np.isnan(numbers[title]), seen.mean(), numbers[title]) - origin) / seen.std()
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
        """Rule by row by column, for later rows from the first `known`."""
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
        """Trial by rule by row by column."""
        quarters = [np.arange(known, known + self.dataset.rows_a_quarter) for known in trial_origins(self.dataset)]
        misses = [self._by_rule(rows[0], rows) - self.values[rows] for rows in quarters]
        return np.reshape(misses, (len(misses), len(FLAG_HANDICAPS), self.dataset.rows_a_quarter, len(self.titles)))

    @cached_property
    def _best_rule(self) -> int:
        is_flag = np.mean(self.values == 0) > 0.5 or all(len(np.unique(seen)) <= 2 for seen in self._seen.values())
        # Mostly the quarter's average counts, and a little whether the right rows are picked.
        misses = self._misses
        squares = (
            np.sum(misses.mean(axis=2) ** 2, axis=(0, 2)) + np.sum(misses**2, axis=(0, 2, 3)) / misses.shape[2] ** 2
        )
        return int(np.argmin((squares + 1e-9) * (FLAG_HANDICAPS if is_flag else LEVEL_HANDICAPS)))

    @property
    def past_misses(self) -> Array:
        """Trial by column, how far its rule was from a quarter's average."""
        return self._misses[:, self._best_rule].mean(axis=1)


def _squares_left(outcome: Array, column: Array, dataset: Dataset) -> float:
    columns = np.column_stack(
        [np.ones(len(column)), dataset.years(dataset.fitted), column / (np.abs(column).max() or 1)]
    )
    return float(np.sum((outcome - columns @ np.linalg.lstsq(columns, outcome)[0]) ** 2))


def trial_origins(dataset: Dataset) -> list[int]:
    """Earlier rows from which a quarter's projection can be scored."""
    quarter, year = dataset.rows_a_quarter, dataset.rows_a_year
    last = len(dataset) - quarter
    first = year if last >= year + quarter else max(quarter // 2, 1)
    return np.unique(np.linspace(first, last, PAST_TRIALS).astype(int)).tolist() if last >= first else []

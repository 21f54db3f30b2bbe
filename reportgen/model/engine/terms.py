"""The baseline's terms. Each gives its columns for any rows, past or coming."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.dataset import DAYS_A_YEAR, Dataset, Event
from reportgen.dataset.holidays import Occasion, occasions
from reportgen.dataset.spans import shares_in_spans
from reportgen.model.interface import BaseTerm
from reportgen.periods import Calendar
from reportgen.wording import say

FREE = "free"  # the group of columns with no prior
WIDE = "wide"  # the group of events and steps, whose prior is fixed and wide
BROAD_HARMONICS = 3
MOST_HARMONICS = 16
MOST_DRIFT_KNOTS = 48
DAYS_BETWEEN_TURNS = 182
SINGLE_DAYS = range(-4, 6)  # around a major occasion, daily data gives each day its own effect too


@dataclass(frozen=True)
class Term(BaseTerm):
    """This class is a term of the base, together with the function that gives its columns."""

    groups: tuple[str, ...]  # for each column, the group whose prior variance it shares
    at: Callable[[Array], Array]  # from row numbers to values, as (row, column)

    def in_group(self, group: str) -> "Term":
        return replace(self, groups=(group,) * len(self.groups))

    def only(self, kept: Array) -> "Term":
        """Return the term with only the columns that the mask `kept` marks."""
        titles, groups = (tuple(np.array(each)[kept].tolist()) for each in (self.titles, self.groups))
        return Term(self.kind, self.name, titles, groups, lambda rows: self.at(rows)[:, kept])


def _one_column(kind: str, name: str, group: str, at: Callable[[Array], Array]) -> Term:
    return Term(kind, name, (name,), (group,), lambda rows: at(rows)[:, None])


def level() -> Term:
    return _one_column("level", say("model_terms.level"), FREE, lambda rows: np.ones(len(rows)))


def trend(dataset: Dataset) -> Term:
    return _one_column("trend", say("model_terms.trend"), FREE, dataset.years)


def weekday(calendar: Calendar) -> Term:
    def at(rows: Array) -> Array:
        return ((rows[:, None] + calendar.origin.weekday()) % 7 == np.arange(1, 7)) - 1 / 7

    titles = tuple(say("model_terms.weekdays").split(", "))
    return Term("weekday", "weekday", titles, (FREE,) * len(titles), at)


def drift(dataset: Dataset) -> Term:
    """Return a random walk in the level, built from ramps, together with half-yearly changes in the trend's slope."""
    spacing = max(2, (dataset.fitted[-1] - dataset.fitted[0] + 1) // MOST_DRIFT_KNOTS)
    knots = np.arange(0, len(dataset), spacing)
    height = np.sqrt(spacing / dataset.rows_in(DAYS_A_YEAR))
    between = dataset.rows_in(DAYS_BETWEEN_TURNS)
    turns = np.arange(len(dataset) - between, between // 2, -between)

    def at(rows: Array) -> Array:
        ramps = height * np.clip((rows[:, None] - knots) / spacing, 0, 1)
        hinges = np.maximum(dataset.years(rows)[:, None] - dataset.years(turns), 0)
        return np.hstack([ramps, hinges])

    titles = [say("model_terms.drift", row=knot + 1) for knot in knots]
    titles += [say("model_terms.turn", row=turn + 1) for turn in turns]
    return Term("drift", "drift", tuple(titles), ("drift",) * len(knots) + ("turn",) * len(turns), at)


def step(first_row: int) -> Term:
    return _one_column("step", say("model_terms.step", row=first_row + 1), WIDE, lambda rows: 1.0 * (rows >= first_row))


def season(calendar: Calendar, days_per_row: float) -> Term:
    """Return a yearly Fourier series, whose higher harmonics are scaled down."""
    harmonics = np.arange(1, min(MOST_HARMONICS, int(DAYS_A_YEAR / 2 / days_per_row)) + 1)

    def at(rows: Array) -> Array:
        days = calendar.origin.toordinal() + rows * days_per_row
        angles = 2 * np.pi * np.outer(days, harmonics) / DAYS_A_YEAR
        return np.hstack([np.sin(angles) / harmonics, np.cos(angles) / harmonics])

    titles = tuple(say("model_terms.season", wave=wave, harmonic=each) for wave in ("sin", "cos") for each in harmonics)
    groups = tuple("broad season" if harmonic <= BROAD_HARMONICS else "sharp season" for harmonic in harmonics)
    return Term("season", "season", titles, groups * 2, at)


def event(calendar: Calendar, happening: Event) -> Term:
    firsts = np.array([[first.toordinal() for first, _ in happening.spans]])
    lasts = np.array([[(last or date.max).toordinal() for _, last in happening.spans]])
    name = happening.name
    return Term("event", name, (name,), (WIDE,), lambda rows: shares_in_spans(calendar, rows, firsts, lasts))


def holidays(calendar: Calendar, country: str | None, rows: int) -> list[Term]:
    """Return one term for each occasion. They run some years past the data, as far as any plan can reach."""
    years = range(calendar.origin.year - 1, calendar.date_of(2 * rows).year + 4)
    return [_occasion(calendar, occasion) for occasion in occasions(country, years)]


def _occasion(calendar: Calendar, occasion: Occasion) -> Term:
    spans = list(occasion.spans)
    groups = ["major holiday" if occasion.major else "holiday"] * len(spans)
    if occasion.major and calendar.grain == "day":
        spans += [(offset, offset) for offset in SINGLE_DAYS]
        groups += ["holiday day"] * len(SINGLE_DAYS)
    days = np.array([day.toordinal() for day in occasion.days])
    firsts, lasts = np.array(spans).T[..., None] + days
    titles = tuple(say("model_terms.holiday", name=occasion.name, first=first, last=last) for first, last in spans)
    return Term(
        "holidays", occasion.name, titles, tuple(groups), lambda rows: shares_in_spans(calendar, rows, firsts, lasts)
    )


def tabulated(kind: str, name: str, titles: tuple[str, ...], group: str, values: Array) -> Term:
    """Return a term that has these values (row, column) in the dataset's rows, and is zero afterwards."""
    padded = np.vstack([values, np.zeros(len(titles))])
    return Term(kind, name, titles, (group,) * len(titles), lambda rows: padded[np.minimum(rows, len(values))])

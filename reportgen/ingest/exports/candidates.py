"""This module tests whether the rows that labels.py marked are the sum of a file's other rows."""

from itertools import product

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.names import fold
from reportgen.ingest.exports.dates import YEAR_WEEK, names_a_month, readings_of
from reportgen.ingest.exports.labels import BLANK, HALF, LARGE, LARGE_BLANK, MENTION, SUBTOTAL, TOTAL
from reportgen.ingest.exports.layout import Request
from reportgen.ingest.exports.tallies import field
from reportgen.schema.ledger import Fate

TOLERANCE = 1e-3  # totals are often summed before their rows are rounded
ACCOUNT_TOLERANCE = 0.02  # an account's total may hold a little that the listed campaigns do not
NEARLY = 0.1
MANY_ROWS = 8  # with this many amounts, one that equals all the rest is unlikely to be chance
MOST_DATES = 0.6
MOST_LABELS = 20
CENT = 0.01


def near(values: Array, sums: Array, tolerance: float = TOLERANCE) -> Array:
    return (np.abs(values - sums) <= tolerance * np.abs(sums)) & (sums != 0)


class TotalCandidates:
    """This class tests whether some of a file's tallies are the sum of the others. Its masks select tallies."""

    def __init__(self, tallies: pd.DataFrame, names: list[str], request: Request) -> None:
        self.sums = field(tallies, "sum", names)
        self.rows = tallies["rows"].to_numpy()
        self.lines = tallies[["line", "last_line"]].to_numpy()
        self.kept = tallies["fate"].to_numpy() == Fate.COUNTED
        self.is_spread = bool(request.source.until)
        self.codes, labels = pd.factorize(tallies["label"])
        self.kinds = [label.partition(":")[0] for label in labels]
        self.days, texts = pd.factorize(tallies["date"] if request.date else pd.Series("", tallies.index))
        self.month_among_days = _months_among_days(texts.tolist(), request.locale)[self.days]
        if "name" in tallies:  # a name that the config asks for is data, whatever it equals
            wanted = [name for name in tallies["name"].unique() if fold(name) in request.wanted]
            is_own_label = tallies["label"] == f"{TOTAL}:" + tallies["name"]
            is_about_name = self._of_kind(HALF, LARGE, MENTION) | is_own_label.to_numpy()
            self.codes[tallies["name"].isin(wanted).to_numpy() & is_about_name] = -1

    def _of_kind(self, *kinds: str) -> Array:
        return np.isin(self.codes, [code for code, kind in enumerate(self.kinds) if kind in kinds])

    def _each_of_kind(self, *kinds: str) -> list[Array]:
        """Return a mask for each label of these kinds, from the label with the fewest rows to that with the most."""
        codes = [code for code, kind in enumerate(self.kinds) if kind in kinds][:MOST_LABELS]
        return sorted((self.codes == code for code in codes), key=lambda own: self.rows[own].sum())

    def _adds_up(self, own: Array, rest: Array, tolerance: float = 0, times: int = 1) -> bool:
        """Return whether the `own` rows, multiplied by `times`, equal the rest overall or on most of their dates."""
        if not (own.any() and rest.any()):
            return False
        ours, theirs = (np.column_stack([np.bincount(self.days, c * m) for c in self.sums.T]) for m in (own, rest))
        ours = ours * times
        last_digit = np.where((self.sums % 1 == 0).all(axis=0), 1, CENT)
        rounding = np.minimum(last_digit * np.bincount(self.days, self.rows)[:, None] / 2, 0.01 * np.abs(theirs))
        is_equal = near(ours, theirs, tolerance) | (np.abs(ours - theirs) <= rounding) | (ours == 0)
        on_own_dates = is_equal.all(axis=1)[ours.any(axis=1)]
        if on_own_dates.sum() >= max(MOST_DATES * len(on_own_dates), 3):
            return True
        ours, theirs = ours.sum(axis=0), theirs.sum(axis=0)
        is_equal = near(ours, theirs, tolerance) | (np.abs(ours - theirs) <= CENT * np.sqrt(self.rows.sum()))
        return bool(ours.any() and is_equal[ours != 0].all())

    def dated_totals(self) -> Array:
        """Return the rows that are labelled as totals, or dated by a month among days, if their amounts bear it out."""
        labelled = self._of_kind(TOTAL)
        is_total = np.zeros(len(labelled), bool)
        if labelled.any():
            scopes = product([labelled, *self._each_of_kind(TOTAL)], (self.kept, np.ones_like(labelled)))
            if any(self._adds_up(own & scope, ~labelled & scope, ACCOUNT_TOLERANCE) for own, scope in scopes):
                # Where the filters keep nothing but totals, those are the data.
                is_total = labelled & ((self.kept & ~labelled).any() | ~self.kept)
        months = self.month_among_days & ~is_total
        return is_total | (months & self._adds_up(months, ~months & ~is_total, TOLERANCE))

    def undated_totals(self) -> Array:
        """Return the rows that are labelled as totals, or that mention one and equal the rows since the last."""
        is_total = self._of_kind(TOTAL) & ~self._of_kind(TOTAL).all()
        start = 0
        for row in np.flatnonzero(self._of_kind(TOTAL, MENTION)).tolist():
            own = self.sums[row]
            is_total[row] |= row > 1 and own.any() and near(own, self.sums[start:row].sum(axis=0))[own != 0].all()
            start = row + 1 if is_total[row] else start
        return is_total

    def unnamed_totals(self, is_total: Array) -> Array:
        """Return a platform's summary row, which names no campaign and equals all the other rows together."""
        found = (own for own in self._each_of_kind(LARGE_BLANK) if self._adds_up(own, ~own & ~is_total, TOLERANCE))
        return next(found, np.zeros_like(is_total))

    def doubts(self, is_total: Array) -> Array:
        """Return, for each tally, the reason why it may be a total, or an empty text."""
        doubts = np.zeros(len(is_total), "U8")
        data = self.kept & ~is_total

        def doubt(own: Array, reason: str) -> None:
            doubts[own & data] = reason
            data[own] = False

        if (data & ~self._of_kind(TOTAL)).any():
            doubt(self._of_kind(TOTAL), "label")
        if np.abs(self.sums[data & self.month_among_days]).sum() > np.abs(self.sums[data]).sum() / 4:
            doubt(self.month_among_days, "month")
        doubt(self._of_kind(SUBTOTAL), "section")
        for own in self._each_of_kind(LARGE, LARGE_BLANK):
            if (own & data).any() and self._is_lone_total(own, data & ~own):
                doubt(own, "sum")
        for own in [self._of_kind(MENTION), self._of_kind(BLANK, LARGE_BLANK), *self._each_of_kind(HALF)]:
            rest = data & ~own
            if self.rows[rest].sum() >= MANY_ROWS and any(self._adds_up(own & data, rest, times=n) for n in (1, 2)):
                doubt(own, "sum")
        return doubts

    def _is_lone_total(self, own: Array, rest: Array) -> bool:
        """Return whether one row equals all the rest in a way that a flight or a round fee would not."""
        values, others = self.sums[own].sum(axis=0), self.sums[rest].sum(axis=0)
        count = self.rows[rest & self.sums.any(axis=1)].sum()
        filled = values != 0
        if self._of_kind(LARGE_BLANK)[own].all():
            return count >= MANY_ROWS and near(values, others, NEARLY)[filled].all()
        matches = near(values, others)[filled].sum()
        is_beyond_chance = count >= MANY_ROWS or (count >= 3 and matches > 1)
        is_first_or_last = self.lines[own].min() == self.lines.min() or self.lines[own].max() == self.lines.max()
        return (
            is_first_or_last
            and 2 * matches >= filled.sum()
            and is_beyond_chance
            and (values % 100).any()
            and not self.is_spread
        )


def _months_among_days(texts: list[str], locale: str | None) -> Array:
    """Return which of a file's distinct dates name a month, if most of them name a day."""
    days = [next(iter(readings_of(text, locale).values()), None) for text in texts]
    are_months = np.array([bool(day and names_a_month(text, day)) for text, day in zip(texts, days, strict=True)])
    are_weeks = any(readings_of(text, locale).keys() == {YEAR_WEEK} for text in texts)  # 2026-05 beside 2026-40
    return are_months & (are_months.mean() < 0.5 and not are_weeks)

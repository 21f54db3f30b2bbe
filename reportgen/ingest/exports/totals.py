"""This module tells totals, notes and repeated headers from data. A row goes only if the file says what it is."""

import re
from collections import defaultdict
from itertools import product

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.currencies import SIGNS
from reportgen.config.names import fold
from reportgen.ingest.exports.dates import YEAR_WEEK, names_a_month, readings_of
from reportgen.ingest.exports.labels import BLANK, HALF, LARGE, LARGE_BLANK, MENTION, TOTAL
from reportgen.ingest.exports.layout import Request
from reportgen.ingest.exports.scan import MOST_ODD_ROWS, OddRow, Scan
from reportgen.ingest.exports.tallies import field
from reportgen.ingest.exports.total_words import IS_TOTAL, MENTIONS_TOTAL
from reportgen.problems import Problem
from reportgen.schema.ledger import Fate

TOLERANCE = 1e-3  # totals are often summed before their rows are rounded
ACCOUNT_TOLERANCE = 0.02  # an account's total may hold a little that the listed campaigns do not
NEARLY = 0.1
MANY_ROWS = 8  # with this many amounts, one that equals all the rest is unlikely to be chance
MOST_DATES = 0.6
MOST_LABELS = 20
CENT = 0.01
YEAR_OR_QUARTER = re.compile(r"(?i)(FY ?|[QH][1-4][ /-]?)?(19|20)\d\d([ /-]?[QH][1-4]|[/-]\d{4})?|FY ?\d\d")


class Sorted:
    """A file's data, and what has been taken out of it. A tally's `doubt` says why it may yet be a total."""

    def __init__(self, tallies: pd.DataFrame) -> None:
        self.data = tallies.assign(doubt="")
        self.set_aside: dict[str, list[int]] = {}  # lines, by what they are
        self.amounts: defaultdict[tuple[Fate, str], float] = defaultdict(float)  # taken out, by fate and amount
        self.problems: list[Problem] = []

    def put_aside(self, kind: str, lines: list[int]) -> None:
        if lines:
            self.set_aside.setdefault(kind, []).extend(lines)

    def remove_totals(self, is_total: Array) -> None:
        if is_total.any():
            self.put_aside("total", self.data["line"][is_total].tolist())
            for key in (key for key in self.data.columns if key.startswith("sum:")):
                self.amounts[Fate.TOTAL, key.removeprefix("sum:")] += self.data[key][is_total].sum()
            self.data = self.data[~is_total]

    def account_for(self, row: OddRow, fate: Fate) -> None:
        for name, value in row.values.items():
            self.amounts[fate, name] += np.nan_to_num(value)


def sort_rows(scan: Scan, request: Request) -> Sorted:
    result = Sorted(scan.tallies)
    if len(scan.tallies) and not request.is_clean:
        names = scan.amounts
        if names:
            _sort_totals(result, names, request)
        _odd_rows(result, scan, names)
    elif not len(scan.tallies):
        result.problems += [problem for row in scan.odd[:5] for problem in _problems(row, scan)]
    if len(scan.odd) >= MOST_ODD_ROWS and not result.problems:
        result.problems.append(Problem("file_too_large.odd_rows", scan.layout.sheet.file, most=MOST_ODD_ROWS))
    return result


def near(values: Array, sums: Array, tolerance: float = TOLERANCE) -> Array:
    return (np.abs(values - sums) <= tolerance * np.abs(sums)) & (sums != 0)


def _sort_totals(result: Sorted, names: list[str], request: Request) -> None:
    """Take out the rows that the file calls totals, and cast doubt on those that only add up like totals."""
    rows = _Candidates(result.data, names, request)
    is_total = rows.dated_totals() if request.date else rows.undated_totals()
    is_total |= rows.unnamed_totals(is_total)
    if request.source.subtotals == "keep":
        is_total &= ~rows.kept | (not request.date)
    doubts = rows.doubts(is_total)
    if request.source.subtotals == "drop":
        is_total |= doubts != ""
    elif not request.source.subtotals and request.source.duplicates != "keep" and (doubts != "").any():
        result.data["doubt"] = doubts
    result.remove_totals(is_total)


class _Candidates:
    """A file's tallies, with the tests of whether some of them are the sum of the others. Masks select tallies."""

    def __init__(self, tallies: pd.DataFrame, names: list[str], request: Request) -> None:
        self.sums = field(tallies, "sum", names)
        self.rows = tallies["rows"].to_numpy()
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
        """Return whether `times` the own rows equal the rest, in all or on most of their dates, but for rounding."""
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
        values, others, count = self.sums[own].sum(axis=0), self.sums[rest].sum(axis=0), self.rows[rest].sum()
        filled = values != 0
        if self._of_kind(LARGE_BLANK)[own].all():
            return count >= MANY_ROWS and near(values, others, NEARLY)[filled].all()
        matches = near(values, others)[filled].sum()
        is_beyond_chance = count >= MANY_ROWS or (count >= 3 and matches > 1)
        return 2 * matches >= filled.sum() and is_beyond_chance and (values % 100).any() and not self.is_spread


def _months_among_days(texts: list[str], locale: str | None) -> Array:
    """Return which of a file's distinct dates name a month, if most of them name a day."""
    days = [next(iter(readings_of(text, locale).values()), None) for text in texts]
    are_months = np.array([bool(day and names_a_month(text, day)) for text, day in zip(texts, days, strict=True)])
    are_weeks = any(readings_of(text, locale).keys() == {YEAR_WEEK} for text in texts)  # 2026-05 beside 2026-40
    return are_months & (are_months.mean() < 0.5 and not are_weeks)


def _odd_rows(result: Sorted, scan: Scan, names: list[str]) -> None:
    """Explain each row that has no readable date or amount, or record a problem for it."""
    layout, rows = scan.layout, result.data
    first, last = rows["line"].min(), rows["last_line"].max()
    sums = field(rows, "sum", names).sum(axis=0)
    headings = [fold(heading) for heading in layout.headings]

    def side(row: OddRow) -> int:
        return int(row.line > last) - int(row.line < first)

    def equals_sum(row: OddRow) -> bool:
        return bool(side(row) and near(np.array([row.values[name] for name in names]), sums).any())

    sides_with_total = {side(row) for row in scan.odd if equals_sum(row)}
    sides_with_total |= {int(line > last) - int(line < first) for line in result.set_aside.get("total", [])} - {0}
    subtotals = _undated_subtotals(rows, scan, names)
    blank_rows = []
    for row in scan.odd:
        undated = (layout.date, "date") in row.faults
        date_text = row.cells[layout.date] if layout.date is not None else ""
        # Digits where the date belongs are a mistyped date, whatever else the row says.
        no_date = layout.date is None or (undated and not re.search(r"\d+\D\d", date_text))
        has_figures = np.nan_to_num(list(row.values.values())).any()
        labelled = any(MENTIONS_TOTAL.search(cell) for cell in (row.cells if undated else row.cells[:1]))
        if all(fold(row.cells[at]) == headings[at] for at in layout.used if at != layout.date):
            result.put_aside("repeated header", [row.line])
        elif side(row) and not has_figures and (undated or (layout.date is None and _is_note(row))):
            result.put_aside("note", [row.line])
        elif (
            equals_sum(row)
            or row.line in subtotals
            or (undated and MENTIONS_TOTAL.search(date_text))
            or (no_date and (any(map(IS_TOTAL.fullmatch, row.cells)) or (labelled and (side(row) or not undated))))
            or (undated and not date_text.strip("- ") and side(row) in sides_with_total)
        ):
            result.put_aside("total", [row.line])
            result.account_for(row, Fate.TOTAL)
        elif not row.faults:
            blank_rows.append(row.line)
        elif undated and not date_text and not has_figures and len(row.faults) == 1:
            result.put_aside("row with no date or amount", [row.line])
        elif row.kept:
            result.problems += _problems(row, scan)
        else:
            result.account_for(row, Fate.FILTERED)
    result.put_aside("row with no figures", blank_rows)


def _undated_subtotals(rows: pd.DataFrame, scan: Scan, names: list[str]) -> set[int]:
    """Return the lines of rows with no date that keep equalling the data between them, above or below."""
    undated = [row for row in scan.odd if (scan.layout.date, "date") in row.faults]
    undated = [row for row in undated if np.nan_to_num([row.values[name] for name in names]).any()]
    if not undated:
        return set()
    lines = np.array([row.line for row in undated])
    values = np.nan_to_num([[row.values[name] for name in names] for row in undated])
    stretches = np.searchsorted(lines, rows["line"])
    sums = np.column_stack([np.bincount(stretches, each, len(lines) + 1) for each in field(rows, "sum", names).T])
    counts = np.bincount(stretches, rows["rows"], len(lines) + 1)
    for beside in (slice(None, -1), slice(1, None)):
        matches = (near(values, sums[beside]) | (values == 0)).all(axis=1)
        if (counts[beside][matches] > 1).sum() > 1:
            return set(lines[matches].tolist())
    return set()


def _is_note(row: OddRow) -> bool:
    """Return whether an undated table's row is a sentence or a row of units. TBC in each column is data to come."""
    cells = [cell for cell in row.cells if cell] or [""]
    if not re.search(r"\d", "".join(cells)) and any(cell.strip("()[]") in (*SIGNS, "%", "units") for cell in cells):
        return True
    return row.after_gap or (len(cells) == 1 and not cells[0].startswith(("#", "="))) or len(cells[0].split()) > 2


def _problems(row: OddRow, scan: Scan) -> list[Problem]:
    layout, problems = scan.layout, []
    if (None, "overflow") in row.faults:
        return [Problem("extra_cells", layout.sheet.place(row.line))]
    for at, kind in row.faults:
        assert at is not None
        text = row.cells[at]
        if kind == "name" or not text:
            code = "blank_cell"
        elif kind == "date":
            code = "rows_too_coarse.cell" if YEAR_OR_QUARTER.fullmatch(text) else "not_a_date"
        else:
            code = "not_a_number.formula" if text.startswith("=") else "not_a_number"
        problems.append(Problem(code, layout.cell(row.line, at), text=text, mark=scan.numbers.marks.get(at, ".")))
    return problems

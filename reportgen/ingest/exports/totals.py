"""This module tells totals, notes and repeated headers from data. A row goes only if the file says what it is."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.currencies import SIGNS
from reportgen.config.names import fold
from reportgen.ingest.exports.candidates import TotalCandidates, near
from reportgen.ingest.exports.layout import Request
from reportgen.ingest.exports.scan import MOST_ODD_ROWS, OddRow, Scan
from reportgen.ingest.exports.tallies import field
from reportgen.ingest.exports.total_words import IS_TOTAL, MENTIONS_TOTAL
from reportgen.problems import Problem
from reportgen.schema.ledger import Fate

YEAR_OR_QUARTER = re.compile(r"(?i)(FY ?|[QH][1-4][ /-]?)?(19|20)\d\d([ /-]?[QH][1-4]|[/-]\d{4})?|FY ?\d\d")


class Sorted:
    """This class holds a file's data and what was taken out of it. A tally's `doubt` says why it may be a total."""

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


def _sort_totals(result: Sorted, names: list[str], request: Request) -> None:
    """Take out the rows that the file calls totals, and cast doubt on those that only add up like totals."""
    rows = TotalCandidates(result.data, names, request)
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

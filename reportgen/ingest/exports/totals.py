"""Tell total rows, notes and repeated headers from data, by what they are. A row that is none of these is a problem."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.currencies import SIGNS
from reportgen.config.names import fold
from reportgen.ingest.exports.layout import Request
from reportgen.ingest.exports.scan import MOST_ODD_ROWS, OddRow, Scan
from reportgen.ingest.exports.tallies import field
from reportgen.ingest.exports.total_words import IS_TOTAL, MENTIONS_TOTAL
from reportgen.problems import Problem
from reportgen.schema.ledger import Fate

TOLERANCE = 1e-3  # totals are often summed before their rows are rounded
MANY_ROWS = 8  # with this many amounts, one that equals all the rest is no chance
ACCOUNT_TOLERANCE = 0.02  # an account's total may hold a little that the listed campaigns do not
NEARLY = 0.1


class Sorted:
    """A file's data, and what has been taken out of it."""

    def __init__(self, tallies: pd.DataFrame) -> None:
        self.data = tallies
        self.set_aside: dict[str, list[int]] = {}  # lines, by what they are
        self.amounts: defaultdict[tuple[Fate, str], float] = defaultdict(float)  # taken out, by fate and amount
        self.problems: list[Problem] = []

    def put_aside(self, kind: str, lines: list[int]) -> None:
        if lines:
            self.set_aside.setdefault(kind, []).extend(lines)

    def remove_totals(self, is_total: Array, names: list[str]) -> None:
        if is_total.any():
            self.put_aside("total", self.data["line"][is_total].tolist())
            for name in names:
                self.amounts[Fate.TOTAL, name] += self.data[f"sum:{name}"][is_total].sum()
            self.data = self.data[~is_total]

    def account_for(self, row: OddRow, fate: Fate) -> None:
        for name, value in row.values.items():
            self.amounts[fate, name] += np.nan_to_num(value)


def sort_rows(scan: Scan, request: Request) -> Sorted:
    result = Sorted(scan.tallies)
    if len(scan.tallies) and not request.is_clean:
        names = scan.amounts
        _labelled_totals(result, names, request)
        _unlabelled_totals(result, scan, names)
        _odd_rows(result, scan, names)
    elif not len(scan.tallies):
        result.problems += [problem for row in scan.odd[:5] for problem in _problems(row, scan)]
    if len(scan.odd) >= MOST_ODD_ROWS and not result.problems:
        result.problems.append(Problem("file_too_large.odd_rows", scan.layout.sheet.file, most=MOST_ODD_ROWS))
    return result


def named_outright(rows: pd.DataFrame, request: Request) -> Array:
    """The rows of a pivot whose name the config asks for, which are data whatever they equal."""
    if "name" not in rows:
        return np.zeros(len(rows), bool)
    return rows["name"].isin([name for name in rows["name"].unique() if fold(name) in request.wanted]).to_numpy()


def near(values: Array, sums: Array, tolerance: float = TOLERANCE) -> Array:
    return (np.abs(values - sums) <= tolerance * np.abs(sums)) & (sums != 0)


def _labelled_totals(result: Sorted, names: list[str], request: Request) -> None:
    """A row that mentions a total may be data (a campaign called Total Gym), so its amounts must bear the word out."""
    rows = result.data
    labels = rows["label"]
    if not (labels != "").any():
        return
    strict = labels.isin([label for label in labels.unique() if IS_TOTAL.fullmatch(label)]).to_numpy()
    sums, is_total = field(rows, "sum", names), np.zeros(len(rows), bool)
    if request.date:
        everything = sums[~strict].sum(axis=0)
        kept = rows["fate"].to_numpy() == Fate.COUNTED
        by_label = pd.DataFrame(sums[strict]).groupby(labels[strict].to_numpy()).sum().to_numpy()
        is_total = strict & near(by_label, everything, ACCOUNT_TOLERANCE).any()
        if not (kept & ~strict).any():  # `where` keeps the totals alone, so they are the data
            is_total &= ~kept
        is_total &= ~(named_outright(rows, request) & (labels == rows.get("name", "")).to_numpy())
    elif not strict.all():
        is_total, running = strict.copy(), np.cumsum(sums * ~strict[:, None], axis=0) - sums
        start = np.zeros(len(names))
        for row in np.flatnonzero(labels != ""):
            since = running[row] + sums[row] * strict[row]
            if strict[row] or (row > 1 and near(sums[row], since - start)[sums[row] != 0].all() and sums[row].any()):
                is_total[row], start = True, since + sums[row] * ~strict[row]
    result.remove_totals(is_total, names)


def _unlabelled_totals(result: Sorted, scan: Scan, names: list[str]) -> None:
    for end in (max, min):
        rows = result.data
        if len(rows) < 2:
            return
        line = end(rows["line"].min(), rows["last_line"].max())
        this = (rows["line"].to_numpy() == line) & (rows["rows"].to_numpy() == 1)
        if not this.any():
            continue
        sums = field(rows, "sum", names)
        values, rest, spread = sums[this][0], sums[~this].sum(axis=0), field(rows, "nonzero", names)[~this].sum(axis=0)
        filled = (field(rows, "count", names)[this][0] > 0) & (rest != 0)
        equal = near(values, rest) & filled
        if not filled.any():
            continue
        stands_out = "date" not in rows or (rows["date"] == rows["date"][this].iloc[0]).sum() > 1
        beyond_chance = (equal & (spread >= MANY_ROWS)).sum() * 2 >= filled.sum()
        if beyond_chance or (stands_out and (equal == filled).all() and spread.max() >= 3):
            result.remove_totals(this, names)
        elif stands_out and (near(values, rest, NEARLY) & (spread >= 3 * MANY_ROWS))[filled].all():
            result.problems.append(Problem("possible_total.near", scan.layout.sheet.place(line)))


def _odd_rows(result: Sorted, scan: Scan, names: list[str]) -> None:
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
    """The lines of rows with no date that keep equalling the data between them, above or below."""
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
    """In an undated table a sentence or a row of units is a note, but TBC under each heading is data to come."""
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
            code = "not_a_date"
        else:
            code = "not_a_number.formula" if text.startswith("=") else "not_a_number"
        problems.append(Problem(code, layout.cell(row.line, at), text=text, mark=scan.numbers.marks.get(at, ".")))
    return problems

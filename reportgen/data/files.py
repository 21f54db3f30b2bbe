"""One file's data rows, with their dates settled and their columns under the config's names."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.config.names import fold
from reportgen.data.currencies import code_in_heading
from reportgen.data.dates import likely_orders, readings_of
from reportgen.data.layout import Layout, Request, find_layout
from reportgen.data.scan import Scan
from reportgen.data.sheets.base import Progress
from reportgen.data.sheets.frames import FrameSheet
from reportgen.data.sheets.opening import open_sheets
from reportgen.data.table import SetAside
from reportgen.data.tallies import NO_LINE
from reportgen.data.totals import sort_rows
from reportgen.errors import DataError, Problem, quote, suggest

PIVOT_VALUES = ""  # the name that a pivot's amounts go by until they are spread; no config name can be empty


@dataclass(frozen=True)
class FileRows:
    layout: Layout
    tallies: pd.DataFrame  # as in Scan, with real dates
    path: Path | None  # None for a DataFrame
    set_aside: tuple[SetAside, ...]
    currencies: dict[str, str]  # sign or code: where it was stated
    dashes: int

    @cached_property
    def sha256(self) -> str | None:
        return fingerprint(self.path) if self.path else None

    def cell(self, line: int, name: str) -> str:
        places = self.layout.amounts | self.layout.controls
        return self.layout.cell(line, places.get(name, places.get(PIVOT_VALUES, 0)))


def read_file(file: Path | pd.DataFrame, sheet: str | None, request: Request, progress: Progress | None) -> FileRows:
    if isinstance(file, pd.DataFrame):
        layout, path = find_layout([FrameSheet(file)], request, FrameSheet.name), None
    else:
        layout, path = find_layout(open_sheets(file, sheet, request.locale), request, file.name), file
    scan = Scan(layout, request.locale, progress)
    rows = sort_rows(scan)
    tallies, problems = rows.data, rows.problems
    if not len(tallies):
        raise DataError(*problems or [Problem(layout.sheet.name, "It has a header but no data.", "Export it again.")])
    if layout.date is not None:
        tallies = tallies.assign(date=_dates(tallies, layout, request.locale, problems))
    for at, values in layout.where.items():
        seen = {text.strip() for text in scan.seen[at]}
        for value in values:
            if fold(value) not in map(fold, seen) and (len(seen) < 50 or not tallies["kept"].any()):
                found = f"No row has {quote(value)} under {quote(layout.headings[at])}, so `where` matches nothing."
                problems.append(Problem(layout.sheet.name, found, suggest(value, sorted(seen), "values")))
    if problems:
        raise DataError(*problems)

    titles = [at + 1 for at, row in enumerate(layout.sheet.head[: layout.header]) if "".join(row).strip()]
    set_aside = tuple(
        SetAside(kind, len(lines), tuple(sorted(lines)[:12]))
        for kind, lines in {"title": titles, **rows.set_aside}.items()
        if lines
    )
    return FileRows(layout, tallies, path, set_aside, _currencies(scan, request), scan.numbers.dashes)


def fingerprint(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def spread_pivot(tallies: pd.DataFrame, wanted: list[str]) -> pd.DataFrame:
    """Give each wanted name that the pivot holds a column of its own. Rows with other names are no longer kept."""
    folded = tallies["name"].map({name: fold(name) for name in tallies["name"].unique()})
    columns = {"kept": tallies["kept"] & folded.isin([fold(name) for name in wanted])}
    for name in wanted:
        if (mine := folded == fold(name)).any():
            for kind, otherwise in (("sum", 0), ("count", 0), ("blank", NO_LINE)):
                columns[f"{kind}:{name}"] = tallies[f"{kind}:{PIVOT_VALUES}"].where(mine, otherwise)
    return tallies.assign(**columns).drop(columns=[f"{kind}:{PIVOT_VALUES}" for kind in ("sum", "count", "blank")])


def _dates(tallies: pd.DataFrame, layout: Layout, locale: str | None, problems: list[Problem]) -> np.ndarray:
    assert layout.date is not None
    codes, distinct = pd.factorize(tallies["date"])
    texts = distinct.tolist()
    readings = [readings_of(text, locale) for text in texts]
    order, *others = likely_orders(readings, locale)

    def cell(code: int) -> str:
        return layout.cell(tallies["line"][codes == code].min(), layout.date or 0)

    if others:
        code = next((at for at, days in enumerate(readings) if days.get(order) != days.get(others[0])), 0)
        options = " or ".join(
            f"{day.day} {day:%B %Y}" for name in (order, *others) if (day := readings[code].get(name))
        )
        found = f"{quote(texts[code])} could be {options}, and nothing else in the file says which."
        problems.append(Problem(cell(code), found, "Set `locale`: en_GB puts the day first, and en_US the month."))
    for code in [at for at, days in enumerate(readings) if order not in days][:20]:
        found = f"{quote(texts[code])} has its day and month in another order than the rest of the column."
        problems.append(Problem(cell(code), found, "Write all the dates one way."))
    return np.array([days.get(order) for days in readings], "datetime64[D]")[codes]


def _currencies(scan: Scan, request: Request) -> dict[str, str]:
    layout, stated = scan.layout, dict[str, str]()
    for name in sorted(request.money & layout.amounts.keys()):
        heading = layout.headings[layout.amounts[name]]
        signs = {code_in_heading(heading), *scan.numbers.currencies.get(layout.amounts[name], ()), *scan.currency_codes}
        stated |= {sign: f"{layout.sheet.name}, column {quote(heading)}" for sign in sorted(filter(None, signs))}
    return stated

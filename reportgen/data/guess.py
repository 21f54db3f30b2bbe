"""What the columns of an unknown file probably are, by their names and first rows."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from reportgen.data.dates import readings_of
from reportgen.data.numbers import Figures
from reportgen.data.sheets.base import Sheet, as_text
from reportgen.data.sheets.opening import open_sheets
from reportgen.errors import DataError, Problem

SAMPLE_ROWS = 5_000


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b({pattern})\b", re.I)


DATE = _words("date|day|week|month|period|time|timeperiod|dt|starts?|datum|tag|woche|fecha|jour|semaine|data")
NEVER = _words(
    r"impr\w*|imps?|mdip|clicks?|klicks|clics|views?|reach|grps?|trps?|ctr|cp[acmvl]|roas|roi|rate|per|avg|average|"
    r"share|index|idx|id|unnamed|nbr|\w+ no$|number|year|yr|quarter|qtr|dayofyear|week|month|population|results|"
    r"i$|p$|t$|frequency|cogs|goods|shipping|tax|taxes|profit|margin"
)
SPEND = _words(
    r"spend|spends|spent|costs?|mdsp|investment|kosten|ausgaben|betrag|dépenses?|coût|gasto|coste|costo|spesa|s$"
)
MEDIA = _words(
    "tv|television|radio|newspaper|print|ooh|outdoor|search|social|display|video|podcasts?|facebook|meta|instagram|"
    "google|youtube|tiktok|linkedin|affiliates?|influencers?|digital|sem|ppc|cinema|budget|ads?"
)
OUTCOMES = [
    _words(pattern)
    for pattern in (
        "net sales|net revenue",
        "revenue|umsatz|turnover|chiffre d affaires|ingresos|omzet",
        "sales|ventes|ventas|absatz",
        "orders|conversions|purchases|sign ups|signups|leads|bookings|installs|subscriptions|units",
        "y|outcome|kpi|target",
    )
]
CONTROL = _words(
    r"price|preis|promo\w*|discounts?|mrkdn|holidays?|hldy|events?|competitor\w*|temp|temperature|weather|control|"
    r"sessions|newsletter|distribution|stores"
)
GROUP = _words("region|geo|market|country|state|dma|store|city|land")
CHANNEL_NAMES = _words("channel|kanal|canal|medium|platform")


@dataclass(frozen=True)
class Guess:
    path: Path
    sheet: str | None  # only where the workbook has several
    headings: tuple[str, ...]
    date: str | None
    dates_repeat: bool
    outcomes: list[tuple[int, str]]  # (rank, heading), best first
    spend: list[str]
    other_numbers: list[str]  # that could be spend, for want of better
    controls: list[str]
    group: str | None
    pivot: tuple[str, list[str]] | None  # the column of names, and the names


def guess(path: Path) -> Guess:
    sheets = open_sheets(path, None, None)
    tables = [(sheet, header) for sheet in sheets if (header := _header_row(sheet)) is not None]
    if not tables:
        raise DataError(Problem(path.name, "No table with a header row and figures was found.", "Export it again."))
    sheet, header = max(tables, key=lambda table: (len(table[0].head[table[1]]), len(table[0].head)))
    headings = [heading.strip() for heading in sheet.head[header]]
    batch = next(sheet.batches(header, []), None)
    if batch is None:
        raise DataError(Problem(path.name, "It has a header but no data.", "Export it again."))
    columns = {
        heading: as_text(column)[:SAMPLE_ROWS]
        for heading, column in zip(headings, batch.columns, strict=True)
        if heading and headings.count(heading) == 1
    }

    def named(pattern: re.Pattern[str], among: list[str]) -> list[str]:
        return [heading for heading in among if pattern.search(_spaced(heading))]

    numbers = [heading for heading, column in columns.items() if _share_of_numbers(column) > 0.7]
    dated = [
        h for h, column in columns.items() if (h not in numbers or named(DATE, [h])) and _share_of_dates(column) > 0.7
    ]
    date = next(iter(named(DATE, dated) or dated), None)
    days = [text for text in columns[date].to_pylist() if readings_of(text, None)] if date else []
    texts = [heading for heading in columns if heading not in (*numbers, *dated)]
    controls = named(CONTROL, [heading for heading in columns if heading not in dated])
    usable = [
        h for h in numbers if h not in (*dated, *controls) and not named(NEVER, [h]) and "/" not in h and "%" not in h
    ]
    usable = [
        heading
        for heading in usable
        if not _counts_rows(columns[heading]) or named(SPEND, [heading]) or named(MEDIA, [heading]) or len(numbers) < 3
    ]
    spend = named(SPEND, usable)
    outcomes = [(rank, h) for rank, pattern in enumerate(OUTCOMES) for h in named(pattern, usable) if h not in spend]
    rest = [heading for heading in usable if heading not in (name for _, name in outcomes)]
    spend = [h for h in rest if h in spend or (named(MEDIA, [h]) and not (spend and "budget" in h.lower()))]
    spend = [heading for heading in spend if len(spend) < 3 or not re.search(r"\btotal\b", _spaced(heading), re.I)]
    names = next(iter(named(CHANNEL_NAMES, texts)), None) if len(spend) == 1 and date else None
    repeats = len(set(days)) < len(days)
    return Guess(
        path=path,
        sheet=getattr(sheet, "tab", None) if len(sheets) > 1 else None,
        headings=tuple(headings),
        date=date,
        dates_repeat=repeats,
        outcomes=outcomes,
        spend=spend,
        other_numbers=[heading for heading in rest if heading not in spend and len(columns[heading].unique()) > 2],
        controls=controls,
        group=next(iter(named(GROUP, texts)), None) if repeats else None,
        pivot=(names, _names_beside_dates(columns[names], columns[date])) if names and date else None,
    )


def _spaced(heading: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z\d])", " ", heading).strip()


def _header_row(sheet: Sheet) -> int | None:
    """The first of the widest rows of words that has figures below it."""
    if len(sheet.head) == 1 and not sheet.separator:
        return 0
    filled = [[cell for cell in row if cell.strip()] for row in sheet.head]
    figures = [bool(row) and Figures(pa.array(row, pa.string())).of_kind("number", "exponent").any() for row in filled]
    options = [
        at for at, row in enumerate(filled) if len(row) > 1 and not figures[at] and any(figures[at + 1 : at + 5])
    ]
    return max(options, key=lambda at: len(filled[at]), default=None)


def _share_of_numbers(column: pa.Array) -> float:
    figures = Figures(column)
    return float(figures.of_kind("number", "exponent").sum() / max(np.sum(~figures.of_kind("blank", "dash")), 1))


def _share_of_dates(column: pa.Array) -> float:
    return float(
        np.mean([bool(readings_of(text, None)) for text in column[:60].to_pylist() if text.strip()] or [False])
    )


def _counts_rows(column: pa.Array) -> bool:
    texts = column[:20].to_pylist()
    return any(texts == [str(number) for number in range(start, start + len(texts))] for start in (0, 1))


def _names_beside_dates(names: pa.Array, dates: pa.Array) -> list[str]:
    pairs = zip(names.to_pylist(), dates.to_pylist(), strict=True)
    return list(
        {
            name.strip().casefold(): name.strip() for name, day in pairs if name.strip() and readings_of(day, None)
        }.values()
    )

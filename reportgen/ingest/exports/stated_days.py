"""This module finds the days that a download says it covers, since its rows do not show a pause at either end."""

import re
from datetime import date

import pandas as pd

from reportgen.config.exports import fits
from reportgen.ingest.exports.dates import DAY_ORDERS, readings_of
from reportgen.ingest.exports.layout import Layout

MONTH = r"[^\W\d_]{3,}\.?"
A_DATE = re.compile(
    rf"\d{{4}}[-/]?\d\d[-/]?\d\d|\d\d?[./]\d\d?[./]\d{{4}}"
    rf"|{MONTH}[ -]\d\d?,?[ -]\d{{4}}|\d\d?\.?(?: de)?[ -]{MONTH}(?: de)?[ -]\d{{4}}"
)
WHEN_MADE = re.compile("generated|created|exported|downloaded|erstellt", re.I)


def stated_days(layout: Layout, days: pd.Series, locale: str | None) -> tuple[date, ...]:
    """Return the first and last day that a platform's download says it covers, or nothing if it does not say.

    They stand above the header, in columns that are the same on every row, or in the file's name. Two dates are
    believed only if all the rows' `days` lie between them.
    """
    platform, head = layout.platform, layout.sheet.head
    if not platform:
        return ()
    title = [" ".join(row) for row in head[: layout.header] if not WHEN_MADE.search(" ".join(row))]
    ends = [
        at
        for at, heading in enumerate(layout.headings)
        if at != layout.date and (fits(heading, platform.first_day) or fits(heading, platform.last_day))
    ]
    cells = {row[at] for row in head[layout.header + 1 :] for at in ends if at < len(row)}
    first, last = days.min().date(), days.max().date()
    for text in ("; ".join(title), "; ".join(cells), layout.sheet.file.file):
        readings = [found for match in A_DATE.findall(text) if (found := readings_of(match, locale))]
        pairs = [sorted(each[order] for each in readings if order in each) for order in DAY_ORDERS]
        fitting = [pair for pair in pairs if len(pair) == len(readings) == 2 and pair[0] <= first <= last <= pair[1]]
        if fitting:
            return tuple(min(fitting, key=lambda pair: pair[1] - pair[0]))
    return ()

from datetime import date, timedelta

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from helpers import read
from ingest.stops import facts, stop

PATTERNS = [
    *("yyyy-MM-dd", "yyyy/M/d", "yyyyMMdd", "dd/MM/yyyy", "M/d/yyyy", "dd.MM.yy", "d-MMM-yy", "EEE, d MMM yyyy"),
    *("MMMM d, yyyy", "yyyy-MM-dd'T00:00:00+02:00'", "M/d/yyyy '12:00 AM'", "EEEE d MMMM yyyy"),
]


def table(cells):
    return "day;spend;sales\n" + "".join(f"{cell};{10 + row};{20 + row}\n" for row, cell in enumerate(cells))


def calendar(cells, **config):
    found = read(table(cells), date="day", **config).calendar
    return found.grain, found.origin


@given(
    st.dates(date(2001, 1, 1), date(2040, 1, 1)), st.sampled_from(PATTERNS), st.sampled_from(["en", "de", "fr", "es"])
)
def test_weeks_round_trip_through_the_usual_spellings(first, pattern, language):
    cells = [format_date(first + timedelta(weeks=week), pattern, language) for week in range(10)]
    assert calendar(cells) == ("week", first)


@pytest.mark.parametrize(
    "cells",
    [
        ["1 Jan 2026", "1 Feb 2026", "1 Mar 2026"],
        ["Jan-26", "Feb-26", "Mar-26"],
        ["2026-01", "2026-02", "2026-03"],
        ["31/01/2026", "28/02/2026", "31/03/2026"],
        ["46023", "46054", "46082"],
    ],
)
def test_months_are_recognised(cells):
    assert calendar(cells) == ("month", date(2026, 1, 1))


def test_only_one_reading_gives_regular_dates():
    assert calendar(["03/04/2026", "10/04/2026"], locale="en_GB") == ("week", date(2026, 4, 3))
    assert calendar(["01/11/2025", "01/12/2025", "01/01/2026", "01/02/2026"]) == ("month", date(2025, 11, 1))


def test_two_regular_readings_need_the_locale():
    cells = ["01/01/2026", "01/02/2026", "01/03/2026"]
    assert calendar(cells, locale="en_GB")[0] == "month"
    assert calendar(cells, locale="en_US")[0] == "day"
    found = facts(stop(table(cells), date="day"), "line", "column", "readings")
    assert found == ("ambiguous_date", 3, "day", "1 February 2026 or 2 January 2026")


@pytest.mark.parametrize("typo", ["TBC", "2026-02-30", "2026-02-03", "2062-02-02", "2 Feb", ""])
@pytest.mark.parametrize("row", [4, 8])
def test_a_mistyped_date_stops_at_its_line(typo, row):
    cells = [str(date(2026, 1, 5) + timedelta(weeks=week)) for week in range(9)]
    cells[row] = typo
    assert stop(table(cells), date="day").place.line == row + 2

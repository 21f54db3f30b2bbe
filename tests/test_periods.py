from datetime import date

import pytest

from reportgen.periods import Calendar, Period, last_complete_quarter


@pytest.mark.parametrize(
    ("name", "fiscal_start", "first", "last"),
    [
        ("2026-Q3", 1, date(2026, 7, 1), date(2026, 9, 30)),
        ("2026-Q4", 2, date(2026, 11, 1), date(2027, 1, 31)),
        ("2024-02", 4, date(2024, 2, 1), date(2024, 2, 29)),
        ("2026", 4, date(2026, 4, 1), date(2027, 3, 31)),
    ],
)
def test_a_named_period_has_its_days_and_keeps_its_name(name, fiscal_start, first, last):
    period = Period.named(name, fiscal_start)
    assert (period.first, period.last, period.label) == (first, last, name)


@pytest.mark.parametrize(("weeks", "label"), [(12, None), (13, "2026-Q1"), (25, "2026-Q1"), (26, "2026-Q2")])
def test_the_last_complete_quarter_needs_every_week_dated_in_it(weeks, label):
    quarter = last_complete_quarter(Calendar("week", date(2026, 1, 5)), weeks, 1)
    assert (quarter and quarter.label) == label


def test_a_week_dated_by_its_end_covers_the_six_days_before():
    assert Calendar("week", date(2026, 1, 11), True).covers(range(2)) == (date(2026, 1, 5), date(2026, 1, 18))

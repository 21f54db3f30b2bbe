"""Several downloads of one source, and what is known of the platforms that write them."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from helpers import build, findings, read, write
from ingest.stops import DAYS, amounts, answered, facts, outcomes, saved, stop, with_sales

ROWS = pd.DataFrame({"day": DAYS, "campaign": "Main", "spend": amounts()})
TOTAL = ROWS.spend.sum()


def downloads(*parts, **keys):
    for at, rows in enumerate(parts):
        saved(rows, f"part{at}.csv")
    return with_sales({"file": "part*.csv"} | keys)


def total(config):
    return read(**config).frame["spend"].sum()


def test_a_new_download_replaces_the_restated_days_of_an_old_one():
    old = ROWS[:50].assign(spend=ROWS.spend.mask(ROWS.index > 46, 1))
    assert total(downloads(ROWS[30:], old)) == approx(TOTAL)


def test_downloads_that_mostly_differ_are_a_question():
    config = downloads(ROWS[:50].assign(spend=ROWS.spend * 2), ROWS[30:])
    before, shared, after = (ROWS.spend[rows].sum() for rows in (slice(30), slice(30, 50), slice(50, 84)))
    assert facts(stop(**config), "amount") == ("downloads_differ", approx(shared))
    assert outcomes(config, "spend") == approx([2 * before + times * shared + after for times in (1, 2, 3)])


def test_a_small_campaign_that_the_later_download_lacks_is_a_question():
    removed = pd.DataFrame({"day": DAYS[35:40], "campaign": "Removed", "spend": 0.1})
    config = downloads(pd.concat([ROWS[:60], removed]), ROWS[30:])
    assert facts(stop(**config), "first", "amount") == ("downloads_differ", date(2026, 2, 9), approx(0.5))
    assert outcomes(config, "spend") == approx([TOTAL + 0.5, TOTAL], abs=1e-6)


def test_two_accounts_with_equal_budgets_are_added():
    assert total(downloads(ROWS, ROWS, duplicates="keep")) == approx(2 * TOTAL)
    config = downloads(ROWS.assign(account="UK"), ROWS.assign(account="US"))
    assert outcomes(config, "spend") == approx([2 * TOTAL, TOTAL])


def test_a_weekly_download_that_starts_midweek_does_not_replace_the_whole_week():
    weeks = pd.DataFrame({"day": DAYS[::7], "spend": amounts(12)})
    earlier, later = weeks[:8].copy(), weeks[5:].copy()
    earlier.loc[7, "spend"] /= 2
    later.loc[5, "spend"] /= 3
    assert read(**downloads(earlier, later)).frame["spend"].tolist() == weeks.spend.tolist()


def test_a_flight_in_two_downloads_counts_once_though_its_status_has_changed():
    flights = pd.DataFrame({"flight": list("abc"), "day": DAYS[:60:20], "end": DAYS[30::20], "spend": [310, 620, 93]})
    parts = flights[:2].assign(status="Booked"), flights[1:].assign(status="Aired")
    assert total(downloads(*parts, until="end", outside="zero")) == approx(1023)


def test_a_source_may_list_its_files():
    files = [saved(ROWS[:40], "january.csv")["file"], saved(ROWS[40:], "export (3).csv")["file"]]
    assert total(with_sales({"file": [*files, "jan*.csv"]})) == approx(TOTAL)


def test_a_source_may_have_its_own_locale():
    write("ads.csv", "day;Расход\n" + "".join(f"{day};1,500\n" for day in DAYS), "cp1251")
    source = {"file": "ads.csv", "columns": {"spend": "Расход"}, "locale": "ru_RU"}
    assert total(with_sales(source, locale="en_US")) == 84 * 1.5


@pytest.mark.parametrize(
    "headings",
    [
        ["Day", "Cost", "Campaign", "Currency code"],
        ["Tag", "Kosten", "Kampagne", "Währungscode"],
        ["Reporting starts", "Amount spent (EUR)", "Campaign name", "Reach"],
        ["TimePeriod", "Spend", "CampaignName", "Clicks"],
        ["Start Date (in UTC)", "Total Spent", "Campaign Name", "Clicks"],
        ["By Day", "Cost", "Campaign name", "Results"],
        ["Date", "Spend in account currency", "Campaign name", "Saves"],
        ["date", "spend", "campaign_id", "impressions"],
    ],
)
def test_a_pause_inside_a_platforms_download_is_zero_spend(headings):
    rows = ROWS.drop(range(21, 42))[["day", "spend", "campaign"]].assign(other=7).set_axis(headings, axis="columns")
    source = saved(rows, date=headings[0], columns={"spend": headings[1]})
    assert read(**with_sales(source)).frame["spend"].tolist()[2:7] == approx(
        [amounts()[14:21].sum(), 0, 0, 0, amounts()[42:49].sum()]
    )


def test_a_missing_week_in_a_table_kept_by_hand_is_not_taken_for_zero_sales():
    rows = ROWS.assign(impressions=7, sales=amounts(seed=2)).drop(range(21, 28))
    assert stop(rows, date="day", grain="week").code == "missing_dates"


def test_a_name_that_the_config_asks_for_is_never_a_total():
    rows = {"day": np.repeat(DAYS, 2), "name": ["spend", "Total"] * 84, "value": amounts(168)}
    table = read(pd.DataFrame(rows), date="day", pivot={"names": "name", "values": "value"}, outcome="Total")
    assert table.frame["Total"].sum() == approx(amounts(168)[1::2].sum())


def meta(starts, ends, spend, **keys):
    rows = {"campaign_name": "Main", "date_start": starts, "date_stop": ends, "spend": spend}
    return with_sales(saved(rows, date="date_start", **keys))


def test_two_day_rows_are_spread_and_are_a_question_if_they_overlap():
    assert read(**meta(DAYS[::2], DAYS[1::2], 20)).frame["spend"].tolist() == [70] * 12
    config = meta(DAYS[:-1], DAYS[1:], 20)
    assert facts(stop(**config), "line", "other") == ("overlapping_ranges", 3, 2)
    assert outcomes(config, "spend") == [83 * 20]


def test_a_platforms_months_are_not_split_into_weeks_even_if_the_last_is_cut_short():
    config = meta(["2026-01-01", "2026-02-01", "2026-03-01"], ["2026-01-31", "2026-02-28", "2026-03-10"], [31, 56, 30])
    assert stop(**config).code == "coarser_than_grain"
    assert answered(config, 0).days["spend"]["2026-02-28":"2026-03-01"].tolist() == [2, 3]


def test_a_lifetime_total_is_a_question():
    config = meta([DAYS[0]], [DAYS[-1]], 840)
    assert facts(stop(**config), "amount") == ("lifetime_totals", 840)
    assert answered(config, 0).frame["spend"].tolist() == [70] * 12


def test_a_launch_date_is_not_the_day_of_the_spend():
    rows = {"Starts": DAYS[0], "Reporting starts": DAYS, "Reporting ends": DAYS, "spend": 10}
    config = with_sales(saved(rows, date="Starts"))
    assert stop(**config).code == "launch_date"
    assert answered(config, 0).frame["spend"].tolist() == [70] * 12


def test_rows_dated_the_1st_8th_15th_and_22nd_run_to_the_next():
    days = [f"2026-{month:02}-{day:02}" for month in range(1, 7) for day in (1, 8, 15, 22)]
    table = read(pd.DataFrame({"day": days, "spend": 70, "sales": np.arange(24) + 500}), date="day")
    assert table.days["spend"].resample("MS").sum().tolist() == approx([280] * 6)
    assert table.days["spend"]["2026-01-21":"2026-01-22"].tolist() == [10, 7]


@pytest.mark.parametrize("grain", ["day", "week"])
def test_books_with_no_weekend_rows_cover_the_last_weekend(grain):
    days = pd.bdate_range("2024-01-01", "2024-06-28")  # the quarter ends on Sunday the 30th
    table = read(pd.DataFrame({"day": days, "spend": 5, "sales": amounts(len(days))}), date="day", grain=grain)
    assert table.calendar.covers(range(len(table.frame)))[1] == date(2024, 6, 30)
    assert table.frame["spend"].sum(skipna=False) == 5 * len(days)


def test_a_quarter_that_ends_on_a_closed_sunday_is_finished():
    days = pd.bdate_range("2024-01-01", "2024-06-28")
    rows = pd.DataFrame({"day": days, "spend": amounts(len(days)), "sales": 900 + amounts(len(days), 2)})
    brief = build(rows, date="day")
    assert (brief["period"]["label"], brief["pacing"], findings(brief, "date_gap")) == ("2024-Q2", None, [])
    assert brief["period"]["outcome"] == approx(rows.sales[days >= "2024-04-01"].sum())


@pytest.mark.parametrize("first_file", [np.arange(420) < 203, np.arange(420) % 2 == 0], ids=["cut", "two shops"])
def test_files_that_share_no_order_are_added_up(first_file):
    rows = pd.DataFrame({"Order ID": range(420), "day": np.repeat(DAYS, 5), "sales": amounts(420)})
    saved(rows[first_file], "orders-1.csv"), saved(rows[~first_file], "orders-2.csv")
    data = [{"file": "orders-*.csv"}, saved({"day": DAYS, "spend": amounts()})]
    table = read(data=data, date="day", outcome="sales", channels=["spend"])
    assert table.frame["sales"].sum() == approx(amounts(420).sum())


def test_a_platforms_blank_spend_is_zero_only_if_nothing_was_shown():
    def config(impressions):
        rows = pd.DataFrame({"day": DAYS, "Amount spent (USD)": amounts(), "Impressions": 900})
        rows.iloc[3, 1:] = np.nan, impressions
        return with_sales(saved(rows, columns={"spend": "Amount spent (USD)"}))

    assert read(**config(0)).frame["spend"].sum() == approx(amounts().sum() - amounts()[3])
    assert stop(**config(900)).code == "blank_amount"

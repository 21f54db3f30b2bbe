"""The keys that do what a team would otherwise do in a spreadsheet."""

from datetime import date
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import reportgen
from helpers import build, market, read, write
from ingest.stops import facts, stop
from reportgen.verification.verdict import verify

DAYS = pd.date_range("2026-01-05", "2026-03-01").strftime("%Y-%m-%d")


def sources(header, *rows, **keys):
    write("sales.csv", "day,sales\n" + "".join(f"{day},{900 + at}\n" for at, day in enumerate(DAYS)))
    write("ads.csv", f"day,{header}\n" + "".join(f"{day},{row}\n" for day in DAYS for row in rows))
    return {"data": [{"file": "sales.csv"}, {"file": "ads.csv"} | keys], "date": "day"}


@pytest.mark.parametrize("channel", [["mail", "inserts"], {"spend": ["mail", "inserts"]}])
@pytest.mark.parametrize("label", ["Print", "mail"])
def test_several_columns_are_one_channel(channel, label):
    table, config = market(names=("mail", "inserts", "tv"))
    brief = build(table, **config | {"channels": {label: channel, "TV": {"spend": "tv"}}})
    assert brief["channels"][label]["spend"] == approx((table.mail + table.inserts)[-13:].sum())


def test_a_single_file_takes_the_keys_and_verifies_without_applying_them_twice():
    table, config = market(names=("mail", "inserts", "tv (GBP)"))
    table.rename(columns={"day": "Week ending"}).to_csv("x.csv", index=False)
    config |= {"data": "x.csv", "date": "Week ending", "channels": {"Print": ["mail", "inserts"], "TV": "tv (GBP)"}}
    config |= {"fee": "10%", "scale": 2, "currency": "USD", "rates": {"GBP": 1.5}, "attach_data": True}
    report = reportgen.build(config | {"period": "all"})
    figures = report.to_dict()
    assert figures["channels"]["TV"]["spend"] == approx(table["tv (GBP)"].sum() * 2 * 1.5 * 1.1)
    assert figures["period"]["outcome"] == approx(table.sales.sum() * 2)
    assert reportgen.build(config, pd.read_csv("x.csv"), period="all").to_dict()["channels"]["TV"]["spend"] == approx(
        figures["channels"]["TV"]["spend"]
    )
    (pdf,) = report.save("out", "pdf")
    assert verify(pdf, []).passed
    assert verify(pdf, [Path("x.csv")]).passed


def test_each_row_is_converted_at_its_own_currency_and_month():
    config = sources("currency,spend", "GBP,10", "EUR,7", "usd,1") | {"currency": "USD"}
    rates = {"GBP": {"2026-01": 1.2, "2026-02": 1.3, "2026-03": 1.4}, "EUR": 2}
    table = read(**config, rates=rates)
    assert table.frame["spend"].sum() == approx(27 * 12 + 28 * 13 + 14 + 56 * 15)
    assert table.days["spend"]["2026-02-01"] == approx(28)
    del rates["GBP"]["2026-02"]
    assert facts(stop(**config, rates=rates), "months") == ("no_rate", "2026-02")
    assert facts(stop(**config, rates={"GBP": 1.2}), "code") == ("no_rate", "EUR")


def test_a_rate_that_nothing_uses_stops():
    assert stop(**sources("spend", "10"), currency="AUD", rates={"USD": 1.5}).code == "unused_rates"


def test_another_clients_currency_is_not_ours():
    config = sources("client,spend", "Us,€10", "Them,£7", where={"client": "us"})
    assert read(**config, currency="EUR").frame["spend"].sum() == 560


def test_patterns_match_in_any_case_and_the_first_wins():
    def config(into):
        rows = ("[UK] BRAND,1", "UK nonbrand,20", "[US] Shoes,300", "Hats,4000")
        return sources("name,cost", *rows, pivot={"names": "name", "values": "cost", "into": into}) | {
            "channels": list(into)
        }

    table = read(**config({"a": "* brand", "b": ["[us]*", "*nonbrand"], "c": "*"}))
    assert table.frame.iloc[0].tolist()[1:] == [7, 7 * 320, 7 * 4000]
    assert facts(stop(**config({"a": ["Hats", "*brnad*"]})), "pattern") == ("unmatched_pattern", "*brnad*")
    assert facts(stop(**config({"c": "*", "a": "*brand*"})), "target") == ("unmatched_pattern", "a")


def test_a_filter_value_need_only_be_in_one_file_of_a_pattern():
    config = sources("name,spend", "a,1", file="part*.csv", where={"name": ["old", "new*"]})
    for at, (name, days) in enumerate({"old": DAYS[:20], "newer": DAYS[20:]}.items()):
        write(f"part{at}.csv", "day,name,spend\n" + "".join(f"{day},{name},1\n" for day in days))
    assert read(**config).frame["spend"].sum() == 56


def test_a_campaigns_end_date_on_daily_rows_is_no_flight():
    assert read(**sources("End date,spend", "2026-06-30,10")).frame["spend"].sum() == 560


def test_ranges_in_one_cell_are_spread_when_they_are_not_whole_weeks():
    config = sources("spend", "1")
    write("ads.csv", "day,spend\n05/01/2026 – 14/01/2026,100\n15/01/2026 – 01/03/2026,920\n")
    assert read(**config).frame["spend"].tolist() == [70, 110, *[140] * 6]


def test_a_flight_that_ends_in_a_month_runs_to_its_last_day():
    config = sources("spend", "1", until="to", outside="zero")
    write("ads.csv", "day,to,spend\nFeb 2026,Feb 2026,280\n")
    assert read(**config).frame["spend"].tolist() == [0, 0, 0, 10, 70, 70, 70, 60]


@pytest.mark.parametrize(
    ("header", "rows", "grain", "first"),
    [
        ("Monat,Jahr", ["Januar,2026", "Februar,2026", "März,2026"], "month", date(2026, 1, 1)),
        ("Year,Week", ["2026,1", "2026,2", "2026,3"], "week", date(2025, 12, 29)),
        ("Day,Month,Year", ["1,2,2026", "2,2,2026", "3,2,2026"], "day", date(2026, 2, 1)),
    ],
)
def test_a_date_may_be_in_several_columns(header, rows, grain, first):
    content = f"{header},spend,sales\n" + "".join(f"{row},{at + 5},{at + 70}\n" for at, row in enumerate(rows))
    calendar = read(content, date=header.split(",")).calendar
    assert (calendar.grain, calendar.origin) == (grain, first)


def test_a_single_workbook_may_have_its_dates_across():
    book = openpyxl.Workbook()
    months = [date(2026, month, 1) for month in (1, 2, 3, 4)]
    for row in (
        ["Media plan"],
        ["Line", *months[:3], "Q1", months[3]],
        ["Offline"],
        ["TV", 1.234, 2, 3, 6.234, 4],
        ["Radio", 10, 30, 20, 60, 5],
        ["Total", 11.234, 32, 23, 66.234, 9],
        ["sales", 100, 200, 300, 600, 350],
    ):
        book.active.append(row)
    book.save("plan.xlsx")
    config = {"data": "plan.xlsx", "across": "Line", "channels": ["TV", "Radio"]}
    table = read(**config)
    assert table.frame.to_numpy().T.tolist() == [[100, 200, 300, 350], [1.234, 2, 3, 4], [10, 30, 20, 5]]
    assert table.unclaimed == ()
    book.active["C4"] = "TBC"
    book.save("plan.xlsx")
    assert facts(stop(**config), "sheet", "cell") == ("not_a_number", "Sheet", "C4")
    book.active["C2"] = "Febuary 2026"
    book.save("plan.xlsx")
    assert facts(stop(**config), "text") == ("not_a_date", "Febuary 2026")


def test_a_blank_order_is_still_unknown_beside_further_lines():
    rows = "".join(f"#{at},{day},{at + 10},1\n#{at},{day},,\n" for at, day in enumerate(DAYS))
    table = read(f"order,day,sales,spend\n{rows}#99,{DAYS[8]},,1\n", date="day", grain="week")
    assert table.frame["sales"].fillna(0).tolist()[:3] == [91, 0, 189]


def test_until_may_name_the_date_column_to_leave_each_row_on_its_first_day():
    config = sources("spend", "1", until="day", outside="zero")
    write("ads.csv", "day,End date,spend\n2026-01-05,2026-02-20,100\n2026-01-13,2026-02-25,30\n")
    assert read(**config).frame["spend"].tolist()[:3] == [100, 30, 0]


def test_a_source_of_categories_alone_still_names_a_bad_date():
    config = sources("spend", "1")
    config["data"].append({"file": write("weather.csv", "day,sky\n" + "".join(f"{day},grey\n" for day in DAYS))})
    assert read(**config, controls=["sky"]).frame["sky"].tolist() == ["grey"] * 8
    write("weather.csv", Path("weather.csv").read_text().replace("02-03", "02-30"))
    assert facts(stop(**config, controls=["sky"]), "text") == ("not_a_date", "2026-02-30")


def test_many_unclaimed_names_are_all_accounted_for_with_the_fee():
    rows = [f"Campaign {at},{at + 1}" for at in range(20)]
    config = sources("name,cost", *rows, pivot={"names": "name", "values": "cost"}, fee="10%")
    unclaimed = read(**config, channels=["Campaign 0"]).unclaimed
    assert (unclaimed[0].name, unclaimed[-1].name) == ("Campaign 19", None)
    assert sum(each.total for each in unclaimed) == approx(56 * sum(range(2, 21)) * 1.1)


def test_days_have_each_channels_sum_with_its_fee_beyond_the_last_whole_week():
    config = sources("mail,inserts", "10,5", fee="20%")
    write("sales.csv", "".join(Path("sales.csv").read_text().splitlines(keepends=True)[:-3]))
    table = read(**config, channels={"Print": ["mail", "inserts"]})
    assert (list(table.days), len(table.frame)) == (["sales", "Print"], 7)
    assert table.days["Print"].tolist() == approx([18] * 56)
    assert table.days["sales"].dropna().tolist() == list(range(900, 953))

import json
from datetime import date

import pandas as pd
import pytest

import reportgen
from helpers import D_CONFIG, SHOP, D, build, findings, read, write
from ingest.stops import facts, outcomes, stop


def days(name, first, last, value=1, step="D", heading="cost"):
    rows = "".join(f"{day:%Y-%m-%d},{value}\n" for day in pd.date_range(first, last, freq=step))
    return {"file": write(name, f"day,{heading}\n{rows}"), "date": "day", "columns": {name[:5]: heading}}


def sales():
    return days("sales.csv", "2026-01-01", "2026-03-03", 10)


def test_the_shops_downloads_give_the_known_totals_to_the_cent():
    expected, brief = json.loads((SHOP / "expected.json").read_text()), reportgen.build(SHOP / "shop.yaml").to_dict()
    assert brief["rows"]["used"] == expected["weeks"]
    assert round(brief["period"]["outcome"], 2) == expected["outcome"]
    assert {label: round(channel["spend"], 2) for label, channel in brief["channels"].items()} == expected["spend"]


def test_a_blank_sale_leaves_the_row_out_for_all_channels():
    brief = build(D.replace("3,15", "3,"))
    assert brief["rows"] == {"read": 5, "used": 4}
    assert "line 4" in findings(brief, "rows_left_out")[0]["message"]
    assert brief["channels"]["spend"]["spend"] == 12


def test_a_blank_spend_stops_until_its_meaning_is_given():
    blank = D.replace("3,15", ",15")
    assert facts(stop(blank), "line", "column") == ("blank_amount", 4, "spend")
    assert build(blank, blank_spend="skip")["rows"]["used"] == 4
    zeroed = read(blank, blank_spend="zero")
    assert zeroed.frame["spend"].tolist() == [1, 2, 0, 4, 5]
    assert "read as zero (line 4)" in zeroed.notes[0]


@pytest.mark.parametrize(
    ("rows", "totals"),
    [
        (["2026-01-05;1", "2026-01-12;", "2026-01-19;2"], [3, 3]),
        (["2026-01-05;1", "2026-01-05;4", "2026-01-12;2"], [7]),
        (["2026-01-05;1.000", "2026-01-12;2.000"], [3, 3000]),
        (["01/01/2026;1", "01/02/2026;2", "01/03/2026;4"], [7, 7]),
    ],
)
def test_every_choice_about_a_cell_settles_it(rows, totals):
    file = write("x.csv", "day;spend;sales\n" + "".join(f"{row};{at + 5}\n" for at, row in enumerate(rows)))
    assert outcomes({"data": file, "date": "day"} | D_CONFIG, "spend") == totals


def test_a_date_twice_stops_naming_both_lines_and_both_keys():
    problem = stop("day,spend,sales\n2026-01-05,1,2\n2026-01-12,1,3\n2026-01-05,7,4\n2026-01-19,2,9\n", date="day")
    assert facts(problem, "line", "other") == ("repeated_date", 2, 4)


def test_merged_rows_sum_amounts_average_numbers_and_take_the_commonest_category():
    text = "day,spend,sales,price,event\n2026-01-05,1,2,10,Sale\n2026-01-05,2,3,,none\n"
    text += "2026-01-05,4,9,20,sale \n2026-01-12,1,1,5,none\n"
    frame = read(text, date="day", grain="week", controls=["price", "event"]).frame
    assert frame.iloc[0].tolist() == [14, 7, 15, "Sale"]


def test_the_table_covers_whole_weeks_that_all_sources_cover_and_says_so():
    table = read(data=[sales(), days("spend.csv", "2026-01-14", "2026-03-31")])
    assert table.calendar.covers(range(len(table.frame))) == (date(2026, 1, 19), date(2026, 3, 1))
    assert table.frame.drop_duplicates().to_numpy().tolist() == [[70, 7]]
    assert "Dates before 2026-01-14 are left out, since spend.csv starts then." in table.notes


def test_outside_zero_fills_and_names_the_dates():
    table = read(data=[sales(), days("spend.csv", "2026-01-14", "2026-03-31") | {"outside": "zero"}])
    assert table.frame["spend"].tolist()[:3] == [0, 5, 7]
    assert any("2026-01-05 to 2026-01-13" in note for note in table.notes)


def test_an_absent_day_is_zero_but_an_absent_week_must_be_explained():
    source, spend = sales(), days("spend.csv", "2026-01-01", "2026-03-31")
    table = pd.read_csv("sales.csv")
    table[~table.day.between("2026-01-11", "2026-01-18") & (table.day != "2026-01-28")].to_csv("sales.csv", index=False)
    assert facts(stop(data=[source, spend]), "first", "last") == ("missing_dates", date(2026, 1, 11), date(2026, 1, 18))
    table = read(data=[source | {"absent": "unknown"}, spend])
    assert (table.calendar.origin, table.frame["sales"].tolist()[:3]) == (date(2026, 1, 19), [70, 60, 70])
    assert "sales.csv: 1 day has no row, and counted as zero." in table.notes
    assert read(data=[source, spend], absent="zero").frame["sales"].tolist()[:4] == [60, 0, 70, 60]


def test_weeks_start_on_the_day_that_a_weekly_source_uses():
    ending = days("spend.csv", "2026-01-10", "2026-02-28", 5, "7D") | {"week": "ending"}
    table = read(data=[sales(), ending])
    assert table.calendar.origin == date(2026, 1, 4)
    assert table.frame.drop_duplicates().to_numpy().tolist() == [[70, 5]]


def test_a_source_coarser_than_the_grain_stops():
    assert stop(data=[sales(), days("spend.csv", "2026-01-01", "2026-03-01", step="MS")]).code == "coarser_than_grain"


@pytest.mark.parametrize(("start", "expected"), [("01-30", "downloads_differ"), ("02-04", "missing_dates")])
def test_the_files_of_a_pattern_must_meet_or_agree(start, expected):
    pattern = days("spend1.csv", "2026-01-01", "2026-01-31") | {"file": "spend*.csv"}
    days("spend2.csv", "2026-02-01", "2026-03-31")
    assert read(data=[sales(), pattern]).frame["spend"].eq(7).all()
    days("spend2.csv", f"2026-{start}", "2026-03-31", 2)
    assert stop(data=[sales(), pattern]).code == expected


def test_different_currencies_stop():
    euros = days("spend.csv", "2026-01-01", "2026-03-31", heading="Amount spent (EUR)")
    assert stop(data=[days("sales.csv", "2026-01-01", "2026-03-31", "$5.00"), euros]).code == "mixed_currencies"
    assert facts(stop(data=[sales(), euros], currency="GBP"), "code") == ("no_rate", "EUR")


def test_a_filter_or_column_that_matches_nothing_stops():
    write("ads.csv", "day,type,cost\n2026-01-05,Search,1\n2026-01-12,Video,2\n")
    ads = {"file": "ads.csv", "date": "day"}
    problem = stop(data=[sales(), ads | {"columns": {"spend": "cost"}, "where": {"type": "Serch"}}])
    assert facts(problem, "suggestion") == ("unmatched_filter", "Did you mean 'Search'?")
    pivot = ads | {"pivot": {"names": "type", "values": "cost"}}
    assert "Video" in stop(data=[sales(), pivot], channels=["search", "Vidoe"]).values["suggestion"]


def test_weeks_are_shared_between_months_by_days():
    weekly = days("spend.csv", "2025-12-29", "2026-03-02", 7, "7D")
    assert read(data=[sales(), weekly], grain="month").frame.to_numpy().tolist() == [[310, 31], [280, 28]]

import pytest

from helpers import D, read, write
from ingest.stops import facts, outcomes, stop

DAYS = "".join(f"2026-01-{day:02},Brand,{day},{3 * day}\n" for day in range(5, 19))
HEADER = "day,campaign,spend,sales\n"
DATED = {"date": "day", "grain": "week"}


def set_aside(table):
    return {aside.kind: list(aside.lines) for aside in table.files[0].set_aside}


@pytest.mark.parametrize("last", ["Total,15,70", "Summe,15,70,"])
def test_a_last_total_row_is_set_aside_and_listed(last):
    table = read(f"{D}{last}\n")
    assert table.frame.equals(read(D).frame)
    assert set_aside(table) == {"total": [7]}


def test_a_last_row_that_only_equals_the_rest_is_a_question():
    config = {"data": write("x.csv", f"{D}15,70\n"), "outcome": "sales", "channels": ["spend"]}
    assert facts(stop(**config), "line") == ("possible_total", 7)
    assert outcomes(config, "spend") == [15, 30]


def test_titles_empty_rows_units_subtotals_and_footers_are_not_data():
    top = "Spend, by market\n\nname,spend,sales\n,$,units\n"
    table = read(top + "a,1,5\nb,2,7\n,,\nNorth total,3,12\nTotal Wine,4,9\n\nSource: finance\n")
    assert table.frame["spend"].tolist() == [1, 2, 4]
    assert set_aside(table) == {"title": [1], "note": [4, 11], "total": [8]}


@pytest.mark.parametrize(
    "text",
    [
        f"2026-01-05,,161,483\n{DAYS}",
        f",,161,483,Grand total\n{DAYS}",
        f"{DAYS}Всего строк: 14,-,161,483\n",
        f"{DAYS} --,Campaigns,161,483\n --,Total: Account,170,490\n --,Search,100,300\n",
        DAYS + DAYS.replace("Brand", "Total: Account"),
        DAYS.replace("2026-01-12", f"{HEADER}2026-01-12"),
    ],
)
def test_platform_totals_never_add_to_spend(text):
    assert read(HEADER + text, **DATED).frame["spend"].sum() == 161


@pytest.mark.parametrize("name", ["Campaign Total", "Total Gym", "Total"])
def test_a_data_cell_may_mention_a_total(name):
    assert read(HEADER + DAYS.replace("Brand", name), **DATED).frame["spend"].sum() == 161


def test_a_row_that_equals_the_rest_of_its_day_stays():
    assert read(f"{HEADER}{DAYS}2026-01-18,Generic,18,54\n", **DATED).frame["spend"].sum() == 179


def test_a_near_total_with_a_date_stops():
    rows = DAYS + DAYS.replace("Brand", "Generic")
    assert facts(stop(f"{HEADER}2026-01-05,,330,990\n{rows}", **DATED), "line") == ("possible_total", 2)


def test_a_row_that_is_neither_data_nor_explained_stops():
    assert facts(stop(f"{D}TBC,TBC\n"), "line", "text") == ("not_a_number", 7, "TBC")
    assert facts(stop("spend,sales\n900,12\n1,000,14\n800,15\n"), "line") == ("extra_cells", 3)

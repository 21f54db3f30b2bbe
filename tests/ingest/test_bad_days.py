"""The quarterly example, as it is saved on a bad day."""

import re
import uuid
import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

import reportgen
from helpers import QUARTERLY, market, read, write
from ingest.stops import facts, stop
from reportgen.archive.previous import check_same_business, load_previous
from reportgen.config.load import load_settings
from reportgen.ingest.read import SourceSet

CLEAN = pd.read_csv(QUARTERLY.with_suffix(".csv"), skiprows=1, dtype=str)
CONFIG = {"outcome": "revenue", "channels": ["tv", "search"], "date": "week", "controls": ["price"]}


def table_of(rows, **config):
    return read(rows.to_csv(index=False), **CONFIG | config)


@pytest.mark.parametrize("nothing", ["-", "0", ""])
def test_rows_with_no_sales_yet_are_left_out(nothing):
    rows = CLEAN.assign(revenue=CLEAN.revenue.mask(CLEAN.index >= len(CLEAN) - 3, nothing))
    assert table_of(rows).frame.equals(table_of(CLEAN[:-3]).frame)


def test_future_rows_of_zeros_are_not_data():
    future = pd.DataFrame({"week": pd.date_range(CLEAN.week.iloc[-1], periods=15, freq="7D")[1:].astype(str)})
    table = table_of(pd.concat([CLEAN, future]).fillna("0"))
    assert table.frame.equals(table_of(CLEAN).frame)
    assert any("no outcome yet" in note for note in table.notes)


def test_a_last_zero_is_data_where_zeros_are_usual():
    rows = CLEAN.assign(revenue=CLEAN.revenue.mask(CLEAN.index.isin([9, len(CLEAN) - 1]), "0"))
    assert len(table_of(rows).frame) == len(CLEAN)


@pytest.mark.parametrize("heading", ["Week ending", "week_end", "W/E", "Wochenende", "Semaine se terminant le"])
def test_a_heading_may_say_that_weeks_end_on_their_date(heading):
    rows = CLEAN.rename(columns={"week": heading})
    assert table_of(rows, date=heading).calendar.covers(range(1)) == (date(2023, 9, 26), date(2023, 10, 2))
    assert table_of(rows, date=heading, week="starting").calendar.covers(range(1))[0] == date(2023, 10, 2)


@pytest.mark.parametrize("heading", ["Fin week", "Week starting (ends Sunday)"])
def test_other_headings_leave_weeks_starting(heading):
    assert not table_of(CLEAN.rename(columns={"week": heading}), date=heading).calendar.week_ending


@pytest.mark.parametrize("pattern", ["%G%V", "%G-%V", "%G W%V", "KW %V %G", "Week %V, %G"])
def test_numbered_weeks_are_read(pattern):
    rows = CLEAN.assign(week=pd.to_datetime(CLEAN.week).dt.strftime(pattern))
    assert table_of(rows).calendar == table_of(CLEAN).calendar


def test_six_digits_are_months_while_they_can_be():
    rows = CLEAN[:14].assign(week=pd.date_range("2025-01-01", periods=14, freq="MS").strftime("%Y%m"))
    assert table_of(rows).calendar.grain == "month"


@pytest.mark.parametrize(
    "zone", ["Europe/Berlin", "Europe/London", "Asia/Kolkata", "Pacific/Auckland", "America/Denver"]
)
@pytest.mark.parametrize("typed", [False, True])
def test_local_midnights_written_in_utc_keep_their_day(zone, typed):
    months = pd.date_range("2025-03-01", periods=14, freq="MS", tz=zone).tz_convert("UTC")
    rows = CLEAN[:14].assign(week=months if typed else months.strftime("%Y-%m-%dT%H:%M:%SZ"))
    calendar = read(rows, **CONFIG).calendar
    assert (calendar.grain, calendar.origin) == ("month", date(2025, 3, 1))


def test_a_control_has_one_value_however_its_percentages_are_written():
    fractions = (CLEAN.price.astype(float) / 100).round(6)
    mixed = fractions.astype(str).mask(CLEAN.index % 2 == 0, CLEAN.price + "%")
    assert table_of(CLEAN.assign(price=mixed)).frame["price"].tolist() == pytest.approx(fractions.tolist())
    in_points = CLEAN.price.mask(CLEAN.index % 2 == 0, CLEAN.price + "%")
    assert table_of(CLEAN.assign(price=in_points)).frame.equals(table_of(CLEAN).frame)


def test_groups_that_differ_in_case_are_one():
    CLEAN.assign(region=["north" if at % 5 == 0 else "North" for at in CLEAN.index]).to_csv("x.csv", index=False)
    settings = load_settings(CONFIG | {"data": "x.csv", "by": "region", "groups": {"NORTH": {"plan": {"total": 5}}}})
    reading = SourceSet(settings)
    assert reading.groups() == ["North"]
    assert reading.table("North").frame.equals(table_of(CLEAN).frame)
    assert settings.for_group("North").config.plan.total == 5


def test_previous_follows_a_channel_or_group_into_another_case():
    table, config = market()
    reportgen.build_all(config | {"by": "r"}, table.assign(r="a/b"), period="2026-Q2")["a/b"].save(
        "q2/a-b-0123abcd", "json"
    )
    config |= {"by": "r", "previous": "q2", "channels": {"TV": "tv", "radio": "radio"}}
    published = load_previous(load_settings(config, has_table=True).for_group("A/B"))
    assert list(published.account.spend) == ["TV", "radio"]


@pytest.mark.parametrize("rows", [120, 13])
@pytest.mark.parametrize(("size", "is_same"), [(1.2, True), (5, False), (0.2, False)])
def test_previous_from_a_business_of_another_size_stops(rows, size, is_same):
    table, config = market()
    reportgen.build(config, table.assign(sales=table.sales * size), period="2026-Q2").save("q2", "json")
    settings = load_settings(config | {"previous": "q2/brief.json"}, has_table=True)
    arguments = load_previous(settings), read(table[-rows:], **config), settings
    if is_same:
        assert check_same_business(*arguments) is None
    else:
        with pytest.raises(reportgen.ConfigError, match="this business's own"):
            check_same_business(*arguments)


def test_a_share_of_a_count_is_no_margin():
    table, config = market()
    table["sales"] = (table.sales / 100).round()
    assert stop(table, **config | {"outcome": "sales", "margin": "40%"}).code == "margin_of_whole_numbers"


def test_parquet_may_have_columns_of_bytes():
    ids = [uuid.UUID(int=2**127 + at).bytes for at in range(3)]
    unused = {
        "id": pa.array(ids, pa.uuid()),
        "raw": pa.array(ids, pa.large_binary()),
        "key": pa.array(ids, pa.binary(16)),
    }
    pyarrow.parquet.write_table(pa.table({"spend": [1, 2, 3], "sales": [5.0, 7, 8], **unused}), "x.parquet")
    assert read(data="x.parquet").frame["spend"].tolist() == [1, 2, 3]


WORKBOOK_QUIRKS = {
    "strict": [
        (
            rb"http://schemas.openxmlformats.org/spreadsheetml/2006/main",
            b"http://purl.oclc.org/ooxml/spreadsheetml/main",
        ),
        (
            rb"http://schemas.openxmlformats.org/officeDocument/2006/rel",
            b"http://purl.oclc.org/ooxml/officeDocument/rel",
        ),
    ],
    "empty fill": [(rb"<fill>.*?</fill>", b"<fill/>")],
    "wrong dimension": [(rb'<dimension ref="[^"]*"', b'<dimension ref="A1:A1"')],
}


@pytest.mark.parametrize("quirk", WORKBOOK_QUIRKS)
def test_an_odd_workbook_with_a_blank_is_read_and_hides_no_formula(quirk):
    def saved(cell):
        book = openpyxl.Workbook()
        for row in (["sales", "spend"], [5, 1], [6, cell], [7, 3]):
            book.active.append(row)
        book.save("plain.xlsx")
        with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("odd.xlsx", "w") as odd:
            for name in plain.namelist():
                content = plain.read(name)
                for pattern, replacement in WORKBOOK_QUIRKS[quirk]:
                    content = re.sub(pattern, replacement, content)
                odd.writestr(name, content)
        return {"data": "odd.xlsx", "blank_spend": "zero"}

    assert read(**saved(None)).frame["spend"].tolist() == [1, 0, 3]
    assert facts(stop(**saved("=1+1")), "text") == ("not_a_number", "=1+1")


@pytest.mark.parametrize(
    ("locale", "encoding", "heading"),
    [
        *[
            ("zh_TW", "big5", "銷售額"),
            ("zh_CN", "gbk", "销售额"),
            ("th_TH", "cp874", "ยอดขาย"),
            ("ja_JP", "cp932", "売上"),
        ],
        *[("he_IL", "cp1255", "מכירות"), ("ar_EG", "cp1256", "المبيعات"), ("lt_LT", "cp1257", "Pardavimų suma")],
        *[("ko_KR", "cp949", "매출"), ("pl_PL", "cp1250", "Sprzedaż"), ("nb_NO", "cp1252", "Beløp")],
    ],
)
def test_the_locale_gives_the_right_letters(locale, encoding, heading):
    file = write("x.csv", f"spend,{heading}\n1,12\n2,14\n", encoding)
    assert read(data=file, outcome=heading, locale=locale).frame[heading].tolist() == [12, 14]
    if encoding != "cp1252":
        assert "UTF-8" in stop(data=file, outcome=heading).values["hint"]

import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pytest

from helpers import D_CONFIG, D, read, write
from ingest.stops import facts, outcomes, stop
from reportgen.ingest.readers import text, workbook


def book(*sheets, name="book.xlsx"):
    file = openpyxl.Workbook()
    file.remove(file.active)
    for number, rows in enumerate(sheets, start=1):
        sheet = file.create_sheet(f"Tab {number}")
        for row in rows:
            sheet.append(row)
    file.save(name)
    return file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_separators_and_line_ends_give_the_same_table(encoding, separator, newline):
    content = "Report: May, June\n Dépenses , SALES\n£1,12\n£2,14\n".replace(",", separator).replace("\n", newline)
    table = read(data=write("x.csv", content, encoding), channels=["dépenses"])
    assert table.frame.to_numpy().tolist() == [[12, 1], [14, 2]]


def test_the_locale_names_the_code_page():
    file = write("x.csv", "spend;Продажи\n1;12\n2;14\n", "cp1251")
    assert read(data=file, outcome="Продажи", locale="ru_RU").frame["Продажи"].tolist() == [12, 14]


def test_lines_are_counted_through_blocks_ragged_rows_and_line_breaks(monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 256)
    rows = ['1,2,"two\nlines"', "3,4", "", "5,6,x,"] * 100
    content = "spend,sales,note\n" + "\n".join(rows)
    assert read(content).frame["spend"].tolist() == [1, 3, 5] * 100
    assert facts(stop(content + "\nbad,7,x\n1,2,x\n"), "line", "column") == ("not_a_number", 502, "spend")


def test_a_stray_nul_does_not_make_a_text_binary():
    assert read("spend,sales,note\n1,2,a\0\n2,5,b\n").frame["spend"].tolist() == [1, 2]
    assert stop(data=write("x.csv", "".join(map(chr, range(128))))).code == "unreadable_file"


def test_a_trailing_separator_shifts_nothing():
    assert read(D.replace("\n", ",\n").replace("sales,", "sales")).frame.equals(read(D).frame)


def test_a_stray_quote_does_not_swallow_rows():
    assert facts(stop('spend,sales,note\n1,2,a\n2,3,"b\n3,4,c\n4,5,d"\n5,7,e\n'), "line") == ("stray_quote", 3)


def test_a_mistyped_or_repeated_column_stops():
    assert facts(stop(D, channels=["spnd"]), "suggestion") == ("no_column", "Did you mean 'spend'?")
    assert facts(stop("spend,sales,spend\n1,2,3\n"), "first", "second") == ("repeated_heading", 1, 3)
    assert len(read("spend,sales,x,x\n1,2,3,4\n2,3,4,5\n").frame) == 2


def test_files_with_no_table_say_so():
    assert stop("").code == "empty_file"
    assert stop("spend,sales\n").code == "empty_file"
    assert stop('Campaign Performance Report\n"Report Start: June 30, 2025"\n').code == "no_header"
    assert stop(data=write("x.xlsx", D)).code == "unreadable_file"
    assert stop(data=write("x.parquet", D)).code == "unreadable_file"
    assert facts(stop(data="x.xls"), "suggestion") == ("no_file", "Did you mean 'x.xlsx'?")


def test_typed_cells_are_never_ambiguous_beside_text():
    book([[], [None, "Plan"], [None, "spend", "sales"], [None, 1.234, 5], [None, "€ 1.234,50", 6], [None, "(500)", 7]])
    assert read(data="book.xlsx").frame["spend"].tolist() == [1.234, 1234.5, -500]


@pytest.mark.parametrize("cell", ["#REF!", "=1+1"])
def test_an_error_or_uncalculated_formula_is_not_a_blank(cell):
    book([["spend", "sales"], [1, 5], [cell, 6], [3, 7]])
    assert facts(stop(data="book.xlsx", blank_spend="zero"), "cell", "text") == ("not_a_number", "A3", cell)


def test_the_sheet_is_the_one_with_the_columns_unless_two_have_them():
    rows = [["spend", "sales"], [1, 5], [2, 6]]
    book([["Read me"]], rows)
    assert len(read(data="book.xlsx").frame) == 2
    book(rows, [*rows, [9, 9]])
    assert stop(data="book.xlsx").code == "which_sheet"
    assert outcomes({"data": "book.xlsx"} | D_CONFIG, "spend") == [3, 12]
    assert len(read(data="book.xlsx", sheet="tab 2").frame) == 3


def test_a_date_merged_down_belongs_to_each_row():
    file = book([["day", "spend", "sales"], [date(2026, 1, 5), 1, 5], [None, 2, 6], [date(2026, 1, 12), 4, 7]])
    file.active.merge_cells("A2:A3")
    file.save("book.xlsx")
    assert read(data="book.xlsx", date="day", grain="week").frame["spend"].tolist() == [3, 4]


def test_oversized_workbooks_are_refused_before_they_are_read(monkeypatch):
    file = book([["spend", "sales"]])
    file.active["XFD9000"] = 1
    file.save("book.xlsx")
    assert facts(stop(data="book.xlsx"), "corner") == ("file_too_large", "XFD9000")
    monkeypatch.setattr(workbook, "MOST_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("xl/sharedStrings.xml", " " * 2000)
    assert stop(data="bomb.xlsx").code == "file_too_large"


def test_parquet_and_dataframes_read_like_text():
    days = pd.date_range("2026-01-05", periods=3, freq="7D", tz="Asia/Tokyo", name="day")
    frame = pd.DataFrame(
        {"spend": [1.234, 2, 3], "sales": pd.array([5, None, 7]), "kind": pd.Categorical(["a", "b", "a"])}, days
    )
    frame.to_parquet("x.parquet")
    config = {"date": "day", "controls": ["kind"]}
    expected = read("day,spend,sales,kind\n2026-01-05,1.234,5,a\n2026-01-12,2,,b\n2026-01-19,3,7,a\n", **config)
    for table in (read(frame, **config), read(data="x.parquet", **config)):
        assert table.frame.equals(expected.frame)
        assert table.calendar == expected.calendar


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("padding", range(3))
def test_a_lone_accent_far_down_a_file_is_read(monkeypatch, encoding, padding):
    monkeypatch.setattr(text, "SAMPLE_BYTES", 1024)
    content = "spend,sales,kind\n" + "1,2,a\n" * 337 + f"3,4,{'a' * (3 + padding)}€\n"
    assert read(data=write("x.csv", content, encoding), controls=["kind"]).frame["kind"].iloc[-1].endswith("a€")

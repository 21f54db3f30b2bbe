import io
import subprocess
from dataclasses import replace
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from python_calamine import CalamineWorkbook

import reportgen
from businesses import young_shop
from helpers import AWKWARD_NAMES, market
from reportgen.render.xlsx import render_workbook
from reportgen.schema.regions import RegionalMove, RegionChannel, RegionFigures
from worlds import make_world


def rows(book, sheet):
    return {row[0]: row[1:] for row in book[sheet].iter_rows(min_row=5, values_only=True)}


def recalculated(program, file, margin=None):
    """openpyxl drops every stored result, so what LibreOffice saves is its own arithmetic."""
    book = openpyxl.load_workbook(file)
    if margin:
        book["Inputs"]["B5"] = margin
    book.save("edited.xlsx")
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    command = [
        program("soffice", "libreoffice"),
        profile,
        "--headless",
        "--convert-to",
        "xlsx",
        "--outdir",
        "calc",
        "edited.xlsx",
    ]
    subprocess.run(command, check=True, capture_output=True, timeout=180)
    return openpyxl.load_workbook("calc/edited.xlsx", data_only=True)


def assert_stores_what_it_computes(file, fresh):
    for sheet in openpyxl.load_workbook(file, data_only=True):
        for ours, theirs in zip(sheet.values, fresh[sheet.title].values, strict=True):
            numbers = [(a, b) for a, b in zip(ours, theirs, strict=False) if isinstance(a, float | int)]
            assert [b for _, b in numbers] == approx([a for a, _ in numbers], rel=1e-6, abs=1e-5), (sheet.title, ours)


def assert_agrees(book, brief, whole_rows=True):
    lines, profit, plan = rows(book, "Lines"), rows(book, "Profit"), rows(book, "Plan")
    for label, channel in brief["channels"].items():
        assert lines[label] == approx([brief["alone"][label][key] for key in ("intercept", "slope", "r2", "mse")])
        assert profit[label][:3] == approx([channel[key] for key in ("spend", "incremental", "return")])
        assert profit[label][4] == approx(channel["profit"])
    period = brief["period"]
    assert [profit[key][1] for key in ("Base", "Unexplained", "Actual")] == approx(
        [period["base"], period["unexplained"], period["outcome"]], abs=1e-9 * period["outcome"], rel=1e-6
    )
    assert plan["All channels"][3:5] == approx([brief["plan"]["gain"], brief["plan"]["profit_gain"]])
    if whole_rows:
        assert rows(book, "Quarters")[period["label"]][0] == approx(period["base"])
    fit = zip(*(rows(book, "Fit")[name][1:] for name in ("Return in the period", "Low", "High")), strict=False)
    for cells, channel in zip(fit, brief["channels"].values(), strict=False):
        if alone := channel["data_alone"]:
            assert cells == approx((alone["return"], *alone["return_interval"]))
    proposed = [move["proposed"] for move in brief["plan"]["channels"].values()]
    if brief["plan"]["calendar"]:
        assert rows(book, "Calendar")["Total"] == approx([*proposed, sum(proposed)])


def test_libreoffice_gets_the_briefs_figures_before_and_after_changing_the_margin(program):
    world = make_world(901)
    config = {"outcome": {"column": "revenue", "unit": "money"}, "channels": list(world.channels), "date": "week"}
    config |= {"controls": ["price", "promo"], "exclude": [{"from": "2026-08-03", "to": "2026-08-09"}]}
    before, after = (reportgen.build(config | {"margin": margin}, world.table.drop(50)) for margin in (0.4, 0.25))
    file = before.save("out", "xlsx")[0]
    fresh = recalculated(program, file)
    assert_agrees(fresh, before.to_dict())
    assert_stores_what_it_computes(file, fresh)
    assert_agrees(recalculated(program, file, margin=0.25), after.to_dict())


def test_libreoffice_sums_a_quarter_from_its_days(program):
    table, config = market(500, frequency="D")
    report = reportgen.build(config | {"grain": "week", "margin": 0.4, "plan": {"set_aside": {"Trial": 900}}}, table)
    assert_agrees(recalculated(program, report.save("out", "xlsx")[0]), report.to_dict(), whole_rows=False)


def test_long_undated_data_is_condensed_and_still_gives_the_briefs_figures(program):
    table, config = market(10_001, frequency=None)
    table = table.assign(kind=(["=2+2", "b"] * 5001)[: len(table)])
    report = reportgen.build(config | {"margin": 0.4, "controls": ["kind"]}, table)
    (file,) = report.save("out", "xlsx")
    book = recalculated(program, file)
    assert_agrees(book, report.to_dict(), whole_rows=False)
    assert [len(rows(book, name)) for name in ("Table", "Model")] == [10_001, 2]
    assert rows(book, "Table")[1][-1] == "=2+2"
    assert render_workbook(report._brief) == file.read_bytes()


def test_the_scorecard_campaigns_and_budget_agree_with_the_exports(program, tmp_path):
    (file,) = reportgen.build(young_shop(tmp_path)).save("out", "xlsx")
    book = recalculated(program, file)
    assert_stores_what_it_computes(file, book)
    google, meta, sales = (pd.read_csv(f"{name}.csv", index_col="Day") for name in ("google", "meta", "sales"))
    now, before = google.loc["2026-07-01":"2026-09-30"], google.loc["2026-04-01":"2026-06-30"]
    cost, clicks = now["Cost"].sum(), now["Clicks"].sum()
    headings, *scores = book["Scorecard"].iter_rows(min_row=4, max_row=7, values_only=True)
    this, _, change = (dict(zip(headings, score, strict=True)) for score in scores)
    assert [this[key] for key in ("Spend", "Clicks", "CPC")] == approx([cost, clicks, cost / clicks])
    assert change["CPC"] == approx(cost / clicks / (before["Cost"].sum() / before["Clicks"].sum()) - 1)
    assert rows(book, "Campaigns")["Video test"][1] == approx(now.loc[now["Campaign"] == "Video test", "Cost"].sum())
    spend = cost + meta.loc["2026-07-01":"2026-09-30", "Amount spent (USD)"].sum()
    assert rows(book, "Budget")["Total spend"] == approx((36_000, spend, spend - 36_000, spend / 36_000 - 1))
    customers = sales.loc["2026-07-01":"2026-09-30", "New customers"].sum()
    assert rows(book, "Totals")["New customers: cost of each"][0] == approx(spend / customers)
    assert rows(book, "Request")["Total"][0] == approx(51_000)
    formats = {cell.number_format for sheet in openpyxl.load_workbook(file) for row in sheet for cell in row}
    assert not [code for code in formats if ".#" in code]  # Excel would show a whole number as "1."


def test_a_progress_reports_workbook_has_pacing_and_no_plan(program, tmp_path):
    (file,) = reportgen.build(young_shop(tmp_path, last="2026-11-04"), period="current").save("out", "xlsx")
    book = recalculated(program, file)
    assert_stores_what_it_computes(file, book)
    spent = pd.read_csv("google.csv", index_col="Day").loc["2026-10-01":, "Cost"].sum()
    pacing = rows(book, "Pacing")
    assert pacing["Google"][0] == approx(spent)
    assert pacing["Total"][3:5] == approx((51_000, 51_000 - spent - pacing["Meta"][0]))
    assert "Plan" not in book.sheetnames


def test_regions_are_listed_in_natural_order_with_their_plan():
    table, config = market(30)
    brief = reportgen.build(config, table)._brief
    channels = {"tv": RegionChannel(100.0, 150.0, (90.0, 210.0)), "radio": RegionChannel(None, 30.0, (20.0, 40.0))}
    region = RegionFigures(1000.0, channels, 100.0, 150.0, (90.0, 210.0), 1.5, (0.9, 2.1))
    plan = replace(brief.figures.plan, regions={"R2": {"tv": RegionalMove(110.0, 125.0, 4.0)}})
    figures = replace(brief.figures, regions={"R10": region, "R2": region}, plan=plan)
    book = openpyxl.load_workbook(io.BytesIO(render_workbook(replace(brief, figures=figures))), data_only=True)
    whole, tv, radio, *others = book["Regions"].iter_rows(min_row=5, values_only=True)
    assert (whole[:4], others[0][0]) == (("R2", "Whole region", 1000, 100), "R10")
    assert tv[3:] == (100, 150, 90, 210, 110, 125, 15, 4)
    assert radio[3:] == (None, 30, 20, 40, None, None, None, None)


@pytest.mark.parametrize("name", [*AWKWARD_NAMES[:3], "{=1+1}", "https://example.com", "<r><t>x</t></r>"])
def test_names_stay_text(name):
    table, config = market(20, [name, "tv"])
    file = reportgen.build(config | {"controls": ["kind"]}, table.assign(kind=["=2+2", "b"] * 10)).save("out", "xlsx")[
        0
    ]
    cells = [cell for sheet in openpyxl.load_workbook(file) for row in sheet for cell in row]
    found = [cell for cell in cells if str(cell.value).strip() in (name, "=2+2")]
    assert len(found) > 13
    assert {(cell.data_type, cell.hyperlink) for cell in found} == {("s", None)}


def test_categories_that_xml_cannot_hold_as_they_are_come_back_whole():
    table, config = market(20)
    kinds = ["a\x01b", "_x0041_"]
    (file,) = reportgen.build(config | {"controls": ["kind"]}, table.assign(kind=kinds * 10)).save("out", "xlsx")
    sheet = CalamineWorkbook.from_path(file).get_sheet_by_name("Table", load_merged_cells=False)
    assert [row[-1] for row in sheet.to_python()[-2:]] == kinds

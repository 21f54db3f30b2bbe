"""Daily sources give calendar periods, whatever grain is fitted."""

import pandas as pd
import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

import reportgen
from helpers import ROOT, build, findings, market, numbers_in, pdf_pages, write
from reportgen.api.single import make_brief
from reportgen.config.load import load_settings
from reportgen.document.context import Context
from reportgen.document.series import TimeAxis
from reportgen.verification.verdict import verify

CASES = ROOT / "tests" / "cases"


def test_files_that_end_with_the_quarter_give_that_quarter():
    brief = reportgen.build(CASES / "ends-with-the-quarter" / "brief.yaml").to_dict()
    assert [brief["period"][key] for key in ("label", "start", "end")] == ["2026-Q3", "2026-07-01", "2026-09-30"]
    assert brief["channels"]["search"]["spend"] == approx(7374, abs=0.005)
    assert not findings(brief, "date_gap")


@settings(max_examples=15)
@given(st.integers(92, 500), st.integers(0, 20), st.sampled_from(["week", "month"]), st.booleans())
def test_totals_are_those_of_the_periods_days_and_later_days_change_nothing(before, after, grain, is_named):
    table, config = market(before + 60 * (grain == "month") + after, frequency="D")
    table["day"] += pd.Timedelta(days=after)
    first, last = ("2026-07-01", "2026-09-30") if is_named else ("2026-08-05", "2026-09-30")
    config |= {"grain": grain, "period": "2026-Q3" if is_named else {"from": first, "to": last}}
    brief, inside = build(table, **config), table[table.day.between(first, last)]
    assert (brief["period"]["start"], brief["period"]["end"]) == (first, last)
    assert brief["period"]["outcome"] == approx(inside.sales.sum(), abs=0.005)
    assert brief["channels"]["tv"]["spend"] == approx(inside.tv.sum(), abs=0.005)
    assert brief["forecast"]["start"] == "2026-10-01"
    shorter = build(table[table.day <= last], **config)
    assert numbers_in([shorter[key] for key in ("period", "plan")]) == numbers_in(
        [brief[key] for key in ("period", "plan")]
    )


def test_the_ends_of_the_quarter_get_their_share_of_the_credit():
    table, config = market(700, frequency="D")
    brief = build(table, grain="week", **config)
    for channel, truth in zip(brief["channels"].values(), (1, 3), strict=True):
        assert channel["return_interval"][0] < truth < channel["return_interval"][1]
    assert abs(brief["period"]["unexplained"]) < 0.004 * brief["period"]["outcome"]


def test_a_weekly_source_beside_daily_ones_is_shared_by_days():
    table, config = market(200, frequency="D")
    weeks = pd.DataFrame({"day": pd.date_range("2026-03-09", "2026-09-28", freq="7D")})
    weeks["radio"] = 700 + 70 * (weeks.index % 3)
    files = [
        write(name, rows.to_csv(index=False))
        for name, rows in (("a.csv", table.drop(columns="radio")), ("b.csv", weeks))
    ]
    brief = build(**config, data=[{"file": file} for file in files], ledger={"spend": {"radio": 10_000, "tv": 1}})
    by_day = weeks.radio.repeat(7).to_numpy()[114 : 114 + 92] / 7
    assert (brief["period"]["label"], brief["channels"]["radio"]["spend"]) == ("2026-Q3", approx(by_day.sum()))
    assert [(tie["data"], tie["status"]) for tie in brief["tie_out"]] == [
        (brief["channels"]["tv"]["spend"], "differs"),
        (brief["channels"]["radio"]["spend"], "timing"),
    ]


def test_the_attached_days_recompute_and_stop_at_the_periods_end():
    table, config = market(300, frequency="D")
    file = reportgen.build(config | {"grain": "week", "attach_data": True}, table, period="2026-Q2").save("out", "pdf")[
        0
    ]
    assert verify(file, []).passed
    attached = b"".join(data[0] for name, data in pypdf.PdfReader(file).attachments.items() if ".csv" in name)
    assert b"2026-06-30" in attached
    assert b"2026-07" not in attached
    assert attached.count(b"2026-06-29") == 1  # as a day, and not as a week that runs into July


@pytest.mark.parametrize(("case", "amount"), [("channel-renamed", "$1,487"), ("filter-column-goes-blank", "$3,275")])
def test_spend_in_no_channel_is_a_warning_on_page_1(case, amount):
    report = reportgen.build(CASES / case / "brief.yaml")
    assert findings(report.to_dict(), "unclaimed_spend")[0]["severity"] == "warning"
    assert amount in pdf_pages(report.save("out", "pdf")[0])[0]


def test_a_last_part_week_is_not_drawn():
    table, config = market(400, frequency="D")
    brief, _ = make_brief(load_settings(config | {"grain": "week"}, has_table=True), table)
    drawn = TimeAxis(Context(brief.figures, brief.detail)).of(brief.detail.outcome)
    assert drawn[-1] == pytest.approx(table.sales[table.day.between("2026-09-21", "2026-09-27")].sum())

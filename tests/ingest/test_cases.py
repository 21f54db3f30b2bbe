"""The invented exports in tests/cases, each with its known result."""

import json
import shutil
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from ruamel.yaml import YAML

import reportgen
from helpers import ROOT, pdf_pages, read, refusal, run, write
from ingest.stops import answered, facts, stop
from reportgen.api.init import init
from reportgen.config.edit import edit_config
from reportgen.config.load import load_settings
from reportgen.ingest.read import SourceSet
from reportgen.verification.verdict import verify

CASES = ROOT / "tests" / "cases"
EXPECTED = {file.parent.name: json.loads(file.read_text()) for file in sorted(CASES.glob("*/expected.json"))}
ASKED = [name for name in EXPECTED if "asks" in EXPECTED[name]]
FLIGHT_WEEKS = [1300, 1000, 300, 1200, 1400, 900]


def case(name):
    shutil.copytree(CASES / name, ".", dirs_exist_ok=True)
    return YAML(typ="safe").load(Path("brief.yaml"))


def guessed():
    assert not init(sorted(Path().glob("*.csv")), "guess.yaml").problems
    return SourceSet(load_settings("guess.yaml")).table()


@pytest.mark.parametrize("name", [name for name in EXPECTED if "totals" in EXPECTED[name] and name not in ASKED])
def test_totals_are_the_known_ones(name):
    totals = EXPECTED[name]["totals"]
    assert read(**case(name)).frame[list(totals)].sum().to_dict() == approx(totals, abs=0.006)


@pytest.mark.parametrize("name", ASKED)
def test_the_first_choice_of_a_question_gives_the_known_totals(name):
    config, expected = case(name), EXPECTED[name]
    assert stop(**config).code == expected["asks"]
    totals = answered(config, 0).frame[list(expected["totals"])].sum()
    assert totals.to_dict() == approx(expected["totals"], abs=0.006)


@pytest.mark.parametrize("name", [name for name in EXPECTED if "quarter" in EXPECTED[name]])
def test_the_quarters_totals_are_the_known_ones(name):
    config, expected = case(name), EXPECTED[name]
    table = answered(config, 0) if expected.get("answer") else read(**config)
    totals = table.days[expected["from"] : expected["to"]][list(expected["quarter"])].sum()
    assert totals.to_dict() == approx(expected["quarter"], rel=1e-4)


@pytest.mark.parametrize("name", [name for name in EXPECTED if "stops" in EXPECTED[name]])
def test_a_doubt_stops_with_its_cause(name):
    message = refusal(**case(name))
    assert all(word in message for word in EXPECTED[name]["stops"])


@pytest.mark.parametrize(
    "name",
    [
        *("cost-micros", "dates-across-columns", "init-affiliate-zero-column", "init-portuguese", "meta-month-range"),
        *("year-month-columns", "shopify-order-lines", "billing-negative-costs"),
    ],
)
def test_init_finds_the_same_totals(name):
    case(name)
    totals = guessed().frame.sum().rename({"Total": "sales", "billing": "google"})
    assert totals[list(EXPECTED[name]["totals"])].to_dict() == approx(EXPECTED[name]["totals"])


@pytest.mark.parametrize(
    ("name", "key"),
    [
        *[("weeks-missing", None), ("one-file-is-stale", None), ("pasted-twice", None), ("failed-payments", None)],
        *[("flight-end-ignored", "until"), ("billing-negative-costs", "scale")],
    ],
)
def test_every_choice_settles_its_question_in_the_config_file(name, key):
    config = case(name)
    config["data"][1].pop(key, None)
    choices = stop(**config).choices
    assert choices
    for choice in choices:
        YAML().dump(config, Path("asked.yaml"))
        edit_config(Path("asked.yaml"), choice.edit)
        assert len(SourceSet(load_settings("asked.yaml")).table().frame) >= 4


def test_a_flight_is_spread_over_its_days_and_init_sees_it():
    config = case("flight-end-ignored")
    assert read(**config).frame["flights"].tolist() == guessed().frame["flights"].tolist() == FLIGHT_WEEKS
    del config["data"][1]["until"]
    assert facts(stop(**config), "heading") == ("end_ignored", "End Date")


def test_overlapping_ranges_of_one_item_stop():
    config = case("flight-end-ignored")
    write("flights.csv", Path("flights.csv").read_text().replace("B,", "A,"))
    assert facts(stop(**config), "line", "other") == ("overlapping_ranges", 3, 2)
    assert read(**config, duplicates="keep").frame["flights"].tolist() == FLIGHT_WEEKS


def test_negative_costs_name_the_file_and_the_key():
    config = case("billing-negative-costs")
    del config["data"][1]["scale"]
    assert facts(stop(**config), "file") == ("negative_total_spend", "billing.csv")
    assert stop(**config).choices[0].edit[0].value == -1


@pytest.mark.parametrize("keys", [{}, {"spend_scale": 1e-6}])
def test_micros_are_divided_once_and_the_record_says_so(keys):
    brief = reportgen.build(case("cost-micros") | keys).to_dict()
    assert brief["channels"]["google"]["spend"] == approx(1463.95)
    assert any("micros" in note for note in brief["record"]["notes"]) == (not keys)


def test_impressions_are_not_money():
    assert facts(stop(**case("impressions-as-money")), "name") == ("spend_is_a_count", "meta_impressions")


def test_days_hold_the_whole_calendar_quarter():
    table = read(**case("ends-with-the-quarter"))
    quarter = table.days.loc["2026-07-01":"2026-09-30"]
    sales = pd.read_csv("sales.csv").query("Day >= '2026-07-01'")["Net sales"].sum()
    assert quarter.sum(skipna=False).tolist() == approx([sales, 7374.0], abs=1e-6)
    assert table.calendar.covers(range(len(table.frame)))[1] == date(2026, 9, 27)


def test_a_stale_file_stops_a_build_unless_the_period_is_set():
    config = case("one-file-is-stale")
    assert facts(stop(**config), "file", "last", "quarter") == ("stale_file", "ads.csv", date(2026, 4, 12), "2026-Q2")
    assert reportgen.build(config, period="2026-Q1").to_dict()["period"]["label"] == "2026-Q1"
    shown = run("check", "brief.yaml")
    assert (shown.returncode, "A build would stop. ads.csv" in shown.stderr) == (0, True)


@pytest.mark.parametrize(
    ("name", "kind", "rows"),
    [
        ("channel-renamed", "unclaimed", "Channel == 'Paid social'"),
        ("filter-column-goes-blank", "blank_filter", "Type != Type"),
    ],
)
def test_unclaimed_spend_is_recorded_by_date(name, kind, rows):
    (found,) = read(**case(name)).unclaimed
    lost = pd.read_csv("ads.csv").query(rows)
    assert (found.source, found.kind, found.total) == ("ads.csv", kind, approx(lost.Cost.sum()))
    assert found.between(date(2026, 3, 1), date(2026, 3, 31)) == approx(lost.query("Day == '2026-03-01'").Cost.sum())


def test_another_clients_rows_leave_no_trace():
    config = case("another-clients-rows") | {"attach_data": True}
    with_theirs = read(**config)
    files = reportgen.build(config).save("out", ["pdf", "html", "json"])
    assert not any(b"Rival" in file.read_bytes() for file in files)
    assert "Rival" not in " ".join(pdf_pages("out/brief.pdf"))
    pd.read_csv("ads.csv").query("Client == 'Ours'").to_csv("ads.csv", index=False)
    alone = read(**config)
    assert (with_theirs.ledger, with_theirs.notes, with_theirs.unclaimed) == (alone.ledger, alone.notes, ())
    assert [(f.rows, f.filtered) for f in with_theirs.files] == [(f.rows, f.filtered) for f in alone.files]


def test_a_pasted_block_can_be_dropped_or_kept():
    config, rows = case("pasted-twice"), pd.read_csv("ads.csv")
    assert read(**config, duplicates="drop").frame["search"].sum() == approx(rows.drop_duplicates().Cost.sum())
    assert read(**config, duplicates="keep").frame["search"].sum() == approx(rows.Cost.sum())


def test_missing_weeks_are_zero_or_unknown_as_told():
    config = case("weeks-missing")
    zero, unknown = (read(**config, absent=meaning) for meaning in ("zero", "unknown"))
    assert (zero.frame["search"] == 0).sum() == unknown.frame["Net sales"].isna().sum() == 3
    assert (zero.days["search"] == 0).sum() == unknown.days["search"].isna().sum() == 21


@pytest.mark.parametrize(
    "name",
    [
        *("fee-and-currency", "cost-micros", "campaigns-into-channels", "flight-end-ignored", "dates-across-columns"),
    ],
)
def test_a_brief_verifies_from_its_files_and_from_its_table(name):
    (pdf,) = reportgen.build(case(name) | {"attach_data": True}).save("out", "pdf")
    assert verify(pdf, []).passed
    assert verify(pdf, sorted(Path().glob("*.csv"))).passed


def test_check_prints_the_ledger():
    case("fee-and-currency")
    total = pd.read_csv("ads.csv")["Cost (GBP)"].sum()
    shown = " ".join(run("check", "brief.yaml").stdout.split())
    lines = {"in the file": total, "from exchange rates": total / 4, "from fee": total / 8, "counted": total * 1.375}
    assert " ".join(f"{label} {amount:,.2f}" for label, amount in lines.items()) in shown

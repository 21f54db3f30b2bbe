"""The plan for a period still to come."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

import reportgen
from helpers import QUARTERLY, ROOT, build, market, problems, write


def seasonal(rows=156, **spend):
    """Both channels double in the fourth quarter. `spend` changes a channel, given the table."""
    table, config = market(rows)
    wobble = np.random.default_rng(2).lognormal(0, 0.15, (rows, 2))
    base = table.sales - table.tv - 3 * table.radio
    table[["tv", "radio"]] = 1000 * wobble * (1 + (table.day.dt.quarter == 4)).to_numpy()[:, None]
    table = table.assign(**spend)
    return table.assign(sales=base + table.tv + 3 * table.radio), config


def usual(table, config, **plan):
    return [move["usual"] for move in build(table, plan=plan, **config)["plan"]["channels"].values()]


@pytest.mark.parametrize(
    ("radio", "expected"),
    [
        (lambda t: t.radio, 26_000),
        (lambda t: t.radio * np.where(t.day >= "2026-01-01", 1.5, 1), 39_000),
        (lambda t: t.radio * (t.day >= "2026-05-01"), 26_000),
        (lambda t: t.radio * (t.day < "2026-04-01"), 0),
        (lambda t: t.radio * (t.day < "2026-07-01"), 26_000),
        (lambda t: t.radio * ~t.day.between("2025-10-01", "2025-12-31"), 26_000),
        (lambda t: t.radio * (t.day.dt.quarter == 4), 26_000),
        (lambda t: t.radio * (t.day.dt.quarter == 2), 0),
    ],
    ids=["steady", "grown", "launched", "stopped", "dark lately", "dark last year", "only then", "never then"],
)
def test_usual_spend_is_that_time_of_year_at_todays_level(radio, expected):
    assert usual(*seasonal(radio=radio)) == approx([26_000, expected], rel=0.15)


def test_a_dark_quarter_does_not_make_the_budget_zero():
    dark = {name: lambda t, name=name: t[name] * (t.day < "2026-07-01") for name in ("tv", "radio")}
    assert usual(*seasonal(**dark)) == approx([26_000, 26_000], rel=0.15)
    assert usual(*seasonal(38, **dark)) == approx([13_000, 13_000], rel=0.15)


def test_with_little_history_the_last_period_is_repeated():
    table, config = market(30)
    plan = build(table, **config)["plan"]
    assert plan["usual_basis"] == "last_period"
    assert [move["usual"] for move in plan["channels"].values()] == approx(table[["tv", "radio"]][-13:].sum().tolist())


@pytest.mark.parametrize("frequency", ["W-MON", None])
def test_all_the_data_is_planned_as_one_more_period_like_it(frequency):
    table, config = market(frequency=frequency)
    plan = build(table, period="all", **config)["plan"]
    assert all(move["usual"] == move["current"] for move in plan["channels"].values())
    assert (plan["label"], plan["calendar"]) == (None, {})


def test_plan_scenarios_target_and_forecast_are_one_prediction():
    table, config = seasonal()
    named = {"Agency": {"radio": 30_000}}
    brief = build(table, plan={"target": 380_000, "scenarios": named}, **config)
    plan, results = brief["plan"], {each["name"] or each["kind"]: each["result"] for each in brief["plan"]["scenarios"]}
    assert (plan["outcome"], plan["outcome_interval"]) == (
        approx(brief["forecast"]["outcome"]),
        approx(brief["forecast"]["interval"]),
    )
    assert sum(slot["amount"] for slot in brief["forecast"]["by_row"]) == approx(plan["outcome"])
    for result in (plan, *results.values()):
        tv, radio = (move["proposed"] for move in result["channels"].values())
        assert result["outcome"] == approx(13 * 20_000 + tv + 3 * radio, rel=0.02)
        assert result["outcome"] == approx(results["usual"]["outcome"] + result["gain"] - result["gain_later"])
    assert results["target"]["outcome"] == approx(380_200, abs=200)
    assert [move["proposed"] for move in results["Agency"]["channels"].values()] == [
        plan["channels"]["tv"]["usual"],
        30_000,
    ]


def test_coming_events_and_stated_controls_move_the_forecast_by_their_effects():
    table, config = market(150)
    table["price"] = np.repeat(np.random.default_rng(0).uniform(38, 44, 30), 5).round(2)
    table["shelf"] = np.where(table.index % 7 == 0, "Front", "back")
    table["sales"] += 9000 * table.day.between("2026-02-02", "2026-02-15") - 500 * (table.price - 41)
    table["sales"] += 2000 * (table.shelf == "Front")
    events = [{"name": "Sale", "from": "2026-02-02", "to": "2026-02-15"}]
    coming = [{"name": name, "from": "2026-11-02", "to": "2026-11-08"} for name in ("Sale", "Fair")]

    def planned(more=(), **controls):
        plan = {"controls": {"price": 40, "shelf": "back"} | controls}
        return build(table, controls=["price", "shelf"], events=[*events, *more], plan=plan, **config)["plan"]

    plain, with_sale = planned()["outcome"], planned(coming)
    assert with_sale["outcome"] - plain == approx(9000, rel=0.1)
    assert with_sale["unmeasured_events"] == ["Fair"]
    assert planned(price=43)["outcome"] - plain == approx(-500 * 3 * 13, rel=0.12)
    assert planned(shelf="front")["outcome"] - plain == approx(2000 * 13, rel=0.12)


def test_unstated_levels_stay_as_lately_and_flags_recur():
    table, config = market(156)
    table["price"] = np.where(table.day >= "2026-06-01", 44.0, 40.0) + np.sin(np.arange(156))
    table["promo"] = 1 * (table.day.dt.month == 10)
    table["sales"] += 6000 * table.promo - 500 * (table.price - 40)
    brief = build(table, controls=["price", "promo"], plan={"max_change": 0}, **config)
    tv, radio = brief["forecast"]["spends"].values()
    assert brief["forecast"]["outcome"] == approx(13 * (20_000 - 2000) + 4 * 6000 + tv + 3 * radio, rel=0.025)


@settings(max_examples=8)
@given(
    st.sampled_from(
        [(500, "D", None), (500, "D", "week"), (120, "W-SUN", None), (40, "MS", None), (30, "W-MON", None)]
    ),
    st.sampled_from([None, "2027", "2027-Q2", "2026-11", {"from": "2026-10-15", "to": "2027-03-10"}]),
)
def test_the_calendar_adds_up_to_the_proposal(data, period):
    rows, frequency, grain = data
    table, config = market(rows, frequency=frequency)
    plan = build(table, grain=grain, plan={"period": period, "set_aside": {"Trial": 100}}, **config)["plan"]
    assert sum(move["proposed"] for move in plan["channels"].values()) + 100 + plan["unspent"] == approx(plan["usual"])
    for label, move in plan["channels"].items():
        slots = plan["calendar"][label]
        assert sum(slot["amount"] for slot in slots) == approx(move["proposed"], abs=0.005)
        assert plan["start"] == slots[0]["start"] <= slots[-1]["start"] <= plan["end"]
        for phases in (plan["quarters"], plan["months"]):
            assert sum(phase["amounts"][label] for phase in phases) == approx(move["proposed"] * bool(phases))
    assert len(plan["months"]) == (12 if period == "2027" else 6 if isinstance(period, dict) else 0)
    assert len(plan["quarters"]) == (4 if period == "2027" else 2 if isinstance(period, dict) else 0)


def test_a_year_has_its_season():
    table, config = seasonal()
    quarters = build(table, plan={"period": 2027, "max_change": 0}, **config)["plan"]["quarters"]
    assert [quarter["amounts"]["tv"] for quarter in quarters] == approx([13_000, 13_000, 13_000, 26_000], rel=0.15)


def test_money_set_aside_claims_no_return():
    table, config = market()
    config["margin"] = 0.5
    aside = build(table, plan={"total": 30_000, "set_aside": {"Podcast": 4000}}, **config)["plan"]
    without = build(table, plan={"total": 26_000}, **config)["plan"]
    assert (aside["gain"], aside["profit_gain"]) == approx((without["gain"], without["profit_gain"] - 4000))


@pytest.mark.parametrize(
    ("plan", "code", "key"),
    [
        ({"period": "2026-Q3"}, "plan_period_too_early", ("period",)),
        ({"period": {"from": "2026-11-01", "to": "2028-01-01"}}, "plan_period_too_long", ("period",)),
        ({"period": {"from": "2026-11-03", "to": "2026-11-04"}}, "plan_period_has_no_rows", ("period",)),
        ({"period": "2030"}, "plan_period_too_late", ("period",)),
        ({"controls": {"price": 4200}}, "control_out_of_range", ("controls", "price")),
        ({"controls": {"price": "high"}}, "control_not_a_number", ("controls", "price")),
        ({"controls": {"shelf": "top"}}, "control_category_unseen", ("controls", "shelf")),
        ({"set_aside": {"Podcast": 1e6}}, "set_aside_over_total", ("set_aside",)),
    ],
)
def test_a_plan_that_the_data_rules_out_is_refused(plan, code, key):
    table, config = market(30)
    table = table.assign(price=40 + table.index % 3, shelf=np.where(table.index % 4, "back", "front"))
    (problem,) = problems(table, controls=["price", "shelf"], plan=plan, **config)
    assert (problem.code, problem.place.key) == (code, ("plan", *key))


@pytest.mark.parametrize(
    ("plan", "key"),
    [
        ({"period": "all"}, ("period",)),
        ({"controls": {"prize": 1}}, ("controls", "prize")),
        ({"scenarios": {"A": {"TV": 1}}}, ("scenarios", "A", "TV")),
        ({"set_aside": {"tv": 1}}, ("set_aside", "tv")),
    ],
)
def test_a_mistake_in_the_plan_is_placed_at_its_key(plan, key):
    table, config = market(30)
    assert [problem.place.key for problem in problems(table, plan=plan, **config)] == [("plan", *key)]


def test_the_last_plan_is_set_against_what_was_spent_and_its_forecast_scored_at_that():
    table, config = market(156)
    table.loc[143:, ["radio", "sales"]] += [1000, 3000]
    earlier = reportgen.build(config, table, period="2026-Q2")
    previous = build(table, previous=earlier.save("q2", "json")[0], **config)["previous"]
    for label, move in earlier.to_dict()["plan"]["channels"].items():
        assert previous["plan"][label] == approx({"proposed": move["proposed"], "spent": table[label][-13:].sum()})
    assert abs(previous["score"]["error_at_real_spend"]) < 0.015 < abs(previous["score"]["error"])


def test_a_format_1_brief_is_scored_along_its_marginal_returns():
    stored = json.loads((ROOT / "tests" / "stored" / "brief-format-1.json").read_bytes())
    table = pd.read_csv(QUARTERLY.with_suffix(".csv"), skiprows=1)
    table = pd.concat(
        [table, table[-52:-39].assign(week=pd.date_range("2026-10-05", periods=13, freq="7D").astype(str))]
    )
    config = write("q.yaml", QUARTERLY.read_text() + "previous: old.json\n")
    write("old.json", stored)
    previous = reportgen.build(config, table).to_dict()["previous"]
    moves = {
        label: each["spent"] - stored["plan"]["channels"][label]["proposed"] for label, each in previous["plan"].items()
    }
    change = sum(move * stored["channels"][label]["marginal_return"] for label, move in moves.items())
    assert previous["score"]["at_real_spend"] == approx(stored["forecast"]["outcome"] + change)


@pytest.mark.parametrize("period", ["2016-Q3", "2016-Q4", "2017-Q1", "2017-Q2", "2017-Q3", "2017-Q4"])
def test_the_retailers_next_quarter_is_within_a_fifth_of_what_happened(public_data, period):
    table = pd.read_csv(public_data / "retailer_weekly.csv")
    channels, controls = (
        [name for name in table if name.startswith(start)] for start in ("mdsp_", ("mrkdn_", "hldy_"))
    )
    config = {"outcome": {"column": "sales", "unit": "money"}, "date": "wk_strt_dt", "currency": "USD"}
    brief = build(table, channels=channels, controls=controls, period=period, **config)
    happened = table[table.wk_strt_dt.between(brief["plan"]["start"], brief["plan"]["end"])]
    assert brief["plan"]["usual"] == approx(happened[channels].sum().sum(), rel=0.2)
    assert brief["forecast"]["outcome"] == approx(happened.sales.sum(), rel=0.2)

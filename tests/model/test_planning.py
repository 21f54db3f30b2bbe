import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

import accuracy
import reportgen
from helpers import build, findings, market, numbers_in, problems
from worlds import make_world


def estimates(brief):
    return numbers_in({key: brief[key] for key in ("alone", "together", "period", "channels", "plan", "forecast")})


def test_simulated_markets_are_estimated_far_better_than_by_lines():
    """A guard against breakage, on few markets. benchmarks/accuracy.py measures the real figures."""
    score = accuracy.summary([accuracy.one_market("standard", seed) for seed in range(900, 912)])
    assert score["error"] < 0.27
    assert score["covered"] > 0.88
    assert score["captured"] > 0.85


def test_no_money_moves_in_most_markets_with_no_media_effect():
    assert np.mean([accuracy.moves_with_no_effect(seed) for seed in range(900, 908)]) <= 0.25


def test_a_seasonal_channel_with_no_effect_is_seldom_clear(public_data, monkeypatch):
    monkeypatch.setenv("REPORTGEN_DATA", str(public_data))
    assert np.mean([accuracy.seasonal_dud_is_clear(seed) for seed in range(900, 910)]) <= 0.1


def test_the_pymc_examples_true_returns_are_in_range(public_data):
    config = {"outcome": "y", "channels": ["x1", "x2"], "date": "date_week", "controls": ["event_1", "event_2"]}
    channels = build(data=public_data / "pymc_example.csv", period="all", **config)["channels"]
    for label, truth in {"x1": 4968, "x2": 2275}.items():
        low, high = channels[label]["return_interval"]
        assert 0 < low < truth < high


@pytest.mark.parametrize(("rows", "frequency"), [(400, "D"), (120, "W-MON"), (48, "MS"), (120, None), (9000, None)])
def test_known_straight_returns_are_recovered_at_every_grain(rows, frequency):
    table, config = market(rows, ("tv", "radio", "dud"), [2, 4, 0], frequency, noise=150)
    brief = build(table, **config)
    assert [channel["return"] for channel in brief["channels"].values()] == approx([2, 4, 0], abs=0.25)
    assert [channel["evidence"] for channel in brief["channels"].values()] == ["clear", "clear", "unclear"]
    assert brief["channels"]["dud"]["break_even_interval"][1] is None
    assert brief["period"]["base"] == approx(20_000 * brief["period"]["rows"], rel=0.04)


def test_row_order_channel_order_and_the_unit_of_money_change_nothing():
    world = make_world(900)
    names = list(world.channels)
    config = {"outcome": "revenue", "date": "week", "controls": ["price", "promo"]}
    plain = build(world.table, channels=names, **config)
    shuffled = build(world.table.sample(frac=1, random_state=1), channels=names[::-1], **config)
    assert estimates(shuffled) == approx(estimates(plain), rel=1e-7, abs=1e-6)
    scaled = build(
        world.table.assign(**{name: world.table[name] * 137 for name in [*names, "revenue"]}), channels=names, **config
    )
    for name in names:
        assert scaled["channels"][name]["return_interval"] == approx(
            plain["channels"][name]["return_interval"], rel=1e-7
        )
        assert scaled["channels"][name]["return"] == approx(plain["channels"][name]["return"], rel=1e-7)


def test_later_rows_do_not_change_an_old_quarter():
    table, config = market(130)
    longer, shorter = (build(rows, period="2026-Q1", **config) for rows in (table, table[table.day < "2026-04-01"]))
    assert estimates(longer) == estimates(shorter)


def test_a_missing_week_is_named():
    table, config = market(100)
    brief = build(table.drop(95), period="2026-Q3", **config)
    assert f"{table.day[95]:%Y-%m-%d}" in findings(brief, "date_gap")[0]["message"]
    assert brief["period"]["rows"] == 12


def test_carry_over_does_not_slide_across_a_gap():
    table, config = market(100, returns=[0, 3], noise=50)
    table.loc[89, "tv"] = 20_000
    effect = 2 * table.tv.ewm(alpha=0.4, adjust=False).mean()
    table["sales"] += effect
    credited = reportgen.build(config, table.drop(index=range(90, 98))).tables["contributions"]["tv"]
    assert credited.iloc[98] == approx(effect[98], abs=1200)  # slid up against the burst, it would be 9,000 more


def test_excluded_weeks_are_out_of_the_fit_and_in_the_totals():
    table, config = market()
    table.loc[115, "sales"] = 0
    day = f"{table.day[115] + pd.Timedelta(days=2):%Y-%m-%d}"
    assert f"{table.day[115]:%Y-%m-%d}" in findings(build(table, **config), "influential_rows")[0]["message"]
    brief = build(table, exclude=[{"from": day, "to": day, "reason": "outage"}], **config)
    assert brief["rows"] == {"read": 120, "used": 119}
    assert brief["period"]["outcome"] == approx(table.sales[-13:].sum())
    assert brief["period"]["unexplained"] < -20_000


def test_a_category_control_takes_its_own_effect():
    table, config = market(frequency=None)
    table["event"] = np.where(table.tv > 1500, "sale", "na")
    table["sales"] += 4000 * (table.event == "sale")
    assert build(table, controls=["event"], **config)["channels"]["tv"]["return"] == approx(1, abs=0.25)


def test_multiples_up_to_rounding_get_only_a_combined_effect():
    table, config = market(names=("tv", "radio", "twin"), returns=[2, 1, 0])
    brief = build(table.assign(twin=(table.tv / 3).round()), **config)
    assert "tv and twin move in step" in findings(brief, "collinear")[0]["message"]
    for label in ("tv", "twin"):
        assert (brief["channels"][label]["return"], brief["together"]["slopes"][label]) == (None, None)
        assert brief["channels"][label]["action"] == "hold"
    assert brief["combined"][0]["incremental"] == approx(2 * table.tv[-13:].sum(), rel=0.15)
    shared = sum(brief["channels"][label]["incremental"] for label in ("tv", "twin"))
    assert shared == approx(brief["combined"][0]["incremental"])


def test_a_total_beside_its_parts_is_refused_by_name():
    table, config = market()
    (problem,) = problems(table.assign(Media=table.tv + table.radio), **config | {"channels": ["tv", "radio", "Media"]})
    assert (problem.code, problem.values) == ("channel_is_total", {"channel": "Media", "parts": ["tv", "radio"]})


def test_a_credit_note_stays_in_the_totals():
    table, config = market()
    table.loc[118, "tv"] = -50
    brief = build(table, **config)
    assert brief["channels"]["tv"]["spend"] == approx(table.tv[-13:].sum())
    assert brief["channels"]["tv"]["return"] > 0
    assert findings(brief, "negative_spend")[0]["channel"] == "tv"


@pytest.mark.parametrize(
    ("rows", "left_out"),
    [(60, []), (30, ["season"]), (13, ["drift", "season"]), (6, ["trend", "drift", "season", "carry-over", "bends"])],
)
def test_terms_drop_out_in_order_and_the_brief_says_so(rows, left_out):
    table, config = market(rows)
    brief = build(table, **config)
    assert brief["model"]["left_out"] == left_out
    assert bool(findings(brief, "little_data")) == bool(left_out)


@settings(max_examples=25)
@example(32, 4, None, 267349)  # one channel never spends
@given(st.integers(3, 40), st.integers(1, 5), st.sampled_from([None, "D", "W-SUN", "MS"]), st.integers(0, 10**6))
def test_any_small_table_gives_a_whole_brief(rows, channels, frequency, seed):
    rng = np.random.default_rng(seed)
    table, config = market(rows, "abcde"[:channels], frequency=frequency, seed=seed, noise=rng.choice([0, 5, 9000]))
    for name in config["channels"]:
        table[name] *= rng.random(rows) < rng.choice([0, 0.15, 1, 1])
    table["sales"] -= rng.choice([0, 25_000])
    table["price"] = rng.choice([1, 2], rows)
    report = reportgen.build(config | {"controls": ["price"], "margin": 0.4}, table)
    period, channels = (report.to_dict()[key] for key in ("period", "channels"))
    assert sum(period["base_parts"].values()) == approx(period["base"], abs=1e-6)
    if period["outcome"] > 0:
        tops = [
            each["incremental_interval"][1] for each in (period, *channels.values()) if each["incremental_interval"]
        ]
        assert max(tops) <= period["outcome"] * (1 + 1e-9)
    html = report.save("out", ["html", "xlsx"])[0].read_text("utf-8").split("</style>")[1]
    assert not {"nan", "inf", "None", "−0", "∞"} & set(html.replace(">", " ").replace("<", " ").split())


def test_a_channel_in_step_with_a_control_is_held():
    table, config = market()
    brief = build(
        table.assign(impressions=90 * table.tv), controls=["impressions"], confirmed=["impressions"], **config
    )
    assert findings(brief, "collinear")[0]["values"]["control"] == "impressions"
    assert (brief["channels"]["tv"]["evidence"], brief["channels"]["tv"]["action"]) == ("none", "hold")
    assert brief["together"]["slopes"]["tv"] == approx(1, abs=0.2)

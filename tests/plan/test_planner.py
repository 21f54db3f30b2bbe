import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from helpers import build, market, problems

TINY = "tv,radio,sales\n1,1,13\n2,3,17\n3,2,18\n4,4,22\n"


def planned(plan=None, names=("tv", "radio", "print"), **more):
    table, config = market(60, ("tv", "radio", "print"), [1, 3, 5], None, noise=0)
    return build(table, **config | {"channels": list(names), "plan": plan} | more)


def test_the_gain_and_profit_are_the_known_returns_times_the_moves():
    brief = planned(margin="40%")
    moves = {label: move["proposed"] - move["current"] for label, move in brief["plan"]["channels"].items()}
    assert brief["plan"]["gain"] == approx(moves["tv"] + 3 * moves["radio"] + 5 * moves["print"], rel=1e-5)
    assert all(move / 100 == approx(round(move / 100)) for move in moves.values())
    assert [brief["channels"][label]["action"] for label in ("tv", "print")] == ["cut", "raise"]
    radio = brief["channels"]["radio"]
    assert (radio["marginal_return"], radio["break_even_margin"], radio["profit"]) == approx(
        (3, 1 / 3, 0.2 * radio["spend"]), rel=1e-4
    )


def test_no_money_is_claimed_without_a_margin():
    brief = planned(outcome="sales")
    assert brief["plan"]["profit_gain"] is brief["channels"]["tv"]["profit"] is None
    assert "most_profitable" not in [scenario["kind"] for scenario in brief["plan"]["scenarios"]]


def test_caps_leave_money_unspent_and_are_named():
    plan = build(
        TINY, channels=["tv", "radio"], plan={"total": 100, "limits": {"tv": {"max": 30}, "radio": {"max": 40}}}
    )["plan"]
    assert plan["unspent"] == 30
    assert [(m["proposed"], m["stopped_by"], m["beyond_observed"]) for m in plan["channels"].values()] == [
        (30, "max", True),
        (40, "max", True),
    ]


def test_floors_above_the_total_stop_with_the_shortfall():
    plan = {"total": 50, "limits": {"tv": {"min": 30}, "radio": {"min": 30}}}
    (problem,) = problems(TINY, channels=["tv", "radio"], plan=plan)
    assert (problem.code, problem.place.key, problem.values["shortfall"]) == ("floors_over_total", ("plan",), 10)


def test_a_cap_binds_its_channel_in_any_order_and_a_lock_holds():
    plan = {"limits": {"print": {"max": 70_123.45}, "radio": {"min": 50_000, "max": 50_000}}, "max_change": "50%"}
    first, second = (
        planned(plan, names)["plan"]["channels"] for names in (("tv", "radio", "print"), ("print", "tv", "radio"))
    )
    assert [first[label]["proposed"] for label in ("print", "radio")] == [70_123.45, 50_000]
    assert {label: move["proposed"] for label, move in second.items()} == approx(
        {label: move["proposed"] for label, move in first.items()}
    )


def test_channels_that_cannot_be_told_apart_are_held_exactly():
    table, config = market(returns=[0, 0])
    brief = build(table, **config)
    assert all(move["proposed"] == move["usual"] for move in brief["plan"]["channels"].values())
    assert (brief["plan"]["gain"], brief["plan"]["hold_reason"]) == (0, "no_clear_effect")


@pytest.mark.parametrize(("limits", "action"), [({}, "hold"), ({"radio": {"max": 5000}}, "raise")])
def test_a_channel_that_has_stopped_stays_at_zero_unless_given_room(limits, action):
    table, config = market()
    table.loc[94:, "sales"] -= 3 * table.radio[94:]
    table.loc[94:, "radio"] = 0
    radio = build(table, plan={"limits": limits}, **config)["channels"]["radio"]
    assert (radio["return"], radio["action"]) == (None, action)
    assert radio["incremental"] >= 0


@pytest.mark.parametrize(("limit", "side"), [({"max": 90_000}, "low"), ({"min": 10_000}, "high")])
def test_one_limit_leaves_the_other_bound_as_it_was(limit, side):
    free, limited = (planned({"limits": limits})["plan"]["channels"]["tv"] for limits in ({}, {"tv": limit}))
    assert limited[side] == free[side]
    assert {*limit.values()} < {limited["low"], limited["high"]}


def test_the_scenarios_answer_their_questions():
    outcome = planned()["period"]["outcome"]
    brief = planned({"target": outcome + 150_000}, margin="10%")
    results = {scenario["kind"]: scenario["result"] for scenario in brief["plan"]["scenarios"]}
    assert [results[kind]["total"] / brief["plan"]["total"] for kind in ("less", "more", "most_profitable")] == approx(
        [0.9, 1.1, 0.5], abs=0.01
    )
    assert results["target"]["gain"] >= 150_000 > planned({"total": 0.99 * results["target"]["total"]})["plan"]["gain"]
    assert planned({"target": 100 * outcome})["plan"]["scenarios"][-1]["result"] is None


@settings(max_examples=10)
@given(st.integers(0, 1000), st.floats(0, 0.6))
def test_a_plan_adds_up_agrees_with_its_actions_and_gains_from_room(seed, change):
    table, config = market(40, "abcd", frequency=None, seed=seed, noise=2000)
    narrow, wide = (build(table, plan={"max_change": room}, **config) for room in (change, change + 0.2))
    assert wide["plan"]["gain"] >= narrow["plan"]["gain"] >= 0
    moves = narrow["plan"]["channels"]
    assert sum(move["proposed"] for move in moves.values()) == approx(narrow["plan"]["total"], abs=0.005)
    for label, move in moves.items():
        assert abs(move["proposed"] / move["current"] - 1) <= change + 1e-9
        direction = (move["proposed"] > move["current"]) - (move["proposed"] < move["current"])
        assert narrow["channels"][label]["action"] == ("hold", "raise", "cut")[direction]


def test_a_held_split_shares_a_small_cut_between_all_its_channels():
    table, config = market(names=("tv", "radio", "press"), returns=[0, 0, 0])
    usual = sum(channel["usual"] for channel in build(table, **config)["plan"]["channels"].values())
    plan = build(table, **config, plan={"total": round(0.991 * usual)})["plan"]
    assert plan["hold_reason"]
    assert [each["proposed"] / each["usual"] for each in plan["channels"].values()] == approx([0.991] * 3, abs=0.005)

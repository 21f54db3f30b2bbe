"""The previous brief's channels, under today's labels."""

import json

import pytest
from pytest import approx  # noqa: PT013

import reportgen
from helpers import build, market, problems, write

TABLE, CONFIG = market(45, ("search", "social", "podcast"))
TABLE.loc[:31, "podcast"] = 0


@pytest.fixture(scope="module")
def earlier():
    config = CONFIG | {
        "channels": {"Paid search": "search", "Social": "social"},
        "plan": {"set_aside": {"Podcast": 2000}},
    }
    return reportgen.build(config, TABLE, period="2026-Q2").to_dict()


def followed(earlier, channels, table=TABLE, **more):
    brief = build(table, **CONFIG | {"channels": channels, "previous": write("last.json", json.dumps(earlier))} | more)
    return {label: each["proposed"] for label, each in brief["previous"]["plan"].items()}


def without_columns(brief):
    """As versions up to 0.3.0 stored it."""
    return brief | {"about": {key: value for key, value in brief["about"].items() if key != "spend_columns"}}


@pytest.mark.parametrize("has_columns", [True, False])
def test_a_relabelled_channel_and_money_that_was_set_aside_keep_their_plans(earlier, has_columns):
    table = TABLE.assign(search=TABLE.search + 10 * has_columns)  # a column still matches when it has been restated
    channels = {"Google": "search", "SOCIAL": "social", "Podcast": "podcast"}
    planned = earlier["forecast"]["spends"]
    assert followed(earlier if has_columns else without_columns(earlier), channels, table) == {
        "Google": planned["Paid search"],
        "SOCIAL": planned["Social"],
        "Podcast": 2000,
    }


def test_merged_channels_add_their_plans(earlier):
    assert followed(earlier, {"Digital": ["search", "social"]}) == approx({"Digital": earlier["forecast"]["spend"]})


def test_a_channel_that_cannot_be_matched_is_a_question(earlier):
    table, planned = TABLE.assign(google=1.1 * TABLE.search), earlier["forecast"]["spends"]["Paid search"]
    channels = {"Google": "google", "Social": "social"}
    (problem,) = problems(table, **CONFIG | {"channels": channels, "previous": write("last.json", earlier)})
    assert problem.code == "previous_channel_unmatched"
    assert [choice.edit[0].key for choice in problem.choices] == [("channels", "Google", "formerly"), ("confirmed",)]
    renamed = channels | {"Google": {"spend": "google", "formerly": "Paid search"}}
    assert followed(earlier, renamed, table)["Google"] == planned
    assert followed(earlier, channels, table, confirmed=["Paid search"])["Paid search"] == planned


def test_a_dropped_channel_beside_a_truly_new_one_needs_no_question(earlier):
    assert set(followed(earlier, {"Social": "social", "Audio": "podcast"})) == {"Paid search", "Social", "Audio"}

"""Experiments as platforms report them, and the questions that catch a slip. Every choice is applied and built."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import reportgen
from helpers import build, codes, findings, market, problems, read, write
from reportgen.config.edit import edited
from reportgen.config.load import load_settings
from reportgen.experiments.implied_return import implied_return
from reportgen.verification.verdict import verify
from tested_markets import CONFIG, DATES, TEST, holdout, regional


def answers(code, table, config):
    """Return the figures after each choice of the one question that the config raises."""
    (question,) = problems(table, **config)
    assert question.code == code
    return [build(table, **edited(config, choice.edit)) for choice in question.choices]


def return_of(figures, channel):
    return figures["channels"][channel]["return"]


def billed(entry, **source):
    """Return a config whose ads file has this currency or fee, and whose radio buys 3 for each 1 in that file."""
    table, config = market()
    write("sales.csv", table[["day", "sales"]].to_csv(index=False))
    write("ads.csv", table[["day", "tv", "radio"]].to_csv(index=False))
    data = [{"file": "sales.csv"}, {"file": "ads.csv", **source}]
    rates = {"GBP": 2, "JPY": 0.5, "EUR": {f"{month:%Y-%m}": 1 + month.month / 10 for month in table.day}}
    used = {code: rate for code, rate in rates.items() if code == source.get("currency")}
    return config | {"data": data, "currency": "AUD", "rates": used, "experiments": [entry]}


def from_platform(share=1.0):
    entry = holdout(market()[0], "radio", 3, share=share)
    entry["platform_spend"] = entry.pop("spend")
    return entry


@pytest.mark.parametrize(
    ("source", "factor"),
    [
        ({}, 1),
        ({"fee": "15%"}, 1.15),
        ({"currency": "GBP", "fee": "10%"}, 2.2),
        ({"currency": "EUR"}, 1.3 + 0.1 * 26 / 56),
    ],
)
def test_platform_spend_takes_the_rate_and_the_fee(source, factor):
    entry = from_platform(share=0.5)
    config = billed(entry, **source)
    settings = load_settings(config)
    implied = implied_return(settings, read(**config), settings.config.experiments[0])
    assert (implied.spend, implied.estimate) == approx((factor * entry["platform_spend"], 3 / factor), abs=0.01)
    assert implied.interval == approx((2.7 / factor, 3.3 / factor), abs=0.01)


def test_a_brief_with_platform_spend_verifies_from_its_attachments():
    report = reportgen.build(billed(from_platform(), currency="GBP") | {"attach_data": True})
    assert return_of(report.to_dict(), "radio") == approx(1.5, rel=0.05)
    assert verify(report.save("out", ["pdf"])[0], []).passed


@pytest.mark.parametrize(
    ("source", "share", "factor"),
    [
        ({"currency": "GBP"}, 1, 2),
        ({"currency": "GBP"}, 0.4, 2),
        ({"currency": "JPY"}, 1, 0.5),
        ({"fee": "20%"}, 1, 1.2),
    ],
)
def test_a_spend_that_may_be_the_platforms_is_a_question(source, share, factor):
    entry = holdout(market()[0], "radio", 3, share=share)
    config = billed(entry, **source)
    (question,) = problems(**config)
    assert question.code == "spend_from_platform"
    converted, *as_typed = (load_settings(edited(config, choice.edit)) for choice in question.choices)
    spends = [implied_return(each, read(**config), each.config.experiments[0]).spend for each in (converted, *as_typed)]
    assert spends == approx([factor * entry["spend"], entry["spend"]][: 1 + (factor > 1)], abs=0.01)


def test_a_spend_that_the_data_shows_to_be_converted_needs_no_question():
    figures = build(**billed(holdout(market()[0], "radio", 1.5, share=2), currency="GBP"))
    assert return_of(figures, "radio") == approx(1.5, rel=0.05)


def test_two_spends_that_differ_are_a_question():
    entry = from_platform(share=0.5)
    config = billed(entry | {"spend": 0.9 * entry["platform_spend"]})
    spends = [figures["experiments"][0]["spend"] for figures in answers("two_spends", None, config)]
    assert spends == approx([entry["platform_spend"], 0.9 * entry["platform_spend"]], abs=0.01)


def test_the_withheld_spend_is_caught_before_it_overrules_the_rows():
    table, config = market()
    entry = holdout(table, "radio", 3)
    entry["spend"] /= 3
    corrected, confirmed, set_aside = answers("experiment_conflicts", table, config | {"experiments": [entry]})
    assert return_of(corrected, "radio") == approx(3, rel=0.05)
    assert return_of(confirmed, "radio") == approx(9, rel=0.25)
    assert findings(confirmed, "test_disagrees")[0]["cases"] == []
    assert set_aside["channels"] == build(table, **config)["channels"]
    assert set_aside["experiments"][0]["set_aside"]
    assert findings(set_aside, "test_set_aside")


def test_a_question_in_a_group_edits_that_groups_entry():
    table, config = market()
    config |= {"by": "shop", "groups": {"A": {"experiments": [holdout(table, "radio", -3)]}}}
    with pytest.raises(reportgen.ReportError) as caught:
        reportgen.build_all(config, table.assign(shop="a"), jobs=1)
    (question,) = caught.value.problems
    assert edited(config, question.choices[0].edit)["groups"]["A"]["experiments"][0]["lift"] > 0


def test_a_gap_that_chance_could_explain_asks_nothing_and_overrules_nothing():
    table, config = market()
    figures = build(table, **config, experiments=[holdout(table, "radio", 2.1, doubt=0.22)])
    assert findings(figures, "test_disagrees")[0]["cases"] == ["weighed"]
    assert return_of(figures, "radio") == approx(3, rel=0.1)


@pytest.mark.parametrize(("doubt", "code"), [(0.2, "negative_lift"), (0.8, "experiment_conflicts")])
def test_a_holdout_with_a_minus_sign_is_a_question_and_a_true_loss_can_be_entered(doubt, code):
    table, config = market()
    flipped, loss, *_ = answers(code, table, config | {"experiments": [holdout(table, "radio", -3, doubt)]})
    assert return_of(flipped, "radio") == approx(3, rel=0.05)
    assert loss["experiments"][0]["lift"] < 0
    assert loss["channels"]["radio"]["evidence"] == "unclear"


def test_a_lift_that_really_is_tiny_can_be_confirmed():
    table, config = market(returns=[1, 0])
    (figures,) = answers("lift_not_money", table, config | {"experiments": [holdout(table, "radio", 0.02, 0.01)]})
    assert figures["channels"]["radio"]["return_interval"][1] < 0.05


def test_a_joint_lift_informs_the_sum_and_proves_neither_channel():
    table, config = market(noise=9000, returns=[6, 1])
    tv, radio = holdout(table, "tv", 6), holdout(table, "radio", 1)
    lift = tv["lift"] + radio["lift"]
    entry = {"channel": ["radio", "TV"], **DATES, "spend": tv["spend"] + radio["spend"], "lift": lift}
    figures = build(table, **config, experiments=[entry | {"range": [0.95 * lift, 1.05 * lift]}])
    (found,) = figures["experiments"]
    assert (found["channel"], found["joint_channels"]) == ("tv + radio", ["tv", "radio"])
    assert found["model_with"] == approx(lift, rel=0.1)
    assert np.ptp(found["model_with_interval"]) < 0.7 * np.ptp(found["model_without_interval"])
    for channel, truth in {"tv": 6, "radio": 1}.items():
        low, high = figures["channels"][channel]["return_interval"]
        assert low <= truth <= high
    assert figures["channels"]["radio"]["evidence"] == "unclear"


def test_a_lift_that_is_counted_only_to_the_end_is_compared_with_that_part():
    table, config = market(returns=[1, 0], noise=50)
    carry_over = 3 * 0.4 * 0.6 ** np.arange(20)
    table["sales"] += np.convolve(table.radio, carry_over)[: len(table)]
    tested = table.radio * table.day.between(*DATES.values())
    lift = np.convolve(tested, carry_over)[: len(table)][table.day <= DATES["to"]].sum()
    entry = holdout(table, "radio", lift / tested.sum(), counted_to=DATES["to"])
    (found,) = build(table, **config, experiments=[entry])["experiments"]
    assert lift < 0.88 * 3 * tested.sum()
    assert (found["model_without"], found["counted_to"]) == (approx(lift, rel=0.06), DATES["to"])


def test_a_typed_spend_that_contradicts_the_regional_rows_is_a_question():
    table, spend, _ = regional(0)
    (figures,) = answers("spend_contradicts_rows", table, CONFIG | {"experiments": [TEST | {"spend": spend / 5}]})
    assert figures["experiments"][0]["spend"] == approx(spend, rel=1e-3)
    assert return_of(figures, "search") == approx(4, rel=0.15)


def with_tv_times(multiple, regions=("North", "West")):
    table, spend, lift = regional(0)
    cut = (1 - multiple) * table.tv * (table.day.between(TEST["from"], TEST["to"]) & table.region.isin(regions))
    return table.assign(tv=table.tv - cut, sales=table.sales - 2 * cut), spend + cut.sum(), lift + 2 * cut.sum()


def test_another_channel_paused_in_the_same_regions_is_a_question():
    table, spend, lift = with_tv_times(0)
    joint, set_aside, as_it_stands = answers("other_channel_changed", table, CONFIG | {"experiments": [TEST]})
    (found,) = joint["experiments"]
    assert (found["spend"], found["lift"]) == (approx(spend, rel=1e-3), approx(lift, rel=0.1))
    for channel, truth in {"tv": 2, "search": 4}.items():
        low, high = joint["channels"][channel]["return_interval"]
        assert low <= truth <= high
    assert not set_aside["channels"]["search"]["tested"]
    assert as_it_stands["experiments"][0]["channel"] == "search"


@pytest.mark.parametrize(("multiple", "regions"), [(0.5, ["North", "West"]), (0, ["North"]), (2, ["North", "West"])])
def test_a_partial_cut_or_a_rise_of_another_channel_is_caught_too(multiple, regions):
    assert codes(with_tv_times(multiple, regions)[0], **CONFIG, experiments=[TEST]) == ["other_channel_changed"]


def test_the_implied_return_of_a_regional_entry_is_measured_even_after_the_reported_period():
    table, spend, _ = regional(0)
    config = CONFIG | {"experiments": [TEST], "period": "2026-Q1"}
    settings = load_settings(config, has_table=True)
    implied = implied_return(settings, read(table, **config), settings.config.experiments[0])
    assert implied.spend == approx(spend, rel=1e-3)
    assert implied.interval[0] < 4 < implied.interval[1]

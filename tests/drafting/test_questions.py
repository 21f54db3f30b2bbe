"""What `init` settles by itself, and what it must ask."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

import reportgen
from daily_files import DAYS, amounts, apply, counts, daily, guessed, sales, saved, totals
from helpers import write
from reportgen.api.init import init

MEDIA = {"TV": amounts(500, 900), "Radio": amounts(100, 300)}
CHANNELS = ["Email", "YouTube", "Events", "Newsletter", "Amazon", "Trade shows", "Market research", "Promotions"]
CHANNELS += ["Holiday campaign", "Store posters", "Partner B"]


def stops():
    with pytest.raises(reportgen.ReportError) as caught:
        reportgen.build("brief.yaml")
    return caught.value.problems


@pytest.mark.parametrize(
    "heading",
    ["Email", "YouTube", "LinkedIn", "TikTok", "Direct mail", "Promo spend", "Newsletter cost", "Events spend"],
)
def test_spend_with_cents_among_other_spend_is_a_channel(heading):
    config = guessed(daily("x.csv", **MEDIA, **{heading: amounts(50, 90)}, Sales=amounts(9000, 9900)))
    assert (list(config.channels), config.controls) == (["TV", "Radio", heading], [])


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("Email", counts(50, 900)),
        ("Partner A", amounts(50, 90)),
        ("Events", amounts(50, 900)),
        ("Pro sports spend", amounts(50, 90)),
        ("Agency fee", counts(50, 90)),
    ],
)
def test_what_may_be_spend_stops_a_build_until_it_is_answered(heading, values):
    (question,) = init(daily("x.csv", **MEDIA, **{heading: values}, Sales=amounts(9000, 9900))).problems
    assert (question.code, question.values) == ("unclear_spend", {"heading": heading, "total": approx(values.sum())})
    (stored,) = stops()
    assert (stored.code, stored.choices) == ("open_question", question.choices)
    config = apply(stored.choices[0].edit)
    assert (list(config.channels), config.questions) == (["TV", "Radio", heading], {})


@pytest.mark.parametrize(("choice", "expected"), [(0, ["tv", "Agency fee"]), (1, ["tv"]), (-1, ["tv"])])
def test_each_answer_about_a_second_cost_gives_its_total(choice, expected):
    cost, fee = amounts(500, 900), amounts(50, 90)
    init([sales(), daily("tv.csv", Cost=cost, **{"Agency fee": fee})])
    assert list(apply(stops()[0].choices[choice].edit).channels) == expected
    spend = sum(total for name, total in totals().items() if name != "Net sales")
    assert spend == approx(cost.sum() + (choice >= 0) * fee.sum())


def test_a_file_of_unnamed_amounts_is_asked_about():
    (question,) = init(
        [sales(), daily("ads.csv", Cost=amounts(50, 90)), daily("acme.csv", Amount=amounts(20, 90))]
    ).problems
    apply(question.choices[0].edit)
    assert totals()["Amount"] == approx(amounts(20, 90).sum())


def test_sessions_clicks_and_baskets_are_no_controls_and_counts_are_measures():
    steps = {
        name: counts(100 + at, 900) for at, name in enumerate(["Sessions", "Add to carts", "Orders", "New customers"])
    }
    config = guessed(daily("x.csv", **MEDIA, **steps, Price=amounts(8, 9), **{"SALES ($)": amounts(9000, 9900)}))
    assert (config.controls, list(config.measures), config.outcome.is_money) == (
        ["Price"],
        ["Orders", "New customers"],
        True,
    )


def test_a_flights_gross_and_net_cost_count_once():
    flights = {"Start": ["2026-01-05", "2026-03-11", "2026-07-10"], "End": ["2026-01-28", "2026-04-01", "2026-08-02"]}
    config = guessed(sales(), saved("tv.csv", flights | {"Gross cost": [1200, 900, 700], "Net cost": [1020, 765, 595]}))
    assert (config.sources[1].until, config.spend_parts, totals()["tv"]) == ("End", ["tv"], approx(2380))


def test_budgets_for_channels_whose_spend_is_known_are_not_spent_again():
    plan = saved(
        "plan.csv",
        {"Month": pd.date_range("2026-01-01", periods=12, freq="MS"), "Google budget": counts(1900, 2500, 12)},
    )
    config = guessed(sales(), daily("google.csv", Cost=amounts(50, 90)), plan)
    assert (list(config.channels), config.approved_budget.spend) == (["google"], {"google": "Google budget"})


def test_an_agencys_invoices_are_spend_and_not_orders():
    rows = {"Invoice number": range(420), "Date": DAYS.repeat(2), "Amount": amounts(50, 90, 420)}
    guessed(sales(), saved("radio.csv", rows))
    assert totals()["radio"] == approx(rows["Amount"].sum())


def test_a_teams_own_table_is_not_taken_for_a_platforms():
    columns = {"Google Ads cost": amounts(50, 90), **MEDIA, "Partner A": amounts(20, 90), "Price": amounts(8, 9)}
    (question,) = init(daily("x.csv", **columns, Revenue=amounts(9000, 9900))).problems
    config = apply(question.choices[0].edit)
    assert (len(config.channels), config.controls, config.outcome.claimed) == (4, ["Price"], None)


def test_a_cost_that_a_second_file_repeats_counts_once():
    cost = amounts(50, 90)
    done = init([sales(), daily("google.csv", Cost=cost), daily("ga4.csv", **{"Google Ads cost": cost})])
    assert ([each.code for each in done.doubts], list(apply([]).channels)) == (
        ["settled_cost_in_two_files"],
        ["google"],
    )


def test_a_status_is_not_spend():
    ads = daily("ads.csv", **{"Spend status": counts(1, 4), "Media cost": amounts(50, 90)})
    assert guessed(sales(), ads).sources[1].columns == {"ads": "Media cost"}


def test_only_the_costs_in_a_table_of_metrics_are_spend():
    values = amounts(50, 90, 840)
    rows = {"Day": DAYS.repeat(4), "Channel": ["TV", "TV", "Radio", "Radio"] * 210, "Metric": ["Cost", "GRPs"] * 420}
    guessed(sales(), saved("agency.csv", rows | {"Value": values}))
    assert (totals()["TV"], totals()["Radio"]) == approx((values[::4].sum(), values[2::4].sum()))


@pytest.mark.parametrize(
    ("names", "file"),
    [
        (["meta-jan.csv", "meta-jun.csv"], "meta-*.csv"),
        (["meta 2026-01.csv", "meta 2026-04.csv"], "meta *.csv"),
        (["meta_old.csv", "meta_new.csv"], "meta_*.csv"),
        (["jan.csv", "april.csv"], ["jan.csv", "april.csv"]),
    ],
)
def test_downloads_of_one_report_are_one_source(names, file):
    rows = pd.DataFrame({"Day": DAYS, "Amount spent": amounts(50, 90)})
    config = guessed(sales(), saved(names[0], rows[:90]), saved(names[1], rows[90:]))
    assert [source.file for source in config.sources[1:]] == [file]
    assert totals()[config.spend_parts[0]] == approx(amounts(50, 90).sum())


def test_a_pattern_never_takes_in_a_file_that_was_not_given():
    rows = pd.DataFrame({"Day": DAYS, "Amount spent": amounts(50, 90)})
    saved("meta-other-client.csv", rows)
    config = guessed(sales(), saved("meta-1.csv", rows[:90]), saved("meta-2.csv", rows[90:]))
    assert config.sources[1].file == ["meta-1.csv", "meta-2.csv"]


def test_two_channels_with_the_same_headings_stay_apart():
    rows = pd.DataFrame({"Day": DAYS, "Cost": amounts(50, 90)})
    init([sales(), saved("spend-tv.csv", rows[:120]), saved("spend-radio.csv", rows[90:])])
    assert list(apply([]).channels) == ["spend-tv", "spend-radio"]


def test_each_sheet_of_a_workbook_is_read():
    with pd.ExcelWriter("book.xlsx") as book:
        for tab, heading, values in [
            ("Sales", "Revenue", amounts(5000, 9000)),
            *((tab, "Cost", each) for tab, each in MEDIA.items()),
        ]:
            pd.DataFrame({"Day": DAYS, heading: values}).to_excel(book, sheet_name=tab, index=False)
    guessed("book.xlsx")
    assert (totals()["TV"], totals()["Radio"]) == approx((MEDIA["TV"].sum(), MEDIA["Radio"].sum()))


def test_regional_rows_give_one_brief():
    rows = {"Day": DAYS.repeat(3), "Region": ["North", "South", "East"] * 210}
    config = guessed(saved("x.csv", rows | {"TV spend": amounts(50, 90, 630), "Revenue": amounts(900, 2000, 630)}))
    assert (config.regions, config.by) == ("Region", None)


@pytest.mark.parametrize(
    ("encoding", "locale", "name"), [("cp1251", "ru_RU", "Поиск по бренду"), ("cp932", "ja_JP", "ブランド検索、夏")]
)
def test_another_code_page_is_a_question_and_the_other_files_are_still_read(encoding, locale, name):
    foreign = daily("yandex.csv", encoding, Campaign=name, Cost=amounts(20, 90))
    (question,) = init([sales(), foreign, daily("google.csv", Cost=amounts(50, 90))]).problems
    config = apply(next(choice for choice in question.choices if name in choice.label).edit)
    assert (question.code, config.sources[1].locale, config.locale) == ("unclear_locale", locale, None)
    assert list(config.channels) == ["yandex", "google"]


def test_western_accents_are_no_question():
    assert (
        guessed(sales(), daily("ads.csv", "cp1252", Campaign="Été à Köln", Cost=amounts(50, 90))).sources[1].locale
        is None
    )


def test_a_file_that_cannot_be_read_does_not_end_it():
    (question,) = init([sales(), write("notes.csv", "hello"), daily("ads.csv", Cost=amounts(50, 90))]).problems
    assert (question.code, apply(question.choices[0].edit).questions) == ("unread_file", {})


@pytest.mark.parametrize(
    ("columns", "spend"),
    [(["Spend"], "Spend"), (["Google budget", "Meta budget"], {"google": "Google budget", "meta": "Meta budget"})],
)
def test_a_spreadsheet_of_targets_is_the_approved_budget(columns, spend):
    months = {
        "Month": pd.date_range("2026-01-01", periods=12, freq="MS"),
        "Sales target": np.arange(12) * 1000 + 200_000,
    }
    pd.DataFrame(months | dict.fromkeys(columns, 2500)).to_excel("finance.xlsx", index=False)
    config = guessed(
        "finance.xlsx", sales(), daily("google.csv", Cost=amounts(50, 90)), daily("meta.csv", Spend=amounts(20, 90))
    )
    budget = config.approved_budget
    assert (budget.file, budget.date, budget.outcome, budget.spend) == ("finance.xlsx", "Month", "Sales target", spend)
    assert (config.outcome.column, list(config.channels)) == ("Net sales", ["google", "meta"])


def test_a_gap_in_one_file_costs_no_other_its_scorecard():
    cost = amounts(50, 90)
    google = daily("google.csv", **{"Cost": cost, "Impr.": (cost * 100).round(), "Conv. value": cost * 7})
    gappy = pd.DataFrame({"Day": DAYS, "Spend": amounts(20, 90), "Impressions": (amounts(20, 90) * 100).round()})
    init([sales(), google, saved("meta.csv", gappy.drop(range(50, 70)))])
    channels = apply([]).channels
    assert (channels["google"].reported, channels["meta"].impressions) == ("google reported", "meta impressions")


def test_rows_are_dated_by_the_report_and_not_by_the_ad_sets_launch():
    rows = {
        "Ad set name": list("ABC"),
        "Amount spent (USD)": [310, 620, 97],
        "Starts": ["2026-01-14", "2026-02-02", "2026-02-20"],
    }
    meta = saved("meta.csv", rows | {"Reporting starts": "2026-07-01", "Reporting ends": "2026-07-31"})
    done = init([sales(), meta])
    assert (done.problems, done.doubts[-1].code, totals()["meta"]) == ((), "taken_for_a_launch", approx(1027))


@settings(max_examples=12, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.sampled_from(CHANNELS), min_size=1, max_size=5, unique=True), st.sampled_from(["", " spend", "_cost"])
)
def test_a_column_of_spend_is_always_a_channel_or_a_question(names, suffix):
    Path("brief.yaml").unlink(missing_ok=True)
    columns = {name + suffix: amounts(50 + at, 900) for at, name in enumerate(["TV", *names])}
    done = init(daily("x.csv", **columns, Revenue=amounts(20_000, 30_000)))
    assert {*apply([]).channels, *(question.values["heading"] for question in done.problems)} == set(columns)

"""The pages must report the quarter whatever the model can say. Expected values are summed from the raw exports."""

import re
from dataclasses import replace

import pandas as pd
import pytest

import reportgen
from businesses import lead_business, young_shop
from helpers import build, market, pdf_pages
from printed_figures import adds_up, column, document_of, frozen, same, tables, text_of, texts, value
from reportgen.schema.stored import load_figures


def built(make, folder, **more):
    report = reportgen.build(make(folder) | more)
    return frozen(report.to_dict()), {file.stem: pd.read_csv(file) for file in folder.glob("*.csv")}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return built(young_shop, tmp_path_factory.mktemp("shop"))


@pytest.fixture(scope="module")
def leads(tmp_path_factory):
    return built(lead_business, tmp_path_factory.mktemp("leads"))


@pytest.fixture(scope="module")
def example(quarterly):
    return load_figures((quarterly / "brief.json").read_bytes(), "")


def quarter(rows, name):
    return rows[pd.to_datetime(rows["Day"]).dt.to_period("Q") == name]


def growth(rows, heading, now, then):
    return quarter(rows, now)[heading].sum() / quarter(rows, then)[heading].sum() - 1


def page_one(figures):
    return " ".join(text_of(figures)["decision"])


def test_with_no_clear_channel_page_one_shows_what_was_measured_and_claimed(shop):
    figures, files = shop
    page = document_of(figures).decision
    assert not any(channel.evidence == "clear" for channel in figures.channels.values())
    assert f"Sales rose {growth(files['sales'], 'Net sales', '2026Q3', '2026Q2'):.0%}" in page.result
    meta = growth(files["meta"], "Amount spent (USD)", "2026Q3", "2026Q2")
    assert texts(page.channels, "Change on 2026-Q2")[1] == f"{meta:+.0%}"
    assert [label for label, _, _ in page.channels.bands()] == ["", "Measured", "Claimed", "Plan"]
    spend = (
        quarter(files["google"], "2026Q3")["Cost"].sum() + quarter(files["meta"], "2026Q3")["Amount spent (USD)"].sum()
    )
    customers = quarter(files["sales"], "2026Q3")["New customers"].sum()
    assert texts(page.key_figures, "Cost per new customer")[0] == f"${spend / customers:.2f}"
    assert texts(page.key_figures, "Marketing spend")[-1] == f"{spend / 36_000 - 1:+.0%}"
    assert "$51,000" in page.request
    assert "equal to the approved budget" in page.lede.text
    assert page.sign_off == "Prepared by Marketing analytics. Approved by Finance. Dated 9 Oct 2026."


def test_the_actions_name_the_wasteful_campaign_and_end_with_the_experiment(shop):
    figures, files = shop
    actions = document_of(figures).decision.actions.items
    meta = quarter(files["meta"], "2026Q3").groupby("Campaign name").sum(numeric_only=True)
    meta = meta[["Amount spent (USD)", "Purchases conversion value"]]
    worst = (meta @ [1, -0.45]).idxmax()  # at the shop's margin, every Google campaign loses less
    review = next(action for action in actions if worst in action.lead)
    amounts = [value(amount) for amount in re.findall(r"\$[\d,]+", review.text)]
    assert amounts[:2] == pytest.approx(meta.loc[worst].tolist(), abs=1)
    assert amounts[2] == pytest.approx(meta.loc[worst] @ [1, -0.45], rel=0.005)
    assert len(actions) <= 3
    assert f"${-figures.next_test.profit_interval[0]:,.0f}"[:3] in actions[-1].text
    assert figures.next_test.channel in actions[-1].lead + actions[-1].text
    assert f"{figures.next_test.smallest_return:.2f}" in actions[-1].text


def test_the_scorecards_tables_add_up_down_and_across(shop):
    figures, files = shop
    scorecard = document_of(figures).scorecard
    (channels,) = tables(scorecard, "channels")
    (campaigns,) = tables(scorecard, "campaigns")
    (delivery,) = tables(scorecard, "delivery")
    assert adds_up(channels, "Spend in 2026-Q3", "Spend in 2026-Q2", "Share")
    assert adds_up(campaigns, "Spend", "Change since 2026-Q2", "Conversions", "Sales")
    assert column(campaigns, "Spend")[-1] == column(channels, "Spend in 2026-Q3")[-1]
    assert adds_up(replace(delivery, rows=delivery.rows[::2]), "Impressions", "Clicks", "Conversions")
    assert column(delivery, "Clicks")[0] == quarter(files["google"], "2026Q3")["Clicks"].sum()
    for row in tables(scorecard, "cpa")[0].rows:
        *parts, now = (value(cell.text) for cell in row.cells[2:])
        assert sum(parts) == same(now)
    for row in tables(scorecard, "budget")[0].rows:
        approved, actual, variance = (value(cell.text) for cell in row.cells[1:4])
        assert actual - approved == same(variance)


def test_sections_that_would_only_repeat_unclear_are_left_out(shop):
    document = document_of(shop[0])
    assert not document.channels.topics
    assert not document.plan.topic("next")
    assert [topic.name for topic in document.lines.topics] == ["scores", "line", "line"]
    assert len(document.decision.caveats) == 3


def test_the_next_experiment_holds_back_proposed_and_not_usual_spend(shop):
    experiment = shop[0].next_test
    weekly = shop[0].plan.channels[experiment.channel].proposed * 7 / 92
    assert experiment.spend == pytest.approx(weekly * experiment.weeks * experiment.share, rel=0.01)


def test_the_line_for_all_channels_fits_no_worse_than_any_alone_where_impressions_are_given(shop):
    assert shop[0].together.r2 >= max(line.r2 for line in shop[0].alone.values())


def test_page_one_says_which_channels_miss_break_even_on_their_own_claims(shop):
    figures, files = shop
    google = quarter(files["google"], "2026Q3")
    assert 0.45 * google["Conv. value"].sum() < google["Cost"].sum()
    assert "Google and Meta fell short" in page_one(figures)


def test_the_forecast_is_set_against_the_approved_target(shop):
    forecast = document_of(shop[0]).plan.topic("forecast")
    assert "the target of $370,000" in forecast.blocks[0].text


def test_a_cut_from_usual_spend_that_is_still_a_rise_is_called_both(example):
    tv = example.plan.channels["TV"]
    split = replace(example.plan, channels=example.plan.channels | {"TV": replace(tv, usual=tv.proposed + 9000)})
    assert tv.proposed > tv.current
    assert re.search(r"Spend on TV[^.]* would still be higher", page_one(replace(example, plan=split)))


def test_a_claim_is_not_called_too_high_when_only_the_prior_says_so(shop):
    figures, _ = shop

    def verdict(data_allows):
        google = replace(figures.channels["Google"], reported_is="above", data_allows_claim=data_allows)
        scorecard = document_of(replace(figures, channels=figures.channels | {"Google": google})).scorecard
        return tables(scorecard, "claims")[0].rows[0].cells[-1].text

    assert "too high" in verdict(False)
    assert "cannot rule it out" in verdict(True)


def test_a_lead_business_hears_that_leads_fell_and_each_cost_more(leads):
    figures, files = leads
    fewer = growth(files["google"], "Conversions", "2026Q3", "2025Q3")
    dearer = (1 + growth(files["google"], "Cost", "2026Q3", "2025Q3")) / (1 + fewer) - 1
    page = document_of(figures).decision
    assert page.result == f"Leads fell {-fewer:.0%} from a year before, and each one cost {dearer:.0%} more"
    assert texts(page.key_figures, "Leads")[0] == str(quarter(files["google"], "2026Q3")["Conversions"].sum())


def test_a_platforms_own_conversions_are_never_said_to_have_come_without_it(leads):
    figures, _ = leads
    assert document_of(figures).decision.key_figures.fields[1].basis == "claimed"
    assert "would have come without" not in page_one(figures)


def test_the_request_is_set_against_what_was_spent_and_no_row_has_a_label(example):
    page = document_of(example).decision
    spent, requested = (column(page.channels, title)[-1] for title in ("Spent this quarter", "Proposed"))
    assert f"{requested / spent - 1:.0%} more than this quarter’s spend" in f"{page.request} {page.lede.text}"
    assert not re.search(r"\b(Raise|Cut|Hold|Keep the budget)\b", page_one(example))


def test_a_smaller_budget_that_very_likely_earns_more_is_said_first(example):
    page = document_of(replace(example, plan=replace(example.plan, smaller_earns_more=True))).decision
    assert "a smaller budget would very likely earn more" in page.request
    assert page.actions.items[0].lead == f"Consider approving ${0.9 * example.plan.total:,.0f}, which is 10% less."


def test_no_budget_is_called_most_profitable_under_a_warning_that_marketing_does_not_help(example):
    warning = replace(example.findings[0], code="weak_backtest", severity="warning")
    assert "The most profitable" in texts(document_of(example).decision.options, "Option")
    doubted = replace(example, findings=(warning,))
    assert "The most profitable" not in texts(document_of(doubted).decision.options, "Option")
    assert "peak" not in document_of(doubted).decision.actions.items[0].text


@pytest.mark.parametrize(
    ("smallest", "words"),
    [(1, "would reliably detect"), (3, "could miss a channel that pays"), (100, "unlikely to reach")],
)
def test_an_experiment_is_urged_only_as_far_as_it_could_detect_anything(example, smallest, words):
    experiment = replace(example.next_test, channel="Social", smallest_return=smallest)  # break-even is 2.5
    assert words in page_one(replace(example, next_test=experiment))


def test_page_one_has_at_most_90_numbers_for_five_channels(example, shop):
    budget = replace(example, budget=shop[0].budget, sign_off=shop[0].sign_off)
    assert len(re.findall(r"\d[\d,.]*", page_one(budget))) <= 90


def test_a_file_that_several_sources_read_is_listed_once(shop):
    record = shop[0].record
    twice = replace(shop[0], record=replace(record, files=2 * record.files))
    assert texts(*tables(document_of(twice).appendix, "data"), "Source") == ["sales.csv", "google.csv", "meta.csv"]


def test_controls_print_by_label():
    table, config = market(60)
    table["mrkdn_pdm"] = table.index % 5
    table["sales"] += 2000 * table["mrkdn_pdm"]
    text = str(text_of(frozen(build(table, controls={"Markdowns": "mrkdn_pdm"}, **config))))
    assert "Markdowns" in text
    assert "mrkdn" not in text


def test_a_progress_report_takes_two_pages_and_says_what_is_left(tmp_path):
    report = reportgen.build(young_shop(tmp_path, "2026-11-04") | {"period": "current"})
    (pdf,) = report.save("out", "pdf")
    pages = pdf_pages(pdf)
    google, meta = (quarter(pd.read_csv(tmp_path / f"{name}.csv"), "2026Q4") for name in ("google", "meta"))
    left = 51_000 - google["Cost"].sum() - meta["Amount spent (USD)"].sum()
    assert len(pages) <= 2
    assert f"${left:,.0f}" in pages[0]
    assert f"${left * 7 / 57:,.0f} a week" in pages[0]
    assert "the $16,000 approved for Oct 2026 and 4/30 of the $17,000 approved for Nov 2026" in pages[0]
    assert f"${16_000 + 17_000 * 4 / 30:,.0f}" in pages[0]
    assert "Sales are not profit" in pages[0]
    assert "MSE" in pages[-1]
    assert "The request" not in " ".join(pages)


def test_the_retailer_takes_seven_pages_and_compares_a_longer_quarter_by_the_week(public_data):
    file = public_data / "retailer_weekly.csv"
    channels = [name for name in pd.read_csv(file, nrows=0) if name.startswith("mdsp_")]
    config = {"data": str(file), "date": "wk_strt_dt", "outcome": {"column": "sales", "unit": "money"}}
    config |= {"channels": channels, "controls": {"Markdowns": "mrkdn_pdm"}, "currency": "USD", "margin": "35%"}
    report = reportgen.build(config)
    pages = pdf_pages(*report.save("out", "pdf"))
    assert len(pages) <= 7
    spent = pd.read_csv(file, index_col=0).loc["2018-04-01":"2018-06-30", channels].sum(axis=1)
    change = report.to_dict()["plan"]["total"] / 14 / spent.mean() - 1
    assert f"14 weeks, which is {abs(change):.1%} {'less' if change < 0 else 'more'} per week" in pages[0]
    assert "for each $1 spent" not in " ".join(pages[2:])  # no heading gives a line's slope as if it were a return

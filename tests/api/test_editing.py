from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from daily_files import DAYS, amounts, apply, counts, daily, guessed, sales, saved, totals
from databases import Warehouse, business
from helpers import run, write
from reportgen import Change, ConfigError, ConfigFile, DatabaseTable, ReportError, check
from reportgen.api.additions import propose_additions
from reportgen.api.editing import (
    ColumnRole,
    assign_columns,
    campaign_channels,
    column_roles,
    remove_channel,
    remove_file,
    rename_channel,
    sort_campaigns,
)
from reportgen.api.init import init
from reportgen.api.survey import survey

ADS = pd.DataFrame(
    {
        "Day": DAYS.repeat(3),
        "Campaign": ["Brand", "Shoes", "Hats"] * 210,
        "Cost": amounts(50, 90, 630),
        "Clicks": counts(9, 90, 630),
    }
)
BY_CAMPAIGN = ADS.groupby("Campaign")[["Cost", "Clicks"]].sum()


def project():
    return guessed(sales(), saved("google.csv", ADS), daily("radio.csv", Spend=amounts(20, 60)))


def refused(function, *arguments):
    with pytest.raises(ConfigError) as caught:
        function("brief.yaml", *arguments)
    return caught.value.problems[0].code


def test_a_survey_gives_roles_dates_and_totals_without_the_total_row():
    write(
        "google.csv",
        f"Campaign report\n{ADS.to_csv(index=False)}Total: Account,--,{ADS.Cost.sum():.2f},{ADS.Clicks.sum()}\n",
    )
    found = survey("google.csv")
    assert (found.rows, found.first, found.last) == (630, date(2026, 1, 5), date(2026, 8, 2))
    assert [column.role for column in found.columns] == ["date", "campaign", "spend", "clicks"]
    assert found.columns[2].total == approx(ADS.Cost.sum())


@pytest.mark.parametrize("name", ["google (1).csv", "Campaign report.csv"])
def test_the_next_download_widens_its_source(name):
    init([sales(), saved("google.csv", ADS[:450])])
    added = propose_additions("brief.yaml", [saved(name, ADS[450:])])
    assert ([change.key for change in added.edit], added.problems) == ([("data", 1, "file")], ())
    apply(added.edit)
    assert totals()["google"] == approx(ADS.Cost.sum())
    assert propose_additions("brief.yaml", [name]).edit == ()
    assert apply(remove_file("brief.yaml", name)).sources[1].file == "google.csv"


def test_a_new_platform_with_the_same_headings_is_a_new_channel():
    project()
    config = apply(propose_additions("brief.yaml", [saved("bing.csv", ADS.assign(Cost=amounts(5, 20, 630)))]).edit)
    assert (list(config.channels), config.channels["bing"].clicks) == (["google", "radio", "bing"], "bing clicks")
    assert totals()["bing"] == approx(amounts(5, 20, 630).sum())


def test_a_new_channel_with_a_short_history_is_asked_about():
    project()
    added = propose_additions("brief.yaml", [saved("bing.csv", ADS.assign(Cost=amounts(5, 20, 630))[420:])])
    apply(added.edit)
    assert apply(added.problems[0].choices[0].edit).questions == {}
    assert totals()["google"] == approx(ADS.Cost.sum())


def test_a_single_file_becomes_a_list_and_keeps_its_days_and_comments():
    daily("x.csv", Sales=amounts(5000, 9000), TV=amounts(50, 90))
    write("brief.yaml", "data: x.csv\ndate: Day\noutcome: Sales  # net\nchannels: [TV]\n")
    config = apply(propose_additions("brief.yaml", [daily("radio.csv", Spend=amounts(20, 60))]).edit)
    assert (config.grain, "# net" in Path("brief.yaml").read_text()) == ("day", True)
    assert totals() == approx(
        {"Sales": amounts(5000, 9000).sum(), "TV": amounts(50, 90).sum(), "radio": amounts(20, 60).sum()}
    )


def test_columns_take_other_roles():
    project()
    roles = {"Day": ColumnRole("date"), "Campaign": ColumnRole("campaign"), "Cost": ColumnRole("spend", "google")}
    assert column_roles("brief.yaml", 1) == roles | {"Clicks": ColumnRole("clicks", "google")}
    roles |= {"Cost": ColumnRole("spend", "Search"), "Clicks": ColumnRole("conversions", "Search")}
    assert list(apply(assign_columns("brief.yaml", 1, roles)).channels) == ["radio", "Search"]
    assert (column_roles("brief.yaml", 1), assign_columns("brief.yaml", 1, roles)) == (roles, ())
    assert totals()["Search conversions"] == ADS.Clicks.sum()
    assert refused(assign_columns, 0, {"Net sales": ColumnRole("unused")}) == "outcome_needed"
    assert refused(assign_columns, 1, {"Clicks": ColumnRole("clicks", "TV")}) == "role_needs_channel"


@pytest.mark.parametrize("is_alone", [True, False])
def test_tax_is_taken_off_the_sales_and_put_back(is_alone):
    total, other = amounts(5000, 9000), amounts(100, 200)
    ads = {"TV spend": amounts(20, 60)}
    files = [daily("sales.csv", Revenue=total, Levy=other, **(ads if is_alone else {}))]
    files += [] if is_alone else [daily("tv.csv", **ads)]
    sources = [{"file": str(file), "date": "Day"} for file in files]
    data = {"data": "sales.csv", "date": "Day"} if is_alone else {"data": sources}
    write("brief.yaml", data | {"outcome": "Revenue", "channels": ["TV spend"]})
    for role, expected in (("deduction", total - other), ("unused", total)):
        apply(assign_columns("brief.yaml", 0, {"Levy": ColumnRole(role)}))
        assert totals() == approx({"Revenue": expected.sum(), "TV spend": ads["TV spend"].sum()})
        assert [each.role for each in column_roles("brief.yaml", 0).values()][1:3] == ["outcome", role]


def test_a_single_files_columns_take_other_roles():
    guessed(
        daily("x.csv", Sales=amounts(5000, 9000), Revenue=amounts(6000, 9000), TV=amounts(50, 90), Radio=amounts(9, 90))
    )
    config = apply(assign_columns("brief.yaml", 0, {"Sales": ColumnRole("outcome"), "Radio": ColumnRole("control")}))
    assert (config.outcome.column, list(config.channels), config.controls) == ("Sales", ["TV"], ["Radio"])


def test_sorted_campaigns_keep_their_clicks_and_new_ones_are_still_counted():
    project()
    config = apply(sort_campaigns("brief.yaml", 1, {"Brand": "Brand search"}))
    assert {each.campaign: (each.spend, each.channel) for each in campaign_channels("brief.yaml", 2)} == {
        name: (approx(cost), "Brand search" if name == "Brand" else "google") for name, cost in BY_CAMPAIGN.Cost.items()
    }
    assert totals()[config.channels["Brand search"].clicks] == BY_CAMPAIGN.Clicks["Brand"]
    saved("google.csv", ADS.replace("Hats", "New"))
    assert totals()["google"] + totals()["Brand search"] == approx(ADS.Cost.sum())
    config = apply(sort_campaigns("brief.yaml", 1, {"Brand": "google"}))
    assert (list(config.channels), len(config.sources), totals()["google"]) == (
        ["google", "radio"],
        3,
        approx(ADS.Cost.sum()),
    )


def test_a_campaign_in_overlapping_downloads_is_counted_once():
    project()
    saved("google-2.csv", ADS[-30:])
    apply([Change("set", ("data", 1, "file"), "google*.csv")])
    assert {each.campaign: each.spend for each in campaign_channels("brief.yaml", 1)} == approx(dict(BY_CAMPAIGN.Cost))


def test_a_new_date_column_reaches_every_channel_that_a_file_was_sorted_into():
    guessed(sales(), saved("google.csv", ADS.assign(Billed=ADS.Day + pd.Timedelta(days=1))))
    apply(sort_campaigns("brief.yaml", 1, {"Brand": "Brand search"}))
    config = apply(assign_columns("brief.yaml", 1, {"Billed": ColumnRole("date")}))
    assert [source.date_parts for source in config.sources[1:]] == [["Billed"], ["Billed"]]


@pytest.mark.parametrize("is_alone", [True, False])
def test_tax_in_an_orders_total_is_doubted_and_the_choice_takes_it_off(is_alone):
    orders = pd.DataFrame({"Date": DAYS, "Total": amounts(900, 1500), "Taxes": amounts(100, 200)})
    if is_alone:
        files = [saved("orders.csv", orders.assign(**{"TV spend": amounts(20, 60)}))]
    else:
        files = [saved("orders.csv", orders), saved("google.csv", ADS)]
    (doubt,) = (each for each in init(files).doubts if each.code == "guessed_with_tax")
    config = apply(doubt.choices[0].edit)
    assert totals()[config.outcome.column] == approx(orders.Total.sum() - orders.Taxes.sum())


def from_a_database(ads, sales):
    warehouse = Warehouse("sqlite:///ads.db")
    warehouse.load("campaign_report", ads)
    warehouse.load("sales", sales)
    init([DatabaseTable(warehouse.address, name) for name in ("campaign_report", "sales")])
    return warehouse


def spend_by_channel():
    (table,) = check("brief.yaml").tables.values()
    return {name: total for name, total in table.money.items() if name != "revenue"}


@pytest.mark.parametrize("is_pivot", [True, False])
def test_a_tables_campaigns_are_sorted_and_sorted_back(is_pivot):
    ads, sales = business()
    ads = ads[(ads.campaign_name != "Acme g brand") | (ads.index > 200)]  # it began later than the others
    warehouse = from_a_database(ads if is_pivot else ads.drop(columns="platform"), sales)
    before, spend = spend_by_channel(), ads.groupby("campaign_name").spend.sum()
    found = campaign_channels("brief.yaml", 0)
    assert {each.campaign: each.spend for each in found} == approx(dict(spend))
    home = {each.campaign: each.channel for each in found}
    for moves in ({"Acme g brand": "Brand"}, {"Acme f brand": "Brand"}, {"Acme f brand": home["Acme g generic"]}):
        config = apply(sort_campaigns("brief.yaml", 0, moves))
        now = {each.campaign: each.channel for each in campaign_channels("brief.yaml", 0)}
        assert now == home | {"Acme g brand": "Brand"} | moves
        assert spend_by_channel() == approx(dict(spend.groupby(now).sum()))
    assert config.channels["Brand"].clicks
    apply(sort_campaigns("brief.yaml", 0, home))
    assert spend_by_channel() == approx(before)
    apply(sort_campaigns("brief.yaml", 0, {"Acme g brand": "Brand"}))
    warehouse.run("update campaign_report set campaign_name = 'New' where campaign_name = 'Acme g generic'")
    assert sum(spend_by_channel().values()) == approx(spend.sum())


def test_sorting_keeps_spend_national():
    ads, sales = (pd.concat([each.assign(region="North"), each.assign(region="South")]) for each in business())
    from_a_database(ads.drop(columns="platform"), sales.assign(revenue=sales.revenue + list(range(len(sales)))))
    with pytest.raises(ReportError) as caught:
        check("brief.yaml")
    apply(caught.value.problems[0].choices[0].edit)
    apply(sort_campaigns("brief.yaml", 0, {"Acme g brand": "Brand"}))
    assert sum(spend_by_channel().values()) == approx(ads.spend.sum() / 2)


def test_a_pivot_keeps_a_campaign_on_each_platform_and_shows_a_name_that_two_share():
    ads, sales = business()
    from_a_database(ads.replace({"campaign_name": {"Acme g brand": "Brand", "Acme f brand": "Brand"}}), sales)
    shared = campaign_channels("brief.yaml", 0)[0]
    assert (shared.campaign, shared.channel) == ("Brand", "Google Ads, Facebook Ads")
    with pytest.raises(ConfigError) as caught:
        sort_campaigns("brief.yaml", 0, {"Brand": "Brand", "Acme g generic": "Search"})
    assert caught.value.problems[0].code == "campaigns_all_moved"


def test_init_takes_a_databases_file_for_its_address():
    Warehouse("sqlite:///shop.db").load("sales", business()[1].assign(tv_spend=range(200)))
    with pytest.raises(ConfigError) as caught:
        init("shop.db")
    assert caught.value.problems[0].code == "which_table"
    assert run("init", "shop.db", "--table", "sales").returncode == 0
    assert ConfigFile("brief.yaml").value("data", 0, "database") == "sqlite:///shop.db"


def with_amounts_by_channel():
    project()
    extra = """
plan: {limits: {radio: {max: 5000}}, scenarios: {Agency: {radio: 100, google: 200}}}
ledger: {spend: {radio: 3000}}
approved_budget: {2026-Q2: {spend: {radio: 3000, google: 9000}}}
commentary: {radio: It ran late.}
experiments: [{channel: Radio, from: 2026-03-02, to: 2026-03-29, spend: 900, lift: 2000, range: [900, 3000]}]
"""
    write("brief.yaml", Path("brief.yaml").read_text() + extra)


def test_a_channel_is_renamed_in_every_key():
    with_amounts_by_channel()
    config = apply(rename_channel("brief.yaml", "radio", "Audio"))
    named = [config.plan.limits, config.ledger.spend, config.commentary, [config.experiments[0].channel]]
    assert [list(each) for each in named] == [["Audio"]] * 4
    assert list(config.approved_budget["2026-Q2"].spend) == list(config.plan.scenarios["Agency"]) == ["Audio", "google"]
    assert refused(rename_channel, "Audio", "Google") == "already_a_channel"


@pytest.mark.parametrize(("function", "argument"), [(remove_channel, "radio"), (remove_file, "radio.csv")])
def test_a_channel_goes_with_its_source_and_amounts(function, argument):
    with_amounts_by_channel()
    config = apply(function("brief.yaml", argument))
    assert (list(config.channels), len(config.sources), config.experiments, config.plan.limits) == (
        ["google"],
        2,
        [],
        {},
    )
    assert (refused(remove_channel, "google"), refused(remove_file, "sales.csv")) == ("last_channel", "outcome_needed")


def with_questions():
    """Return the config's open questions, which are about a column of tv.csv and one of radio.csv."""
    files = [
        daily(f"{name}.csv", Spend=amounts(20, 60 + at), **{f"{name} extra": amounts(5, 9 + at)})
        for at, name in enumerate(["tv", "radio"])
    ]
    return init([sales(), *files]).problems


def questions_left():
    with pytest.raises(ReportError) as caught:
        raise ReportError(*check("brief.yaml").problems)
    return caught.value.problems


def test_a_stopped_file_takes_its_questions_along_and_the_others_follow_their_source_and_channel():
    assert len(with_questions()) == 2
    apply(remove_file("brief.yaml", "tv.csv"))
    apply(rename_channel("brief.yaml", "radio", "Audio"))
    (question,) = questions_left()
    config = apply(question.choices[1].edit)  # it is part of the channel's cost
    assert list(config.channels) == ["Audio"]
    assert check("brief.yaml").tables[None].money["Audio"] == approx(amounts(20, 61).sum() + amounts(5, 10).sum())


def test_a_file_that_is_added_again_is_asked_about_once():
    with_questions()
    apply(remove_file("brief.yaml", "tv.csv"))
    apply(propose_additions("brief.yaml", ["tv.csv"]).edit)
    assert len(questions_left()) == 2


def test_months_across_the_headings_are_shown_as_amounts():
    months = {f"{month} 2026": [900, 400] for month in ("Jan", "Feb", "Mar", "Apr")}
    saved("agency.csv", {"Channel": ["TV", "Radio"], **months, "Total": [3600, 1600]})
    sources = [{"file": str(sales()), "date": "Day"}, {"file": "agency.csv", "across": "Channel"}]
    sources.append({"file": str(daily("web.csv", Web=amounts(20, 60))), "date": "Day"})
    write("brief.yaml", {"data": sources, "outcome": "Net sales", "channels": ["TV", "Radio", "Web"], "grain": "month"})
    roles = [each.role for each in column_roles("brief.yaml", 1).values()]
    assert (roles, survey("agency.csv").first) == (["channel_names", *["amounts"] * 4, "unused"], date(2026, 1, 1))
    assert apply(remove_file("brief.yaml", "agency.csv")).grain is None


def test_a_file_that_channels_share_has_one_account_under_their_present_names():
    project()
    apply(sort_campaigns("brief.yaml", 1, {"Brand": "Own name"}))
    apply(rename_channel("brief.yaml", "google", "Other search"))
    (account,) = [each for each in check("brief.yaml").tables[None].accounts if each.file == "google.csv"]
    brand = ADS.Cost[ADS.Campaign == "Brand"].sum()
    assert (account.total, account.set_aside) == (approx(ADS.Cost.sum()), ())
    assert account.counted == approx({"Own name": brand, "Other search": ADS.Cost.sum() - brand})


def test_a_long_file_goes_with_all_its_channels():
    guessed(
        sales(),
        saved("agency.csv", ADS.rename(columns={"Campaign": "Channel"})),
        daily("radio.csv", Spend=amounts(20, 60)),
    )
    config = apply(remove_file("brief.yaml", "agency.csv"))
    assert (list(config.channels), [source.file for source in config.sources]) == (
        ["radio"],
        ["sales.csv", "radio.csv"],
    )

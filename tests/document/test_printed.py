"""A reviewer adds up what is printed, so these tests read the document's own text."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import build, market
from printed_figures import adds_up, column, document_of, frozen, same, tables, text_of, value
from reportgen.document.context import Context
from reportgen.document.rounding import apportion
from reportgen.formats import Unit
from reportgen.schema.stored import load_figures


@pytest.fixture(scope="module")
def example(quarterly):
    return load_figures((quarterly / "brief.json").read_bytes(), "")


@given(st.lists(st.floats(0, 1e7), min_size=1, max_size=30), st.integers(-4, 2))
def test_apportioned_parts_add_up_stay_within_a_step_and_leave_zero_alone(values, decimals):
    unit = Unit(decimals)
    parts = apportion(values, sum(values), unit)
    assert sum(parts) == same(round(sum(values), decimals))
    assert all(abs(part - exact) <= unit.step * bool(exact) + 1e-7 for part, exact in zip(parts, values, strict=True))


@settings(max_examples=6)
@given(st.integers(0, 1000), st.sampled_from([1e-3, 1, 1e4]), st.sampled_from([None, 77_777]), st.booleans())
def test_printed_columns_add_up_and_each_figure_is_near_its_own(seed, scale, budget, sets_aside):
    table, config = market(70, "abcd", returns=[2, 3, 5, 7], seed=seed)
    config |= {"spend_scale": scale, "outcome": {"column": "sales", "scale": scale, "unit": "money"}, "margin": 0.37}
    plan = {"total": budget and budget * scale, "set_aside": {"Trial": 1234 * scale} if sets_aside else {}}
    figures = frozen(build(table, plan=plan | {"scenarios": {"Ours": {"a": 9876.5 * scale}}}, **config))
    document = document_of(figures)
    step = Context(figures).printed.budgets.unit.step

    (moves,) = tables(document.plan, "moves")
    has_usual = "Usual spend" in [field.title for field in moves.fields]
    titles = "Usual spend" if has_usual else "Spent this quarter", "Change from usual", "Proposed"
    usual, change, proposed = (column(moves, title) for title in titles)
    assert adds_up(moves, *titles)
    assert [before + move for before, move in zip(usual, change, strict=True)] == same(proposed)
    assert proposed[:4] == pytest.approx([move.proposed for move in figures.plan.channels.values()], abs=2 * step)
    assert proposed[-1] == pytest.approx(figures.plan.total, abs=step)
    assert column(document.decision.channels, "Proposed") == proposed
    assert adds_up(*tables(document.plan, "named"), "Usual spend", "The proposal", "Ours")
    assert adds_up(*tables(document.channels, "profits"), "Spent", "Incremental sales", "Profit after spend")

    (calendar,) = tables(document.plan, "calendar")
    assert adds_up(calendar, *(field.title for field in calendar.fields[1:]))
    for row in calendar.rows:
        assert sum(value(cell.text) for cell in row.cells[1:-1]) == same(value(row.cells[-1].text))

    # The last step is what the others leave, so it is held to the model's own figure for what is unexplained.
    slack = 4e-3 * figures.period.outcome
    split = document.decision.overview.stacks[0][0].chart
    bridge = document.period.topic("bridges").blocks[0].stacks[0][0].chart
    then = figures.comparisons[0]
    assert value(split.steps[-1].text) == pytest.approx(figures.period.unexplained, abs=slack)
    assert value(bridge.steps[-1].text) == pytest.approx(then.bridge.unexplained, abs=slack)
    steps = [then.bridge.base - then.bridge.season, then.bridge.season, *then.bridge.channels.values()]
    assert [value(bar.text) for bar in bridge.steps[:-1]] == pytest.approx(steps, abs=slack)
    for chart in (split, bridge):
        assert sum(value(bar.text) for bar in chart.steps) == same(value(chart.total.text))


def test_a_year_is_shown_by_quarter_and_by_month_and_both_add_up():
    table, config = market(120)
    figures = frozen(build(table, plan={"period": "2027"}, **config))
    plan = document_of(figures).plan
    (quarters,) = tables(plan, "quarters")
    assert adds_up(quarters, "2027-Q1", "2027-Q4", "Total")
    assert column(quarters, "Total") == column(*tables(plan, "moves"), "Proposed")
    (months,) = tables(plan, "calendar")
    assert [field.title for field in months.fields[1::11]] == ["Jan 2027", "Dec 2027"]
    assert adds_up(months, "Jan 2027", "Total")
    thousands = 1000 if "thousands" in months.fields[0].title else 1
    assert thousands * column(months, "Total")[-1] == pytest.approx(column(quarters, "Total")[-1], abs=thousands / 10)


def with_other_estimates(channel):
    doubled = {key: 2 * getattr(channel, key) + 1 for key in ("return_", "marginal_return", "break_even_margin")}
    return replace(channel, **doubled, data_alone=replace(channel.data_alone, return_=99))


def test_an_unclear_channels_estimates_reach_no_page(example):
    figures = example
    assert figures.channels["Display"].evidence == "unclear"

    def text_with_other(label):
        return text_of(
            replace(figures, channels=figures.channels | {label: with_other_estimates(figures.channels[label])})
        )

    assert text_with_other("Display") == text_of(figures) != text_with_other("TV")


def test_beside_an_unclear_channel_the_clear_ones_add_up_and_the_total_is_the_headings(example):
    (profits,) = tables(document_of(example).channels, "profits")
    *clear, display, whole = profits.rows
    assert adds_up(replace(profits, rows=tuple(clear)), "Spent", "Incremental sales", "Profit after spend")
    assert value(clear[-1].cells[1].text) + value(display.cells[1].text) == value(whole.cells[1].text)
    assert " to " in display.cells[2].text
    assert whole.cells[2].text in document_of(example).channels.topic("profits").heading
    assert whole.cells[4].text in document_of(example).decision.caveats[0].blocks[0].text


def test_a_scenario_that_moves_only_an_unclear_or_unmeasured_channel_gets_no_point():
    table, config = market(120, ["tv", "radio", "dud", "fixed"], returns=[3, 5, 0, 0], noise=1500)
    plan = {"scenarios": {"No dud": {"dud": 0}, "No fixed": {"fixed": 0}}, "max_change": 0}
    figures = frozen(build(table.assign(fixed=100), margin=0.4, plan=plan, **config))
    (options,) = tables(document_of(figures).plan, "options")
    dud, fixed = ([cell.text for cell in row.cells[3:]] for row in options.rows[-2:])
    assert re.fullmatch(r"−?[\d,]+ to 0", dud[0])
    assert " to " in dud[1]
    assert fixed == ["No estimate", "–"]


def test_while_marketing_is_unclear_no_total_is_printed_as_a_point():
    table, config = market(returns=[0, 0])
    figures = frozen(build(table, margin=0.4, plan={"total": 40_000}, **config))
    assert figures.period.evidence == "unclear"
    period = replace(figures.period, base=1234, base_share=0.5, incremental=4321, profit=777, return_=9)
    channels = {label: replace(each, incremental=555, profit=666) for label, each in figures.channels.items()}
    plan = replace(figures.plan, gain=888, profit_gain=999)
    assert text_of(replace(figures, period=period, channels=channels, plan=plan)) == text_of(figures)


def test_a_short_history_says_that_the_request_knows_no_season():
    table, config = market(30)
    assert "too short to show a seasonal pattern" in " ".join(text_of(frozen(build(table, **config)))["decision"])

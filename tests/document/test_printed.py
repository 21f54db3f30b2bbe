"""A reviewer adds up what is printed, so these tests read the document's own text."""

import json
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from helpers import QUARTERLY, build, market
from reportgen.document.blocks import Table
from reportgen.document.context import Context
from reportgen.document.document import make_document
from reportgen.document.rounding import apportion
from reportgen.formats import Unit
from reportgen.render.html.page_text import wording_of
from reportgen.render.html.pages import Pages
from reportgen.schema.brief import Look
from reportgen.schema.stored import load_figures

SIZES = {"": 1, "k": 1e3, "m": 1e6, "bn": 1e9, "tn": 1e12}


def value(text):
    digits, suffix = re.fullmatch(r"([-+\d.]+)([a-z]*)", re.sub("[$,]", "", text.replace("−", "-")) or "0").groups()
    return float(digits) * SIZES[suffix]


def same(amount):
    return pytest.approx(amount, rel=1e-12, abs=1e-7)


def frozen(figures):
    return load_figures(json.dumps(figures).encode(), "")


def topic(section, name):
    return next(each for each in section.topics if each.name == name)


def tables(section, name):
    return [block for block in topic(section, name).blocks if isinstance(block, Table)]


def column(table, title):
    at = [field.title for field in table.fields].index(title)
    return [value(row.cells[at].text) for row in table.rows]


def adds_up(table, *titles):
    return all(sum(column(table, title)[:-1]) == same(column(table, title)[-1]) for title in titles)


def text_of(figures):
    return wording_of(Pages(figures, "", Look(None, {})).html(for_pdf=True))


@given(st.lists(st.floats(0, 1e7), min_size=1, max_size=30), st.integers(-4, 2))
def test_apportioned_parts_add_up_stay_within_a_step_and_leave_zero_alone(values, decimals):
    unit = Unit(decimals)
    parts = apportion(values, sum(values), unit)
    assert sum(parts) == same(round(sum(values), decimals))
    assert all(abs(part - exact) <= unit.step * bool(exact) + 1e-7 for part, exact in zip(parts, values, strict=True))


@settings(max_examples=10)
@given(st.integers(0, 1000), st.sampled_from([1e-3, 1, 1e4]), st.sampled_from([None, 77_777]), st.booleans())
def test_printed_columns_add_up_and_each_figure_is_near_its_own(seed, scale, budget, sets_aside):
    table, config = market(70, "abcd", returns=[2, 3, 5, 7], seed=seed)
    config |= {"spend_scale": scale, "outcome": {"column": "sales", "scale": scale, "unit": "money"}, "margin": 0.37}
    plan = {"total": budget and budget * scale, "set_aside": {"Trial": 1234 * scale} if sets_aside else {}}
    figures = frozen(build(table, plan=plan | {"scenarios": {"Ours": {"a": 9876.5 * scale}}}, **config))
    context = Context(figures)
    document = make_document(context, "")
    step = context.printed.budgets.unit.step

    (moves,) = tables(document.plan, "moves")
    usual, change, proposed = (column(moves, title) for title in ("Usual", "Change", "Proposed"))
    assert adds_up(moves, "Usual", "Change", "Proposed")
    assert [before + move for before, move in zip(usual, change, strict=True)] == same(proposed)
    assert proposed[:4] == pytest.approx([move.proposed for move in figures.plan.channels.values()], abs=2 * step)
    assert proposed[-1] == pytest.approx(figures.plan.total, abs=step)
    assert column(document.decision.channels, "Proposed") == proposed
    assert adds_up(*tables(document.plan, "named"), "As usual", "As proposed", "Ours")
    assert adds_up(*tables(document.channels, "profits"), "Spent", "It bought", "Profit after spend")

    (calendar,) = tables(document.plan, "calendar")
    assert adds_up(calendar, *(field.title for field in calendar.fields[1:]))
    for row in calendar.rows:
        assert sum(value(cell.text) for cell in row.cells[1:-1]) == same(value(row.cells[-1].text))

    # The last step is what the others leave, so it is held to the model's own figure for what is unexplained.
    slack = 4e-3 * figures.period.outcome
    split = document.decision.overview.stacks[0][0].chart
    bridge = topic(document.period, "bridges").blocks[0].stacks[0][0].chart
    then = figures.comparisons[0]
    assert value(split.steps[-1].text) == pytest.approx(figures.period.unexplained, abs=slack)
    assert value(bridge.steps[-1].text) == pytest.approx(then.bridge.unexplained, abs=slack)
    steps = [then.bridge.base - then.bridge.season, then.bridge.season, *then.bridge.channels.values()]
    assert [value(bar.text) for bar in bridge.steps[:-1]] == pytest.approx(steps, abs=slack)
    for chart in (split, bridge):
        assert sum(value(bar.text) for bar in chart.steps) == same(value(chart.total.text))


def test_a_year_is_shown_by_quarter_and_by_week_and_both_add_up():
    table, config = market(120)
    figures = frozen(build(table, plan={"period": "2027"}, **config))
    plan = make_document(Context(figures), "").plan
    (quarters,) = tables(plan, "quarters")
    assert adds_up(quarters, "2027-Q1", "2027-Q4", "Total")
    assert column(quarters, "Total") == column(*tables(plan, "moves"), "Proposed")
    weeks = tables(plan, "calendar")
    assert sum(len(each.fields) - 2 for each in weeks) == len(figures.plan.calendar["tv"])
    assert sum(column(each, "Total")[-1] for each in weeks) == same(column(quarters, "Total")[-1])


def with_other_estimates(channel):
    doubled = {key: 2 * getattr(channel, key) + 1 for key in ("return_", "marginal_return", "break_even_margin")}
    return replace(channel, **doubled, data_alone=replace(channel.data_alone, return_=99))


def test_an_unclear_channels_estimates_reach_no_page():
    figures = frozen(reportgen.build(QUARTERLY).to_dict())
    assert figures.channels["Display"].evidence == "unclear"

    def text_with_other(label):
        return text_of(
            replace(figures, channels=figures.channels | {label: with_other_estimates(figures.channels[label])})
        )

    assert text_with_other("Display") == text_of(figures) != text_with_other("TV")


def test_beside_an_unclear_channel_only_the_clear_ones_are_summed():
    (profits,) = tables(make_document(Context(frozen(reportgen.build(QUARTERLY).to_dict())), "").channels, "profits")
    *clear, display, whole = profits.rows
    assert adds_up(replace(profits, rows=tuple(clear)), "Spent", "It bought", "Profit after spend")
    assert value(clear[-1].cells[1].text) + value(display.cells[1].text) == value(whole.cells[1].text)
    assert all(" to " in cell.text for cell in (display.cells[2], whole.cells[2], whole.cells[4]))


def test_a_scenario_that_moves_only_an_unclear_or_unmeasured_channel_gets_no_point():
    table, config = market(120, ["tv", "radio", "dud", "fixed"], returns=[3, 5, 0, 0], noise=1500)
    scenarios = {"No dud": {"dud": 0}, "No fixed": {"fixed": 0}}
    figures = frozen(build(table.assign(fixed=100), margin=0.4, plan={"scenarios": scenarios}, **config))
    (options,) = tables(make_document(Context(figures), "").plan, "options")
    dud, fixed = ([cell.text for cell in row.cells[2:]] for row in options.rows[-2:])
    assert re.fullmatch(r"– −?[\d,]+ to 0 –", " ".join(dud))
    assert fixed == ["–", "Not measured", "–"]


def test_while_marketing_is_unclear_no_total_is_printed_as_a_point():
    table, config = market(returns=[0, 0])
    figures = frozen(build(table, margin=0.4, plan={"total": 40_000}, **config))
    assert figures.period.evidence == "unclear"
    period = replace(figures.period, base=1234, base_share=0.5, incremental=4321, profit=777, return_=9)
    channels = {label: replace(each, incremental=555, profit=666) for label, each in figures.channels.items()}
    plan = replace(figures.plan, gain=888, profit_gain=999)
    assert text_of(replace(figures, period=period, channels=channels, plan=plan)) == text_of(figures)


def test_a_short_history_says_that_usual_repeats_the_last_period():
    table, config = market(30)
    assert "usual repeats the last period" in " ".join(text_of(frozen(build(table, **config)))["decision"])

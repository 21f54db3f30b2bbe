import json

from hypothesis import given, settings
from hypothesis import strategies as st
from reportgen.render.printed import Printed, apportion

from helpers import build, market
from reportgen.brief.stored import load_figures


def value(text):
    return float(text.replace("−", "-").replace(",", ""))


def total(texts):
    return round(sum(map(value, texts)), 6)


@given(st.lists(st.floats(0, 1e7), min_size=1, max_size=30))
def test_apportioned_parts_add_up_and_stay_within_one(values):
    parts = apportion(values, sum(values), 0)
    assert sum(parts) == round(sum(values))
    assert all(abs(part - exact) < 1 for part, exact in zip(parts, values, strict=True))


@settings(max_examples=12)
@given(st.integers(0, 1000), st.sampled_from([1e-3, 1, 1e4]), st.sampled_from([None, 77_777]))
def test_printed_columns_add_up_to_their_printed_totals(seed, scale, budget):
    table, config = market(30, "abcd", seed=seed)
    config |= {"spend_scale": scale, "outcome": {"column": "sales", "scale": scale}, "margin": 0.37}
    figures = load_figures(json.dumps(build(table, plan={"total": budget and budget * scale}, **config)).encode(), "")
    printed = Printed(figures)
    for column, whole in (
        ("spend", printed.spend),
        ("proposed", printed.placed),
        ("bought", printed.incremental),
        ("profit", printed.profit),
    ):
        assert total(getattr(row, column) for row in printed.rows) == value(whole)
    assert total([printed.base, printed.incremental, printed.rest]) == value(printed.outcome)
    for label in figures.channels:
        assert total([printed.spend_of(label), printed.change_of(label)]) == value(printed.proposed_of(label))
    then = figures.comparisons[0]
    assert total(map(printed.amount, [then.account.outcome, *(step for _, step in printed.bridge(then))])) == value(
        printed.outcome
    )

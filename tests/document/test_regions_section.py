"""The section on regions is given invented figures here, so that it can be tried at any size without a fit."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from helpers import build, market
from printed_figures import adds_up, column, document_of, frozen, same, tables, text_of, texts
from reportgen.document.chart_specs import Plot, Ranges
from reportgen.schema.regions import (
    AcrossRegions,
    Pooling,
    RegionalMove,
    RegionalVerdict,
    RegionFigures,
    UnpooledReason,
)
from reportgen.wording import entry


@pytest.fixture(scope="module")
def national():
    table, config = market(60)
    return frozen(build(table, margin=0.4, currency="USD", **config))


def with_regions(figures, count, reason=None):
    """Share out the outcome and four fifths of the spend. The first region is the largest, and is unclear."""
    rng = np.random.default_rng(0)
    period = figures.period
    shares = np.sort(rng.dirichlet(np.full(count, 3)))[::-1].tolist()
    regions = {}
    for at, (share, rate) in enumerate(zip(shares, rng.uniform(1, 4, count).tolist(), strict=True)):
        interval = (rate - 0.5 if at else 0, rate + 0.5)
        regions[f"Region {at}"] = RegionFigures(
            share * period.outcome, {}, 0.8 * share * period.spend, None, None, rate, interval
        )
    pooling = Pooling(() if reason else ("tv",), reason, (), 0.3, 0, 0.2 * period.spend)
    return replace(figures, regions=regions, model=replace(figures.model, pooled=not reason, pooling=pooling))


@pytest.mark.parametrize(("count", "rows", "chart"), [(2, 4, Ranges), (20, 22, Ranges), (200, 15, Plot)])
def test_the_regions_add_up_to_the_national_totals_at_any_size(national, count, rows, chart):
    section = document_of(with_regions(national, count)).regions
    (table,) = tables(section, "regions")
    assert len(table.rows) == rows
    assert adds_up(table, "Sales", "Spend")
    assert column(table, "Spend")[-1] == round(national.period.spend)
    assert texts(table, "Incremental ROAS")[0] == "–"
    assert isinstance(section.topic("regions").blocks[-1].chart, chart)


def test_regions_that_were_only_summed_get_no_return_and_the_brief_says_why(national):
    figures = with_regions(national, 5, "fixed_shares")
    (table,) = tables(document_of(figures).regions, "regions")
    assert [field.title for field in table.fields] == ["Region", "Sales", "Spend"]
    assert "only the national totals, because each region always gets" in " ".join(text_of(figures)["rest"])


def test_the_largest_moves_between_regions_come_first_and_add_up_across(national):
    moves = {"Region 0": {"tv": RegionalMove(1000, 700.6, -199.8)}, "Region 1": {"tv": RegionalMove(555, 699.8, 199.8)}}
    moves["Region 0"]["radio"] = RegionalMove(300, 390)  # its total rose, but no money changed region
    across = AcrossRegions(199.8, 250, (40, 480), {"tv": "moved", "radio": "too_alike"})
    figures = with_regions(national, 2)
    section = document_of(replace(figures, plan=replace(figures.plan, regions=moves, across_regions=across))).regions
    (table,) = tables(section, "regional_plan")
    usual, change, proposed = (column(table, title) for title in ("At its usual share", "Change", "Proposed"))
    assert texts(table, "Region") == ["Region 1", "Region 0"]
    assert usual == [500, 900]
    assert np.add(usual, change).tolist() == same(proposed)
    assert "Moving $200 between regions" in section.topic("regional_plan").heading


def test_every_reason_and_verdict_has_a_sentence():
    assert set(get_args(UnpooledReason)) <= set(entry("regions.method"))
    assert set(get_args(RegionalVerdict)) <= set(entry("regions.plan.verdict"))

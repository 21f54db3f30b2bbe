import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import reportgen
from helpers import market
from reportgen.document.blocks import Table
from reportgen.document.context import Context
from reportgen.document.lines import lines_section

SIZES = {"m": 1e6, "tn": 1e12}


def section(table, config):
    return lines_section(Context(reportgen.build(config, table)._brief.figures))


@pytest.mark.parametrize("scale", [1e-2, 10, 1e4, 1e7])
def test_mse_and_sse_are_printed_in_the_outcomes_own_units(scale):
    table, config = market(40, ["tv"], frequency=None)
    table[["sales", "tv"]] *= scale
    (scores,) = (block for block in section(table, config).topics[0].blocks if isinstance(block, Table))
    printed = {field.title: cell.text for field, cell in zip(scores.fields, scores.rows[0].cells, strict=True)}
    _, (sse,), *_ = np.polyfit(table["tv"], table["sales"], 1, full=True)
    for title, expected in (("SSE", sse), ("MSE", sse / 40)):
        digits = printed[title].rstrip("mtn")
        value = float(digits.replace(",", "")) * SIZES.get(printed[title].removeprefix(digits), 1)
        assert value == approx(expected, rel=0.01)


def test_a_flat_line_over_dates_keeps_its_scatter_and_split_but_has_no_chart_of_residuals():
    _, steep, flat = section(*market(104, ["tv", "radio"], returns=[8, 0.5])).topics
    charts = [[block for (block,) in topic.blocks[-1].stacks] for topic in (steep, flat)]
    assert [len(each) for each in charts] == [3, 2]
    assert [each[0].alt.split()[0] for each in charts] == ["Scatter", "Scatter"]
    assert charts[0][1].caption == "Residuals against spend"

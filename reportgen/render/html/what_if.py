"""This module lays out the sliders, and gives their script the plan's response curves and posterior draws."""

import base64
import hashlib
import json
from functools import cache
from typing import Any

import numpy as np
from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from reportgen.arrays import Array
from reportgen.document.context import Context
from reportgen.document.sliders import experience, make_slider, set_aside_label, slider_words
from reportgen.formats import Unit, places
from reportgen.resources import shipped
from reportgen.schema.brief import Brief, Detail, ResponseCurve
from reportgen.schema.figures import Figures
from reportgen.schema.plan import AgainstProposal, Result
from reportgen.wording import entry

MARGIN_REACH = 3  # times the stated margin or, without one, the largest that a channel needs to break even
TYPICAL_MOVE = 0.1  # as a share of spend; it sets the rounding of profit where the pages print none
SCRIPT_FILES = ("pricing.js", "numbers.js", "sharing.js", "controls.js")


def _file(name: str) -> str:
    return (shipped("templates") / "what_if" / name).read_text("utf-8")


SCRIPT = f"""{{
const section = document.getElementById("what-if");
const model = JSON.parse(section.dataset.model);
{"".join(map(_file, SCRIPT_FILES))}}}"""
SCRIPT_HASH = f"sha256-{base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()}"  # for the page's policy


@cache
def sliders_template() -> Template:
    return Environment(autoescape=True, undefined=StrictUndefined).from_string(_file("section.html"))


def what_if_section(brief: Brief) -> Markup:
    """Return the sliders, which stay hidden unless their script runs. A progress report has none."""
    figures, detail = brief.figures, brief.detail
    if not detail.curves or figures.pacing:
        return Markup("")
    context = Context(figures, detail)
    words = slider_words(context)
    model = _model(context, detail) | {"words": words, "units": _units(context)}
    section = sliders_template().render(
        model=json.dumps(model, separators=(",", ":")),
        sliders=[make_slider(context, detail, label, words["usual"]) for label in figures.plan.channels],
        words=words,
        set_aside=set_aside_label(context),
        most_margin=1 if context.fmt.is_money else _most_margin(figures),
        style=Markup(_file("style.css")),
        script=Markup(SCRIPT),
    )
    return Markup(section)


def _units(context: Context) -> dict[str, dict[str, Any]]:
    """Return how the script writes each kind of amount. It puts the digits in place of the 1 in `around`, as in $1."""

    def unit(rounding: Unit, written: Unit, around: str) -> dict[str, Any]:
        digits = {"step": rounding.step, "decimals": max(written.decimals + written.power, 0)}
        return digits | {"power": written.power, "suffix": written.suffix, "around": around}

    figures, printed, fmt = context.figures, context.printed, context.fmt
    money, outcome = fmt.money(1), fmt.outcome(1)
    profit = printed.profit_gain_unit if figures.about.margin else Unit(places(TYPICAL_MOVE * figures.period.spend))
    share = {"step": 1e-4, "power": -2, "suffix": "%", "decimals": 1, "around": "1"}
    return {
        "budget": unit(printed.budgets.unit, printed.budgets.unit, money),
        "outcome": unit(printed.estimates_unit, printed.sales_unit, outcome),
        "gain": unit(printed.gain_unit, printed.gain_unit, outcome),
        "profit": unit(profit, profit, money),
        "margin": share if fmt.is_money else unit(Unit(2), Unit(2), money),
    }


def _most_margin(figures: Figures) -> float:
    """Return where the slider ends for a margin that is money per unit. A larger margin can still be typed."""
    needed = [each.break_even_margin or 0 for each in figures.channels.values() if each.evidence == "clear"]
    cost = figures.scorecard.total.now.cost_per_outcome if figures.scorecard else None
    return MARGIN_REACH * (figures.about.margin or max([*needed, cost or 0]) or 1)


def _model(context: Context, detail: Detail) -> dict[str, Any]:
    about, plan = context.figures.about, context.figures.plan
    options = [
        _priced(context, each.result, each.against_proposal)
        for each in plan.scenarios
        if each.result and each.against_proposal
    ]
    return {
        "locale": (about.locale or "en_US").replace("_", "-"),
        "suffixes": {suffix: int(power) for power, suffix in entry("common.suffix").items()},
        "isClear": context.is_clear,
        "margin": about.margin,
        "largestMargin": 1 if context.fmt.is_money else None,
        "setAside": sum(plan.set_aside.values()),
        "priced": [_priced(context, plan, None), *options],
        "channels": [_channel(context, detail, label) for label in plan.channels],
    }


def _priced(context: Context, result: Result, against: AgainstProposal | None) -> dict[str, Any]:
    """Return the figures that the pages give a split. For the proposal itself, `against` is None."""
    # Without dates there is no forecast, and only the gain over present spend is uncertain.
    outcome_range = result.outcome_interval or [result.outcome + end - result.gain for end in result.gain_interval]
    has_estimate = context.has_estimate(result)
    return {
        "amounts": [move.proposed for move in result.channels.values()],
        "outcome": result.outcome,
        "outcomeRange": outcome_range,
        "gain": against.gain if against else 0,
        "gainRange": against.gain_interval if against else (0, 0),
        "hasGain": has_estimate,
        "hasOutcome": has_estimate or (not against and bool(result.outcome_interval)),
    }


def _channel(context: Context, detail: Detail, label: str) -> dict[str, Any]:
    move = context.figures.plan.channels[label]
    curve = detail.curves.get(label)
    return {
        "label": label,
        "isClear": context.figures.channels[label].evidence == "clear",
        "usual": move.usual,
        "proposed": move.proposed,
        "printed": context.printed.budgets.proposed[label],
        "limits": (move.low, move.high),
        "seen": curve and experience(context, detail, label),
        "curve": curve and _curve(curve),
    }


def _curve(curve: ResponseCurve) -> dict[str, Any]:
    return {
        "points": curve.amounts.tolist(),
        "bought": curve.outcome.tolist(),
        "within": curve.within.tolist(),
        "byShape": _packed(curve.by_shape, "<f4"),
        "shapes": _packed(curve.drawn_shapes, "<u2"),
        "returns": _packed(curve.drawn_returns, "<f4"),
    }


def _packed(values: Array, dtype: str) -> str:
    return base64.b64encode(np.asarray(values, dtype).tobytes()).decode()

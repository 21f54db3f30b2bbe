"""The HTML's sliders. They read the curves and draws that the plan was priced with, stored in the page."""

import base64
import hashlib
import json
from functools import cache
from typing import Any

import numpy as np
from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from reportgen.arrays import Array
from reportgen.document.printed import Printed
from reportgen.formats import Formats, Unit, places
from reportgen.resources import shipped
from reportgen.schema.brief import Brief, ResponseCurve, formats_for
from reportgen.schema.figures import ChannelFigures, Figures
from reportgen.schema.plan import Move
from reportgen.wording import entry, say

MARGIN_REACH = 3  # times the stated margin or the break-even one, where a margin is money per unit
LEAST_CREDIT = 0.02  # of the outcome, so that the break-even margin has a bound
SOME_MOVE = 0.1  # of spend
SEEN_SLACK = 1.001


def _file(name: str) -> str:
    return (shipped("templates") / "what_if" / name).read_text("utf-8")


SCRIPT = _file("script.js")
SCRIPT_HASH = f"sha256-{base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()}"  # quote it in the policy


@cache
def _template() -> Template:
    return Environment(autoescape=True, undefined=StrictUndefined).from_string(_file("section.html"))


def what_if_section(brief: Brief, printed: Printed) -> Markup:
    """Return the sliders, which stay hidden unless their script runs. Without a response curve there are none."""
    figures, curves = brief.figures, brief.detail.curves
    if not curves:
        return Markup("")
    about, plan = figures.about, figures.plan
    is_money = about.unit == "money"
    fmt = formats_for(about)
    words = _words(plan.label, fmt.noun)
    model = _model(figures, curves) | {"words": words, "units": _units(figures, printed, fmt)}
    sliders = [
        {
            "label": label,
            "is_clear": figures.channels[label].evidence == "clear",
            "most": float(curve.amounts[-1]),
            "seen_percent": round(100 * min(curve.observed_up_to / curve.amounts[-1], 1), 1),
        }
        for label, curve in curves.items()
    ]
    return Markup(
        _template().render(
            model=json.dumps(model, separators=(",", ":")),
            sliders=sliders,
            words=words,
            is_money=is_money,
            most_margin=1 if is_money else _most_margin(figures),
            has_fixed=bool(plan.set_aside) or len(curves) < len(plan.channels),
            style=Markup(_file("style.css")),
            script=Markup(SCRIPT),
        )
    )


def _words(period: str | None, noun: str) -> dict[str, str]:
    shared = {key: sentence for key, sentence in entry("what_if").items() if isinstance(sentence, str)}
    case = "what_if.coming" if period else "what_if.same"
    own = {key: say(f"{case}.{key}", period=period, noun=noun) for key in entry(case)}
    return shared | own | {"range": entry("common.range")}


def _units(figures: Figures, printed: Printed, fmt: Formats) -> dict[str, dict[str, Any]]:
    """Return how the script writes each kind of amount. It puts the digits in place of the 1 in `around`, as in $1."""

    def unit(rounding: Unit, written: Unit, around: str) -> dict[str, Any]:
        decimals = max(written.decimals + written.power, 0)
        return {
            "step": rounding.step,
            "power": written.power,
            "suffix": written.suffix,
            "decimals": decimals,
            "around": around,
        }

    money, outcome = fmt.money(1), fmt.outcome(1)
    # With no margin, the pages have no profit to take a unit from.
    reach = SOME_MOVE * abs(figures.period.spend)
    profit = printed.profit_gain_unit if figures.about.margin else Unit(places(reach))
    margin = {"step": 1e-4, "power": -2, "suffix": "%", "decimals": 1, "around": "1"}
    return {
        "budget": unit(printed.budgets.unit, printed.budgets.unit, money),
        "outcome": unit(printed.estimates_unit, printed.sales_unit, outcome),
        "gain": unit(printed.gain_unit, printed.gain_unit, outcome),
        "profit": unit(profit, profit, money),
        "margin": margin if fmt.is_money else unit(Unit(2), Unit(2), money),
    }


def _most_margin(figures: Figures) -> float:
    period = figures.period
    break_even = abs(period.spend) / (max(period.incremental, LEAST_CREDIT * abs(period.outcome)) or 1)
    return MARGIN_REACH * (figures.about.margin or break_even or 1)


def _model(figures: Figures, curves: dict[str, ResponseCurve]) -> dict[str, Any]:
    about, plan = figures.about, figures.plan
    fixed = [move.proposed for label, move in plan.channels.items() if label not in curves]
    return {
        "locale": (about.locale or "en_US").replace("_", "-"),
        "isClear": figures.period.evidence == "clear",
        "margin": about.margin,
        "usual": plan.usual,
        "fixed": sum(fixed) + sum(plan.set_aside.values()),
        "outcome": plan.outcome,
        "outcomeRange": plan.outcome_interval,
        "within": plan.gain - plan.gain_later,
        "channels": [_channel(curve, plan.channels[label], figures.channels[label]) for label, curve in curves.items()],
    }


def _channel(curve: ResponseCurve, move: Move, channel: ChannelFigures) -> dict[str, Any]:
    return {
        "isClear": channel.evidence == "clear",
        "usual": move.usual,
        "proposed": move.proposed,
        "seen": curve.observed_up_to * SEEN_SLACK,
        "points": curve.amounts.tolist(),
        "bought": curve.outcome.tolist(),
        "within": curve.within.tolist(),
        "byShape": _packed(curve.by_shape, "<f4"),
        "shapes": _packed(curve.drawn_shapes, "<u2"),
        "returns": _packed(curve.drawn_returns, "<f4"),
    }


def _packed(values: Array, dtype: str) -> str:
    return base64.b64encode(np.asarray(values, dtype).tobytes()).decode()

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
from reportgen.brief.brief import Brief, Curve
from reportgen.brief.figures import Figures
from reportgen.brief.plan_records import Move
from reportgen.resources import shipped

MARGIN_REACH = 3  # times the stated margin or the break-even one, where a margin is money per unit
LEAST_CREDIT = 0.02  # of the outcome, so that the break-even margin has a bound
SEEN_SLACK = 1.001


def _file(name: str) -> str:
    return (shipped("templates") / "what_if" / name).read_text("utf-8")


SCRIPT = _file("script.js")
SCRIPT_HASH = f"sha256-{base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()}"  # quote it in the policy


@cache
def _template() -> Template:
    return Environment(autoescape=True, undefined=StrictUndefined).from_string(_file("section.html"))


def what_if_section(brief: Brief) -> Markup:
    """It stays hidden unless its script runs. Empty if no channel has a return of its own."""
    figures, curves = brief.figures, brief.detail.curves
    if not curves:
        return Markup("")
    about, plan = figures.about, figures.plan
    is_money = about.unit == "money"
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
            model=json.dumps(_model(figures, curves), separators=(",", ":")),
            sliders=sliders,
            label=plan.label,
            noun="sales" if is_money else about.unit or about.outcome,
            is_money=is_money,
            most_margin=1 if is_money else _most_margin(figures),
            has_fixed=bool(plan.set_aside) or len(curves) < len(plan.channels),
            style=Markup(_file("style.css")),
            script=Markup(SCRIPT),
        )
    )


def _most_margin(figures: Figures) -> float:
    period = figures.period
    break_even = abs(period.spend) / (max(period.incremental, LEAST_CREDIT * abs(period.outcome)) or 1)
    return MARGIN_REACH * (figures.about.margin or break_even or 1)


def _model(figures: Figures, curves: dict[str, Curve]) -> dict[str, Any]:
    about, plan = figures.about, figures.plan
    fixed = [move.proposed for label, move in plan.channels.items() if label not in curves]
    return {
        "locale": (about.locale or "en_US").replace("_", "-"),
        "currency": about.currency,
        "isMoney": about.unit == "money",
        "isClear": figures.period.evidence == "clear",
        "margin": about.margin,
        "usual": plan.usual,
        "fixed": sum(fixed) + sum(plan.set_aside.values()),
        "outcome": plan.outcome,
        "outcomeRange": plan.outcome_interval,
        "within": plan.gain - plan.gain_later,
        "channels": [_channel(curve, plan.channels[label]) for label, curve in curves.items()],
    }


def _channel(curve: Curve, move: Move) -> dict[str, Any]:
    return {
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

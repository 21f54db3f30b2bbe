"""This module words the HTML's sliders, and gives each channel's amounts, limits and range of experience."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Interval
from reportgen.document.context import Context, capitalised
from reportgen.formats import listing
from reportgen.schema.brief import Detail
from reportgen.wording import entry

NEAR = 0.1  # an amount within this share of one that was spent still counts as inside experience


@dataclass(frozen=True)
class Slider:
    label: str
    evidence: str
    amounts: str
    box_label: str
    most: float | None  # None for a channel with no response curve, which gets no slider
    marks: dict[str, float]  # positions along the slider, from 0 to 1


def slider_words(context: Context) -> dict[str, str]:
    """Return the sentences by key. Those that the script completes keep their placeholders."""
    case = "what_if.coming" if context.figures.plan.label else "what_if.same"
    own = {key: context.words(case)(key, planned=context.planned_name) for key in entry(case)}
    keys = (key for key, sentence in entry("what_if").items() if isinstance(sentence, str))
    shared = {key: context.words("what_if")(key, usual=own["usual"]) for key in keys}
    margin = context.words("what_if.margins")("money" if context.fmt.is_money else "each")
    return shared | own | {"margin": margin, "range": entry("common.range")}


def set_aside_label(context: Context) -> str | None:
    amounts = context.figures.plan.set_aside
    if not amounts:
        return None
    total = context.printed.money(sum(amounts.values()))
    return context.words("what_if.slider")("set_aside", amount=total, names=listing(amounts))


def make_slider(context: Context, detail: Detail, label: str, usual_word: str) -> Slider:
    say = context.words("what_if.slider")
    printed = context.printed
    move = context.figures.plan.channels[label]
    usual, proposed = printed.usual_of(label), printed.proposed_of(label)
    amounts = say("amounts", Usual=capitalised(usual_word), usual_amount=usual, proposed=proposed)
    evidence = say(context.figures.channels[label].evidence)
    if label not in detail.curves:
        return Slider(label, evidence, say("fixed", amounts=amounts), "", None, {})
    limits = {"low": printed.money(move.low), "high": printed.money(move.high)}
    amounts = say("locked" if move.low == move.high else "limits", amounts=amounts, **limits)
    most = float(detail.curves[label].amounts[-1])
    seen_from, seen_to = experience(context, detail, label)
    places = {"usual": move.usual or 0.0, "proposed": move.proposed, "seen-from": seen_from, "seen-to": seen_to}
    marks = {name: round(min(amount / most, 1), 4) for name, amount in places.items()}
    return Slider(label, evidence, amounts, say("box", channel=label), most, marks)


def experience(context: Context, detail: Detail, label: str) -> Interval:
    """Return the least and the most that a channel has a record of spending, over the planned period's length.

    The record is every run of that many rows. A history of under two such runs can only be judged row by row.
    """
    figures = context.figures
    channel, move = figures.channels[label], figures.plan.channels[label]
    rows = max(figures.forecast.rows if figures.forecast and figures.plan.label else figures.period.rows, 1)
    spend = detail.spend[label][detail.fitted]
    least, most = channel.lowest_spend * rows, detail.curves[label].observed_up_to
    if len(spend) >= 2 * rows:
        totals = np.convolve(spend, np.ones(rows), "valid")
        least = (1 - NEAR) * totals.min()
        most = min(most, (1 + NEAR) * totals.max())
    if not channel.never_near_zero:  # it has been switched off before, so the data speaks for any smaller amount
        least = 0.0
    # The pages mark a proposal that is beyond the data. The slider must agree with them.
    accepted = [move.usual or 0.0, *([] if move.beyond_observed else [move.proposed])]
    return float(min(least, *accepted)), float(max(most, *accepted))

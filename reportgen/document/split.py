"""This module splits the period's outcome into base and each channel's incremental part, for page 1's chart."""

from reportgen.document.blocks import Beside, Block, Figure, Paragraph
from reportgen.document.chart_specs import Bar, Waterfall, described
from reportgen.document.claims import exceeds_claims
from reportgen.document.context import Context
from reportgen.document.palette import BASE, ORGANIC, SEVERAL, UNEXPLAINED

MOST_BARS = 7
MOST_ORGANIC = 3
HEIGHT = 92
PITCHES = (10, 17)


def largest(sizes: dict[str, float], most: int) -> list[str]:
    """Return the names that get a bar in a chart of `most` bars. If not all fit, one bar is left for the rest."""
    ranked = sorted(sizes, key=lambda name: -sizes[name])
    return ranked if len(ranked) <= most else ranked[: most - 1]


def channel_bars(context: Context, amounts: dict[str, float], signed: bool = False) -> list[Bar]:
    """Return a bar for each channel that has an estimate. If there are many, the smallest share one."""
    names = [effect.name for effect in context.printed.effects if effect.has_estimate]
    kept = largest({name: abs(amounts[name]) for name in names}, MOST_BARS)
    bars = [bar(context, name, amounts[name], context.colour(name), signed) for name in names if name in kept]
    if rest := [name for name in names if name not in kept]:
        others = context.common("others", count=len(rest))
        bars.append(bar(context, others, sum(amounts[name] for name in rest), SEVERAL, signed))
    return bars


def bar(context: Context, name: str, value: float, colour: str, signed: bool = False) -> Bar:
    return Bar(name, value, context.printed.amount(value, signed), colour)


def with_the_rest(context: Context, bars: list[Bar], total: float, signed: bool = False) -> tuple[Bar, ...]:
    """Add a bar for what is unexplained, the rounding, and the unclear channels, whose estimates are not shown."""
    key = "unclear_rest" if context.has_clear_channel else "marketing_rest"
    name = context.words("decision.split")(key if context.printed.has_unclear else "rest")
    return (*bars, bar(context, name, total - sum(each.value for each in bars), UNEXPLAINED, signed))


def _base_bars(context: Context) -> list[Bar]:
    """Return the bar for base, less any unpaid activity that is clear enough to have a bar of its own."""
    say = context.words("decision.split")
    printed = context.printed
    lines = context.figures.organic.items()
    clear = {name: printed.rounded(line.incremental) for name, line in lines if line and line.evidence == "clear"}
    shown = sorted(clear, key=lambda name: -clear[name])[:MOST_ORGANIC]
    bars = [bar(context, say("organic", name=name), clear[name], ORGANIC) for name in shown]
    rest = printed.base_value - sum(each.value for each in bars)
    return [bar(context, say("other_base" if bars else "base"), rest, BASE), *bars]


def split_figure(context: Context) -> Figure | None:
    say = context.words("decision.split")
    period = context.figures.period
    printed = context.printed
    if period.base_share is None:
        return None
    outcome = printed.sales_unit.round(period.outcome)
    if context.is_clear:
        bars = channel_bars(context, printed.bought)
        steps = with_the_rest(context, [*_base_bars(context), *bars], outcome)
        if not bars:  # marketing is clear as a whole, though no channel is clear alone
            together = bar(context, say("together"), sum(printed.bought.values()), SEVERAL)
            steps = (*steps[:-1], together, bar(context, say("rest"), steps[-1].value - together.value, UNEXPLAINED))
    else:
        most = min(printed.rounded(period.incremental_interval[1]), outcome)
        steps = bar(context, say("least_base"), outcome - most, BASE), bar(context, say("most"), most, UNEXPLAINED)
    total = bar(context, say("actual"), outcome, context.figures.about.colour)
    chart = Waterfall(steps, total, min(max(HEIGHT / (len(steps) + 1), PITCHES[0]), PITCHES[1]))
    caption = say("caption" if context.is_clear else "caption_unclear")
    return Figure(caption, say("alt", total=total.text, parts=described(steps)), chart)


def _fact(context: Context) -> Paragraph:
    say = context.words("decision.split")
    period = context.figures.period
    if not context.is_clear:
        text = say("unclear_assumed" if context.figures.assumptions else "unclear")
        return Paragraph(text, "fact")
    assert period.base_share_interval
    low, high = map(context.fmt.percent, period.base_share_interval)
    key = "claimed" if context.figures.about.outcome_is_claimed else "anyway"
    sentences = [say(key, low=low, high=high)]
    if exceeds_claims(context):
        sentences.append(say("above_claims"))
    elif context.is_base_unusually_low and key == "anyway":
        sentences.append(say("low_base"))
    return Paragraph(" ".join(sentences), "fact", context.fmt.percent(period.base_share))


def overview(context: Context) -> Block:
    """Return the split chart beside what it means, or a paragraph that says why there is no chart."""
    period = context.figures.period
    if figure := split_figure(context):
        return Beside(((figure,), (_fact(context),)), (0.65, 0.35))
    reason = "unmeasured" if period.return_ is None else "negative" if period.base < 0 else "senseless"
    outcome = context.fmt.quantity(context.printed.outcome)
    return Paragraph(context.words("decision.withheld")(reason, outcome=outcome), "notice")

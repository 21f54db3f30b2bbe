"""The three caveats, each with this data's figures."""

from reportgen.document.blocks import Topic, paragraph
from reportgen.document.context import Context
from reportgen.formats import listing

MOST_MARGINS = 6
LONGEST_MARGINS = 150  # letters
LONGEST_NAMES = 70


def caveats(context: Context) -> tuple[Topic, ...]:
    say = context.words("caveats")
    return (
        Topic.of("profit", say("profit.heading"), paragraph(*_profit(context), *_margins(context))),
        Topic.of("bend", say("bend.heading"), paragraph(*_bend(context))),
        Topic.of("base", say("base.heading"), paragraph(*_base(context))),
    )


def _few(context: Context, labels: list[str], joiner: str = "and") -> str:
    """Their names, or their number where the names would crowd the page."""
    names = listing(labels, 3, joiner)
    return (
        names if len(labels) == 1 or len(names) <= LONGEST_NAMES else context.common("count.channel", count=len(labels))
    )


def _profit(context: Context) -> list[str]:
    say = context.words("caveats.profit")
    figures = context.figures
    fmt = context.fmt
    printed = context.printed
    margin = figures.about.margin
    if not margin:
        return [say("no_margin")]
    if fmt.is_money:
        stated = context.common("margin.share", margin=fmt.stated_percent(margin))
    else:
        stated = context.common("margin.each", margin=context.per_unit(fmt.exact(margin)))
    if not context.is_clear:
        needed = fmt.quantity(fmt.estimate(figures.period.spend / margin, "outcome"))
        return [say("unclear", margin=stated, needed=needed, spend=printed.spend)]
    if figures.period.profit_interval is None:
        return []
    sentences = [
        say("total", margin=stated, profit=printed.profit, range=printed.profit_range(figures.period.profit_interval))
    ]
    losing = [each.name for each in printed.effects if each.has_estimate and (each.figures.profit or 0) < 0]
    if losing:
        sentences.append(say("losing", count=len(losing), names=_few(context, losing)))
    return sentences


def _margins(context: Context) -> list[str]:
    say = context.words("caveats.profit")
    printed = context.printed
    margins = {
        label: channel.break_even_margin
        for label, channel in context.figures.channels.items()
        if channel.evidence == "clear" and channel.break_even_margin
    }
    if not margins:
        return [say("no_break_even")]
    ranked = sorted(margins, key=margins.__getitem__)
    each = [say("margin_for", name=label, margin=printed.margin(margins[label])) for label in ranked]
    unit = "share" if context.fmt.is_money else "per_unit"
    if len(each) <= MOST_MARGINS and len(listing(each, MOST_MARGINS)) <= LONGEST_MARGINS:
        return [say(f"needs.{unit}", margins=listing(each, MOST_MARGINS))]
    return [say(f"between.{unit}", low=printed.margin(margins[ranked[0]]), high=printed.margin(margins[ranked[-1]]))]


def _bend(context: Context) -> list[str]:
    say = context.words("caveats.bend")
    figures = context.figures
    fmt = context.fmt
    tested = {label: channel.bend for label, channel in figures.channels.items() if channel.bend}
    bent = [label for label, bend in tested.items() if bend.found]
    bent.sort(key=lambda label: (tested[label].flattens, figures.channels[label].spend), reverse=True)
    if bent:
        bend = tested[bent[0]]
        excess = fmt.quantity(fmt.estimate(abs(bend.line_excess), "outcome"))
        above = fmt.estimate(bend.above, "money")
        sentences = [say("flattens" if bend.flattens else "steepens", name=bent[0], above=above, excess=excess)]
        if bent[1:]:
            sentences.append(say("too", count=len(bent) - 1, names=_few(context, bent[1:])))
        elif len(tested) > 1:
            sentences.append(say("no_other", count=len(tested) - 1))
    elif tested:
        most = fmt.estimate(max(figures.channels[label].highest_spend for label in tested), "money")
        sentences = [say("none_found", names=_few(context, list(tested), "or"), most=most)]
    else:
        sentences = [say("untested", counted=context.rows(figures.rows.used))]
    return [*sentences, say("curves" if "bends" in figures.model.allowed_for else "lines")]


def _base(context: Context) -> list[str]:
    say = context.words("caveats.base")
    figures = context.figures
    is_known = context.is_clear and figures.period.base_share is not None
    always_on = [label for label, channel in figures.channels.items() if channel.never_near_zero]
    return [
        say("holds_amount", base=context.fmt.quantity(context.printed.base)) if is_known else say("holds"),
        say("extrapolated", names=_few(context, always_on)) if always_on else say("fades"),
    ]

"""This module words the three caveats, each with this brief's own figures."""

from reportgen.document.blocks import Topic, paragraph
from reportgen.document.context import Context


def caveats(context: Context) -> tuple[Topic, ...]:
    say = context.words("caveats")
    # Units are sales, but leads and sign-ups are not.
    heading = "heading_counted" if context.fmt.is_counted and context.fmt.noun != "units" else "heading"
    return (
        Topic.of("profit", say(f"profit.{heading}"), paragraph(*_profit(context))),
        Topic.of("bend", say("bend.heading"), paragraph(*_bend(context))),
        Topic.of("base", say(f"base.{heading}"), paragraph(*_base(context))),
    )


def _profit(context: Context) -> list[str]:
    say = context.words("caveats.profit")
    figures = context.figures
    fmt = context.fmt
    printed = context.printed
    margin = figures.about.margin
    if not margin:
        return [say("no_margin")]
    stated = fmt.stated_percent(margin) if fmt.is_money else fmt.exact(margin)
    needs = say("needs", margin=stated, rate=printed.rate(figures.about.break_even_return))
    if not figures.period.spend:
        return [needs]
    if figures.about.outcome_is_claimed:
        reach = printed.profit_range(figures.period.profit_interval) if context.is_clear else ""
        return [needs, say("whole", range=reach) if reach else say("claimed")]
    if not context.is_clear or figures.period.profit_interval is None:
        return [needs, say("unclear")]
    if not context.has_clear_channel:
        return [needs, say("whole", range=printed.profit_range(figures.period.profit_interval))]
    is_loss = sum(printed.profits.values()) < 0
    amount = printed.profit_of(abs(sum(printed.profits.values())))
    reach = printed.profit_range(figures.period.profit_interval)
    sentences = [say("loss" if is_loss else "total", margin=stated, amount=amount, range=reach)]
    low, high = figures.period.profit_interval
    if low < 0 < high:
        sentences.append(say("maybe_profit" if is_loss else "maybe_loss"))
    losing = [each.name for each in printed.effects if each.has_estimate and (each.figures.profit or 0) < 0]
    if losing and len(printed.effects) > 1:
        sentences.append(say("losing", names=context.few(losing)))
    return sentences


def _bend(context: Context) -> list[str]:
    say = context.words("caveats.bend")
    figures = context.figures
    checked = {label: channel.bend for label, channel in figures.channels.items() if channel.bend}
    flattening = [label for label, bend in checked.items() if bend.found and bend.flattens]
    steepening = [label for label, bend in checked.items() if bend.found and not bend.flattens]
    has_curves = "bends" in figures.model.allowed_for
    if not flattening and context.rising_returns:
        return [say("why"), say("rising", names=context.few(context.rising_returns))]
    if checked and has_curves and not flattening and not steepening:
        return [say("why"), say("none_found")]
    if flattening:
        finding = say("flattens", names=context.few(flattening))
    elif steepening:
        finding = say("steepens", names=context.few(steepening))
    else:
        finding = say("none_found_lines" if checked else "untested")
    return [say("why"), finding, say("curves" if has_curves else "lines")]


def _base(context: Context) -> list[str]:
    say = context.words("caveats.base")
    if context.figures.about.outcome_is_claimed:
        return [say("claimed")]
    untested = {label: each for label, each in context.figures.channels.items() if not each.tested}
    always_on = [label for label, each in untested.items() if each.never_near_zero and each.evidence != "none"]
    return [say("holds"), say("extrapolated", names=context.few(always_on)) if always_on else say("fades")]

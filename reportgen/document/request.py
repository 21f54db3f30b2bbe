"""The request: what is asked for, against what, and what it should bring."""

from reportgen.document.blocks import Paragraph, paragraph
from reportgen.document.context import Context
from reportgen.formats import counted, listing
from reportgen.schema.figures import Figures

LONGEST_NAMES = 44
SURE = 0.95
MOST_WARNINGS = 4
MOST_TIES = 8


def headline(figures: Figures) -> str:
    return request(Context(figures))


def request(context: Context) -> str:
    say = context.words("decision.request")
    printed = context.printed
    budgets = printed.budgets
    usual = sum(budgets.usual.values())
    direction = "keep" if printed.requested == printed.usual else "raise" if budgets.requested > usual else "cut"
    budget = say(
        f"{direction}.{'dated' if context.planned_name else 'undated'}",
        planned=context.planned_name,
        usual=printed.usual,
        requested=printed.requested,
    )
    raised = _named(context, "raise")
    cut = _named(context, "cut")
    if budgets.set_aside:
        aside = printed.money(sum(budgets.set_aside.values()))
        key = "with_aside_and_shift" if raised and cut else "with_aside"
        return say(key, budget=budget, amount=aside, names=listing(budgets.set_aside, 2), raised=raised, cut=cut)
    if not (raised and cut):
        return say("as_it_is" if direction == "keep" and len(budgets.usual) > 1 else "alone", budget=budget)
    moved = printed.money(sum(max(budgets.change(label), 0) for label in budgets.usual))
    return say("move" if direction == "keep" else "shift", budget=budget, moved=moved, raised=raised, cut=cut)


def _named(context: Context, action: str) -> str:
    """As many names as leave the sentence short, the largest move first."""
    labels = [label for label, channel in context.figures.channels.items() if channel.action == action]
    labels.sort(key=lambda label: -abs(context.printed.budgets.change(label)))
    for names in (listing(labels, 3), listing(labels, 2)):
        if len(names) <= LONGEST_NAMES:
            return names
    return counted(len(labels), "channel")


def lede(context: Context) -> Paragraph | None:
    say = context.words("decision.lede")
    plan = context.figures.plan
    printed = context.printed
    moves = plan.chance is not None
    unspent = say("unspent", unspent=printed.money(printed.budgets.unspent), total=printed.money(plan.total))
    return paragraph(
        _promise(context) if moves else None,
        _chance(context),
        _why_hold(context) if plan.hold_reason or not moves else None,
        unspent if plan.unspent else None,
        usual_basis(context) if context.planned_name else None,
        role="lede",
    )


def _promise(context: Context) -> str:
    say = context.words("decision.lede")
    plan = context.figures.plan
    printed = context.printed
    if not context.has_estimate(plan):
        return say("could", range=printed.gain_range(plan))
    gain = context.fmt.quantity(printed.gain(abs(plan.gain), signed=False))
    sales = say("adds" if plan.gain >= 0 else "loses", gain=gain, range=printed.gain_range(plan))
    if plan.profit_gain is None:
        return sales
    return f"{sales} {say('profit', gain=printed.profit_gain(plan.profit_gain), range=printed.profit_gain_range(plan))}"


def _chance(context: Context) -> str | None:
    say = context.words("decision.lede")
    plan = context.figures.plan
    if plan.chance is None or not context.has_estimate(plan) or context.printed.placed != context.printed.usual:
        return None
    if plan.chance > SURE and plan.gain_interval[0] > 0:
        return say("chance_over", chance=context.fmt.percent(SURE))
    return say("chance_about", chance=context.fmt.percent(round(min(plan.chance, SURE), 2)))


def _why_hold(context: Context) -> str:
    reason = "only_channel" if len(context.figures.channels) == 1 else context.figures.plan.hold_reason or "no_better"
    return context.words("decision.hold")(reason)


def usual_basis(context: Context) -> str:
    basis = context.figures.plan.usual_basis if context.planned_name else None
    return context.words("decision.usual")(basis or "same")


def notices(context: Context) -> Paragraph | None:
    """What must be read before the request is approved."""
    say = context.words("decision.notice")
    figures = context.figures
    differences = [
        say(
            tie.status,
            name=tie.channel or context.fmt.noun,
            difference=context.fmt.exact(abs(tie.difference), "money" if tie.channel else "outcome"),
        )
        for tie in figures.tie_out
        if tie.status != "agrees"
    ]
    warnings = [each for each in figures.findings if each.severity == "warning" and each.code != "ledger_mismatch"]
    warnings.sort(key=lambda each: each.code != "unclaimed_spend")  # missing money is never among the "more"
    titles = list(dict.fromkeys(each.title for each in warnings))
    text = " ".join(
        say(key, items=say("and_more", items="; ".join(items[:most])) if items[most:] else "; ".join(items))
        for key, items, most in (("ledger", differences, MOST_TIES), ("warnings", titles, MOST_WARNINGS))
        if items
    )
    return Paragraph(text, "notice", say("lead")) if text else None

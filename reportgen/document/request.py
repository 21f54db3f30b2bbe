"""This module words the request: how much is asked for, against what, and what must be read before it is approved."""

from reportgen.document import progress
from reportgen.document.blocks import Paragraph, paragraph
from reportgen.document.channel_rows import last_year
from reportgen.document.claims import short_on_claims
from reportgen.document.context import Context
from reportgen.document.forecast import gap_to_target
from reportgen.formats import direction, listing
from reportgen.schema.budget import Against, UnequalWeeks
from reportgen.schema.figures import Figures

MOST_WARNINGS = 4
MOST_TIES = 8
LARGE_CHANGE = 0.1


def headline(figures: Figures) -> str:
    context = Context(figures)
    return progress.outlook(context, figures.pacing) if figures.pacing else request(context)


def _comparisons(context: Context) -> list[str]:
    """Return a phrase for the request against the last period's spend, last year's, and the approved budget."""
    asked = context.figures.request
    if not asked:
        return []
    others: dict[str, Against | None] = {
        "last_period": asked.total.last_period,
        "year_before": asked.total.year_before,
        "approved": asked.total.approved,
    }
    return [
        context.changed(f"decision.against.{key}", other.share, then=last_year(context))
        for key, other in others.items()
        if other and other.share is not None
    ]


def request(context: Context) -> str:
    say = context.words("decision.request")
    requested = context.printed.requested
    if context.figures.plan.smaller_earns_more:
        return say("too_large", requested=requested)
    asked = context.figures.request
    if asked and asked.weeks:
        length = context.rows(asked.weeks.planned)
        key = "decision.request.per_week"
        return context.changed(key, asked.weeks.change_per_week, requested=requested, length=length)
    if asked and asked.total.last_period and asked.total.last_period.share is not None:
        return context.changed("decision.request.last_period", asked.total.last_period.share, requested=requested)
    against = _comparisons(context)
    return say("against", requested=requested, against=against[0]) if against else say("alone", requested=requested)


def lede(context: Context) -> Paragraph | None:
    """Return the comparisons that the heading leaves out, and where the total came from."""
    say = context.words("decision.lede")
    plan = context.figures.plan
    printed = context.printed
    budgets = printed.budgets
    weeks = context.figures.request.weeks if context.figures.request else None
    against = _comparisons(context)[0 if plan.smaller_earns_more or weeks else 1 :]
    aside = printed.money(sum(budgets.set_aside.values()))
    return paragraph(
        say("in_total" if weeks else "against", against=listing(against)) if against else None,
        _lengths(context, weeks) if weeks else None,
        _basis(context),
        _driver(context),
        _short_of_target(context),
        say("usual", usual=printed.usual) if not _comparisons(context) and printed.requested != printed.usual else None,
        say("set_aside", amount=aside, names=listing(budgets.set_aside, 3)) if budgets.set_aside else None,
        say("unspent", unspent=printed.money(budgets.unspent), total=printed.money(plan.total))
        if plan.unspent
        else None,
        role="lede",
    )


def _lengths(context: Context, weeks: UnequalWeeks) -> str:
    """Return a sentence that the request covers more or fewer weeks than the periods that it is compared with."""
    key = "longer_than_both" if weeks.year_before == weeks.last_period else "longer"
    lengths = {"planned_length": context.rows(weeks.planned), "length": context.rows(weeks.last_period)}
    return context.words("decision.lede")(key, **lengths)


def _short_of_target(context: Context) -> str | None:
    found = gap_to_target(context)
    if not found or direction(found[1]) != "down":
        return None
    target, gap = found
    say = context.words("decision.lede")
    return say("short_of_target", share=context.fmt.percent(-gap), target=context.printed.amount(target))


def _driver(context: Context) -> str | None:
    """Return the channel whose usual spend explains most of a large gap between the request and the last period."""
    figures = context.figures
    budgets = context.printed.budgets
    against = figures.request.total.last_period if figures.request else None
    is_seasonal = figures.plan.total_basis == "usual" and figures.plan.usual_basis == "season"
    if not is_seasonal or not against or abs(against.share or 0) < LARGE_CHANGE or len(budgets.usual) == 1:
        return None
    gaps = {label: (budgets.proposed[label] - budgets.spent[label]) / against.change for label in budgets.usual}
    name = max(gaps, key=gaps.__getitem__)
    if gaps[name] <= 0.5 or (budgets.usual[name] - budgets.spent[name]) / against.change <= 0.5:
        return None
    return context.words("decision.lede")("driver_up" if against.change > 0 else "driver_down", name=name)


def _basis(context: Context) -> str | None:
    say = context.words("decision.basis")
    plan = context.figures.plan
    if plan.goal_status:
        goal = "min_return" if plan.min_return else "profit"
        return say(f"{goal}.{plan.goal_status}", floor=context.return_words(plan.min_return))
    if plan.total_basis == "approved":
        lines = context.figures.request.channels if context.figures.request else {}
        covered = [label for label, line in lines.items() if line.approved]
        is_partial = covered and any(line.amount and not line.approved for line in lines.values())
        return say("partly_approved", names=context.few(covered)) if is_partial else None
    if plan.total_basis == "stated" or context.printed.requested != context.printed.usual:
        return None if plan.total_basis == "usual" else say("stated")
    return say(plan.usual_basis) if plan.usual_basis in ("season", "last_period") else None


def usual_basis(context: Context) -> str:
    basis = context.figures.plan.usual_basis if context.planned_name else None
    return context.words("decision.usual")(basis or "same")


def notices(context: Context) -> Paragraph | None:
    """Return what must be read before approving: differences from the ledger, losses on claims, and warnings."""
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
    warnings.sort(key=lambda each: each.code != "unclaimed_spend")  # missing money is never among those left out
    titles = list(dict.fromkeys(each.title for each in warnings))
    sentences = [say("ledger", items=listing(differences, MOST_TIES))] if differences else []
    if short := short_on_claims(context):
        sentences.append(say("short_on_claims", names=context.few(short)))
        budgets = context.printed.budgets
        raised = [label for label in short if budgets.proposed[label] > budgets.spent[label]]
        if raised and not context.has_clear_channel and not figures.pacing:
            sentences.append(say("rise_unproven", names=context.few(raised)))
    sentences += [say("warning", title=title) for title in titles[:MOST_WARNINGS]]
    if titles:
        sentences.append(say("more" if titles[MOST_WARNINGS:] else "see"))
    return Paragraph(" ".join(sentences), "notice", say("lead")) if sentences else None

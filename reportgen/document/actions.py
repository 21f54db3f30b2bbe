"""This module says what to do next, in at most three lines. The last of them is always the experiment to run."""

from dataclasses import replace

from reportgen.document.blocks import Bullets, Paragraph
from reportgen.document.campaigns import claimed_loss, poorer_campaign, printed_amounts, weakest_campaign
from reportgen.document.context import Context
from reportgen.document.experiments import pause_design, strength_of
from reportgen.document.options import best_budget, scenario, step_of

MOST_ACTIONS = 3


def actions(context: Context, *first: Paragraph | None) -> Bullets | None:
    """Return the most useful actions. A progress report gives its own as `first`, in place of those from the plan."""
    if first:
        advice = [*first, _review(context)]
    else:
        advice = [_spend_less(context), _shift(context), _review(context), _hold(context)]
    experiment = [action for action in [_experiment(context)] if action]
    items = (*[action for action in advice if action][: MOST_ACTIONS - len(experiment)], *experiment)
    return Bullets(items, "actions") if items else None


def action(context: Context, key: str, *more: str | None, **values: object) -> Paragraph:
    say = context.words(f"actions.{key}")
    return Paragraph(" ".join(filter(None, [say("text", **values), *more])), lead=say("lead", **values))


def _spend_less(context: Context) -> Paragraph | None:
    less = scenario(context, "less")
    if not context.figures.plan.smaller_earns_more or not less or not less.result or not less.against_proposal:
        return None
    printed = context.printed
    difference = less.against_proposal
    step = step_of(context, less.result)
    values = {"step": step, "budget": printed.placed_in(less.result), "range": printed.profit_gain_range(difference)}
    split = context.words("actions")("less_split") if len(context.figures.channels) > 1 else None
    if not context.has_estimate(less.result, context.figures.plan):
        return action(context, "less_in_range", split, **values)
    lost = context.fmt.quantity(printed.gain(abs(difference.gain), signed=False))
    profit = printed.profit_gain(difference.profit, signed=False)
    why = context.words("actions")("less_why")
    return action(context, "less", why, split, best_budget(context), lost=lost, profit=profit, **values)


def moved_channels(context: Context) -> tuple[list[str], list[str]]:
    """Return the channels that get more than usual, and those that get less, the largest change first."""
    budgets = context.printed.budgets
    labels = sorted(budgets.usual, key=lambda label: -abs(budgets.change(label)))
    return [each for each in labels if budgets.change(each) > 0], [each for each in labels if budgets.change(each) < 0]


def _shift(context: Context) -> Paragraph | None:
    plan = context.figures.plan
    printed = context.printed
    raised, cut = moved_channels(context)
    is_in_proportion = plan.hold_reason and len(plan.channels) > 1 and not (raised and cut)
    if is_in_proportion or not (raised or cut):
        return None
    added = printed.money(sum(map(printed.budgets.change, raised)))
    taken = printed.money(-sum(map(printed.budgets.change, cut)))
    key = "add" if not cut else "take" if not raised else "move" if added == taken else "shift"
    reason = context.words("actions")("by_limits") if plan.hold_reason and raised and cut else promise(context)
    usual = context.words("actions")("as_spent" if printed.budgets.usual == printed.budgets.spent else "as_usual")
    values = {"usual": usual, "added": added, "taken": taken, "raised": context.few(raised), "cut": context.few(cut)}
    unusual = [label for label in raised if label in context.rising_returns]
    caution = context.words("actions")("unusual", names=context.few(unusual)) if unusual else None
    advice = action(context, key, reason, caution, _against_last_period(context, raised, cut), **values)
    if plan.smaller_earns_more and raised and cut:  # the first action has advised another total
        return replace(advice, lead=context.words("actions")("if_in_full"))
    return advice


def _against_last_period(context: Context, raised: list[str], cut: list[str]) -> str | None:
    """Return a sentence on the channels that move one way from usual spend, and the other from what they last spent."""
    say = context.words("actions")
    budgets = context.printed.budgets
    if not context.figures.request or not context.figures.request.total.last_period:
        return None
    if rising := [label for label in cut if budgets.proposed[label] > budgets.spent[label]]:
        return say("still_more", names=context.few(rising))
    falling = [label for label in raised if budgets.proposed[label] < budgets.spent[label]]
    return say("still_less", names=context.few(falling)) if falling else None


def promise(context: Context, wording: str = "actions.promise") -> str | None:
    """Return what the proposal should bring, compared with usual spend."""
    say = context.words(wording)
    plan = context.figures.plan
    printed = context.printed
    if context.moves_unmeasured(plan):
        return None
    if not context.has_estimate(plan):
        return say("range", range=printed.gain_range(plan))
    gain = context.fmt.quantity(printed.gain(abs(plan.gain), signed=False))
    reach = printed.gain_range(plan, signed=plan.gain_interval[0] < 0)
    return say("adds" if plan.gain >= 0 else "loses", gain=gain, range=reach)


def why_hold(context: Context) -> str:
    reason = "only_channel" if len(context.figures.channels) == 1 else context.figures.plan.hold_reason or "no_better"
    return context.words("actions.why_hold")(reason)


def _hold(context: Context) -> Paragraph | None:
    if _shift(context) or len(context.figures.channels) == 1:
        return None
    return action(context, "hold", reason=why_hold(context))


def _review(context: Context) -> Paragraph | None:
    campaign = weakest_campaign(context)
    if not campaign:
        return None
    about = context.figures.about
    key = campaign.channel, campaign.name
    spend = context.printed.money(printed_amounts(context, "spend")[key])
    values = {"name": campaign.name, "channel": campaign.channel, "spend": spend}
    if context.fmt.is_money:
        values["claimed"] = context.fmt.outcome(printed_amounts(context, "reported")[key])
        if not about.margin:
            return action(context, "review", **values)
        loss = context.fmt.estimate(claimed_loss(context, campaign), "money")
        margin = context.fmt.stated_percent(about.margin)
        return action(context, "review_margin", _also_review(context), margin=margin, loss=loss, **values)
    if campaign.now.cost_per_conversion is None:
        return action(context, "review_empty", **values)
    cost = context.fmt.price(campaign.now.cost_per_conversion)
    return action(context, "review_cost", cost=cost, margin=context.fmt.exact(about.margin), **values)


def _also_review(context: Context) -> str | None:
    campaign = poorer_campaign(context)
    if not campaign:
        return None
    rate = context.printed.rate(campaign.now.reported_return)
    return context.words("actions")("lower_roas", name=campaign.name, rate=rate)


def _experiment(context: Context) -> Paragraph | None:
    """Return the best experiment there is, with its cost and the smallest return that it could detect."""
    say = context.words("actions")
    experiment = context.figures.next_test
    if not experiment:
        name = context.figures.plan.channel_to_test
        return action(context, "test_undated", name=name) if name and not context.figures.about.grain else None
    strength = strength_of(context, experiment)
    effect = context.return_words(experiment.smallest_return)
    loss = -experiment.profit_interval[0] if experiment.profit_interval else 0
    if experiment.profit_interval and loss > 0:
        cost = say("cost_in_profit", amount=context.fmt.estimate(loss, "money"))
    else:
        cost = context.fmt.quantity(context.fmt.estimate(experiment.at_stake_interval[1], "outcome"))
    key = "later_test" if context.figures.pacing else "test"
    if strength == "futile":
        key = "futile_test" if experiment.regions else "futile_national_test"
    return action(
        context,
        key,
        say(f"detects.{strength}", effect=effect) if experiment.smallest_return else None,
        None if experiment.affordable else say("costly"),
        None if experiment.regions or strength == "futile" else say("needs_regions"),
        name=experiment.channel,
        design=pause_design(context, experiment, most_regions=3),
        cost=cost,
    )

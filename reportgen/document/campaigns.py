"""This module lists the campaigns that took the most money and those whose spend moved most."""

from reportgen.document.blocks import Cell, Column, Field, Topic, paragraph, table_of, with_total
from reportgen.document.context import Context
from reportgen.document.results import comparisons
from reportgen.document.rounding import apportion
from reportgen.schema.scorecard import CampaignScore, ChannelScore

LARGEST = 8
MOVERS = 4
IN_PROGRESS = (4, 2)  # the largest and the movers that a progress report has room for
WORTH_A_REVIEW = 0.03  # of all spend


def weakest_campaign(context: Context) -> CampaignScore | None:
    """Return the sizeable campaign that does worst, if it loses money even on its platform's own figures."""
    margin = context.figures.about.margin
    sizeable = [each for each in context.figures.campaigns if (each.now.share or 0) >= WORTH_A_REVIEW]
    if len(sizeable) < 2:
        return None
    if context.fmt.is_money:
        paybacks = [(each.now.reported_return, margin or 1, each) for each in sizeable]
    elif context.fmt.is_counted and margin:
        counted = [each for each in sizeable if each.now.conversions is not None]
        paybacks = [((each.now.conversions or 0) / each.now.spend, margin, each) for each in counted]
    else:
        return None
    losing = [(rate, each) for rate, worth, each in paybacks if rate is not None and rate * worth < 1]
    return min(losing, key=lambda pair: pair[0])[1] if losing else None


def printed_spend(context: Context, period: str = "now") -> dict[tuple[str, str], float]:
    """Return each campaign's spend `now` or `before`, by channel and name, rounded to add up to its channel's."""
    scorecard = context.figures.scorecard
    budgets = context.printed.budgets
    assert scorecard

    def spend(score: ChannelScore | CampaignScore) -> float:
        return activity.spend if (activity := getattr(score, period)) else 0

    rounded: dict[tuple[str, str], float] = {}
    by_channel = budgets.parts({label: spend(score) for label, score in scorecard.channels.items()})
    for label, total in by_channel.items():
        own = {(label, each.name): spend(each) for each in context.figures.campaigns if each.channel == label}
        is_whole = abs(sum(own.values()) - total) <= budgets.unit.step
        if own:
            parts = apportion(list(own.values()), total if is_whole else sum(own.values()), budgets.unit)
            rounded.update(zip(own, parts, strict=True))
    return rounded


def _difference(campaign: CampaignScore) -> float:
    return campaign.since_before.spend_difference if campaign.since_before else 0


def _shown(context: Context) -> list[CampaignScore]:
    campaigns = context.figures.campaigns
    largest, moving = IN_PROGRESS if context.figures.pacing else (LARGEST, MOVERS)
    if len(campaigns) <= largest + moving:
        return list(campaigns)
    movers = sorted(filter(_difference, campaigns), key=lambda each: -abs(_difference(each)))[:moving]
    wanted = [*campaigns[:largest], *movers, weakest_campaign(context)]
    return [each for each in campaigns if each in wanted]


def campaigns_topic(context: Context) -> Topic | None:
    say = context.words("scorecard.campaigns")
    campaigns = context.figures.campaigns
    if not campaigns:
        return None
    shown = _shown(context)
    others = len(campaigns) - len(shown)
    keys = [(each.channel, each.name) for each in shown]
    blanks = [""] * (1 + bool(others))

    def with_the_rest(amounts: dict[tuple[str, str], float], signed: bool = False) -> list[str]:
        """Write the amounts of the campaigns that are shown, then the sum of any others, and then the total."""
        own = [amounts[key] for key in keys]
        total = sum(amounts.values())
        return [context.printed.money(each, signed) for each in (*own, *[total - sum(own)] * bool(others), total)]

    names: list[Cell | str] = [Cell(each.name, colour=context.colour(each.channel)) for each in shown]
    names += [*[say("others", count=others)] * bool(others), context.common("total")]
    now = printed_spend(context)
    columns: list[Column] = [(Field(say("campaign")), names)]
    if len(context.figures.channels) > 1:
        columns.append((Field(context.common("channel"), "words"), [*(each.channel for each in shown), *blanks]))
    columns.append((Field(say("spend"), basis="measured"), with_the_rest(now)))
    if earlier := [each for each in comparisons(context) if each.key == "before"]:
        changes = {key: now[key] - before for key, before in printed_spend(context, "before").items()}
        title = say("change", then=earlier[0].period.label)
        columns.append((Field(title, basis="measured"), with_the_rest(changes, signed=True)))
    columns += [(field, [*cells, *blanks]) for field, cells in _claimed(context, shown)]
    covered = {each.channel for each in campaigns}
    without = [label for label, spent in context.printed.budgets.spent.items() if spent and label not in covered]
    foot = paragraph(
        say("chosen") if others else None,
        say("without", names=context.few(without, "or")) if without else None,
        role="foot",
    )
    table = table_of(columns, with_total(len(names) - 1), "dense")
    return Topic.of("campaigns", _heading(context, context.printed.money(now[keys[0]])), table, foot)


def _claimed(context: Context, shown: list[CampaignScore]) -> list[Column]:
    say = context.words("scorecard.campaigns")
    fmt = context.fmt
    unit = fmt.price_unit(each.now.cost_per_conversion for each in shown)
    cells = {
        say("conversions"): [fmt.number(each.now.conversions) for each in shown],
        say("cpa"): [fmt.price(each.now.cost_per_conversion, unit) for each in shown],
        say("claimed"): [fmt.outcome(each.now.reported) for each in shown],
        context.common("platform_roas"): [context.printed.rate(each.now.reported_return) for each in shown],
    }
    return [(Field(title, basis="claimed"), column) for title, column in cells.items()]


def _heading(context: Context, largest_spend: str) -> str:
    say = context.words("scorecard.campaigns")
    largest = context.figures.campaigns[0]
    mover = max(context.figures.campaigns, key=lambda each: abs(_difference(each)))
    if mover is largest or not _difference(mover):
        return say("heading", name=largest.name, spend=largest_spend)
    key = "heading_rose" if _difference(mover) > 0 else "heading_fell"
    return say(key, name=largest.name, spend=largest_spend, mover=mover.name)

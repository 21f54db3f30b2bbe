"""This module lists the campaigns that took the most money and those whose spend moved most."""

from collections.abc import Callable
from functools import partial

from reportgen.document.blocks import Cell, Column, Field, Topic, paragraph, table_of, with_total
from reportgen.document.context import Context
from reportgen.document.results import comparisons
from reportgen.document.rounding import apportion
from reportgen.formats import Unit
from reportgen.schema.scorecard import CampaignScore, ChannelScore

LARGEST = 8
MOVERS = 4
IN_PROGRESS = (4, 2)  # the largest and the movers that a progress report has room for
WORTH_A_REVIEW = 0.03  # of all spend
FAR_BELOW = 0.7  # times another campaign's ROAS


def weakest_campaign(context: Context) -> CampaignScore | None:
    """Return the campaign that loses the most money on its platform's own figures, if it is of any size."""
    margin = context.figures.about.margin
    campaigns = context.figures.campaigns
    if len(campaigns) < 2 or not (context.fmt.is_money or (context.fmt.is_counted and margin)):
        return None
    weakest = max(campaigns, key=partial(claimed_loss, context))
    return weakest if claimed_loss(context, weakest) > 0 and (weakest.now.share or 0) >= WORTH_A_REVIEW else None


def poorer_campaign(context: Context) -> CampaignScore | None:
    """Return the campaign that loses most among those whose ROAS is far below the weakest campaign's."""
    weakest = weakest_campaign(context)
    bar = FAR_BELOW * (weakest.now.reported_return or 0) if weakest else 0
    sizeable = (each for each in context.figures.campaigns if (each.now.share or 0) >= WORTH_A_REVIEW)
    poorer = (each for each in sizeable if each.now.reported_return is not None and each.now.reported_return < bar)
    return max(poorer, key=partial(claimed_loss, context), default=None)


def claimed_loss(context: Context, campaign: CampaignScore) -> float:
    """Return the campaign's spend less the margin on what its platform claims, or less all of that with no margin."""
    claimed = campaign.now.reported if context.fmt.is_money else campaign.now.conversions
    return 0 if claimed is None else campaign.now.spend - claimed * (context.figures.about.margin or 1)


def printed_amounts(context: Context, measure: str, period: str = "now") -> dict[tuple[str, str], float]:
    """Return one measure of each campaign that has it, by channel and name, rounded to add up to its channel's."""
    scorecard = context.figures.scorecard
    budgets = context.printed.budgets
    assert scorecard

    def read(score: ChannelScore | CampaignScore) -> float | None:
        return getattr(activity, measure) if (activity := getattr(score, period)) else 0

    unit = budgets.unit if measure == "spend" else Unit(0)
    by_channel = {label: read(score) or 0 for label, score in scorecard.channels.items()}
    rounded: dict[tuple[str, str], float] = {}
    for label, total in (budgets.parts(by_channel) if measure == "spend" else by_channel).items():
        campaigns = (each for each in context.figures.campaigns if each.channel == label)
        own = {(label, each.name): amount for each in campaigns if (amount := read(each)) is not None}
        is_whole = abs(sum(own.values()) - total) <= unit.step
        if own:
            parts = apportion(list(own.values()), total if is_whole else sum(own.values()), unit)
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
    wanted = [*campaigns[:largest], *movers, weakest_campaign(context), poorer_campaign(context)]
    return [each for each in campaigns if each in wanted]


def campaigns_topic(context: Context) -> Topic | None:
    say = context.words("scorecard.campaigns")
    campaigns = context.figures.campaigns
    if not campaigns:
        return None
    shown = _shown(context)
    others = len(campaigns) - len(shown)
    names: list[Cell | str] = [Cell(each.name, colour=context.colour(each.channel)) for each in shown]
    names += [*[say("others", count=others)] * bool(others), context.common("total")]
    columns = [(Field(say("campaign")), names), *_columns(context, shown, has_others=bool(others))]
    covered = {each.channel for each in campaigns}
    without = [label for label, spent in context.printed.budgets.spent.items() if spent and label not in covered]
    break_even = context.figures.about.break_even_return
    has_roas = context.fmt.is_money and any(each.now.reported is not None for each in shown)
    foot = paragraph(
        say("break_even", rate=context.printed.rate(break_even)) if break_even and has_roas else None,
        say("same_days") if context.figures.pacing and comparisons(context) else None,
        say("chosen") if others else None,
        say("without", names=context.few(without, "or")) if without else None,
        role="foot",
    )
    largest = context.printed.money(printed_amounts(context, "spend")[campaigns[0].channel, campaigns[0].name])
    return Topic.of(
        "campaigns", _heading(context, largest), table_of(columns, with_total(len(names) - 1), "dense"), foot
    )


def _columns(context: Context, shown: list[CampaignScore], has_others: bool) -> list[Column | None]:
    """Return the columns after the campaigns' names. Each ends with a cell for any other campaigns, and the total."""
    say = context.words("scorecard.campaigns")
    fmt = context.fmt
    printed = context.printed
    blanks = [""] * (1 + has_others)

    def summed(amounts: dict[tuple[str, str], float], write: Callable[[float | None], str]) -> list[str]:
        own = [amounts.get((each.channel, each.name)) for each in shown]
        total = sum(amounts.values())
        rest = [total - sum(filter(None, own))] * has_others
        return [write(amount) for amount in (*own, *rest, total)] if amounts else []

    spend = printed_amounts(context, "spend")
    changes = {key: spend[key] - before for key, before in printed_amounts(context, "spend", "before").items()}
    earlier = next((each.period.label for each in comparisons(context) if each.key == "before"), None)
    change = Field(say("change", then=earlier), basis="measured")
    unit = fmt.price_unit(each.now.cost_per_conversion for each in shown)
    claimed = {
        say("conversions"): summed(printed_amounts(context, "conversions"), fmt.number),
        say("cpa"): [*(fmt.price(each.now.cost_per_conversion, unit) for each in shown), *blanks],
        say("claimed"): summed(printed_amounts(context, "reported"), fmt.outcome),
        context.common("platform_roas"): [*(printed.rate(each.now.reported_return) for each in shown), *blanks],
    }
    channels = [*(each.channel for each in shown), *blanks]
    return [
        (Field(context.common("channel"), "words"), channels) if len(context.figures.channels) > 1 else None,
        (Field(say("spend"), basis="measured"), summed(spend, printed.money)),
        (change, summed(changes, partial(printed.money, signed=True))) if earlier else None,
        *((Field(title, basis="claimed"), cells) for title, cells in claimed.items()),
    ]


def _heading(context: Context, largest_spend: str) -> str:
    say = context.words("scorecard.campaigns")
    largest = context.figures.campaigns[0]
    mover = max(context.figures.campaigns, key=lambda each: abs(_difference(each)))
    if mover is largest or not _difference(mover):
        return say("heading", name=largest.name, spend=largest_spend)
    key = "heading_rose" if _difference(mover) > 0 else "heading_fell"
    return say(key, name=largest.name, spend=largest_spend, mover=mover.name)

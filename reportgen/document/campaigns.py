"""This module lists the campaigns that took the most money and those whose spend moved most."""

from reportgen.document.blocks import Cell, Column, Field, Topic, paragraph, table_of, with_total
from reportgen.document.context import Context
from reportgen.document.results import comparisons
from reportgen.document.rounding import apportion
from reportgen.formats import UNKNOWN
from reportgen.schema.scorecard import CampaignScore

LARGEST = 8
MOVERS = 4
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


def _difference(campaign: CampaignScore) -> float:
    return campaign.since_before.spend_difference if campaign.since_before else 0


def _shown(context: Context) -> list[CampaignScore]:
    campaigns = context.figures.campaigns
    if len(campaigns) <= LARGEST + MOVERS:
        return list(campaigns)
    movers = sorted(filter(_difference, campaigns), key=lambda each: -abs(_difference(each)))[:MOVERS]
    wanted = [*campaigns[:LARGEST], *movers, weakest_campaign(context)]
    return [each for each in campaigns if each in wanted]


def campaigns_topic(context: Context) -> Topic | None:
    say = context.words("scorecard.campaigns")
    campaigns = context.figures.campaigns
    if not campaigns:
        return None
    fmt = context.fmt
    printed = context.printed
    shown = _shown(context)
    rest = [each for each in campaigns if each not in shown]
    groups = [*([each] for each in shown), *([rest] if rest else [])]
    blanks = [""] * (1 + bool(rest))

    def summed(amounts: list[float], signed: bool = False) -> list[str]:
        parts = apportion(amounts, sum(amounts), printed.budgets.unit)
        return [printed.money(amount, signed) for amount in (*parts, sum(parts))]

    names: list[Cell | str] = [Cell(each.name, colour=context.colour(each.channel)) for each in shown]
    names += [*([say("others", count=len(rest))] if rest else []), context.common("total")]
    spend = summed([sum(each.now.spend for each in group) for group in groups])
    columns: list[Column] = [(Field(say("campaign")), names)]
    if len(context.figures.channels) > 1:
        columns.append((Field(context.common("channel"), "words"), [*(each.channel for each in shown), *blanks]))
    columns.append((Field(say("spend"), basis="measured"), spend))
    if earlier := [each for each in comparisons(context) if each.key == "before"]:
        changes = summed([sum(map(_difference, group)) for group in groups], signed=True)
        columns.append((Field(say("change", then=earlier[0].period.label), basis="measured"), changes))
    unit = fmt.price_unit(each.now.cost_per_conversion for each in shown)
    claimed = {
        say("conversions"): [fmt.number(each.now.conversions) for each in shown],
        say("cpa"): [fmt.price(each.now.cost_per_conversion, unit) for each in shown],
        say("claimed"): [printed.amount(each.now.reported) for each in shown],
        context.common("platform_roas"): [printed.rate(each.now.reported_return) for each in shown],
    }
    columns += [(Field(title, basis="claimed"), [*cells, *blanks]) for title, cells in claimed.items()]
    covered = dict.fromkeys(each.channel for each in campaigns)
    without = [label for label, spent in printed.budgets.spent.items() if spent and label not in covered]
    foot = paragraph(
        say("chosen") if rest else None,
        say("without", names=context.few(without, "or")) if without else None,
        role="foot",
    )
    table = table_of(columns, with_total(len(groups)), "dense")
    return Topic.of("campaigns", _heading(context, spend[0] if shown else UNKNOWN), table, foot)


def _heading(context: Context, largest_spend: str) -> str:
    say = context.words("scorecard.campaigns")
    largest = context.figures.campaigns[0]
    mover = max(context.figures.campaigns, key=lambda each: abs(_difference(each)))
    if mover is largest or not _difference(mover):
        return say("heading", name=largest.name, spend=largest_spend)
    key = "heading_rose" if _difference(mover) > 0 else "heading_fell"
    return say(key, name=largest.name, spend=largest_spend, mover=mover.name)

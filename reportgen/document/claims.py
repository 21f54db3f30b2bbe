"""This module sets what the ad platforms claim beside what the channels are estimated to have caused."""

from reportgen.document.blocks import Field, Row, Table, Topic, paragraph
from reportgen.document.context import Context
from reportgen.schema.channels import ChannelFigures


def has_platform_figures(context: Context) -> bool:
    scorecard = context.figures.scorecard
    return context.has_claims or bool(scorecard and scorecard.total.now.conversions is not None)


def exceeds_claims(context: Context) -> bool:
    """Return whether the model credits marketing with more than all the platforms claim, though no channel is clear."""
    claims = [channel.reported for channel in context.figures.channels.values()]
    if None in claims or not context.is_clear or context.has_clear_channel:
        return False
    return context.figures.period.incremental > sum(filter(None, claims))


def short_on_claims(context: Context) -> list[str]:
    """Return the channels with no clear effect that miss break-even even on their own platform's figures."""
    figures = context.figures
    break_even = figures.about.break_even_return or 0
    scores = figures.scorecard.channels if figures.scorecard else {}
    claims = {label: score.now.reported_return for label, score in scores.items()}
    short = [label for label, claim in claims.items() if claim is not None and claim < break_even]
    return [label for label in short if figures.channels[label].evidence != "clear"]


def claims_topic(context: Context) -> Topic | None:
    say = context.words("scorecard.claims")
    if not has_platform_figures(context):
        return None
    claiming = {label: channel for label, channel in context.figures.channels.items() if channel.reported is not None}
    rows = []
    for label, channel in claiming.items():
        estimate = context.amount_cell(channel.incremental, channel.incremental_interval, channel.evidence == "clear")
        claim = context.printed.amount(channel.reported)
        rows.append(Row.of(context.name(label), claim, estimate, say(f"verdict.{_verdict(channel)}")))
    titles: list[Field | str | None] = [
        context.common("channel"),
        Field(say("claimed"), basis="claimed"),
        Field(context.common("incremental"), basis="estimated"),
        Field(say("against"), "words", "estimated"),
    ]
    is_under = any(_verdict(channel) == "below" for channel in claiming.values())
    is_used = context.figures.about.outcome_is_claimed
    why = paragraph(say("why_more"), say("why_less") if is_under else None, say("used" if is_used else "unused"))
    higher = say("model_higher", estimate=context.printed.incremental)
    caution = paragraph(higher if exceeds_claims(context) else None)
    return Topic.of("claims", _heading(context, claiming), why, Table.of(titles, rows) if rows else None, caution)


def _verdict(channel: ChannelFigures) -> str:
    """Return how a claim compares with the estimate. It is too high or low only if the data, not the prior, says so."""
    if channel.reported_is in ("above", "below") and channel.data_allows_claim:
        return "allowed"
    if channel.reported_is == "within" and channel.evidence != "clear":
        return "too_wide"
    return channel.reported_is or "unknown"


def _heading(context: Context, claiming: dict[str, ChannelFigures]) -> str:
    say = context.words("scorecard.claims")
    excesses = {
        label: (channel.reported or 0) - (channel.incremental or 0)
        for label, channel in claiming.items()
        if _verdict(channel) == "above"
    }
    if not excesses:
        return say("heading")
    name = max(excesses, key=excesses.__getitem__)
    channel = claiming[name]
    if channel.evidence != "clear" or not channel.reported_times:
        return say("heading_above", name=name)
    return say("heading_more", name=name, times=context.fmt.number(channel.reported_times, 1))

"""What the ad platforms claim, beside what the channels are estimated to have bought."""

from reportgen.document.blocks import Field, Row, Table, Topic, paragraph
from reportgen.document.context import Context
from reportgen.formats import UNKNOWN
from reportgen.schema.figures import ChannelFigures


def claims_topic(context: Context) -> Topic | None:
    say = context.words("experiments.claims")
    printed = context.printed
    claiming = {label: channel for label, channel in context.figures.channels.items() if channel.reported is not None}
    if not claiming:
        return None
    rows = []
    for label, channel in claiming.items():
        estimate = context.amount_cell(channel.incremental, channel.incremental_interval, channel.evidence == "clear")
        place = channel.reported_is
        claim = printed.amount(channel.reported)
        rows.append(Row.of(context.name(label), claim, estimate, say(place) if place else UNKNOWN))
    amounts = (context.in_units(say(key)) for key in ("claimed", "estimated"))
    table = Table.of([context.common("channel"), *amounts, Field(say("against"), "words")], rows)
    is_under = any(channel.reported_is == "below" for channel in claiming.values())
    why = paragraph(say("why_more"), say("why_less") if is_under else None, say("unused"))
    return Topic.of("claims", _heading(context, claiming), why, table)


def _heading(context: Context, claiming: dict[str, ChannelFigures]) -> str:
    say = context.words("experiments.claims")
    excesses = {
        label: (channel.reported or 0) - (channel.incremental or 0)
        for label, channel in claiming.items()
        if channel.reported_is == "above"
    }
    if not excesses:
        return say("heading")
    name = max(excesses, key=excesses.__getitem__)
    channel = claiming[name]
    if channel.evidence != "clear" or not channel.reported_times:
        return say("heading_above", name=name)
    return say("heading_more", name=name, times=context.fmt.number(channel.reported_times, 1))

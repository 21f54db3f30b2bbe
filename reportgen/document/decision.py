"""This module assembles page 1, which holds all that is needed to approve or refuse the request."""

from dataclasses import dataclass

from reportgen.document import options, progress, request, results
from reportgen.document.actions import actions
from reportgen.document.blocks import Block, Bullets, Comment, Paragraph, Table, Topic
from reportgen.document.caveats import caveats
from reportgen.document.channel_rows import channel_table, shows_usual
from reportgen.document.context import Context
from reportgen.document.split import overview
from reportgen.formats import listing


@dataclass(frozen=True)
class Decision:
    """This is page 1. In a progress report, `request` is the outlook, and `channels` sets spend against plan."""

    result: str  # the heading that says how the period went
    key_figures: Table | None
    request: str
    lede: Paragraph | None
    notice: Paragraph | None
    summary: Comment | None
    actions: Bullets | None
    options: Table | None  # other budgets, which the built-in pages show with the plan
    options_note: Paragraph | None
    overview: Block
    channels: Table
    foot: Paragraph | None
    caveats: tuple[Topic, ...]
    sign_off: str


def decision(context: Context, summary: Comment | None) -> Decision:
    pacing = context.figures.pacing
    return Decision(
        result=results.result(context),
        key_figures=results.key_figures(context),
        request=progress.outlook(context, pacing) if pacing else request.request(context),
        lede=progress.lede(context, pacing) if pacing else request.lede(context),
        notice=request.notices(context),
        summary=summary,
        actions=actions(context, progress.pace_action(context, pacing)) if pacing else actions(context),
        options=None if pacing else options.options_table(context),
        options_note=None if pacing else options.options_note(context),
        overview=overview(context),
        channels=progress.pacing_table(context, pacing) if pacing else channel_table(context),
        foot=_foot(context),
        caveats=caveats(context),
        sign_off=_sign_off(context),
    )


def _foot(context: Context) -> Paragraph:
    """Return the small print. What qualifies the figures leads it in bold, and then each term is explained."""
    say = context.words("decision.foot")
    figures = context.figures
    has_conversions = figures.scorecard and figures.scorecard.total.now.conversions is not None
    has_platform_figures = context.has_claims or has_conversions
    sentences: list[str | None]
    if figures.pacing:
        kinds = say("kinds_with_claims" if has_platform_figures else "kinds")
        terms = kinds, say("ranges"), say("roas"), say("cpa") if has_conversions else None
        sentences = [*progress.notes(context, figures.pacing), *results.no_year(context), *terms]
        return Paragraph(" ".join(filter(None, sentences)), "foot", " ".join(_ledger(context)))
    shows_claims = has_platform_figures and not context.has_clear_channel
    sentences = [
        say("kinds_with_claims" if shows_claims or figures.about.outcome_is_claimed else "kinds"),
        say("ranges"),
        say("roas"),
        say("cpa") if has_conversions and shows_claims else None,
        *_evidence(context),
        *(_usual(context) if shows_usual(context) else ()),
        context.beyond_note() if options.is_beyond(figures.plan) else None,
        *([] if figures.about.grain else results.not_supplied(context)),
    ]
    lead = " ".join([*_ledger(context), *results.unequal_lengths(context)])
    return Paragraph(" ".join(filter(None, sentences)), "foot", lead)


def _usual(context: Context) -> list[str]:
    dark = [label for label, change in context.figures.plan.usual_changes.items() if change == "dark"]
    note = [context.words("decision.foot")("dark", names=context.few(dark))] if dark else []
    return [request.usual_basis(context), *note]


def _evidence(context: Context) -> list[str]:
    say = context.words("decision.foot")
    if not context.has_clear_channel:
        return [say("only_together" if context.is_clear else "none_clear")]
    channels = context.figures.channels
    assumed = context.figures.assumptions
    sentences = [say("clear_and_unclear" if context.printed.has_unclear else "clear")]
    sentences.append(say("with_tests" if any(channel.tested for channel in channels.values()) else "estimates"))
    if expected := [label for label in (assumed.expected if assumed else ()) if channels[label].evidence != "none"]:
        sentences.append(say("expected", names=listing(expected, 3)))
    return sentences


def _ledger(context: Context) -> list[str]:
    say = context.words("decision.foot")
    figures = context.figures
    if not figures.tie_out:
        return [say("no_ledger")]
    agreed = [tie.channel or context.fmt.noun for tie in figures.tie_out if tie.status == "agrees"]
    tied = {tie.channel for tie in figures.tie_out}
    unchecked = [label or context.fmt.noun for label in (None, *figures.channels) if label not in tied]
    sentences = [say("agrees", names=listing(agreed, 4))] if agreed else []
    return sentences + ([say("unchecked", names=listing(unchecked, 4, "or"))] if unchecked else [])


def _sign_off(context: Context) -> str:
    say = context.words("decision.sign_off")
    signed = context.figures.sign_off
    if not signed:
        return ""
    parts = {
        "prepared_by": signed.prepared_by,
        "approved_by": signed.approved_by,
        "date": signed.date and context.fmt.day(signed.date),
    }
    return " ".join(say(key, text=text) for key, text in parts.items() if text)

"""This module assembles the one document that the HTML, the PDF and the slides lay out."""

from dataclasses import dataclass

from reportgen.document.appendix import appendix_section
from reportgen.document.blocks import Section
from reportgen.document.channels import channels_section
from reportgen.document.commentary import summary
from reportgen.document.context import Context
from reportgen.document.decision import Decision, decision
from reportgen.document.lines import lines_section
from reportgen.document.period import period_section
from reportgen.document.plan import plan_section
from reportgen.document.regions import regions_section
from reportgen.document.scorecard import scorecard_section
from reportgen.document.trust import trust_section
from reportgen.formats import counted

NOTHING = Section("", ())


@dataclass(frozen=True)
class Document:
    """A document is a brief's finished text. A section with nothing to say, as in a progress report, has no topics."""

    title: str
    subtitle: str
    period_name: str
    logo_alt: str
    is_progress: bool
    decision: Decision
    scorecard: Section
    period: Section
    plan: Section
    regions: Section
    trust: Section
    channels: Section
    lines: Section
    appendix: Section


def make_document(context: Context, fingerprint: str) -> Document:
    about = context.figures.about
    is_progress = context.figures.pacing is not None
    opening, rest = summary(context.figures.commentary.summary)
    return Document(
        title=context.common("title_of_group", title=about.title, group=about.group) if about.group else about.title,
        subtitle=_subtitle(context),
        period_name=context.period_name,
        logo_alt=context.common("logo", brand=about.brand or context.common("company")),
        is_progress=is_progress,
        decision=decision(context, opening),
        scorecard=scorecard_section(context),
        period=period_section(context, rest),
        plan=NOTHING if is_progress else plan_section(context),
        regions=regions_section(context),
        trust=trust_section(context),
        channels=channels_section(context),
        lines=lines_section(context),
        appendix=appendix_section(context, fingerprint),
    )


def _subtitle(context: Context) -> str:
    say = context.words("decision.subtitle")
    about = context.figures.about
    period = context.figures.period
    if pacing := context.figures.pacing:
        covers = say("progress", through=context.fmt.day(pacing.through), left=counted(pacing.days_left, "day"))
    elif period.start and period.end:
        is_named = context.period_name == period.label
        covers = say("named" if is_named else "dates", dates=context.fmt.days(period.start, period.end))
    else:
        covers = say("undated")
    return f"{covers} {say('currency', currency=about.currency) if about.currency else say('no_currency')}"

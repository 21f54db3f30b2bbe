"""This module chooses what goes on each slide. A slide has one message, and its small print goes in its notes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from math import ceil

from reportgen.arrays import Interval
from reportgen.document.blocks import (
    Beside,
    Block,
    Bullets,
    Comment,
    Figure,
    Paragraph,
    Row,
    Run,
    Table,
    Topic,
    paragraph,
)
from reportgen.document.calendar import calendar_figure
from reportgen.document.chart_specs import Plot, Ranges, StackedColumns, Waterfall, described
from reportgen.document.claims import short_on_claims
from reportgen.document.context import BEYOND, Context
from reportgen.document.document import Document
from reportgen.document.forecast import against_target
from reportgen.document.options import EDGE
from reportgen.document.return_ranges import ranges_chart
from reportgen.formats import UNKNOWN

SLIDE_CHARTS = (Waterfall, Ranges, StackedColumns, Plot)  # the kinds that PowerPoint can draw
SCORECARD_TOPICS = ("budget", "followed", "channels", "delivery", "cpa", "campaigns")
MOST_WARNINGS = 3
MOST_RANGES = 13  # in one chart


@dataclass(frozen=True)
class Card:
    heading: str
    lines: tuple[tuple[Run, ...], ...]
    figure: str = ""  # set large, under the heading


@dataclass(frozen=True)
class Cards:
    """Cards stand side by side, and fill the slide."""

    cards: tuple[Card, ...]


SlideBlock = Block | Cards


@dataclass(frozen=True)
class Slide:
    title: str
    blocks: tuple[SlideBlock, ...]
    notes: tuple[str, ...] = ()
    footnote: str = ""


@dataclass(frozen=True)
class RangesPart(Ranges):
    """These are the ranges on one slide. `reach` covers those on the others too, so that all have one axis."""

    reach: Interval


def make_deck(context: Context, document: Document) -> list[Slide]:
    """Return the slides after the title slide. They say what happened, what it bought, and then what to do."""
    page = document.decision
    scorecard = document.scorecard
    middle = [_request(context, document), _message(scorecard.topic("campaigns"))]
    if not document.is_progress:
        middle = [
            *(_message(scorecard.topic(name)) for name in SCORECARD_TOPICS),
            _split(context, document),
            _message(document.period.topic("bridges")),
            _returns(context, document),
            _experiments(document),
            _request(context, document),
            _message(document.plan.topic("next")),
            _message(document.plan.topic("options")),
            _calendar(context, document),
            _forecast(context, document),
        ]
    caveats = (Card(topic.heading, tuple((Run(text),) for text in _texts(topic.blocks))) for topic in page.caveats)
    cautions = _slide(context.words("slides")("cautions"), Cards(tuple(caveats)))
    slides = [_key_figures(context, document), _team(context, document), *middle, _actions(context, document), cautions]
    return [_with_marks_explained(context, slide) for slide in slides if slide]


def _with_marks_explained(context: Context, slide: Slide) -> Slide:
    """Return the slide with a line for each footnote mark in its tables, since an audience cannot see the notes."""
    tables = (block for block in slide.blocks if isinstance(block, Table))
    cells = [cell.text for table in tables for row in table.rows for cell in row.cells]
    used = [key for key, mark in (("beyond", BEYOND), ("edge", EDGE)) if any(mark.strip() in text for text in cells)]
    return replace(slide, footnote=" ".join(map(context.words("slides"), used)))


def _slide(title: str, *blocks: SlideBlock | None, notes: Iterable[Block | None] = ()) -> Slide:
    shown = [part for block in blocks if block for part in _in_parts(block)]
    return Slide(title, tuple(shown), tuple(_texts(notes)))


def _in_parts(block: SlideBlock) -> list[SlideBlock]:
    """Return the block, or for a long chart of ranges, even parts of it that each fit a slide."""
    if not isinstance(block, Figure) or not isinstance(block.chart, Ranges):
        return [block]
    spans = block.chart.spans
    size = ceil(len(spans) / ceil(len(spans) / MOST_RANGES))
    ends = [end for span in spans for end in span.interval]
    whole = RangesPart(**vars(block.chart), reach=(min(ends), max(ends)))
    return [replace(block, chart=replace(whole, spans=spans[at : at + size])) for at in range(0, len(spans), size)]


def _flattened(blocks: Iterable[Block | None]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Beside):
            yield from _flattened(inner for stack in block.stacks for inner in stack)
        elif isinstance(block, Bullets):
            yield from block.items
        elif block:
            yield block


def _texts(blocks: Iterable[Block | None]) -> list[str]:
    return [f"{each.lead} {each.text}".strip() for each in _flattened(blocks) if isinstance(each, Paragraph)]


def _charts(blocks: Iterable[Block | None]) -> list[Figure]:
    return [each for each in _flattened(blocks) if isinstance(each, Figure) and isinstance(each.chart, SLIDE_CHARTS)]


def _message(topic: Topic | None) -> Slide | None:
    """Return a topic as a slide of its charts, or else of its tables. Its sentences become the speaker's notes."""
    if not topic:
        return None
    charts = _charts(topic.blocks)
    tables = [block for block in _flattened(topic.blocks) if isinstance(block, Table)]
    shown: list[Block] = [Beside.evenly(*charts)] if len(charts) > 1 else [*(charts or tables)]
    return _slide(topic.heading, *shown, notes=topic.blocks) if shown else None


def _key_figures(context: Context, document: Document) -> Slide | None:
    page = document.decision
    if not page.key_figures:
        return None
    values, *changes = page.key_figures.rows
    cards = []
    for at, field in enumerate(page.key_figures.fields[1:], start=1):
        known = [row for row in changes if row.cells[at].text not in ("", UNKNOWN)]
        lines = [(Run(row.cells[at].text, bold=True), Run(f" {_uncapitalised(row.cells[0].text)}")) for row in known]
        heading = context.words("slides")("claimed", title=field.title) if field.basis == "claimed" else field.title
        cards.append(Card(heading, tuple(lines), values.cells[at].text))
    return _slide(page.result, Cards(tuple(cards)), notes=[Paragraph(document.subtitle), page.foot])


def _uncapitalised(text: str) -> str:
    return text[:1].lower() + text[1:]


def _team(context: Context, document: Document) -> Slide | None:
    more = document.period.topic("summary")
    blocks: list[Block | None] = [document.decision.summary, *(more.blocks if more else ())]
    labels = {f"channel-{at}": label for at, label in enumerate(context.figures.channels)}
    for topic in document.channels.topics:
        comments = (block for block in topic.blocks if isinstance(block, Comment))
        blocks += [replace(block, label=labels.get(topic.anchor, block.label)) for block in comments]
    return _slide(context.common("team"), *blocks) if any(blocks) else None


def _split(context: Context, document: Document) -> Slide:
    """Return the split into base and incremental. If no channel is clear, its title says so."""
    say = context.words("slides")
    overview = document.decision.overview
    topic = document.channels.topic("profits") if context.has_clear_channel else document.trust.topic("estimates")
    title = topic.heading if topic else say("split")
    meaning = (Paragraph(text, "lede") for text in _texts([overview]))
    reach = say("incremental", range=context.printed.amount_range(context.figures.period.incremental_interval))
    notes = [Paragraph(reach) if context.is_clear else None, *(topic.blocks if topic else ())]
    return _slide(title, *meaning, *_charts([overview]), notes=notes)


def _returns(context: Context, document: Document) -> Slide | None:
    """Return the ranges that page 1 draws in its table, as one chart with an axis."""
    say = context.words("slides")
    gauges = [cell.gauge for row in document.decision.channels.rows for cell in row.cells if cell.gauge]
    estimates = document.trust.topic("estimates")
    if not gauges or not estimates:
        return None
    spans = tuple(
        replace(each.span, text=say("range", estimate=each.span.text, range=each.range_text))
        if each.span.estimate is not None
        else replace(each.span, text=say("unclear", range=each.range_text))
        for each in gauges
    )
    caption = say("returns", title=context.common("incremental_roas"))
    notes = [document.decision.foot, *estimates.blocks]
    return _slide(estimates.heading, Figure(caption, described(spans), ranges_chart(context, spans)), notes=notes)


def _request(context: Context, document: Document) -> Slide:
    """Return the request, with what was spent and the planned columns of page 1's table. Warnings stay in view."""
    say = context.words("slides")
    page = document.decision
    kept = [at for at, field in enumerate(page.channels.fields) if at < 2 or field.basis == "planned"]
    rows = (Row(tuple(row.cells[at] for at in kept), row.role) for row in page.channels.rows)
    table = Table(tuple(page.channels.fields[at] for at in kept), tuple(rows))
    warnings = [each for each in context.figures.findings if each.severity == "warning"]
    titles = [say("warning", title=title) for title in dict.fromkeys(each.title for each in warnings)]
    if short := short_on_claims(context):
        titles.insert(0, context.words("decision.notice")("short_on_claims", names=context.few(short)))
    text = " ".join([*titles[:MOST_WARNINGS], say("more_in_brief" if titles[MOST_WARNINGS:] else "see_brief")])
    notice = Paragraph(text, "notice", say("warnings", count=len(titles))) if titles else None
    moves = document.plan.topic("moves")
    details = (Paragraph(f"{each.message} {each.advice}") for each in warnings)
    notes = [*(moves.blocks if moves else ()), page.options_note, *details, page.foot]
    return _slide(page.request, page.lede, notice, table, notes=notes)


def _calendar(context: Context, document: Document) -> Slide | None:
    calendar = document.plan.topic("calendar")
    return _slide(calendar.heading, calendar_figure(context), notes=calendar.blocks) if calendar else None


def _experiments(document: Document) -> Slide | None:
    """Return what the experiments found, and in one paragraph what that did to the estimates."""
    topic = document.trust.topic("tests")
    if not topic:
        return None
    shown = takewhile(lambda block: not isinstance(block, Paragraph) or block.role != "foot", topic.blocks)
    return _slide(topic.heading, *shown, notes=topic.blocks)


def _forecast(context: Context, document: Document) -> Slide | None:
    topic = document.plan.topic("forecast")
    forecast = context.figures.forecast
    if not topic or not forecast:
        return None
    reach = context.words("slides")("forecast", range=context.printed.amount_range(forecast.interval))
    lede = paragraph(reach, against_target(context), role="lede")
    return _slide(topic.heading, lede, *_charts(topic.blocks), notes=topic.blocks)


def _actions(context: Context, document: Document) -> Slide | None:
    actions = document.decision.actions
    if not actions:
        return None
    cards = tuple(Card(item.lead.removesuffix("."), ((Run(item.text),),)) for item in actions.items)
    experiment = document.trust.topic("test")
    return _slide(context.words("slides")("actions"), Cards(cards), notes=experiment.blocks if experiment else ())

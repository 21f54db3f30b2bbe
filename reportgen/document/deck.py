"""Which parts of the document go on which slide."""

from dataclasses import dataclass, replace
from itertools import takewhile

from reportgen.document.blocks import Beside, Block, Cell, Comment, Figure, Paragraph, Section, Table, Topic, paragraph
from reportgen.document.calendar import calendar_figure
from reportgen.document.context import Context
from reportgen.document.document import Document
from reportgen.document.request import usual_basis
from reportgen.formats import UNKNOWN

AMOUNT_COLUMNS = 4  # of the plan's table: name, usual, change and proposed
MOST_CHANNELS = 12  # with more, only one table lists them all
MOST_BESIDE = 9  # rows of a table that shares its slide with a chart


@dataclass(frozen=True)
class Slide:
    title: str
    blocks: tuple[Block, ...]


def _slide(title: str, *blocks: Block | None) -> Slide:
    return Slide(title, tuple(block for block in blocks if block))


def _topic(section: Section, name: str) -> Topic | None:
    return next((topic for topic in section.topics if topic.name == name), None)


def _whole(topic: Topic | None) -> Slide | None:
    return Slide(topic.heading, topic.blocks) if topic else None


def _as_point(topic: Topic) -> Paragraph:
    text = " ".join(block.text for block in topic.blocks if isinstance(block, Paragraph))
    return Paragraph(text, lead=f"{topic.heading}.")


def make_deck(context: Context, document: Document) -> list[Slide]:
    say = context.words("slides")
    page = document.decision
    estimates = _topic(document.trust, "estimates")
    assert estimates
    is_brief = len(context.figures.channels) <= MOST_CHANNELS
    slides = [
        _slide(page.request, page.lede, page.notice, page.options, page.options_note),
        _team(context, document),
        _slide(estimates.heading, _without_gauges(page.channels), page.foot),
        _split(context, document),
        _period(document),
        _last_plan(document),
        _moves(context, document) if is_brief else None,
        _whole(_topic(document.plan, "options")),
        _whole(_topic(document.plan, "named")),
        _coming(context, document),
        _slide(say("trust"), *estimates.blocks[:2]) if is_brief else None,
        _tests(document),
        _whole(_topic(document.trust, "claims")),
        _cautions(context, document),
    ]
    return [slide for slide in slides if slide]


def _without_gauges(table: Table) -> Table:
    """Return the table with each gauge's range written out, because a slide's table cannot hold a drawing."""
    rows = []
    for row in table.rows:
        cells = list(row.cells)
        for at, cell in enumerate(row.cells):
            if cell.gauge:
                cells[at] = Cell(cell.gauge.range_text)
                cells[at - 1] = Cell(UNKNOWN) if cell.gauge.span.estimate is None else cells[at - 1]
        rows.append(replace(row, cells=tuple(cells)))
    return replace(table, rows=tuple(rows))


def _team(context: Context, document: Document) -> Slide | None:
    more = _topic(document.period, "summary")
    blocks: list[Block | None] = [document.decision.summary, *(more.blocks if more else ())]
    for label, topic in zip(context.figures.channels, (t for t in document.channels.topics if t.colour), strict=True):
        blocks += [replace(block, label=label) for block in topic.blocks if isinstance(block, Comment)]
    return _slide(context.common("team"), *blocks) if any(blocks) else None


def _split(context: Context, document: Document) -> Slide:
    profits = _topic(document.channels, "profits")
    return _slide(profits.heading if profits else context.words("slides")("split"), document.decision.overview)


def _period(document: Document) -> Slide | None:
    history = _topic(document.period, "history")
    bridges = _topic(document.period, "bridges")
    if history and bridges:
        return Slide(history.heading, bridges.blocks)
    return _whole(history)


def _last_plan(document: Document) -> Slide | None:
    followed = _topic(document.period, "followed")
    score = _topic(document.period, "score")
    if followed and score:
        return _slide(followed.heading, _as_point(score), *followed.blocks)
    return _whole(score)


def _moves(context: Context, document: Document) -> Slide | None:
    moves = _topic(document.plan, "moves")
    why = _topic(document.plan, "next")
    assert moves
    if not why or len(document.decision.channels.rows) > MOST_BESIDE:
        return _whole(moves)
    table = moves.blocks[0]
    assert isinstance(table, Table)
    rows = tuple(replace(row, cells=row.cells[:AMOUNT_COLUMNS]) for row in table.rows)
    amounts = Table(table.fields[:AMOUNT_COLUMNS], rows)
    foot = paragraph(usual_basis(context), role="foot")
    return _slide(why.heading, Beside((why.blocks, (amounts,)), (0.48, 0.52)), foot)


def _coming(context: Context, document: Document) -> Slide | None:
    forecast = _topic(document.plan, "forecast")
    if not forecast:
        return None
    figures = [block for block in forecast.blocks if isinstance(block, Figure)]
    if context.figures.plan.calendar:
        figures.insert(0, calendar_figure(context))
    return _slide(forecast.heading, forecast.blocks[0], Beside.evenly(*figures) if figures else None)


def _tests(document: Document) -> Slide | None:
    tests = _topic(document.trust, "tests")
    if not tests:
        return None
    return _slide(tests.heading, *takewhile(lambda block: not isinstance(block, Figure), tests.blocks))


def _cautions(context: Context, document: Document) -> Slide:
    topics = [*document.decision.caveats, _topic(document.trust, "test")]
    points = tuple(_as_point(topic) for topic in topics if topic)
    return _slide(context.words("slides")("cautions"), *points)

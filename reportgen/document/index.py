"""The comparison of the groups' briefs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from reportgen.document.blocks import Bullets, Cell, Field, Paragraph, Row, Table, Topic
from reportgen.document.context import Context


@dataclass(frozen=True)
class Index:
    subtitle: str
    topics: tuple[Topic, ...]


def make_index(groups: Mapping[str, Context], failures: Mapping[str, str], by: str) -> Index:
    """Return the content of the index page. `groups` are keyed by the address of each one's brief."""
    first = next(iter(groups.values()))
    say = first.words("index")
    titles = (say(key) for key in ("group", "period", "actual", "base", "spent", "usual", "proposed", "gain"))
    plans = Table.of([*titles, Field(say("warnings"), "words")], [_plan(each, link) for link, each in groups.items()])
    returns = Table.of([say("group"), *first.figures.channels], [_returns(each, first) for each in groups.values()])
    topics = [Topic.of("plans", say("plans"), plans), Topic.of("returns", say("returns"), returns)]
    if failures:
        items = tuple(Paragraph(reason, "warning", f"{name}.") for name, reason in failures.items())
        topics.insert(0, Topic.of("failures", say("failed", count=len(failures)), Bullets(items, "findings")))
    return Index(say("subtitle", count=len(groups), by=by), tuple(topics))


def _plan(context: Context, link: str) -> Row:
    say = context.words("index")
    figures = context.figures
    printed = context.printed
    plan = figures.plan
    unclear = context.common("unclear")
    gain = Cell(printed.gain(plan.gain) if context.has_estimate(plan) else unclear, printed.gain_range(plan))
    warnings = dict.fromkeys(finding.title for finding in figures.findings if finding.severity == "warning")
    return Row.of(
        Cell(figures.about.group or "", link=link),
        figures.period.label,
        printed.outcome,
        context.fmt.percent(figures.period.base_share) if context.is_clear else unclear,
        printed.spend,
        printed.usual,
        printed.requested,
        say("no_change") if plan.chance is None else gain,
        "; ".join(warnings) or say("none"),
    )


def _returns(context: Context, first: Context) -> Row:
    """Return a group's row of returns, quoted for the same amount of spend as the first group's to compare them."""
    cells = []
    for label, channel in context.figures.channels.items():
        cell = first.rate_cell(channel.return_, channel.return_interval, channel.evidence == "unclear")
        move = context.common(f"action.{channel.action}")
        if channel.action != "hold":
            move = f"{move} {context.printed.change_of(label)}"
        cells.append(replace(cell, detail=" · ".join(filter(None, [cell.detail, move]))))
    return Row.of(context.figures.about.group or "", *cells)

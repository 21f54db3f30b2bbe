"""The tests that were run, each beside the model without and with them, and the test to run next."""

from dataclasses import replace

import numpy as np

from reportgen.arrays import Interval
from reportgen.document.blocks import Cell, Figure, Paragraph, Row, Table, Topic, paragraph
from reportgen.document.chart_specs import Mark, Panels, Plot, Series
from reportgen.document.context import Context
from reportgen.document.palette import SOFT, tint
from reportgen.document.rounding import estimate_unit
from reportgen.formats import UNKNOWN, counted, listing
from reportgen.schema.experiments import Clarity, ExperimentResult, NextTest

HEIGHT = 78
DAYS_SHOWN_BEFORE = 119
ROOM_FOR_LABELS = 25  # days
MOST_DRAWN = 6
REGIONS_NAMED = 8
REGIONS_TO_PAUSE = 120


def tests_topic(context: Context) -> Topic | None:
    say = context.words("tests.run")
    tests = context.figures.experiments
    if not tests:
        return None
    lifts = (context.in_units(say(key)) for key in ("found", "without", "with"))
    table = Table.of([say("test"), say("spend"), *lifts], [_row(context, test) for test in tests])
    measured = [(at, test) for at, test in enumerate(tests) if test.measured_to]
    foot = paragraph(
        say("how"),
        say("given") if len(measured) < len(tests) else None,
        say("once") if any(test.regions for test in tests) else None,
        say("hidden") if any(test.spend and test.model_without is None for test in tests) else None,
        role="foot",
    )
    regional = [block for at, test in measured[:MOST_DRAWN] for block in (_method(context, test), _course(context, at))]
    return Topic.of("tests", _heading(context), paragraph(*_changes(context)), table, foot, *regional)


def _changes(context: Context) -> list[str]:
    """What the tests did to the period's returns."""
    printed = context.printed
    return [
        context.words("tests.run")(
            "change",
            name=label,
            now=context.fmt.quantity(printed.rate_range(channel.return_interval)),
            before=printed.rate_range(channel.interval_without_tests),
        )
        for label, channel in context.figures.channels.items()
        if channel.interval_without_tests
    ]


def _heading(context: Context) -> str:
    say = context.words("tests.run")
    tests = context.figures.experiments
    if len(tests) > 1 and any(test.spend for test in tests):
        disputed = [each.channel or "" for each in context.figures.findings if each.code == "test_disagrees"]
        names = listing(dict.fromkeys(disputed or (test.channel for test in tests if test.spend)), 3)
        return say("heading_disputed" if disputed else "heading_several", names=names)
    test = tests[0]
    if test.lift_interval[0] <= 0 or not test.spend:
        return say("heading_unclear", name=test.channel)
    lift = context.fmt.quantity(_cells(context, test)[0].text)
    return say("heading", name=test.channel, spend=context.fmt.estimate(test.spend, "money"), lift=lift)


def _cells(context: Context, test: ExperimentResult) -> list[Cell]:
    """The test, the model without it and the model with it, in one unit."""
    intervals = (test.lift_interval, test.model_without_interval, test.model_with_interval)
    unit = estimate_unit([max(abs(end) for interval in intervals for end in interval or ()), abs(test.lift)])

    def cell(estimate: float | None, interval: Interval | None, evidence: Clarity | None) -> Cell:
        if interval is None:
            return Cell(UNKNOWN)
        low, high = (context.fmt.amount(end, "outcome", unit) for end in interval)
        reach = context.common("range", low=low, high=high)
        return Cell(context.fmt.amount(estimate, "outcome", unit), reach) if evidence == "clear" else Cell(reach)

    return [
        cell(test.lift, test.lift_interval, "clear"),
        cell(test.model_without, test.model_without_interval, test.evidence_without),
        cell(test.model_with, test.model_with_interval, test.evidence_with),
    ]


def _row(context: Context, test: ExperimentResult) -> Row:
    kind = "pause" if test.regions and test.change == "holdout" else test.change
    name = Cell(test.channel, context.fmt.days(test.first, test.last), context.colour(test.channel))
    spend = Cell(context.fmt.estimate(test.spend, "money"), context.words("tests.kind")(kind))
    return Row.of(name, spend, *_cells(context, test))


def _method(context: Context, test: ExperimentResult) -> Paragraph | None:
    say = context.words("tests.regional")
    assert test.measured_to
    return paragraph(
        say(test.change, name=test.channel, regions=listing(test.regions, REGIONS_NAMED)),
        say("wake" if test.measured_to > test.last else "no_wake", last=context.fmt.day(test.measured_to)),
    )


def _course(context: Context, at: int) -> Figure:
    say = context.words("tests.regional")
    test = context.figures.experiments[at]
    caption = say("caption", name=test.channel)
    course = context.detail.courses[at] if context.detail else None
    if not course:
        return Figure(caption, caption, None)
    days = np.array([day.toordinal() for day in course.dates], float)
    shown = days >= test.first.toordinal() - DAYS_SHOWN_BEFORE
    colour = context.colour(test.channel)
    series = (
        Series("dashed", days[shown], course.expected[shown], SOFT, say("expected")),
        Series("line", days[shown], course.actual[shown], colour, say("actual")),
    )
    ends = np.clip([test.first.toordinal(), test.last.toordinal()], None, days[-1])
    marks = (
        Mark(ends[0], None, say("starts")),
        Mark(ends[1], None, say("ends") if ends[1] - ends[0] > ROOM_FOR_LABELS else ""),
    )
    gap = Series("area", days[shown], (course.actual - course.expected)[shown], tint(colour, 0.45))
    both = Plot(series, context.date_tick, context.outcome_tick, HEIGHT, marks, is_dated=True)
    unlabelled = tuple(replace(mark, text="") for mark in marks)
    return Figure(caption, caption, Panels((both, replace(both, series=(gap,), marks=unlabelled, title=say("gap")))))


def next_test_topic(context: Context) -> Topic | None:
    say = context.words("tests.next")
    figures = context.figures
    name = figures.plan.channel_to_test
    test = figures.next_test
    if not name:
        return None
    if not figures.about.grain:
        return Topic.of("test", say("heading_undated", name=name), paragraph(say("undated", name=name)))
    if not test:
        heading = say("heading_known" if figures.channels[name].evidence == "clear" else "heading_none", name=name)
        return Topic.of("test", heading, paragraph(say("why", name=name), say("none")))
    narrows_by = context.fmt.percent(np.floor(test.narrows_by * 20) / 20)
    heading = say("heading" if test.settles else "heading_partly", name=name, narrows_by=narrows_by)
    text = paragraph(say("why_this", name=name), _design(context, test), *_cost(context, test))
    return Topic.of("test", heading, text, paragraph(say("matched" if test.regions else "assumed"), role="foot"))


def _design(context: Context, test: NextTest) -> str:
    return context.words("tests.next")(
        "in_regions" if test.regions else "at_random",
        name=test.channel,
        weeks=counted(test.weeks, "week"),
        when=context.planned_name or context.words("tests.next")("soon"),
        share=context.fmt.percent(test.share),
        regions=listing(test.regions, REGIONS_TO_PAUSE),
    )


def _cost(context: Context, test: NextTest) -> list[str]:
    say = context.words("tests.next")
    fmt = context.fmt
    stake = fmt.quantity(fmt.range(test.at_stake_interval, "outcome"))
    sentences = [say("cost", spend=fmt.estimate(test.spend, "money"), stake=stake)]
    if test.profit_interval:
        sentences.append(say("profit", range=fmt.range(test.profit_interval, "money", signed=True)))
    return sentences

"""This module sets each experiment that was run beside the model's own estimate, and describes the one to run next."""

from dataclasses import replace
from typing import Literal

import numpy as np

from reportgen.arrays import Interval
from reportgen.document.blocks import Cell, Field, Figure, Paragraph, Row, Table, Topic, paragraph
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
WORTH_SAYING = 0.15  # of a range, by which an experiment should narrow it


def experiments_topic(context: Context) -> Topic | None:
    say = context.words("experiments.run")
    experiments = context.figures.experiments
    if not experiments:
        return None
    lifts = [
        Field(say("found"), basis="estimated"),
        *(Field(say(key), basis="estimated") for key in ("without", "with")),
    ]
    table = Table.of(
        [say("test"), Field(say("spend"), basis="measured"), *lifts],
        [_row(context, experiment) for experiment in experiments],
    )
    measured = [(at, experiment) for at, experiment in enumerate(experiments) if experiment.measured_to]
    foot = paragraph(
        say("how"),
        say("given") if len(measured) < len(experiments) else None,
        say("counted_to") if any(experiment.counted_to for experiment in experiments) else None,
        say("once") if any(experiment.regions for experiment in experiments) else None,
        say("hidden")
        if any(experiment.spend and experiment.model_without is None for experiment in experiments)
        else None,
        role="foot",
    )
    regional = [
        block
        for at, experiment in measured[:MOST_DRAWN]
        for block in (_method(context, experiment), _course(context, at))
    ]
    return Topic.of(
        "tests",
        _heading(context),
        paragraph(*_ranges_with_and_without(context)),
        table,
        foot,
        *regional,
        anchor="experiments",
    )


def _ranges_with_and_without(context: Context) -> list[str]:
    """Return a sentence for each tested channel, on how the experiments changed the range of its return."""
    printed = context.printed
    return [
        context.words("experiments.run")(
            "change",
            name=label,
            now=printed.rate_range(channel.return_interval),
            before=printed.rate_range(channel.interval_without_tests),
        )
        for label, channel in context.figures.channels.items()
        if channel.interval_without_tests
    ]


def _heading(context: Context) -> str:
    say = context.words("experiments.run")
    experiments = [each for each in context.figures.experiments if not each.set_aside]
    if not experiments:
        return say("heading_unused")
    if len(experiments) > 1 and any(experiment.spend for experiment in experiments):
        disputed = [each.channel or "" for each in context.figures.findings if each.code == "test_disagrees"]
        names = listing(
            dict.fromkeys(disputed or (experiment.channel for experiment in experiments if experiment.spend)), 3
        )
        return say("heading_disputed" if disputed else "heading_several", names=names)
    experiment = experiments[0]
    if experiment.lift_interval[0] <= 0 or not experiment.spend:
        return say("heading_unclear", name=experiment.channel)
    lift = context.fmt.quantity(_cells(context, experiment)[0].text)
    return say("heading", name=experiment.channel, spend=context.fmt.estimate(experiment.spend, "money"), lift=lift)


def _cells(context: Context, experiment: ExperimentResult) -> list[Cell]:
    """Return the lift by the experiment, by the model without it and by the model with it, all in one unit."""
    intervals = (experiment.lift_interval, experiment.model_without_interval, experiment.model_with_interval)
    unit = estimate_unit([max(abs(end) for interval in intervals for end in interval or ()), abs(experiment.lift)])

    def cell(estimate: float | None, interval: Interval | None, evidence: Clarity | None) -> Cell:
        if interval is None:
            return Cell(UNKNOWN)
        low, high = (context.fmt.amount(end, "outcome", unit) for end in interval)
        value = context.fmt.amount(estimate, "outcome", unit)
        return Cell.estimate(value, context.common("range", low=low, high=high), evidence == "clear")

    return [
        cell(experiment.lift, experiment.lift_interval, "clear"),
        cell(experiment.model_without, experiment.model_without_interval, experiment.evidence_without),
        cell(experiment.model_with, experiment.model_with_interval, experiment.evidence_with),
    ]


def _row(context: Context, experiment: ExperimentResult) -> Row:
    kind: str = "pause" if experiment.regions and experiment.change == "holdout" else experiment.change
    kind = "set_aside" if experiment.set_aside else kind
    name = Cell(
        experiment.channel, context.fmt.days(experiment.first, experiment.last), context.colour(experiment.channel)
    )
    spend = Cell(context.fmt.estimate(experiment.spend, "money"), context.words("experiments.kind")(kind))
    return Row.of(name, spend, *_cells(context, experiment))


def _method(context: Context, experiment: ExperimentResult) -> Paragraph | None:
    say = context.words("experiments.regional")
    assert experiment.measured_to
    return paragraph(
        say(experiment.change, name=experiment.channel, regions=listing(experiment.regions, REGIONS_NAMED)),
        say(
            "wake" if experiment.measured_to > experiment.last else "no_wake",
            last=context.fmt.day(experiment.measured_to),
        ),
    )


def _course(context: Context, at: int) -> Figure:
    say = context.words("experiments.regional")
    experiment = context.figures.experiments[at]
    caption = say("caption", name=experiment.channel)
    course = context.detail.courses[at] if context.detail else None
    if not course:
        return Figure(caption, caption, None)
    days = np.array([day.toordinal() for day in course.dates], float)
    shown = days >= experiment.first.toordinal() - DAYS_SHOWN_BEFORE
    colour = context.colour(experiment.channel)
    series = (
        Series("dashed", days[shown], course.expected[shown], SOFT, say("expected")),
        Series("line", days[shown], course.actual[shown], colour, say("actual")),
    )
    ends = np.clip([experiment.first.toordinal(), experiment.last.toordinal()], None, days[-1])
    marks = (
        Mark(ends[0], None, say("starts")),
        Mark(ends[1], None, say("ends") if ends[1] - ends[0] > ROOM_FOR_LABELS else ""),
    )
    gap = Series("area", days[shown], (course.actual - course.expected)[shown], tint(colour, 0.45))
    both = Plot(series, context.date_tick, context.outcome_tick, HEIGHT, marks, is_dated=True)
    unlabelled = tuple(replace(mark, text="") for mark in marks)
    return Figure(caption, caption, Panels((both, replace(both, series=(gap,), marks=unlabelled, title=say("gap")))))


def next_experiment_topic(context: Context) -> Topic | None:
    say = context.words("experiments.next")
    figures = context.figures
    experiment = figures.next_test
    if not experiment:
        return None
    smallest = experiment.smallest_return
    strength = strength_of(context, experiment)
    narrows_by = context.fmt.percent(np.floor(experiment.narrows_by * 20) / 20)
    text = paragraph(
        say("design", name=experiment.channel, design=pause_design(context, experiment, REGIONS_TO_PAUSE)),
        None if experiment.regions or strength == "futile" else say("or_holdout"),
        say("detects", effect=context.return_words(smallest)) if smallest else None,
        None if strength == "good" else say(strength),
        say("narrows", narrows_by=narrows_by) if experiment.narrows_by >= WORTH_SAYING else None,
    )
    cost = paragraph(*_cost(context, experiment), say("matched" if experiment.regions else "assumed"))
    key = "heading_futile" if strength == "futile" else "heading"
    heading = say(key, name=experiment.channel, weeks=counted(experiment.weeks, "week"))
    return Topic.of("test", heading, text, cost, anchor="" if figures.experiments else "experiments")


def strength_of(context: Context, experiment: NextTest) -> Literal["good", "weak", "futile"]:
    """Return "weak" if it could miss a channel that pays, and "futile" if it would miss any return in the range."""
    smallest = experiment.smallest_return or 0
    break_even = context.figures.about.break_even_return
    interval = context.figures.channels[experiment.channel].return_interval
    if interval and smallest > interval[1]:
        return "futile"
    return "weak" if break_even and smallest > break_even else "good"


def pause_design(context: Context, experiment: NextTest, most_regions: int) -> str:
    """Return for how long and where to pause the channel. More than `most_regions` regions are only counted."""
    key = "at_random" if not experiment.regions else "in_many" if experiment.regions[most_regions:] else "in_regions"
    return context.words("experiments.design")(
        key,
        weeks=counted(experiment.weeks, "week"),
        share=context.fmt.percent(experiment.share),
        regions=listing(experiment.regions, most_regions),
        count=len(experiment.regions),
    )


def _cost(context: Context, experiment: NextTest) -> list[str]:
    say = context.words("experiments.next")
    fmt = context.fmt
    low, high = experiment.at_stake_interval
    is_whole = fmt.is_counted and 10 <= high < 1000  # a reader counts leads in whole numbers
    whole = context.common("range", low=fmt.number(low), high=fmt.number(high))
    stake = fmt.quantity(whole if is_whole else fmt.range((low, high), "outcome"))
    sentences = [say("cost", spend=fmt.estimate(experiment.spend, "money"), stake=stake)]
    if experiment.profit_interval:
        sentences.append(say("profit", range=fmt.range(experiment.profit_interval, "money", signed=True)))
    return sentences if experiment.affordable else [*sentences, say("costly")]

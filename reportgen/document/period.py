"""This module says why the outcome changed since earlier periods, and what moved its base."""

import numpy as np

from reportgen.document.blocks import Beside, Comment, Figure, Paragraph, Section, Topic, paragraph
from reportgen.document.chart_specs import Bar, Plot, Series, Waterfall, described
from reportgen.document.context import Context, capitalised
from reportgen.document.palette import BASE, INK, SEVERAL
from reportgen.document.previous import restated_topic
from reportgen.document.series import TimeAxis
from reportgen.document.split import MOST_BARS, bar, channel_bars, largest, with_the_rest
from reportgen.formats import listing
from reportgen.schema.over_time import PeriodComparison

LONGEST_CONTROLS = 24  # letters of their names, as a bar's label
MOST_BASE_PARTS = 7
SLIGHT = 0.005  # of the outcome; a smaller effect on base is not worth a heading
HISTORY_HEIGHT = 95
PITCHES = (11.5, 14)
BARS_HEIGHT = 100


def period_section(context: Context, more_summary: Comment | None) -> Section:
    say = context.words("period")
    more = Topic.of("summary", say("summary"), more_summary) if more_summary else None
    topics = []
    if context.figures.about.grain and not context.figures.pacing:
        topics = [topic for make in (_course, _bridges, _base, restated_topic) if (topic := make(context))]
    return Section.of(say("label") if topics else context.common("team"), *topics[:1], more, *topics[1:])


def _course(context: Context) -> Topic | None:
    """Return the outcome's history, unless there is no split to draw and the forecast's chart already shows it."""
    forecast = context.figures.forecast
    if not context.is_clear and forecast and forecast.by_row:
        return None
    return Topic.of("history", _heading(context), _history(context), _parts(context))


def _heading(context: Context) -> str:
    period = context.figures.period
    printed = context.printed
    key = "estimated" if context.is_clear and period.base_share is not None else "measured"
    if key == "estimated" and context.figures.about.outcome_is_claimed:
        key = "claimed"
    incremental = (
        printed.incremental if context.has_clear_channel else printed.amount_range(period.incremental_interval)
    )
    return context.words("period.heading")(key, outcome=printed.outcome, incremental=incremental)


def _parts(context: Context) -> Paragraph | None:
    """Return how base and the heading's estimate for marketing add up to the outcome."""
    printed = context.printed
    period = context.figures.period
    rest = printed.sales_unit.round(
        printed.sales_unit.round(period.outcome) - printed.base_value - sum(printed.bought.values())
    )
    if not context.is_clear or not context.has_clear_channel or period.base_share is None or not rest:
        return None
    amounts = {"base": printed.base, "incremental": printed.incremental, "rest": printed.amount(abs(rest))}
    return paragraph(context.words("period.history")("under" if rest > 0 else "over", **amounts), role="foot")


def _history(context: Context) -> Figure:
    say = context.words("period.history")
    figures = context.figures
    is_positive = all((channel.incremental or 0) >= 0 for channel in figures.channels.values())
    is_stacked = (
        context.is_clear and context.has_clear_channel and figures.period.base_share is not None and is_positive
    )
    key = "stacked" if is_stacked else "plain"
    if not context.detail:
        return Figure(say(key), say(key), None)
    timeline = TimeAxis(context)
    floor = np.zeros(len(timeline.x))
    actual = Series("line", timeline.x, timeline.of(context.detail.outcome), INK, say("actual"), floor)
    series = (*_layers(context, timeline), actual) if is_stacked else (actual,)
    plot = Plot(series, context.date_tick, context.outcome_tick, HISTORY_HEIGHT, timeline.period_start(), is_dated=True)
    return Figure(say(key), say(key), plot)


def _layers(context: Context, timeline: TimeAxis) -> list[Series]:
    """Return the areas to stack: base, and then each channel that has an estimate."""
    assert context.detail
    estimated = [effect for effect in context.printed.effects if effect.has_estimate]
    parts = {effect.name: context.detail.contributions[effect.labels] for effect in estimated}
    layers = [(context.words("decision.split")("base"), context.detail.base, BASE)]
    kept = largest({name: values.sum() for name, values in parts.items()}, MOST_BARS)
    layers += [(name, values, context.colour(name)) for name, values in parts.items() if name in kept]
    if rest := [values for name, values in parts.items() if name not in kept]:
        layers.append((context.common("others", count=len(rest)), np.sum(rest, axis=0), SEVERAL))
    floor = np.zeros(len(timeline.x))
    series = []
    for name, values, colour in layers:
        series.append(Series("area", timeline.x, floor + timeline.of(values), colour, name, floor))
        floor = series[-1].y
    return series


def bridge(context: Context, then: PeriodComparison) -> Waterfall:
    """Return the change since an earlier period in steps. A channel's step is the difference of its printed figures."""
    say = context.words("period.bridge")
    printed = context.printed
    season = then.bridge.season or 0
    bars = [
        bar(context, say("base"), printed.rounded(then.bridge.base - season), BASE, signed=True),
        bar(
            context,
            say("season" if "season" in context.figures.model.allowed_for else "holidays"),
            printed.rounded(season),
            BASE,
            signed=True,
        ),
    ]
    if controls := listing(context.figures.model.controls):
        name = capitalised(controls) if len(controls) <= LONGEST_CONTROLS else say("controls")
        bars.append(bar(context, name, printed.rounded(then.bridge.controls), BASE, signed=True))
    before = printed.credits(then.account)
    bars += channel_bars(context, {name: now - before[name] for name, now in printed.bought.items()}, signed=True)
    change = printed.sales_unit.round(context.figures.period.outcome) - printed.sales_unit.round(then.account.outcome)
    total = bar(context, say("change"), change, context.figures.about.colour, signed=True)
    return _waterfall(with_the_rest(context, bars, change, signed=True), total)


def _waterfall(steps: tuple[Bar, ...], total: Bar) -> Waterfall:
    return Waterfall(steps, total, float(np.clip(BARS_HEIGHT / (len(steps) + 1), *PITCHES)))


def _largest_step(chart: Waterfall) -> Bar:
    return max(chart.steps, key=lambda step: abs(step.value))


def _bridges(context: Context) -> Topic | None:
    say = context.words("period.bridge")
    figures = context.figures
    if not figures.comparisons:
        return None
    charts = [bridge(context, then) for then in figures.comparisons]
    if not context.is_clear and all(_largest_step(chart) is chart.steps[-1] for chart in charts):
        return None  # the charts would only show that the change is unexplained
    drawn = []
    for then, chart in zip(figures.comparisons, charts, strict=True):
        before = context.printed.amount(then.account.outcome)
        caption = say("caption", then=then.label, before=before, now=context.printed.outcome)
        drawn.append(Figure(caption, say("alt", then=then.label, parts=described(chart.steps)), chart))
    largest = _largest_step(charts[0])
    key = next((key for key in ("base", "season", "holidays") if largest.name == say(key)), "named")
    key = "rest" if largest is charts[0].steps[-1] else "several" if largest.colour == SEVERAL else key
    heading = say(f"heading.{key}", then=figures.comparisons[0].label, name=largest.name, amount=largest.text)
    foot = paragraph(
        say("estimates"),
        say("factors", names=names) if len(names := listing(figures.model.controls)) > LONGEST_CONTROLS else None,
        say("unclear") if context.printed.has_unclear and context.has_clear_channel else None,
        say("prices")
        if any(each.cost_per_thousand and each.evidence == "clear" for each in figures.channels.values())
        else None,
        *(
            say("other_length", now=context.rows(figures.period.rows), count=then.rows, then=then.label)
            for then in figures.comparisons
            if then.rows != figures.period.rows
        ),
        role="foot",
    )
    return Topic.of("bridges", heading, Beside.evenly(*drawn), foot)


def _base_moves(context: Context) -> dict[str, float]:
    """Return what moved base from its underlying level, by printed name, the largest first."""
    say = context.words("period.base")
    period = context.figures.period
    parts = {name: amount for name, amount in period.base_parts.items() if name not in ("level", "season", "holidays")}
    moves = {say("season"): period.base_parts.get("season", 0)}
    holidays = period.holiday_parts or {say("holidays"): period.base_parts.get("holidays", 0)}
    for name, amount in (*holidays.items(), *parts.items()):
        moves[name] = moves.get(name, 0) + amount
    return dict(sorted(moves.items(), key=lambda pair: -abs(pair[1])))


def _base(context: Context) -> Topic | None:
    say = context.words("period.base")
    model = context.figures.model
    printed = context.printed
    moves = _base_moves(context)
    shown = [name for name in moves if printed.rounded(moves[name])][:MOST_BASE_PARTS]
    stepped = say("stepped", dates=listing(map(context.fmt.day, model.steps))) if model.steps else None
    is_slight = not shown or abs(moves[shown[0]]) < SLIGHT * abs(context.figures.period.outcome)
    if is_slight or not context.is_clear:
        return Topic.of("base", say("steady"), paragraph(stepped)) if stepped else None
    bars = [bar(context, capitalised(name), printed.rounded(moves[name]), BASE, signed=True) for name in shown]
    if smaller := printed.rounded(sum(amount for name, amount in moves.items() if name not in shown)):
        bars.append(bar(context, say("smaller"), smaller, BASE, signed=True))
    total = bar(context, say("together"), sum(each.value for each in bars), context.figures.about.colour, signed=True)
    alt = say("alt", parts=described(bars))
    figure = Figure(say("caption"), alt, _waterfall(tuple(bars), total))
    level = printed.amount(printed.base_value - total.value)
    text = paragraph(
        say("level", base=printed.base, level=level),
        say("controls") if model.controls else None,
        stepped,
    )
    name = say("the_season") if shown[0] == say("season") else shown[0]
    heading = say("added" if bars[0].value > 0 else "took", name=name, amount=printed.amount(abs(bars[0].value)))
    if len(bars) == 1:
        return Topic.of("base", heading, text)
    return Topic.of("base", heading, Beside(((figure,), (text,)), (0.65, 0.35)) if text else figure)

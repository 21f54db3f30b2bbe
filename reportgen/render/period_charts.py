"""Charts of all the channels together."""

from functools import partial
from itertools import pairwise

import numpy as np

from reportgen.brief.brief import Detail
from reportgen.brief.figures import Figures
from reportgen.formats import Formats, significant
from reportgen.render.canvas import INK, RULE, SOFT, Canvas, Scale, fit, width_of
from reportgen.render.palette import BASE, SEVERAL, UNEXPLAINED
from reportgen.render.printed import Printed

WIDE, SPLIT, HALF = 500, 300, 250
MOST_BARS = 8

Colours = dict[str, str]
Step = tuple[str, float, str]  # name, value, colour


def _largest(steps: list[Step]) -> list[Step]:
    """At most MOST_BARS, in their order, with the smallest as one."""
    if len(steps) <= MOST_BARS:
        return steps
    kept = sorted(steps, key=lambda step: -abs(step[1]))[: MOST_BARS - 1]
    rest = [step for step in steps if step not in kept]
    return [*(step for step in steps if step in kept), (f"{len(rest)} others", sum(step[1] for step in rest), SEVERAL)]


def _waterfall(steps: list[Step], total: Step, texts: list[str], width: float, pitch: float) -> Canvas:
    """Bars laid end to end, then their total. The values form a column that can be added up."""
    canvas = Canvas(width, round(pitch * (len(steps) + 1) + 4))
    ends = np.cumsum([0, *(value for _, value, _ in steps)])
    left = min(max(width_of(name) for name, _, _ in (*steps, total)) + 10, 0.38 * width)
    scale = Scale(min(ends), max(ends), left, width - max(map(width_of, texts)) - 12)
    spans = [*pairwise(ends), (0, ends[-1])]
    middles = [canvas.height - pitch * (at + 0.5) - 3 * (at == len(steps)) for at in range(len(spans))]
    canvas.lines(
        [[(x, y), (x, below)] for x, y, below in zip(scale(ends[1:]), middles, middles[1:], strict=False)], BASE
    )
    for (name, _, colour), span, y, text in zip((*steps, total), spans, middles, texts, strict=True):
        start, end = sorted(scale(span))
        is_total = y == middles[-1]
        canvas.box(start, y - 0.33 * pitch, max(end, start + 0.6), y + 0.33 * pitch, colour)
        canvas.text(0, y, fit(name, left - 8), colour=INK, bold=is_total)
        canvas.text(width - 1, y, text, "right", INK, bold=is_total)
    canvas.lines([[(0, pitch + 2.5), (width, pitch + 2.5)]], SOFT)
    return canvas


def split(figures: Figures, printed: Printed, fmt: Formats, colours: Colours) -> Canvas:
    period = figures.period
    bought = [(name, value, colours.get(name, SEVERAL)) for name, value in printed.clear_parts.items()]
    steps = [
        ("Base", printed.base_value, BASE),
        *_largest(bought),
        (printed.rest_name, printed.rest_and_unclear, UNEXPLAINED),
    ]
    if period.evidence == "unclear":
        most = min(significant(period.incremental_interval[1]), period.outcome)
        steps = [("Base, at least", period.outcome - most, BASE), ("The channels, at most", most, UNEXPLAINED)]
    texts = [printed.amount(value) for _, value, _ in steps]
    total = (f"Actual {fmt.noun}", figures.period.outcome, figures.about.colour)
    return _waterfall(
        steps, total, [*texts, printed.outcome], SPLIT, min(19, (124 if len(steps) < 9 else 115) / (len(steps) + 1))
    )


def bridge(figures: Figures, printed: Printed, colours: Colours, index: int) -> Canvas:
    *named, (rest, unexplained) = printed.bridge(figures.comparisons[index])
    split_at = len(named) - len(printed.rows) + len(printed.unclear)
    steps = [(name, value, BASE) for name, value in named[:split_at]]
    steps += _largest([(name, value, colours.get(name, SEVERAL)) for name, value in named[split_at:]])
    steps.append((rest, unexplained, UNEXPLAINED))
    total = ("Change", sum(value for _, value, _ in steps), figures.about.colour)
    return _waterfall(steps, total, [printed.amount(value, signed=True) for _, value, _ in (*steps, total)], HALF, 11.5)


def next_unit(figures: Figures, printed: Printed, fmt: Formats, colours: Colours) -> Canvas:
    per, margin = figures.about.rate_per, figures.about.margin
    rows = [
        (label, c.marginal_return or 0, c.marginal_interval)
        for label, c in figures.channels.items()
        if c.marginal_interval
    ]
    unclear = set(printed.unclear)
    rows.sort(key=lambda row: (row[0] in unclear, -row[2][1] if row[0] in unclear else -row[1]))
    pitch = 13 if len(rows) <= 12 else 10
    canvas = Canvas(WIDE, pitch * len(rows) + 30)
    left = min(max(width_of(label) for label, _, _ in rows) + 14, 180)
    reach = np.array([0, *(end for _, _, interval in rows for end in interval), 1.05 / margin if margin else 0]) * per
    scale = canvas.foot_axis(reach, partial(fmt.short, kind="outcome"), left, WIDE - 14, 15)
    canvas.lines([[(left, 15), (WIDE - 14, 15)], [(scale(0), 15), (scale(0), canvas.height - 12)]], RULE)
    if margin:
        x = scale(per / margin)
        canvas.lines([[(x, 15), (x, canvas.height - 11)]], INK, dashed=True)
        caption = f"pays for itself above {fmt.estimate(per / margin, 'outcome')}"
        canvas.text(min(x, WIDE - width_of(caption) / 2 - 2), canvas.height - 5, caption, "center", INK)
    for at, (label, value, interval) in enumerate(rows):
        y = canvas.height - 13 - pitch * (at + 0.5)
        canvas.text(0, y, fit(label, left - 8), colour=INK)
        canvas.lines([[(scale(end * per), y) for end in interval]], colours[label], 1.6)
        if label not in unclear:
            canvas.dots(scale(value * per), y, colours[label], 6.5)
    return canvas


def history(figures: Figures, printed: Printed, detail: Detail, fmt: Formats, colours: Colours) -> Canvas:
    assert detail.dates
    together = 7 if figures.about.grain == "day" and len(detail.dates) > 200 else 1  # days are averaged over weeks
    first = len(detail.dates) % together

    def smoothed(values: np.ndarray) -> np.ndarray:
        return values[first:].reshape(-1, together).mean(axis=1)

    series = {" + ".join(labels): values for labels, values in detail.contributions.items()}
    if printed.unclear:
        unclear = np.sum([series.pop(name) for name in printed.unclear], axis=0)
        series["Unclear channels"] = unclear
    shown = _largest([(name, float(values.sum()), colours.get(name, SEVERAL)) for name, values in series.items()])
    others = np.sum([values for name, values in series.items() if name not in (step[0] for step in shown)], axis=0)
    layers = [("Base", detail.base, BASE), *((name, series.get(name, others), colour) for name, _, colour in shown)]
    tops, actual = np.cumsum([smoothed(values) for _, values, _ in layers], axis=0), smoothed(detail.outcome)

    canvas, right = Canvas(WIDE, 150), WIDE - min(max(width_of(name) for name, _, _ in layers) + 16, 120) - 8
    y, left = canvas.value_axis(np.r_[0, tops.ravel(), actual], partial(fmt.short, kind="outcome"), 16, 138, right)
    x = Scale(0, len(detail.dates) - 1, left, right)
    xs = x(smoothed(np.arange(len(detail.dates))))
    for (_, _, colour), top, bottom in zip(layers, tops, np.vstack([0 * tops[0], tops]), strict=False):
        canvas.areas([np.r_[np.c_[xs, y(top)], np.c_[xs, y(bottom)][::-1]]], colour)
    runs = np.split(np.c_[xs, y(actual)], np.flatnonzero(np.isnan(actual)))
    canvas.lines([known for run in runs if len(known := run[~np.isnan(run[:, 1])])], INK, 0.8)

    for at, (name, _, colour) in enumerate([*layers, ("Actual", None, INK)]):
        level = 24 + at * min(112 / len(layers), 16)
        canvas.box(
            right + 6, level - (0.5 if colour == INK else 3), right + 12, level + (0.5 if colour == INK else 3), colour
        )
        canvas.text(right + 15, level, fit(name, WIDE - right - 16), colour=INK)
    months = [at for at, day in enumerate(detail.dates) if at == 0 or day.month != detail.dates[at - 1].month]
    step = next(step for step in (1, 3, 6, 12, 24, 60) if len(months) / step <= 9)
    marked = [
        at for at in months[len(months) > 1 :] if (detail.dates[at].year * 12 + detail.dates[at].month - 1) % step == 0
    ]
    canvas.lines([[(x(at), 16), (x(at), 13)] for at in marked], SOFT)
    for at in marked:
        canvas.text(x(at), 7, fmt.month(detail.dates[at]), "center")
    if detail.reported[0]:
        start = x(detail.reported[0])
        canvas.lines([[(start, 16), (start, 148)]], INK, dashed=True)
        canvas.text(min(start + 3, WIDE - width_of(figures.period.label)), 145, figures.period.label, colour=INK)
    return canvas

"""This module draws the charts that have two axes."""

from datetime import date

import numpy as np

from reportgen.arrays import Array
from reportgen.document.chart_specs import Mark, Plot, Series
from reportgen.document.palette import INK, RULE, SOFT
from reportgen.periods import month_start
from reportgen.render.charts.canvas import Canvas, Scale, fit, ticks_for, width_of

FOOT = 14
HEAD = 5
TITLE = 9
LABEL_PITCH = 9.5
MOST_FOR_LABELS = 0.24  # of the width
POINTS_A_TICK = 46
MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 600)


def panels(plots: tuple[Plot, ...], width: float) -> Canvas:
    """Draw the plots one above the other, sharing the lowest one's x axis."""
    canvas = Canvas(width, round(sum(plot.height for plot in plots)))
    pitch = (canvas.height - FOOT) / len(plots)
    y_ticks = [ticks_for(_heights(plot), 2 if pitch < 65 else 4) for plot in plots]
    left = 6 + max(width_of(plot.y_label(tick)) for plot, ticks in zip(plots, y_ticks, strict=True) for tick in ticks)
    names = [series.name for plot in plots for series in plot.series if series.name]
    right = width - 4 - (min(max(map(width_of, names)) + 14, MOST_FOR_LABELS * width) if names else 0)
    across = np.concatenate([series.x for series in plots[0].series])
    x = Scale(across.min(), across.max(), left + 2, right)
    for at, (plot, ticks) in enumerate(zip(plots, y_ticks, strict=True)):
        top = canvas.height - pitch * at
        has_head = plot.title or any(mark.y is None for mark in plot.marks)
        y = Scale(ticks[0], ticks[-1], top - pitch, top - HEAD - TITLE * bool(has_head))
        canvas.lines([[(left, level), (right, level)] for level in y(ticks)], RULE)
        for tick in ticks:
            canvas.text(left - 4, y(tick), plot.y_label(tick), "right")
        if plot.title:
            canvas.text(left + 2, y.end + 5.5, plot.title, colour=INK)
        for series in plot.series:
            _series(canvas, series, x, y)
        for mark in plot.marks:
            _mark(canvas, mark, x, y)
        _labels(canvas, [series for series in plot.series if series.name], x, y)
    _x_axis(canvas, plots[-1], x)
    return canvas


def _heights(plot: Plot) -> Array:
    floors = [np.zeros(1) for series in plot.series if series.style in ("area", "band")]
    floors += [series.floor for series in plot.series if series.floor is not None]
    return np.concatenate([*floors, *(series.y for series in plot.series)])


def _series(canvas: Canvas, series: Series, x: Scale, y: Scale) -> None:
    points = np.c_[x(series.x), y(series.y)]
    if series.style == "dots":
        canvas.dots(points[:, 0], points[:, 1], series.colour)
    elif series.style in ("line", "dashed"):
        runs = np.split(points, np.flatnonzero(np.isnan(series.y)))
        known = [kept for run in runs if len(kept := run[~np.isnan(run[:, 1])])]
        canvas.lines(known, series.colour, 0.8 if len(points) > 100 else 1.3, dashed=series.style == "dashed")
    else:
        zero = y(0)
        floor = np.c_[points[:, 0], y(series.floor)] if series.floor is not None else [(x.start, zero), (x.end, zero)]
        canvas.areas([np.nan_to_num(np.r_[points, floor[::-1]], nan=zero)], series.colour)


def _mark(canvas: Canvas, mark: Mark, x: Scale, y: Scale) -> None:
    across = x(mark.x)
    half = width_of(mark.text) / 2
    middle = np.clip(across, x.start + half, canvas.width - half - 2)
    if mark.y is None:
        canvas.lines([[(across, y.start), (across, y.end + 1)]], INK, dashed=True)
        if mark.text:
            canvas.text(middle, y.end + 6, mark.text, "center", INK)
        return
    level = y(mark.y)
    canvas.dots(across, level, INK, 5.5)
    if not mark.is_hollow:
        canvas.text(middle, min(level + 8, canvas.height - 4), mark.text, "center", INK, bold=True)
        return
    canvas.dots(across, level, "#ffffff", 3.3)
    beside = np.clip(across + half, x.start + half, canvas.width - half - 2)  # to the right, under a rising curve
    canvas.text(beside, level + (-8 if level > y.start + 12 else 17), mark.text, "center", INK)


def _labels(canvas: Canvas, named: list[Series], x: Scale, y: Scale) -> None:
    """Write each series' name beside its end, and move the names apart where they would collide."""

    def end_of(series: Series) -> float:
        last = series.y[~np.isnan(series.y)][-1:].sum()
        return float(y(last if series.floor is None or series.style == "line" else (last + series.floor[-1]) / 2))

    ordered = sorted(named, key=end_of)
    level = y.start - LABEL_PITCH / 2
    for at, series in enumerate(ordered):
        highest = canvas.height - 4 - LABEL_PITCH * (len(ordered) - 1 - at)
        level = min(max(end_of(series), level + LABEL_PITCH), highest)
        half = 3 if series.style == "area" else 0.6
        for start, end in ((3, 6), (8, 11)) if series.style == "dashed" else ((5, 11),):
            canvas.box(x.end + start, level - half, x.end + end, level + half, series.colour)
        canvas.text(x.end + 14, level, fit(series.name, canvas.width - x.end - 14), colour=INK)


def _x_axis(canvas: Canvas, plot: Plot, x: Scale) -> None:
    most = max(round((x.end - x.start) / POINTS_A_TICK), 2)
    ticks = _month_ticks(x, most) if plot.is_dated else ticks_for(np.array([x.low, x.high]), min(most + 1, 5))
    ticks = [tick for tick in ticks if x.low <= tick <= x.high]
    canvas.lines([[(across, FOOT), (across, FOOT - 2.5)] for across in x(ticks)], SOFT)
    for tick in ticks:
        text = plot.x_label(tick)
        canvas.text(min(x(tick), canvas.width - width_of(text) / 2 - 1), FOOT - 8, text, "center")


def _month_ticks(x: Scale, most: int) -> list[float]:
    first = date.fromordinal(round(x.low))
    last = date.fromordinal(round(x.high))
    months = (last.year - first.year) * 12 + last.month - first.month
    if months < 2:
        return [x.low, x.high]
    step = next((step for step in MONTH_STEPS if months / step <= most), MONTH_STEPS[-1])
    starts = (month_start(first, on) for on in range(months + 1))
    return [day.toordinal() for day in starts if (day.year * 12 + day.month - 1) % step == 0]

"""The four small charts of one channel."""

from functools import partial

import numpy as np
from matplotlib.colors import to_hex, to_rgb

from reportgen.arrays import Array
from reportgen.brief.brief import Detail
from reportgen.brief.figures import Figures
from reportgen.formats import Formats
from reportgen.render.canvas import INK, SOFT, Canvas, Scale, width_of
from reportgen.render.palette import BASE

WIDTH, HEIGHT, FOOT = 240, 76, 15


def _tint(colour: str, strength: float) -> str:
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return to_hex((red, green, blue))


def _plot(spend: Array, outcome: Array, fmt: Formats) -> tuple[Canvas, Scale, Scale]:
    canvas = Canvas(WIDTH, HEIGHT)
    y, left = canvas.value_axis(outcome, partial(fmt.short, kind="outcome"), FOOT, HEIGHT - 5, WIDTH - 2)
    return canvas, canvas.foot_axis(np.r_[0, spend], partial(fmt.short, kind="money"), left, WIDTH - 4, FOOT), y


def scatter(figures: Figures, detail: Detail, fmt: Formats, colours: dict[str, str], label: str) -> Canvas:
    line, spend, outcome = figures.alone[label], detail.spend[label][detail.fitted], detail.outcome[detail.fitted]
    assert line
    ends = np.array([min(spend.min(), 0), spend.max()])
    canvas, x, y = _plot(spend, np.r_[outcome, line.intercept + line.slope * ends], fmt)
    canvas.dots(x(spend), y(outcome), _tint(colours[label], 0.7))
    canvas.lines([np.c_[x(ends), y(line.intercept + line.slope * ends)]], INK, 1.2)
    return canvas


def residuals(detail: Detail, fmt: Formats, colours: dict[str, str], label: str) -> Canvas:
    spend, misses = detail.spend[label][detail.fitted], detail.residuals[label]
    misses = np.where(np.abs(misses) < 1e-9 * np.nanmax(np.abs(detail.outcome)), 0, misses)
    canvas, x, y = _plot(spend, misses, fmt)
    canvas.dots(x(spend), y(misses), _tint(colours[label], 0.7))
    canvas.lines([[(x.start, y(0)), (x.end, y(0))]], INK, 1.2)
    return canvas


def budgets(figures: Figures, fmt: Formats, colours: dict[str, str], label: str) -> Canvas:
    line, canvas = figures.alone[label], Canvas(WIDTH, HEIGHT)
    assert line
    names = [fmt.exact(step.budget) + "\xa0†" * step.beyond_observed for step in line.split]
    left, pitch = max(map(width_of, names)) + 6, min(HEIGHT / len(names), 22)
    added = [fmt.estimate(step.incremental, "outcome", signed=True) for step in line.split]
    texts = [f"{extra}, {fmt.percent(step.base_share)} base" for step, extra in zip(line.split, added, strict=True)]
    x = Scale(0, max(step.base + step.incremental for step in line.split), left, WIDTH - max(map(width_of, texts)) - 7)
    for at, (step, name, text) in enumerate(zip(line.split, names, texts, strict=True)):
        y, end = HEIGHT - pitch * (at + 0.5), x(step.base + step.incremental)
        canvas.box(x(0), y - 0.32 * pitch, x(step.base), y + 0.32 * pitch, BASE)
        canvas.box(
            x(step.base),
            y - 0.32 * pitch,
            end,
            y + 0.32 * pitch,
            _tint(colours[label], 0.4 if step.beyond_observed else 1),
        )
        canvas.text(left - 5, y, name, "right")
        canvas.text(end + 4, y, text, colour=INK)
    return canvas


def curve(figures: Figures, detail: Detail, fmt: Formats, colours: dict[str, str], label: str) -> Canvas:
    response, move = detail.curves[label], figures.plan.channels[label]
    canvas, x, y = _plot(response.amounts, np.r_[0, response.low, response.high], fmt)
    band = np.r_[np.c_[x(response.amounts), y(response.high)], np.c_[x(response.amounts), y(response.low)][::-1]]
    canvas.areas([band], colours[label], 0.16)
    if figures.channels[label].evidence == "unclear":  # a line would be the prior's, so there is only the range
        spent = x(max(move.current, 0))
        canvas.lines([[(spent, FOOT), (spent, HEIGHT - 12)]], INK, dashed=True)
        canvas.text(spent, HEIGHT - 7, "now", "center", INK, True)
        return canvas

    def point(amounts: Array | float) -> Array:
        return np.c_[
            x(np.atleast_1d(amounts)), y(np.interp(np.atleast_1d(amounts), response.amounts, response.outcome))
        ]

    edge = min(response.observed_up_to, response.amounts[-1])
    canvas.lines([point(np.r_[response.amounts[response.amounts < edge], edge])], colours[label], 1.5)
    canvas.lines([point(np.r_[edge, response.amounts[response.amounts >= edge]])], colours[label], 1.2, dashed=True)
    now, proposed = point(max(move.current, 0))[0], point(max(move.proposed, 0))[0]
    if move.proposed != move.current:
        canvas.dots(proposed[0], proposed[1], INK, 5.5)
        canvas.dots(proposed[0], proposed[1], "#ffffff", 3.3)
        canvas.text(proposed[0], proposed[1] + (-8 if proposed[1] > FOOT + 12 else 17), "proposed", "center", SOFT)
    canvas.dots(now[0], now[1], INK, 5)
    canvas.text(
        now[0] + 4 * (move.current <= 0),
        min(now[1] + 8, HEIGHT - 4),
        "now",
        "right" if move.current > 0 else "left",
        INK,
        True,
    )
    return canvas

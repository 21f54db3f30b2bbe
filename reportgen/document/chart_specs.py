"""These records say what each kind of chart shows. `render` decides how it is drawn."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from reportgen.arrays import Array, Interval

TickLabel = Callable[[float], str]


@dataclass(frozen=True)
class Bar:
    name: str
    value: float
    text: str
    colour: str


@dataclass(frozen=True)
class Waterfall:
    """A waterfall lays its steps end to end, and then shows their total."""

    steps: tuple[Bar, ...]
    total: Bar
    pitch: float  # points from one bar to the next


@dataclass(frozen=True)
class Splits:
    """This chart shows the same base several times, each with another increment on top."""

    base: float
    increments: tuple[Bar, ...]
    pitch: float


@dataclass(frozen=True)
class Span:
    name: str
    interval: Interval
    estimate: float | None  # None where only the range may be shown
    text: str
    colour: str


@dataclass(frozen=True)
class Ranges:
    spans: tuple[Span, ...]
    threshold: float | None
    threshold_text: str
    tick_label: TickLabel


@dataclass(frozen=True)
class Gauge:
    """A gauge draws one range inside a table's cell. `reach` is the axis, which a column's gauges share."""

    span: Span
    range_text: str
    reach: Interval
    threshold: float | None


@dataclass(frozen=True)
class Series:
    style: Literal["dots", "line", "dashed", "area", "band"]
    x: Array
    y: Array
    colour: str
    name: str = ""  # printed beside its end
    floor: Array | None = None  # of an area or band, and zero if unset; under a line, only the axis reaches it


@dataclass(frozen=True)
class Mark:
    """A mark is a labelled point or, with no `y`, an upright line."""

    x: float
    y: float | None
    text: str
    is_hollow: bool = False


@dataclass(frozen=True)
class Plot:
    series: tuple[Series, ...]
    x_label: TickLabel
    y_label: TickLabel
    height: float  # in points
    marks: tuple[Mark, ...] = ()
    is_dated: bool = False  # x is then each day's ordinal
    title: str = ""


@dataclass(frozen=True)
class Panels:
    """Panels are plots over the same dates, one above the other."""

    plots: tuple[Plot, ...]


@dataclass(frozen=True)
class Stack:
    name: str
    values: tuple[float, ...]
    colour: str


@dataclass(frozen=True)
class StackedColumns:
    categories: tuple[str, ...]
    stacks: tuple[Stack, ...]


Chart = Waterfall | Splits | Ranges | Plot | Panels | StackedColumns


def described(marks: Iterable[Bar | Span]) -> str:
    return "; ".join(f"{mark.name} {mark.text}" for mark in marks)

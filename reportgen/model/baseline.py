"""Everything in the model that is not marketing, and which terms the data has room for."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.model.history import History
from reportgen.model.noise import FREE

DRIFT, BROAD_SEASON, SHARP_SEASON = 0, 1, 2  # groups of penalised columns
BROAD_HARMONICS, MOST_HARMONICS = 3, 16
MOST_DRIFT_KNOTS = 48
SPARE_ROWS = 6  # rows beyond the coefficients that a calendar term must leave
ROWS_FOR_SHAPES, SPARE_FOR_SHAPES = 10, 3
WEEKDAYS = ("Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@dataclass(frozen=True)
class Column:
    term: str
    name: str
    values: Array
    group: int = FREE


@dataclass(frozen=True)
class Baseline:
    columns: tuple[Column, ...]
    learns_shapes: bool
    left_out: tuple[str, ...]  # terms that the data was too short for
    controls_left_out: tuple[str, ...]

    @property
    def values(self) -> Array:
        return np.column_stack([column.values for column in self.columns])

    @property
    def groups(self) -> Array:
        return np.array([column.group for column in self.columns])

    @property
    def wanders(self) -> bool:
        return any(column.term == "drift" for column in self.columns)


def make_baseline(history: History, effects: int, rows_ahead: int = 0) -> Baseline:
    """`effects` is the number of channel coefficients to leave room for."""
    rows, fitted = len(history.outcome) + rows_ahead, history.fitted
    columns = [Column("level", "level", np.ones(rows))]
    left_out, controls_left_out = [], []

    def spare() -> int:
        return len(fitted) - effects - sum(column.group == FREE for column in columns)

    def strength(control: list[Column]) -> float:
        return max((abs(np.corrcoef(c.values[fitted], history.outcome[fitted])[0, 1]) for c in control), default=0)

    room = spare() // 2
    controls = {name: _control(name, values, fitted) for name, values in history.controls.items()}
    for name in sorted(controls, key=lambda name: -round(strength(controls[name]), 9)):
        if len(controls[name]) > room:
            controls_left_out.append(name)
            continue
        added = _independent(controls[name], columns, fitted)
        columns, room = columns + added, room - len(added)

    def offer(term: str, has_room: bool, offered: list[Column]) -> None:
        if not has_room:
            left_out.append(term)
        elif offered and offered[0].group == FREE:
            columns.extend(_independent(offered, columns, fitted))
        else:
            columns.extend(offered)

    if history.calendar and history.days_per_row:
        steps, span = np.arange(rows), fitted[-1] - fitted[0] + 1
        offer("trend", spare() > SPARE_ROWS, [Column("trend", "trend", (steps - fitted.mean()) / span)])
        if history.calendar.grain == "day":
            weekday = (steps + history.calendar.origin.weekday()) % 7
            days = [Column("weekday", name, 1.0 * (weekday == at)) for at, name in enumerate(WEEKDAYS, start=1)]
            offer("weekday", len(fitted) >= 28 and spare() >= SPARE_ROWS + 6, days)
        offer("drift", len(fitted) >= 20 and spare() >= SPARE_ROWS, _drift(steps, span, history.days_per_row))
        offer("season", span * history.days_per_row >= 360 and spare() >= SPARE_ROWS, _season(history, rows))
    learns_shapes = len(fitted) >= ROWS_FOR_SHAPES and spare() >= SPARE_FOR_SHAPES
    if not learns_shapes:
        left_out += ["carry-over", "bends"] if history.calendar else ["bends"]
    return Baseline(tuple(columns), learns_shapes, tuple(left_out), tuple(controls_left_out))


def _control(name: str, values: Array, fitted: Array) -> list[Column]:
    """Centred columns, so that a row whose control is unknown is taken as usual."""
    if values.dtype.kind == "f":
        numbers = {name: values}
    else:
        levels = sorted(set(values[fitted]))
        known = np.array([isinstance(value, str) for value in values])
        numbers = {f"{name}: {level}": np.where(known, values == level, np.nan) for level in levels[1:]}
    return [
        Column("control", title, np.nan_to_num(column - column[fitted].mean()) / column[fitted].std())
        for title, column in numbers.items()
        if np.ptp(column[fitted]) > 1e-12 * np.abs(column[fitted]).max()
    ]


def _independent(offered: list[Column], taken: list[Column], fitted: Array) -> list[Column]:
    """Those that add something: holiday flags often repeat one another."""
    if not offered:
        return []
    free = np.column_stack([c.values[fitted] for c in (*taken, *offered) if c.group == FREE])
    novelty = np.abs(np.diagonal(np.linalg.qr(free, mode="r"))) / (np.linalg.norm(free, axis=0) + 1e-300)
    return [column for column, new in zip(offered, novelty[-len(offered) :], strict=True) if new > 1e-6]


def _drift(steps: Array, span: int, days_per_row: float) -> list[Column]:
    """A random walk, as ramps whose penalised heights have a variance in proportion to time."""
    spacing = max(2, span // MOST_DRIFT_KNOTS)
    height = np.sqrt(spacing * days_per_row / 365)
    return [
        Column("drift", f"drift from row {knot + 1}", height * np.clip((steps - knot) / spacing, 0, 1), DRIFT)
        for knot in range(0, len(steps), spacing)
    ]


def _season(history: History, rows: int) -> list[Column]:
    assert history.calendar
    assert history.days_per_row
    days = history.calendar.origin.toordinal() + np.arange(rows) * history.days_per_row
    columns = []
    for harmonic in range(1, min(MOST_HARMONICS, int(183 / history.days_per_row)) + 1):
        group = BROAD_SEASON if harmonic <= BROAD_HARMONICS else SHARP_SEASON
        for wave in (np.sin, np.cos):
            values = wave(2 * np.pi * harmonic * days / 365.25) / harmonic
            columns.append(Column("season", f"season {wave.__name__} {harmonic}", values, group))
    return columns

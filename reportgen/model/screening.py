"""Which channels the data can say anything about, checked before any fit."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from reportgen.arrays import Array
from reportgen.errors import DataError, Problem, quote
from reportgen.model.history import History

IN_STEP = 0.999  # correlation above which two channels are multiples, give or take rounding
REDUNDANT = 2e-5  # eigenvalue of the correlations below which some channels are a mix of others


@dataclass(frozen=True)
class Screening:
    flat: tuple[int, ...]
    units: tuple[tuple[int, ...], ...]  # a channel alone, or several that can only be estimated together
    too_few_rows: bool  # for a coefficient each, so all are one unit
    shadowed: dict[int, str] = field(default_factory=dict)  # channels that move in step with a control, and its name

    @property
    def measurable(self) -> tuple[tuple[int, ...], ...]:
        """The units that a model with controls can estimate."""
        return tuple(unit for unit in self.units if not self.shadowed.keys() >= set(unit))


def never_varies(spend: Array) -> Array:
    """For one channel's spend, or for each column of several."""
    return np.ptp(spend, axis=0) <= 1e-9 * np.abs(spend).max(axis=0)


def screen(history: History) -> Screening:
    screening, fitted = _among_channels(history), history.fitted
    controls = {name: values[fitted] for name, values in history.controls.items() if values.dtype.kind == "f"}
    shadowed = {
        at: name
        for unit in screening.units
        for name, values in controls.items()
        if np.ptp(values) and abs(np.corrcoef(history.spend_of(unit)[fitted], values)[0, 1]) > IN_STEP
        for at in unit
    }
    return replace(screening, shadowed=shadowed)


def _among_channels(history: History) -> Screening:
    spend = history.spend[history.fitted]
    is_flat = never_varies(spend)
    # Largest first, so that neither the order of the channels nor the unit of money changes the seeded refits.
    totals = spend.sum(axis=0) / (np.abs(spend).sum() or 1)
    varying = sorted(np.flatnonzero(~is_flat).tolist(), key=lambda at: (-round(totals[at], 10), history.labels[at]))
    flat = tuple(np.flatnonzero(is_flat).tolist())
    if len(varying) < 2:
        return Screening(flat, tuple((at,) for at in varying), too_few_rows=False)

    correlations = np.corrcoef(spend[:, varying].T)
    linked = np.abs(correlations) > IN_STEP
    if len(spend) > len(varying):
        sizes, directions = np.linalg.eigh(correlations)
        redundant = directions[:, sizes < REDUNDANT]
        linked |= np.abs(redundant @ redundant.T) > 1e-3
    count, unit_of = connected_components(linked)
    units = tuple(tuple(np.array(varying)[unit_of == unit].tolist()) for unit in range(count))
    if len(spend) < len(units) + 2:
        return Screening(flat, (tuple(varying),), too_few_rows=True)
    # Channels that only ever swap a fixed budget between them have no effect that the data can show.
    fixed = [unit for unit in units if np.ptp(total := spend[:, unit].sum(axis=1)) <= 1e-6 * np.abs(total).max()]
    return Screening(flat + sum(fixed, ()), tuple(unit for unit in units if unit not in fixed), too_few_rows=False)


def refuse_totals(history: History, where: str) -> None:
    """A total named as a channel beside its parts would count their spend twice."""
    spend = history.spend[history.fitted]
    for at, label in enumerate(history.labels):
        others = np.delete(spend, at, axis=1)
        if parts := _parts_of(
            spend[:, at], others, bool(re.search(r"\b(total|sum|all)\b", label.replace("_", " "), re.I))
        ):
            names = ", ".join(quote(np.delete(history.labels, at)[part]) for part in parts)
            found = f"{quote(label)} is a total that includes {names}, so their spend would count twice."
            raise DataError(Problem(where, found, f"Remove {quote(label)} from `channels`."))


def _parts_of(spend: Array, others: Array, called_total: bool) -> list[int]:
    if others.shape[1] < 2 or not np.ptp(spend):
        return []
    tolerance = 2e-3 * np.abs(spend).mean()
    if called_total and np.all(spend >= others.sum(axis=1) - tolerance):
        return list(range(others.shape[1]))
    parts = np.flatnonzero(np.linalg.lstsq(others[:5000], spend[:5000])[0] > 0.75)
    return parts.tolist() if len(parts) > 1 and np.abs(others[:, parts].sum(axis=1) - spend).max() <= tolerance else []

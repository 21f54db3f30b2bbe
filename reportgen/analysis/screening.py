"""Which channels the data can say anything about, checked before any fit."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from reportgen.analysis.commissions import follows_outcome
from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset

IN_STEP = 0.999  # correlation above which two channels are multiples, give or take rounding
REDUNDANT = 2e-5  # eigenvalue of the correlations below which some channels are a mix of others

Unit = tuple[int, ...]  # a channel alone, or several that can only be estimated together


@dataclass(frozen=True)
class Screening:
    flat: tuple[int, ...]
    units: tuple[Unit, ...]
    too_few_rows: bool  # for a coefficient each, so all are one unit
    shadowed: dict[int, str] = field(default_factory=dict)  # channels that move in step with a control, and its name
    followers: tuple[int, ...] = ()  # channels whose cost follows the outcome
    by_tests_only: tuple[Unit, ...] = ()  # would be among those above, had they not been tested
    tested: frozenset[int] = frozenset()  # a test tells these from the channels that they move with

    @property
    def measurable(self) -> tuple[Unit, ...]:
        """The units that the planning model can estimate."""
        unusable = {*self.shadowed, *self.followers, *(at for unit in self.by_tests_only for at in unit)}
        by_rows = [unit for unit in self.units if not set(unit) <= unusable]
        apart = [(at,) for unit in by_rows for at in unit if len(unit) > 1 and at in self.tested]
        rest = [tuple(at for at in unit if (at,) not in apart) for unit in by_rows]
        return (*filter(None, rest), *apart, *self.by_tests_only)


def never_varies(spend: Array) -> Array:
    """For one channel's spend, or for each column of several."""
    return np.ptp(spend, axis=0) <= 1e-9 * np.abs(spend).max(axis=0)


def screen(dataset: Dataset) -> Screening:
    screening = _by_rows(replace(dataset, fitted=dataset.untested) if dataset.experiments else dataset)
    has_spend = dataset.cost[dataset.fitted].max(axis=0) > 0
    tested = {each.channel for each in dataset.experiments if has_spend[each.channel]}
    if not tested:
        return screening
    unusable = {*screening.flat, *screening.shadowed, *screening.followers}
    return replace(
        screening,
        flat=tuple(at for at in screening.flat if at not in tested),
        shadowed={at: name for at, name in screening.shadowed.items() if at not in tested},
        followers=tuple(at for at in screening.followers if at not in tested),
        by_tests_only=tuple((at,) for at in sorted(tested & unusable)),
        tested=frozenset(() if screening.too_few_rows else tested),
    )


def _by_rows(dataset: Dataset) -> Screening:
    screening, fitted = _among_channels(dataset), dataset.fitted
    numbers = dataset.controls | dataset.organic
    controls = {name: values[fitted] for name, values in numbers.items() if values.dtype.kind == "f"}
    shadowed = {
        at: name
        for unit in screening.units
        for name, values in controls.items()
        if np.ptp(values) and abs(np.corrcoef(dataset.exposure(unit)[fitted], values)[0, 1]) > IN_STEP
        for at in unit
    }
    followers = tuple(at for unit in screening.units if follows_outcome(dataset, unit) for at in unit)
    return replace(screening, shadowed=shadowed, followers=followers)


def _among_channels(dataset: Dataset) -> Screening:
    spend = dataset.cost[dataset.fitted]
    is_flat = never_varies(spend)
    # Largest first, so that neither the order of the channels nor the unit of money changes the seeded draws.
    totals = spend.sum(axis=0) / (np.abs(spend).sum() or 1)
    varying = sorted(np.flatnonzero(~is_flat).tolist(), key=lambda at: (-round(totals[at], 10), dataset.labels[at]))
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

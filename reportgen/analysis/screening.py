"""Find out, before any fit, which channels the data can say anything about."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from reportgen.analysis.commissions import is_commission
from reportgen.arrays import Array
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.dataset import Dataset

IN_STEP = 0.999  # correlation above which two channels are multiples, give or take rounding
REDUNDANT = 2e-5  # eigenvalue of the correlations below which some channels are a mix of others


@dataclass(frozen=True)
class Screening:
    """This class says which channels can be estimated, and why the others cannot. A channel is its position."""

    constant: tuple[int, ...]  # channels whose spend never varies, or whose sum never does
    groups: tuple[ChannelGroup, ...]  # the others, the largest first; those that move in step share a group
    too_few_rows: bool  # there are too few rows for a coefficient each, so all the channels are one group
    collinear_controls: dict[int, str] = field(default_factory=dict)  # by channel, a control that moves in step with it
    commissions: tuple[int, ...] = ()  # channels whose cost follows the outcome
    experiment_only: tuple[ChannelGroup, ...] = ()  # channels that only their experiments can measure
    measurable: tuple[ChannelGroup, ...] = ()  # the groups that the planning model estimates


def never_varies(spend: Array, tolerance: float = 1e-9) -> Array:
    """Return whether spend is constant, for one channel (row,) or for each of several (row, channel)."""
    return np.ptp(spend, axis=0) <= tolerance * np.abs(spend).max(axis=0)


def screen(dataset: Dataset) -> Screening:
    """Return what the rows can measure, together with the channels that an experiment makes measurable."""
    observed = replace(dataset, fitted=dataset.observational_rows) if dataset.experiments else dataset
    screening = _among_channels(observed)
    collinear = _collinear_controls(observed, screening.groups)
    following = [group for group in screening.groups if is_commission(observed, group) is not False]
    commissions = [at for group in following for at in group.indices]
    unusable = {*screening.constant, *collinear, *commissions}
    has_spend = dataset.cost[dataset.fitted].max(axis=0) > 0
    tested = {at for each in dataset.experiments for at in each.channels if has_spend[at]}
    experiment_only = tuple(dataset.panel.group([at]) for at in sorted(tested & unusable))

    # An experiment on one channel tells it apart from those that it moves in step with.
    usable = [group.indices for group in screening.groups if not set(group.indices) <= unusable]
    tested_alone = {each.channels[0] for each in dataset.experiments if len(each.channels) == 1} & tested
    apart = [at for indices in usable for at in indices if len(indices) > 1 and at in tested_alone]
    if screening.too_few_rows:
        apart = []
    parts = [[at for at in indices if at not in apart] for indices in usable] + [[at] for at in apart]
    return replace(
        screening,
        constant=tuple(at for at in screening.constant if at not in tested),
        collinear_controls={at: name for at, name in collinear.items() if at not in tested},
        commissions=tuple(at for at in commissions if at not in tested),
        experiment_only=experiment_only,
        measurable=(*(dataset.panel.group(part) for part in parts if part), *experiment_only),
    )


def _collinear_controls(dataset: Dataset, groups: tuple[ChannelGroup, ...]) -> dict[int, str]:
    """Return, for each channel that moves in step with a control or an organic line, the name of that column."""
    fitted, columns = dataset.fitted, dataset.controls | dataset.organic
    numeric = {name: values[fitted] for name, values in columns.items() if values.dtype.kind == "f"}
    return {
        at: name
        for group in groups
        for name, values in numeric.items()
        if np.ptp(values) and abs(np.corrcoef(dataset.exposure(group)[fitted], values)[0, 1]) > IN_STEP
        for at in group.indices
    }


def _among_channels(dataset: Dataset) -> Screening:
    """Return the channels that are constant, and the others in groups that are collinear."""
    spend = dataset.cost[dataset.fitted]
    is_flat = never_varies(spend)
    # Largest first, so that neither the order of the channels nor the unit of money changes the seeded draws.
    totals = spend.sum(axis=0) / (np.abs(spend).sum() or 1)
    varying = sorted(np.flatnonzero(~is_flat).tolist(), key=lambda at: (-round(totals[at], 10), dataset.labels[at]))
    flat = tuple(np.flatnonzero(is_flat).tolist())
    if len(varying) < 2:
        return Screening(flat, tuple(dataset.panel.group([at]) for at in varying), too_few_rows=False)

    correlations = np.corrcoef(spend[:, varying].T)
    linked = np.abs(correlations) > IN_STEP
    if len(spend) > len(varying):
        sizes, directions = np.linalg.eigh(correlations)
        redundant = directions[:, sizes < REDUNDANT]
        linked |= np.abs(redundant @ redundant.T) > 1e-3
    count, component_of = connected_components(linked)
    groups = [dataset.panel.group(np.array(varying)[component_of == each].tolist()) for each in range(count)]
    if len(spend) < len(groups) + 2:
        return Screening(flat, (dataset.panel.group(varying),), too_few_rows=True)
    # Channels that only ever swap a fixed budget between them have no effect that the data can show.
    fixed = [group for group in groups if never_varies(spend[:, group.indices].sum(axis=1), tolerance=1e-6)]
    constant = flat + tuple(at for group in fixed for at in group.indices)
    return Screening(constant, tuple(group for group in groups if group not in fixed), too_few_rows=False)

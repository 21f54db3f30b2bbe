"""A change of spend in some regions: how much changed, and which regions and rows it is judged against."""

from dataclasses import replace

import numpy as np

from reportgen.arrays import Array
from reportgen.config.experiments import Experiment as Entry
from reportgen.config.names import fold
from reportgen.data.table import Regions
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.experiment import Contrast, Experiment
from reportgen.errors import ConfigError, Problem, quote, suggest

WAKE_DAYS = 28  # after a test, in which its carry-over is still counted
YEARS_BEFORE = 2
FEWEST_BEFORE = 8  # weeks, or months of monthly data
LEAST_CHANGE = 0.15  # of the tested regions' expected spend; less is the ordinary difference between regions


def in_regions(
    experiment: Experiment, entry: Entry, others: list[Entry], dataset: Dataset, regions: Regions, where: str
) -> Experiment:
    """`experiment.spend` comes in as the share of each row that the test covers. `others` are the regional tests."""
    treated = _named(entry, regions, where)
    control = _undisturbed(entry, treated, others, regions, where)
    contrast = _contrast(entry, treated, control, others, dataset, regions)
    inside = experiment.spend
    _check_the_rows(contrast, inside, experiment, dataset, where)
    sales_share = contrast.treated[contrast.before].sum() / regions.outcome[:, contrast.before].sum()
    cost = np.maximum(np.nan_to_num(dataset.cost[:, experiment.channel]), 0)
    by_region = regions.spend.get(dataset.labels[experiment.channel])
    changed = None
    if by_region is not None:
        own, elsewhere = (_on_rows(by_region[chosen].sum(axis=0), dataset) for chosen in (treated, control))
        changed = _changed_spend(own, elsewhere, contrast.before, inside, experiment, where)
    if changed is None:
        spend = _stated_spend(entry, cost, inside, experiment, where)
        share = sales_share if experiment.is_added else spend.sum() / (spend.sum() + cost @ inside)
    else:
        spend = changed * entry.spend / changed.sum() if entry.spend and changed.any() else changed
        share = own[contrast.before].sum() / (cost[contrast.before].sum() or 1) or sales_share
    names = tuple(np.array(regions.names)[treated].tolist())
    return replace(experiment, spend=spend, regions=names, share=float(min(share, 1)), contrast=contrast)


def _named(entry: Entry, regions: Regions, where: str) -> Array:
    """By region, whether the test names it."""
    known = [fold(name) for name in regions.names]
    problems = [
        Problem(where, f"{quote(name)} is not one of the regions.", suggest(name, regions.names, "regions"))
        for name in entry.regions
        if fold(name) not in known
    ]
    if problems:
        raise ConfigError(*problems)
    return np.isin(known, [fold(name) for name in entry.regions])


def _rows_of(entry: Entry, others: list[Entry], dataset: Dataset) -> range:
    """The test's rows and its wake, which the next test cuts short."""
    calendar = dataset.calendar
    assert calendar
    end = calendar.row_holding(entry.last) + 1
    following = [calendar.row_holding(other.first) for other in others if other.first > entry.last]
    stop = min(end + dataset.rows_in(WAKE_DAYS), *following, dataset.whole_rows)
    return range(max(calendar.row_holding(entry.first), 0), stop)


def _undisturbed(entry: Entry, treated: Array, others: list[Entry], regions: Regions, where: str) -> Array:
    control = ~treated
    for other in others:
        if other.first > entry.last or other.last < entry.first:
            continue
        theirs = np.isin([fold(name) for name in regions.names], [fold(name) for name in other.regions])
        if (theirs & treated).any():
            found = f"The test of {quote(other.channel)} ran in some of these regions at the same time."
            raise ConfigError(Problem(where, found, "Their lifts cannot be told apart, so remove both."))
        control &= ~theirs
    if not control.any():
        found = "No region is left to compare with."
        raise ConfigError(Problem(where, found, "Name only the regions in which spend was changed."))
    return control


def _on_rows(values: Array, dataset: Dataset) -> Array:
    """The table may run past the dataset. A last part week is not measured."""
    return np.r_[values[: dataset.whole_rows], 0][: len(dataset)]


def _contrast(
    entry: Entry, treated: Array, control: Array, others: list[Entry], dataset: Dataset, regions: Regions
) -> Contrast:
    during = np.array(_rows_of(entry, others, dataset), int)
    during = during[np.cumprod(~np.isnan(dataset.outcome[during]), dtype=bool)]
    own, rest = (_on_rows(regions.outcome[chosen].sum(axis=0), dataset) for chosen in (treated, control))
    start = _rows_of(entry, others, dataset).start
    disturbed = [row for other in others for row in _rows_of(other, [entry], dataset)]
    before = np.setdiff1d(dataset.fitted, disturbed)
    before = before[(before < start) & (before >= start - YEARS_BEFORE * dataset.rows_a_year)]
    return Contrast(own, rest, before[(own[before] > 0) & (rest[before] > 0)], during)


def _check_the_rows(contrast: Contrast, inside: Array, experiment: Experiment, dataset: Dataset, where: str) -> None:
    unit = "months" if dataset.calendar and dataset.calendar.grain == "month" else "weeks"
    usable = len(contrast.before) // dataset.rows_in(7)
    if usable < (1 if experiment.stated else FEWEST_BEFORE):
        found = f"Before this test, the data has {usable} usable {unit} for these regions and the others."
        raise ConfigError(Problem(where, found, f"It needs {FEWEST_BEFORE}, and a year or two is best."))
    whole_rows = np.setdiff1d(np.flatnonzero(inside), list(dataset.part_rows))
    has_sales = min(contrast.treated[contrast.during].sum(), contrast.control[contrast.during].sum()) > 0
    if not has_sales or not np.isin(whole_rows, contrast.during).all():
        found = "The outcome is missing on some of this test's dates."
        raise ConfigError(Problem(where, found, "Fill it in, for the tested regions and the others."))


def _changed_spend(
    own: Array, elsewhere: Array, before: Array, inside: Array, experiment: Experiment, where: str
) -> Array | None:
    """By row, how far the regions' spend was from its usual ratio to the others'. None if there is no such ratio."""
    if not own.any() or (own[before].any() and not elsewhere[before].any()):
        return None
    rows = inside > 0
    expected = elsewhere * rows * own[before].sum() / (elsewhere[before].sum() or 1)
    if not (own @ rows or elsewhere @ rows):  # the channel was off everywhere, as between two flights
        return np.zeros(len(own))
    changed = (own * rows - expected) * (1 if experiment.is_added else -1)
    if changed.sum() <= LEAST_CHANGE * (expected @ inside):
        found = f"Those regions spent {own[rows].sum():,.0f} then, against about {expected.sum():,.0f} as usual."
        fix = "Check its regions and dates. For extra spend write `change: added`, and for a pause leave `change` out."
        raise ConfigError(Problem(where, found, fix))
    return np.maximum(changed, 0) * changed.sum() / np.maximum(changed, 0).sum()


def _stated_spend(entry: Entry, cost: Array, inside: Array, experiment: Experiment, where: str) -> Array:
    if not entry.spend:
        found = f"The data does not show what {quote(entry.channel)} would have spent in those regions."
        raise ConfigError(Problem(where, found, "Add `spend`, with what was withheld or added."))
    if experiment.is_added and entry.spend > cost[inside > 0].sum():
        found = f"Its `spend` is {entry.spend:,.0f}, but {quote(entry.channel)} spent {cost[inside > 0].sum():,.0f}."
        raise ConfigError(Problem(where, found, "Give only what was added, which the data must include."))
    pattern = cost * inside if cost @ inside else inside
    return pattern * entry.spend / pattern.sum()

"""Which regions and rows a regional test is judged against."""

import numpy as np

from reportgen.arrays import Array
from reportgen.config.experiments import ExperimentEntry
from reportgen.config.names import fold
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.experiment import Contrast
from reportgen.errors import ConfigError, Problem, quote, suggest
from reportgen.experiments.footprint import Footprint
from reportgen.ingest.table import Regions
from reportgen.periods import DAY

WAKE_DAYS = 28  # after a test, in which its carry-over is still counted
YEARS_BEFORE = 2
FEWEST_BEFORE = 8  # weeks, or months of monthly data
FAR_OFF = 3  # times its usual size beside the other regions: an opening, an outage or a typing slip
MATERIAL = 0.02  # of the tested regions' outcome; a smaller region's wild weeks are only noise


class Sides:
    """A test's treated and control regions, and the rows on which they are compared."""

    def __init__(
        self, entry: ExperimentEntry, others: list[ExperimentEntry], spend: Array | None, dataset: Dataset, where: str
    ) -> None:
        """`others` are the other regional tests, and `spend` is the channel's by region, if the data has that."""
        assert dataset.regions, "the config has checked that there is a column of regions"
        self._entry = entry
        self._others = others
        self._dataset = dataset
        self._regions = dataset.regions
        self._where = where
        self._check_the_names()
        self.treated = _named_in(entry, self._regions)
        undisturbed = self._undisturbed()
        self.during = self._rows_during()
        before = self._rows_before()
        self.also_paused = np.zeros(len(undisturbed), bool)
        if spend is not None and len(before):
            footprint = Footprint(spend, self.treated, undisturbed, before, np.array(self._own_rows(entry)))
            self._check_the_footprint(footprint)
            self.also_paused = footprint.also_paused
            self.during = self.during[np.cumprod(~footprint.goes_on(self.during), dtype=bool)]
            undisturbed &= ~self.also_paused
        sizes = relative_sizes(self._regions.outcome, np.r_[before, self.during], dataset)
        is_steady = steady(sizes).all(axis=1)
        self.control = undisturbed & is_steady if (undisturbed & is_steady).any() else undisturbed
        self.before = self._without_wild_rows(before, sizes)

    def contrast(self) -> Contrast:
        return Contrast(*self.totals(self._regions.outcome), self.before, self.during)

    def totals(self, by_region: Array) -> tuple[Array, Array]:
        """By row of the dataset, in the treated regions and in the control. A last part week is not measured."""
        dataset = self._dataset
        whole = by_region[:, : dataset.whole_rows]
        treated, control = (np.r_[whole[side].sum(axis=0), 0][: len(dataset)] for side in (self.treated, self.control))
        return treated, control

    def _refusal(self, found: str, fix: str) -> ConfigError:
        return ConfigError(Problem(self._where, found, fix))

    def _check_the_names(self) -> None:
        names = self._regions.names
        known = set(map(fold, names))
        for name in self._entry.regions:
            if fold(name) not in known:
                raise self._refusal(f"{quote(name)} is not one of the regions.", suggest(name, names, "regions"))

    def _check_the_footprint(self, footprint: Footprint) -> None:
        if footprint.not_paused.any():
            found = (
                f"{quote(self._regions.names[footprint.not_paused.argmax()])} kept its spend, unlike the others named."
            )
            raise self._refusal(found, "Name only the regions in which spend was changed.")
        if footprint.began_earlier(self._dataset.rows_in(7)):
            found = f"In those regions, spend had already changed before {self._entry.first}."
            raise self._refusal(found, "Set `from` to the day on which it changed.")

    def _undisturbed(self) -> Array:
        """The regions that are in no test at the time and, if that leaves any, not in another's wake either."""
        entry = self._entry
        free = ~self.treated
        rested = ~self.treated
        for other in self._others:
            theirs = _named_in(other, self._regions)
            apart = max(other.first - entry.last, entry.first - other.last)
            if apart <= 0 * DAY and (theirs & self.treated).any():
                found = f"The test of {quote(other.channel)} ran in some of these regions at the same time."
                raise self._refusal(found, "Their lifts cannot be told apart, so remove both.")
            free &= ~theirs | (apart > 0 * DAY)
            rested &= ~theirs | (apart > WAKE_DAYS * DAY)
        if not free.any():
            raise self._refusal("No region is left to compare with.", "Name only those in which spend was changed.")
        return rested if rested.any() else free

    def _own_rows(self, entry: ExperimentEntry) -> range:
        calendar = self._dataset.calendar
        assert calendar
        stop = min(calendar.row_holding(entry.last) + 1, self._dataset.whole_rows)
        return range(max(calendar.row_holding(entry.first), 0), stop)

    def _rows_during(self) -> Array:
        """The test's rows, and its wake up to the next test or the first row that is out of the fit."""
        dataset = self._dataset
        own = self._own_rows(self._entry)
        if not own or (not self._entry.range and not np.isin(own, dataset.fitted).all()):
            found = "Some of this test's dates are out of the fit: they are missing, excluded, or hold an odd value."
            raise self._refusal(found, "Mend those rows. If they are right, give the test's `lift` and `range`.")
        following = [self._own_rows(other).start for other in self._others if other.first > self._entry.last]
        wake = np.arange(own.stop, min([own.stop + dataset.rows_in(WAKE_DAYS), *following]))
        is_unbroken = np.cumprod(np.isin(wake, dataset.fitted), dtype=bool)
        return np.r_[own, wake[is_unbroken]].astype(int)

    def _rows_before(self) -> Array:
        dataset = self._dataset
        start = self.during[0]
        rows = dataset.fitted[(dataset.fitted < start) & (dataset.fitted >= start - YEARS_BEFORE * dataset.rows_a_year)]
        for tested in map(self._own_rows, self._others):
            rows = rows[(rows < tested.start) | (rows >= tested.stop + dataset.rows_in(WAKE_DAYS))]
        return rows

    def _without_wild_rows(self, before: Array, sizes: Array) -> Array:
        """A treated region cannot be left out as a control can, so its wild weeks are, as before it opened."""
        treated, control = self.totals(self._regions.outcome)
        amounts = self._regions.outcome[:, np.r_[before, self.during]].sum(axis=1)
        material = self.treated & (amounts > MATERIAL * amounts[self.treated].sum())
        is_usable = steady(sizes[material, : len(before)]).all(axis=0) & (treated[before] > 0) & (control[before] > 0)
        count = is_usable.sum() // self._dataset.rows_in(7)
        if count < FEWEST_BEFORE:
            unit = "months" if self._dataset.rows_a_quarter < FEWEST_BEFORE else "weeks"
            found = f"Before this test, the data has {count} usable {unit} for these regions and the others."
            raise self._refusal(found, f"It needs {FEWEST_BEFORE}, and a year or two is best.")
        # The test itself may cut a region's outcome deeply, but not to nothing.
        during = sizes[:, len(before) :]
        is_wild = material & ((during <= 0) | (during > FAR_OFF)).any(axis=1)
        if is_wild.any() and not self._entry.range:
            found = f"During this test, {quote(self._regions.names[is_wild.argmax()])} sold nothing or far too much."
            raise self._refusal(found, "Mend its rows. If they are right, give the test's `lift` and `range`.")
        return before[is_usable]


def _named_in(entry: ExperimentEntry, regions: Regions) -> Array:
    """By region, whether the test names it."""
    return np.isin([fold(name) for name in regions.names], [fold(name) for name in entry.regions])


def relative_sizes(outcome: Array, rows: Array, dataset: Dataset) -> Array:
    """Region by row: that week's outcome over the region's usual, and over how the median region did. Mostly 1."""
    weeks = np.unique((rows[-1] - rows) // dataset.rows_in(7), return_inverse=True)[1]
    by_week = outcome[:, rows] @ np.eye(weeks.max() + 1)[weeks]
    usual = np.array([np.median(sold[sold > 0]) if (sold > 0).any() else np.inf for sold in by_week])
    sizes = by_week / usual[:, None]
    typical = np.array([np.median(week[week > 0]) if (week > 0).any() else np.inf for week in sizes.T])
    return (sizes / typical)[:, weeks]


def steady(sizes: Array) -> Array:
    return (sizes > 1 / FAR_OFF) & (sizes < FAR_OFF)

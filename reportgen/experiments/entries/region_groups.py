"""The treated and control regions of a geo experiment, and the rows on which they are compared."""

import numpy as np

from reportgen.arrays import Array
from reportgen.config.experiments import ExperimentEntry
from reportgen.config.names import fold
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.experiment import COOLDOWN_DAYS, Contrast
from reportgen.experiments.entries.footprint import Footprint
from reportgen.experiments.measure import FAR_OFF, FEWEST_BEFORE, YEARS_BEFORE, relative_sizes, steady
from reportgen.periods import DAY
from reportgen.problems import ConfigError, Place, Problem, suggest

MATERIAL = 0.02  # a treated region with a smaller share of the outcome has outlying weeks by chance alone


class RegionGroups:
    """This class chooses the regions and rows to compare, and raises a ConfigError if the entry does not fit them.

    `treated`, `control` and `also_paused` are masks over the regions. The other arrays list rows.
    """

    def __init__(
        self,
        entry: ExperimentEntry,
        others: list[ExperimentEntry],
        tested: ChannelGroup,
        dataset: Dataset,
        place: Place,
    ) -> None:
        """`others` are the other geo experiments."""
        self._entry = entry
        self._others = others
        self._dataset = dataset
        self._panel = dataset.panel
        self._place = place
        self._check_the_names()
        self.treated = self._named_in(entry)
        undisturbed = self._undisturbed()
        self.own_rows = np.array(self._own_rows(entry), int)
        self.during = self._rows_during()
        before = self._rows_before()
        self.also_paused = np.zeros(len(undisturbed), bool)
        if dataset.panel.national_channels.isdisjoint(tested.indices) and len(before):
            spend = dataset.panel.cost[..., tested.indices].sum(axis=2)
            footprint = Footprint(spend, self.treated, undisturbed, before, self.own_rows)
            self._check_the_footprint(footprint)
            self.also_paused = footprint.also_paused
            self.during = self.during[np.cumprod(~footprint.goes_on(self.during), dtype=bool)]
            undisturbed &= ~self.also_paused
        sizes = relative_sizes(self._panel.outcome, np.r_[before, self.during], dataset)
        is_steady = steady(sizes).all(axis=1)
        self.control = undisturbed & is_steady if (undisturbed & is_steady).any() else undisturbed
        sizes_before, sizes_during = np.split(sizes, [len(before)], axis=1)
        amounts = self._panel.outcome[:, np.r_[before, self.during]].sum(axis=1)
        is_material = self.treated & (amounts > MATERIAL * amounts[self.treated].sum())
        self.before = self._comparable_rows(before, sizes_before[is_material])
        self._check_for_outliers(sizes_during, is_material)

    def contrast(self) -> Contrast:
        return Contrast(self._panel.outcome[self.treated], self._panel.outcome[self.control], self.before, self.during)

    def totals(self, by_region: Array) -> tuple[Array, Array]:
        """Return the treated and the control regions' totals by row. A last part week is left at zero."""
        dataset = self._dataset
        whole = by_region[:, : dataset.whole_rows]
        treated, control = (np.r_[whole[side].sum(axis=0), 0][: len(dataset)] for side in (self.treated, self.control))
        return treated, control

    def _named_in(self, entry: ExperimentEntry) -> Array:
        return np.isin([fold(name) for name in self._panel.regions], [fold(name) for name in entry.regions])

    def _check_the_names(self) -> None:
        known = set(map(fold, self._panel.regions))
        for name in self._entry.regions:
            if fold(name) not in known:
                suggestion = suggest(name, self._panel.regions, "regions")
                raise ConfigError(Problem("unknown_tested_region", self._place, region=name, suggestion=suggestion))

    def _check_the_footprint(self, footprint: Footprint) -> None:
        if footprint.not_paused.any():
            region = self._panel.regions[footprint.not_paused.argmax()]
            raise ConfigError(Problem("region_not_paused", self._place, region=region))
        if footprint.began_earlier(self._dataset.rows_in(7)):
            raise ConfigError(Problem("change_began_earlier", self._place, start=self._entry.first))

    def _undisturbed(self) -> Array:
        """Return the regions that are in no experiment then and, if that leaves any, in no other's cooldown either."""
        entry = self._entry
        free = ~self.treated
        rested = ~self.treated
        for other in self._others:
            theirs = self._named_in(other)
            apart = max(other.first - entry.last, entry.first - other.last)
            if apart <= 0 * DAY and (theirs & self.treated).any():
                raise ConfigError(Problem("experiments_overlap", self._place, channels=other.channels))
            free &= ~theirs | (apart > 0 * DAY)
            rested &= ~theirs | (apart > COOLDOWN_DAYS * DAY)
        if not free.any():
            raise ConfigError(Problem("no_control_region", self._place))
        return rested if rested.any() else free

    def _own_rows(self, entry: ExperimentEntry) -> range:
        calendar = self._dataset.calendar
        assert calendar
        stop = min(calendar.row_holding(entry.last) + 1, self._dataset.whole_rows)
        return range(max(calendar.row_holding(entry.first), 0), stop)

    def _rows_during(self) -> Array:
        """Return the experiment's rows and its cooldown, which stops at the next experiment or an unfitted row."""
        dataset = self._dataset
        own = self._own_rows(self._entry)
        if not own or (not self._entry.range and not np.isin(own, dataset.fitted).all()):
            raise ConfigError(Problem("experiment_rows_unfitted", self._place))
        following = [self._own_rows(other).start for other in self._others if other.first > self._entry.last]
        stop = own.stop + dataset.rows_in(COOLDOWN_DAYS)
        if self._entry.counted_to and dataset.calendar:
            stop = dataset.calendar.row_holding(self._entry.counted_to) + 1
        cooldown = np.arange(own.stop, min([stop, *following]))
        is_unbroken = np.cumprod(np.isin(cooldown, dataset.fitted), dtype=bool)
        return np.r_[own, cooldown[is_unbroken]].astype(int)

    def _rows_before(self) -> Array:
        dataset = self._dataset
        start = self.during[0]
        rows = dataset.fitted[(dataset.fitted < start) & (dataset.fitted >= start - YEARS_BEFORE * dataset.rows_a_year)]
        for tested in map(self._own_rows, self._others):
            rows = rows[(rows < tested.start) | (rows >= tested.stop + dataset.rows_in(COOLDOWN_DAYS))]
        return rows

    def _comparable_rows(self, before: Array, treated_sizes: Array) -> Array:
        """Return the earlier rows in which both groups had sales, and each treated region was near its usual size.

        `treated_sizes` holds their `relative_sizes` as (region, row). Too few such rows raise a ConfigError.
        """
        treated, control = self.totals(self._panel.outcome)
        is_usable = steady(treated_sizes).all(axis=0) & (treated[before] > 0) & (control[before] > 0)
        count = is_usable.sum() // self._dataset.rows_in(7)
        if count < FEWEST_BEFORE:
            unit = "months" if self._dataset.rows_a_quarter < FEWEST_BEFORE else "weeks"
            raise ConfigError(Problem("too_little_history", self._place, count=count, unit=unit, least=FEWEST_BEFORE))
        return before[is_usable]

    def _check_for_outliers(self, sizes: Array, is_checked: Array) -> None:
        """Refuse to measure a lift if a checked region sold nothing or far too much in the experiment's rows."""
        # The experiment itself may cut a region's outcome deeply, but not to nothing.
        is_outlier = is_checked & ((sizes <= 0) | (sizes > FAR_OFF)).any(axis=1)
        if is_outlier.any() and not self._entry.range:
            region = self._panel.regions[is_outlier.argmax()]
            raise ConfigError(Problem("outlier_in_experiment", self._place, region=region))

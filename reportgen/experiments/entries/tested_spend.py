"""The spend that an experiment's lift belongs to."""

import numpy as np

from reportgen.arrays import Array
from reportgen.config.experiments import ExperimentEntry
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.spans import share_in_span
from reportgen.experiments.entries.platform_money import ROUNDING
from reportgen.experiments.entries.region_groups import RegionGroups
from reportgen.periods import Period
from reportgen.problems import ConfigError, Place, Problem

LEAST_CHANGE = 0.15  # a smaller change in the treated regions' spend is an ordinary difference between regions


class TestedSpend:
    """This class works out how much spend was tested. Its arrays are (row, tested channel)."""

    def __init__(self, entry: ExperimentEntry, tested: ChannelGroup, dataset: Dataset, place: Place) -> None:
        assert dataset.calendar
        self._entry = entry
        self._tested = tested
        self._dataset = dataset
        self._place = place
        self._cost = np.maximum(np.nan_to_num(dataset.cost[:, tested.indices]), 0)
        self._inside = share_in_span(dataset.calendar, dataset.rows, entry.first, entry.last)[:, None]

    @property
    def whole(self) -> float:
        """Return all that the channels spent on the entry's dates, or in the rows that hold those dates."""
        if self._dataset.days:
            window = self._dataset.window(Period(self._entry.first, self._entry.last))
            return float(window.cost[list(self._tested.indices)].sum())
        return float(np.sum(self._cost * (self._inside > 0)))

    def typed(self) -> Array:
        """Return the entry's own spend, spread over its dates and channels as their real spend was."""
        entry = self._entry
        if not entry.spend:
            raise ConfigError(Problem("tested_spend_unknown", self._place, channel=self._tested.name))
        pattern = self._cost * self._inside
        if entry.regions and entry.change == "holdout":  # what was withheld is not in the data, so nothing bounds it
            pattern = pattern if pattern.any() else np.ones_like(pattern) * self._inside
        elif entry.spend > (1 + ROUNDING) * self.whole or not pattern.any():
            name = "tested_spend_above_data.added" if entry.regions else "tested_spend_above_data"
            raise ConfigError(
                Problem(name, self._place, spend=entry.spend, channel=self._tested.name, spent=self.whole)
            )
        elif entry.spend > pattern.sum():
            pattern = self._cost * (self._inside > 0)
        return pattern * entry.spend / pattern.sum()

    def measured(self, groups: RegionGroups) -> Array | None:
        """Return the spend that the regional rows show to have been withheld or added, or None if they cannot."""
        changes = [self._measured(channel, groups) for channel in self._tested.indices]
        known = [each for each in changes if each is not None]
        return np.column_stack(known) if len(known) == len(changes) else None

    def _measured(self, channel: int, groups: RegionGroups) -> Array | None:
        """Return how far the treated regions' spend was from its usual ratio to the controls', if there is one."""
        by_region = self._dataset.panel.regional_cost(channel)
        if by_region is None:
            return None
        treated, control = groups.totals(by_region)
        before, inside = groups.before, self._inside[:, 0]
        if not treated.any() or (treated[before].any() and not control[before].any()):
            return None
        rows = inside > 0
        if not (treated @ rows or control @ rows):  # the channel was off everywhere, as between two flights
            return np.zeros(len(treated))
        expected = control * rows * treated[before].sum() / (control[before].sum() or 1)
        excess = treated * rows - expected
        changed = excess if self._entry.change == "added" else -excess
        if changed.sum() <= LEAST_CHANGE * (expected @ inside):
            values = {"channel": self._dataset.labels[channel], "spent": treated @ rows, "usual": expected.sum()}
            raise ConfigError(Problem("spend_unchanged", self._place, **values))
        pattern = np.maximum(changed, 0)
        return pattern * changed.sum() / pattern.sum()

    def market_share(self, groups: RegionGroups, is_measured: bool) -> float:
        """Return the treated regions' share of the channels' usual spend or, if that is unknown, of the outcome."""
        entry, panel = self._entry, self._dataset.panel
        if is_measured:
            usual = panel.cost[groups.treated][:, groups.before][..., self._tested.indices].sum()
            if usual > 0:
                return min(float(usual / self._cost[groups.before].sum()), 1.0)
        elif entry.spend and entry.change == "holdout":  # it is taken to be a full pause
            return float(entry.spend / (entry.spend + np.sum(self._cost * self._inside)))
        outcome = panel.outcome[:, groups.before].sum(axis=1)
        return float(outcome[groups.treated].sum() / outcome.sum())

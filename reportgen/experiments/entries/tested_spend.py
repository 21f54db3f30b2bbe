"""The spend that an experiment's lift belongs to."""

import numpy as np

from reportgen.arrays import Array
from reportgen.config.experiments import ExperimentEntry
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.spans import share_in_span
from reportgen.experiments.entries.region_groups import RegionGroups
from reportgen.periods import Period
from reportgen.problems import ConfigError, Place, Problem

SPEND_ROUNDING = 1.02  # a platform's figure may be this many times the data's
LEAST_CHANGE = 0.15  # a smaller change in the treated regions' spend is an ordinary difference between regions


class TestedSpend:
    """This class works out how much of one channel's spend was tested in each row."""

    def __init__(self, entry: ExperimentEntry, channel: int, dataset: Dataset, place: Place) -> None:
        self._entry = entry
        self._channel = channel
        self._dataset = dataset
        self._place = place
        self._cost = np.maximum(np.nan_to_num(dataset.cost[:, channel]), 0)
        assert dataset.calendar
        self._inside = share_in_span(dataset.calendar, dataset.rows, entry.first, entry.last)

    def everywhere(self) -> Array:
        """Return the entry's spend by row, spread over its dates as the channel's own spend was."""
        entry, dataset = self._entry, self._dataset
        assert entry.spend
        touched = self._cost * (self._inside > 0)
        spent = dataset.window(Period(entry.first, entry.last)).cost[self._channel] if dataset.days else touched.sum()
        if entry.spend > SPEND_ROUNDING * spent or not touched.any():
            values = {"spend": entry.spend, "channel": entry.channel, "spent": spent}
            raise ConfigError(Problem("tested_spend_above_data", self._place, **values))
        pattern = self._cost * self._inside if entry.spend <= self._cost @ self._inside else touched
        return pattern * entry.spend / pattern.sum()

    def in_regions(self, groups: RegionGroups) -> tuple[Array, float]:
        """Return the spend that was withheld or added, by row, and the treated regions' share of the market."""
        panel = self._dataset.panel
        before = panel.outcome[:, groups.before].sum(axis=1)
        outcome_share = float(before[groups.treated].sum() / before.sum())
        by_region = panel.regional_cost(self._channel)
        if by_region is not None:
            treated, control = groups.totals(by_region)
            spend = self._measured(treated, control, groups.before)
            if spend is not None:
                usual = treated[groups.before].sum()
                return spend, min(usual / self._cost[groups.before].sum(), 1.0) if usual > 0 else outcome_share
        spend = self._typed()
        if self._entry.change == "added":
            return spend, outcome_share
        return spend, float(spend.sum() / (spend.sum() + self._cost @ self._inside))

    def _measured(self, treated: Array, control: Array, before: Array) -> Array | None:
        """Return how far the treated regions' spend was from its usual ratio to the controls', if there is one."""
        if not treated.any() or (treated[before].any() and not control[before].any()):
            return None
        rows = self._inside > 0
        if not (treated @ rows or control @ rows):  # the channel was off everywhere, as between two flights
            return np.zeros(len(treated))
        expected = control * rows * treated[before].sum() / (control[before].sum() or 1)
        excess = treated * rows - expected
        changed = excess if self._entry.change == "added" else -excess
        if changed.sum() <= LEAST_CHANGE * (expected @ self._inside):
            raise ConfigError(Problem("spend_unchanged", self._place, spent=treated @ rows, usual=expected.sum()))
        pattern = np.maximum(changed, 0)
        return pattern * (self._entry.spend or changed.sum()) / pattern.sum()

    def _typed(self) -> Array:
        """Return the entry's own spend by row, for data that has only national spend."""
        entry = self._entry
        if not entry.spend:
            raise ConfigError(Problem("tested_spend_unknown", self._place, channel=entry.channel))
        spent = self._cost[self._inside > 0].sum()
        if entry.change == "added" and entry.spend > spent:
            values = {"spend": entry.spend, "channel": entry.channel, "spent": spent}
            raise ConfigError(Problem("tested_spend_above_data.added", self._place, **values))
        pattern = self._cost * self._inside if self._cost @ self._inside else self._inside
        return pattern * entry.spend / pattern.sum()

"""Where and when a channel's spend really changed, which shows a slip in a test's regions or dates."""

import numpy as np

from reportgen.arrays import Array

OFF = 0.1  # of a region's usual spend, beside the others'
AS_USUAL = 0.7
MARKED = (0.35, 1.7)  # levels outside these are beyond the ordinary differences between regions
NOTICEABLE = 0.01  # of the channel's spend; a smaller region may be off by chance
MOSTLY = 0.8  # of the test's own change


class Footprint:
    def __init__(self, spend: Array, treated: Array, control: Array, before: Array, tested: Array) -> None:
        """`spend` is region by row. `before` and `tested` are rows."""
        self._spend = spend
        self._treated = treated
        self._tested = tested
        self._usual = spend[:, before].sum(axis=1)
        is_noticeable = self._usual > NOTICEABLE * self._usual.sum()
        levels = self._levels(tested, control)
        is_off = is_noticeable & (levels < OFF)
        is_pause = (is_off & treated).any()
        self.also_paused = is_off & control & is_pause
        self.not_paused = is_noticeable & treated & (levels > AS_USUAL) & is_pause
        self._control = control & ~self.also_paused

    def _levels(self, rows: Array, control: Array) -> Array:
        """By region, spend in these rows over what the control regions lead one to expect. NaN if that is nothing."""
        spent = self._spend[:, rows].sum(axis=1)
        expected = self._usual * spent[control].sum() / (self._usual[control].sum() or np.inf)
        return np.divide(spent, expected, out=np.full(len(spent), np.nan), where=expected > 0)

    def _treated_level(self, rows: Array) -> float:
        weights = np.maximum(self._usual, 0) * self._treated
        levels = np.nan_to_num(self._levels(rows, self._control), nan=1)
        return float(np.average(levels, weights=weights)) if weights.any() else 1.0

    def _is_as_in_the_test(self, rows: Array) -> bool:
        during = self._treated_level(self._tested)
        level = self._treated_level(rows)
        is_marked = not MARKED[0] < level < MARKED[1]
        return is_marked and (level - 1) / (during - 1 or np.inf) > MOSTLY

    def began_earlier(self, rows_a_week: int) -> bool:
        start = self._tested[0]
        return self._is_as_in_the_test(np.arange(max(start - rows_a_week, 0), start))

    def goes_on(self, rows: Array) -> Array:
        """For each of these rows, whether it is after the test and still has its change, so is no mere carry-over."""
        return np.array([row > self._tested[-1] and self._is_as_in_the_test(np.array([row])) for row in rows])

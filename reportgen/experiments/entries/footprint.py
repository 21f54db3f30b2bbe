"""Where and when a channel's spend really changed, which shows a slip in an experiment's regions or dates.

A region's spend ratio is its actual over its expected spend, which is its usual multiple of the control regions'.
"""

import numpy as np

from reportgen.arrays import Array

OFF = 0.1  # a region below this spend ratio is paused
AS_USUAL = 0.7  # a region above this one is not
ORDINARY = (0.35, 1.7)  # regions differ by this much without any experiment
NOTICEABLE = 0.01  # a region with a smaller share of the channel's spend may be off by chance
MOSTLY = 0.8  # a week with this share of the experiment's change belongs to the experiment
# Another channel has changed if it is off its expected spend by this factor and by this many standard deviations.
UNUSUAL = ((1.75, 4), (1.25, 8))


class Footprint:
    """This class finds the regions and weeks whose spend does not fit what the entry says."""

    def __init__(self, spend: Array, treated: Array, control: Array, before: Array, tested: Array) -> None:
        """`spend` is region by row. `treated` and `control` mask the regions, and the last two list rows."""
        self._spend = spend
        self._treated = treated
        self._tested = tested
        self._usual = spend[:, before].sum(axis=1)
        is_noticeable = self._usual > NOTICEABLE * self._usual.sum()
        ratios = self._spend_ratios(tested, control)
        is_off = is_noticeable & (ratios < OFF)
        is_pause = (is_off & treated).any()
        self.also_paused = is_off & control & is_pause
        self.not_paused = is_noticeable & treated & (ratios > AS_USUAL) & is_pause
        self._control = control & ~self.also_paused

    def _spend_ratios(self, rows: Array, control: Array) -> Array:
        """Return each region's spend ratio in these rows, or NaN if it was expected to spend nothing."""
        spent = self._spend[:, rows].sum(axis=1)
        expected = self._usual * spent[control].sum() / (self._usual[control].sum() or np.inf)
        return np.divide(spent, expected, out=np.full(len(spent), np.nan), where=expected > 0)

    def _treated_ratio(self, rows: Array) -> float:
        weights = np.maximum(self._usual, 0) * self._treated
        ratios = np.nan_to_num(self._spend_ratios(rows, self._control), nan=1)
        return float(np.average(ratios, weights=weights)) if weights.any() else 1.0

    def _is_as_in_the_experiment(self, rows: Array) -> bool:
        during = self._treated_ratio(self._tested)
        ratio = self._treated_ratio(rows)
        is_marked = not ORDINARY[0] < ratio < ORDINARY[1]
        return is_marked and (ratio - 1) / (during - 1 or np.inf) > MOSTLY

    def began_earlier(self, rows_a_week: int) -> bool:
        start = self._tested[0]
        return self._is_as_in_the_experiment(np.arange(max(start - rows_a_week, 0), start))

    def goes_on(self, rows: Array) -> Array:
        """Return whether each of these rows is after the experiment's end and still has its change of spend."""
        return np.array([row > self._tested[-1] and self._is_as_in_the_experiment(np.array([row])) for row in rows])


def unusual_change(treated: Array, control: Array, before: Array, tested: Array) -> float:
    """Return a channel's excess spend in the treated regions and tested rows, or 0 if its past has many such swings.

    `treated` and `control` are its spend by row. The excess is over the treated regions' usual share of both.
    """
    both = treated + control
    if both[before].sum() <= 0:
        return float(treated[tested].sum() * (not control[tested].any()))
    if both[tested].sum() <= 0:
        return 0.0
    usual_share, share = (treated[rows].sum() / both[rows].sum() for rows in (before, tested))
    window = np.ones(min(len(tested), max(len(before) // 4, 1)))
    earlier_own, earlier_both = (np.convolve(each[before], window, "valid") for each in (treated, both))
    earlier_shares = earlier_own[earlier_both > 0] / earlier_both[earlier_both > 0]

    spent = float(treated[tested].sum())
    expected = float(control[tested].sum() * usual_share / max(1 - usual_share, 1e-9))
    is_new_pause = spent < OFF * expected and earlier_shares.min() > ORDINARY[0] * usual_share
    is_far_off = any(
        not expected / factor <= spent <= expected * factor and abs(share - usual_share) > errors * earlier_shares.std()
        for factor, errors in UNUSUAL
    )
    return spent - expected if is_new_pause or is_far_off else 0.0

"""Measure a geo experiment's lift against a synthetic control, with a range from placebo tests.

A placebo applies the same method where nothing was changed, so whatever it finds is error. There are two kinds:

- In time: the treated regions, in earlier weeks. These show the drift that is those regions' own.
- In space: sets of control regions, in the experiment's own weeks. These show what went on at the time.

The two variances are pooled, but the result is never less than the regions' own. Abadie, Diamond and Hainmueller
describe both kinds in "Comparative Politics and the Synthetic Control Method" (2015).
"""

from dataclasses import dataclass

import numpy as np
import scipy  # its parts load on first use, which spares `check` their time

from reportgen.arrays import Array, Interval
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.experiment import Contrast, Experiment, Lift
from reportgen.experiments.synthetic_control import SyntheticControl, error_covariance

YEARS_BEFORE = 2
FEWEST_BEFORE = 6  # weeks, or months of monthly data
FAR_OFF = 3  # a region at this many times its usual size has had an opening, an outage or a typing slip
SETS_DRAWN = 400
PLACEBO_SETS = 24
MOST_WEIGHT_IN_SPACE = 8  # those sets overlap and share their dates, so they weigh as this many earlier windows
SMALLEST_ERROR = 1e-6  # of the expected outcome


@dataclass(frozen=True)
class GeoComparison:
    """This class holds the treated regions' outcome per row, averaged over each week (or month)."""

    rows: Array  # the first row of each week
    actual: Array
    expected: Array
    gap: float  # actual less expected, summed over the experiment and its cooldown
    margins: Array  # half the 95% range of the gap so far, after each of those weeks

    @property
    def interval(self) -> Interval:
        return self.gap - float(self.margins[-1]), self.gap + float(self.margins[-1])


def measure_lift(experiment: Experiment, dataset: Dataset) -> tuple[Lift, GeoComparison | None]:
    """Return the lift that the entry gives, or else the one that its regions show, with their comparison."""
    if experiment.stated:
        return experiment.stated, None
    assert experiment.contrast
    assert dataset.days_per_row
    comparison = compare_regions(experiment.contrast, dataset.days_per_row)
    sign = 1 if experiment.is_added else -1
    low, high = sorted(sign * end for end in comparison.interval)
    return Lift(sign * comparison.gap, (low, high)), comparison


def compare_regions(contrast: Contrast, days_per_row: float) -> GeoComparison:
    """Return what the treated regions sold and would have sold. Daily rows are summed to weeks first."""
    rows_a_week = max(round(7 / days_per_row), 1)
    rows = np.r_[contrast.before, contrast.during]
    start = contrast.during[0]
    weeks, firsts, lengths = np.unique((rows - start) // rows_a_week, return_index=True, return_counts=True)
    treated, controls = (
        np.add.reduceat(each[:, rows], firsts, axis=1) for each in (contrast.treated, contrast.control)
    )
    before = int(np.sum(weeks < 0))
    covariance = error_covariance(weeks * rows_a_week * days_per_row / 7)
    actual = treated.sum(axis=0)
    synthetic = SyntheticControl(actual, controls, before, covariance)

    in_time, separate_windows = _placebos_in_time(synthetic, before, len(weeks) - before)
    in_space = _placebos_in_space(treated, controls, before, covariance)
    variance = max(float(np.mean(np.square(in_time))), SMALLEST_ERROR**2)
    separate_sets = min(len(in_space), len(controls) - 1)
    if in_space:
        weights = [separate_windows, min(separate_sets, MOST_WEIGHT_IN_SPACE)]
        variance = max(variance, float(np.average([variance, np.mean(np.square(in_space))], weights=weights)))
    margins = scipy.special.stdtrit(separate_windows + separate_sets, 0.975) * np.sqrt(variance) * synthetic.spreads
    gap = float(np.sum((actual - synthetic.expected)[before:]))
    return GeoComparison(start + weeks * rows_a_week, actual / lengths, synthetic.expected / lengths, gap, margins)


def _placebos_in_time(synthetic: SyntheticControl, before: int, during: int) -> tuple[list[float], float]:
    """Return the scores of earlier windows of the same length, and how many such windows fit without overlap."""
    length = min(during, before // 2)
    first = max(before // 4, 2)
    scores = [synthetic.score(start, start + length) for start in range(first, before - length + 1)]
    return scores, (before - first) / length


def _placebos_in_space(treated: Array, controls: Array, before: int, covariance: Array) -> list[float]:
    """Return the scores of the sets of controls that had tracked the rest about as steadily as the treated regions.

    Regions that were picked for their steadiness are partly just lucky, so their own past understates their error.
    Placebos that are matched on steadiness had the same luck, and their errors allow for it.
    """
    treated_sizes, sizes = (each[:, :before].sum(axis=1) for each in (treated, controls))
    count = np.clip(round(len(controls) * len(treated) / (len(treated) + len(controls))), 1, None)
    drawn = np.random.default_rng(0).permuted(np.tile(np.arange(len(controls)) < count, (SETS_DRAWN, 1)), axis=1)
    sets = np.array(list({each.tobytes(): each for each in drawn}.values()))
    sets = sets[(sets @ sizes > 0) & (~sets @ controls[:, :before] > 0).all(axis=1)]

    # A few large regions are noisier than many small ones, so each placebo is scaled to the experiment's own mix.
    own_concentration = _herfindahl(treated_sizes) + _herfindahl(sizes)
    scales = np.sqrt(own_concentration / (_herfindahl(sets * sizes) + _herfindahl(~sets * sizes)))
    swings = scales * unsteadiness(sets @ controls[:, :before], ~sets @ controls[:, :before])
    own_swing = unsteadiness(treated[:, :before].sum(axis=0), controls[:, :before].sum(axis=0))
    nearest = np.argsort(np.abs(swings - own_swing) / (swings + own_swing + SMALLEST_ERROR), kind="stable")
    scores = []
    for at in nearest[:PLACEBO_SETS]:
        placebo = SyntheticControl(sets[at] @ controls, controls[~sets[at]], before, covariance)
        scores.append(scales[at] * placebo.score(before, controls.shape[1]))
    return scores


def _herfindahl(sizes: Array) -> Array:
    return np.sum(sizes**2, axis=-1) / np.sum(sizes, axis=-1) ** 2


def unsteadiness(own: Array, rest: Array) -> Array:
    """Return the coefficient of variation of the ratio between two outcomes, whose last axis is time."""
    ratios = own / rest
    return ratios.std(axis=-1) / ratios.mean(axis=-1)


def relative_sizes(outcome: Array, rows: Array, dataset: Dataset) -> Array:
    """Return each region's weekly outcome over its own median and over the median region's, by region and row."""
    weeks = np.unique((rows[-1] - rows) // dataset.rows_in(7), return_inverse=True)[1]
    by_week = outcome[:, rows] @ np.eye(weeks.max() + 1)[weeks]
    usual = np.array([np.median(sold[sold > 0]) if (sold > 0).any() else np.inf for sold in by_week])
    sizes = by_week / usual[:, None]
    typical = np.array([np.median(week[week > 0]) if (week > 0).any() else np.inf for week in sizes.T])
    return (sizes / typical)[:, weeks]


def steady(sizes: Array) -> Array:
    """Return whether each of the `relative_sizes` is near enough to 1 for that row to be compared."""
    return (sizes > 1 / FAR_OFF) & (sizes < FAR_OFF)

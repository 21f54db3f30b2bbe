"""Measure how well the model would have forecast quarters that it had not seen."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.screening import screen
from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset
from reportgen.model.fit import fit_model
from reportgen.model.spec import QUICK, ModelSpec

MOST_FOLDS = 4
LEAST_TRAINING_SHARE = 0.6
FEWEST_TRAINING_ROWS = 16
SPARE_TRAINING_ROWS = 10  # beyond one for each channel


@dataclass(frozen=True)
class Fold:
    """This class holds one held-out quarter's outcome by row, beside three forecasts of it."""

    rows: range
    actual: Array
    model: Array
    no_media: Array
    last_year: Array  # NaN where there is no such row


def backtest(dataset: Dataset, spec: ModelSpec) -> list[Fold]:
    """Return a fold for each of the last quarters.

    The channels and the noise are learned once, before the first fold. The base is fitted again before each.
    """
    fitted, length = dataset.fitted, dataset.rows_a_quarter
    enough = max(FEWEST_TRAINING_ROWS, len(dataset.labels) + SPARE_TRAINING_ROWS, LEAST_TRAINING_SHARE * len(fitted))
    starts = [len(dataset) - length * back for back in range(MOST_FOLDS, 0, -1)]
    starts = [start for start in starts if np.sum(fitted < start) >= enough]
    if not dataset.calendar or not starts:
        return []
    early = replace(dataset, fitted=fitted[fitted < starts[0]], experiments=())  # an experiment may be later
    if not np.ptp(early.outcome[early.fitted]):
        return []
    quick = replace(spec, effort=QUICK)
    models = [fit_model(early, groups, quick) for groups in (screen(early).measurable, ())]
    last_year = np.r_[np.full(dataset.rows_a_year, np.nan), dataset.outcome]
    folds = []
    for start in starts:
        held = fitted[(fitted >= start) & (fitted < start + length)]
        if len(held):
            with_media, without = (model.trained_on(fitted[fitted < start]).predict(held).outcome for model in models)
            rows = range(start, start + length)
            folds.append(Fold(rows, dataset.outcome[held], with_media, without, last_year[held]))
    return folds

"""How well the model would have forecast quarters that it had not seen."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Array
from reportgen.model.history import History
from reportgen.model.planning import fit_planning_model
from reportgen.model.sampler import QUICK
from reportgen.model.screening import screen

MOST_FOLDS = 4
LEAST_TRAINING_SHARE = 0.6


@dataclass(frozen=True)
class Fold:
    rows: range
    actual: Array
    model: Array
    no_media: Array
    last_year: Array  # NaN where there is no such row


def backtest(history: History) -> list[Fold]:
    """Shapes and noise are learned before the first fold; coefficients are refitted before each."""
    length, end = history.rows_a_quarter, len(history.outcome)
    starts = [end - length * back for back in range(MOST_FOLDS, 0, -1)]
    enough = max(16, len(history.labels) + 10, LEAST_TRAINING_SHARE * len(history.fitted))
    starts = [start for start in starts if np.sum(history.fitted < start) >= enough]
    if not history.days_per_row or not starts:
        return []
    early = replace(history, fitted=history.fitted[history.fitted < starts[0]])
    if not np.ptp(early.outcome[early.fitted]):
        return []
    models = [fit_planning_model(early, units, QUICK).regression for units in (screen(early).measurable, ())]
    year = round(364 / history.days_per_row)
    last_year = np.r_[np.full(year, np.nan), history.outcome]
    folds = []
    for start in starts:
        seen = history.fitted[history.fitted < start]
        held = history.fitted[(history.fitted >= start) & (history.fitted < start + length)]
        if len(held):
            with_media, without = (model.predict(history.outcome, seen)[held] for model in models)
            folds.append(
                Fold(range(start, start + length), history.outcome[held], with_media, without, last_year[held])
            )
    return folds

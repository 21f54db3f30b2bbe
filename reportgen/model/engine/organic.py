"""An organic line as a term of the baseline: its activity under a few adstock kernels, each with a coefficient."""

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset
from reportgen.model.engine.adstock import adstock, kernels_for
from reportgen.model.engine.terms import FREE, Term
from reportgen.model.spec import LONGEST_DAYS, ORGANIC_KERNELS
from reportgen.wording import say


def organic_term(label: str, dataset: Dataset, trend: Array, carries_over: bool) -> Term | None:
    """Return the line's term, or None if its activity never varies.

    The activity is divided by `trend`, the growth by row, because the baseline multiplies every term by it.
    """
    activity = dataset.organic[label] / dataset.coverage / trend
    observed = activity[dataset.fitted]
    if np.ptp(dataset.organic[label][dataset.fitted]) == 0:
        return None
    activity = np.where(np.isnan(activity), observed.mean(), activity) / observed.std()
    kernels = kernels_for(ORGANIC_KERNELS, LONGEST_DAYS, dataset.days_per_row)[0] if carries_over else np.ones((1, 1))
    before = np.full(kernels.shape[1] - 1, activity[: dataset.rows_a_quarter].mean())
    lately = activity[-dataset.rows_a_quarter :].mean()

    def at(rows: Array) -> Array:
        coming = np.full(max(rows.max() + 1 - len(activity), 0), lately)
        return adstock(np.r_[before, activity, coming], kernels, rows).T

    titles = tuple(say("model_terms.organic", name=label, number=number + 1) for number in range(len(kernels)))
    return Term("organic", label, titles, ("control" if carries_over else FREE,) * len(titles), at)

"""An account holds a period's outcome, and each channel's spend and incremental outcome."""

import numpy as np

from reportgen.analysis.analyse import Analysis
from reportgen.analysis.attribution import Attribution
from reportgen.schema.over_time import Account


def account(analysis: Analysis, attribution: Attribution) -> Account:
    """Return the account. Channels estimated as one share their credit by spend, so that the totals add up.

    A channel that cannot be measured has None, and a cost that follows the outcome is credited with nothing.
    """
    dataset, spend = analysis.dataset, attribution.window.cost
    incremental: list[float | None] = [None if each.any() else 0.0 for each in np.nan_to_num(dataset.cost.T)]
    for at in analysis.screening.commissions:
        incremental[at] = 0.0
    for group, credit in attribution.credits.items():
        shares = np.maximum(spend[list(group.indices)], 0) + 1e-300
        for at, share in zip(group.indices, shares / shares.sum(), strict=True):
            incremental[at] = float(credit.estimate * share)
    return Account(
        attribution.window.outcome,
        dict(zip(dataset.labels, spend.tolist(), strict=True)),
        dict(zip(dataset.labels, incremental, strict=True)),
    )

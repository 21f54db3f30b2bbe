"""Whether the sampler's chains agree with one another."""

import numpy as np
from scipy.special import ndtri

from reportgen.arrays import Array


def r_hat(draws: Array) -> float:
    """Return the rank-normalised split R-hat of draws that are (sweep, chain): the larger of its bulk and tail forms.

    See Vehtari and others, "Rank-normalization, folding, and localization" (2021).
    """
    half = len(draws) // 2
    halves = np.hstack([draws[:half], draws[-half:]])
    folded = np.abs(halves - np.median(halves))
    return max(_scale_reduction(_normal_scores(each)) for each in (halves, folded))


def _normal_scores(draws: Array) -> Array:
    """Return the normal quantile of each draw's rank. Tied draws share their average rank."""
    _, places, counts = np.unique(draws, return_inverse=True, return_counts=True)
    ranks = counts.cumsum() - (counts - 1) / 2
    return ndtri((ranks - 3 / 8) / (draws.size + 1 / 4))[places].reshape(draws.shape)


def _scale_reduction(draws: Array) -> float:
    within = draws.var(axis=0, ddof=1).mean()
    between = draws.mean(axis=0).var(ddof=1)
    return float(np.sqrt(max(1 - 1 / len(draws) + between / max(within, 1e-6), 1)))

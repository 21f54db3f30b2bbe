"""Adstock: how a day's exposure goes on working, as candidate kernels with prior weights."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from reportgen.arrays import Array

LONGEST_DAYS = 182
_DAYS = np.arange(LONGEST_DAYS)


def _fading(days: float, at_once: float = 0) -> Array:
    kernel = np.exp(-_DAYS / days)
    return (1 - at_once) * kernel / kernel.sum() + at_once * (_DAYS == 0)


def _delayed(peak: float, spread: float) -> Array:
    return np.exp(-(((_DAYS - peak) / spread) ** 2) / 2)


KERNELS = (
    (_fading(1, at_once=1), 0.7),
    (_fading(1.5), 0.9),
    (_fading(3.5), 1.0),
    (_fading(6.5), 1.0),
    (_fading(11), 1.0),
    (_fading(18), 0.7),
    (_fading(36), 0.12),
    (_fading(6, at_once=0.55), 0.6),
    (_fading(8, at_once=0.35), 0.6),
    (_fading(18, at_once=0.2), 0.6),
    (_delayed(7, 2.5), 0.3),
    (_delayed(6, 7), 0.5),
    (_delayed(16, 16), 0.12),
    ((1 + _DAYS / 7) ** -1.6, 0.2),
)
ORGANIC_KERNELS = [0, 3, 5]  # at once, and fading over about a week and about three; an organic line mixes them


@cache
def kernels_for(days_per_row: float | None) -> tuple[Array, Array]:
    """Kernel by lag in rows, each summing to 1, and their prior weights. Undated rows carry nothing over."""
    if not days_per_row:
        return np.ones((1, 1)), np.ones(1)
    # Exposure is spread through its row, so an effect d days later falls partly in each of two rows.
    lags = np.arange(round(LONGEST_DAYS / days_per_row))
    overlap = np.maximum(1 - np.abs(_DAYS[:, None] / days_per_row - lags), 0)
    kernels = np.array([kernel for kernel, _ in KERNELS]) @ overlap
    weights = np.array([weight for _, weight in KERNELS])
    return kernels / kernels.sum(axis=1, keepdims=True), weights / weights.sum()


def adstock(exposure: Array, kernels: Array, rows: Array) -> Array:
    """Kernel by row, the exposure still at work. `exposure` starts `lags - 1` rows before row 0."""
    lagged = sliding_window_view(exposure, kernels.shape[1])[rows]
    return np.maximum(kernels[:, ::-1] @ lagged.T, 0)

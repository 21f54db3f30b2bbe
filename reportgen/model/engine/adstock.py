"""Adstock is how a day's exposure goes on working. The candidate kernels are listed in `spec.py`."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from reportgen.arrays import Array
from reportgen.model.spec import KERNELS, LONGEST_DAYS, Kernel

_DAYS = np.arange(LONGEST_DAYS)


def _by_day(kernel: Kernel) -> Array:
    """Return the kernel's relative weight on each day after the exposure."""
    if kernel.family == "delayed":
        return np.exp(-(((_DAYS - kernel.days) / kernel.form) ** 2) / 2)
    if kernel.family == "power":
        return (1 + _DAYS / kernel.days) ** -kernel.form
    fading = np.exp(-_DAYS / kernel.days)
    return (1 - kernel.form) * fading / fading.sum() + kernel.form * (_DAYS == 0)


@cache
def kernels_for(days_per_row: float | None) -> tuple[Array, Array]:
    """Return the kernels as (kernel, lag in rows), each summing to 1, and their prior. Undated rows have no lag."""
    if not days_per_row:
        return np.ones((1, 1)), np.ones(1)
    # Exposure is spread through its row, so an effect d days later falls partly in each of two rows.
    lags = np.arange(round(LONGEST_DAYS / days_per_row))
    overlap = np.maximum(1 - np.abs(_DAYS[:, None] / days_per_row - lags), 0)
    kernels = np.array([_by_day(kernel) for kernel in KERNELS]) @ overlap
    weights = np.array([kernel.weight for kernel in KERNELS])
    return kernels / kernels.sum(axis=1, keepdims=True), weights / weights.sum()


def adstock(exposure: Array, kernels: Array, rows: Array) -> Array:
    """Return the exposure still at work, as (..., kernel, row). `exposure` starts `lags - 1` rows before row 0."""
    lagged = sliding_window_view(exposure, kernels.shape[1], axis=-1)[..., rows, :]
    return np.maximum(np.ascontiguousarray(kernels[:, ::-1]) @ lagged.swapaxes(-1, -2), 0)

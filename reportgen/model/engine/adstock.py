"""Adstock is how a day's exposure goes on working. The candidate kernels are listed in `spec.py`."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from reportgen.arrays import Array
from reportgen.model.spec import Kernel


def _by_day(kernel: Kernel, days: Array) -> Array:
    """Return the kernel's relative weight on each of these days after the exposure."""
    if kernel.family == "delayed":
        return np.exp(-(((days - kernel.days) / kernel.form) ** 2) / 2)
    if kernel.family == "power":
        return (1 + days / kernel.days) ** -kernel.form
    fading = np.exp(-days / kernel.days)
    return (1 - kernel.form) * fading / fading.sum() + kernel.form * (days == 0)


@cache
def kernels_for(candidates: tuple[Kernel, ...], longest_days: int, days_per_row: float | None) -> tuple[Array, Array]:
    """Return the kernels as (kernel, lag in rows), each summing to 1, and their prior. Undated rows have no lag."""
    if not days_per_row:
        return np.ones((1, 1)), np.ones(1)
    # Exposure is spread through its row, so an effect d days later falls partly in each of two rows.
    days, lags = np.arange(longest_days), np.arange(round(longest_days / days_per_row))
    overlap = np.maximum(1 - np.abs(days[:, None] / days_per_row - lags), 0)
    kernels = np.array([_by_day(kernel, days) for kernel in candidates]) @ overlap
    weights = np.array([kernel.weight for kernel in candidates])
    return kernels / kernels.sum(axis=1, keepdims=True), weights / weights.sum()


def adstock(exposure: Array, kernels: Array, rows: Array) -> Array:
    """Return the exposure still at work, as (..., kernel, row). `exposure` starts `lags - 1` rows before row 0."""
    oldest_first = np.ascontiguousarray(kernels[:, ::-1])
    windows = sliding_window_view(exposure.reshape(-1, exposure.shape[-1]), kernels.shape[1], axis=1)
    # One series at a time, the copy of its windows stays in the processor's cache.
    stocks = np.array([oldest_first @ each[rows].T for each in windows])
    return np.maximum(stocks, 0).reshape(*exposure.shape[:-1], len(kernels), len(rows))

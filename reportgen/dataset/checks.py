"""A dataset must pass these checks before it can be fitted."""

import re
from collections.abc import Iterator

import numpy as np

from reportgen.arrays import Array
from reportgen.config.load import Settings
from reportgen.dataset.dataset import Dataset
from reportgen.problems import Change, Choice, DataError, Place, Problem

FEWEST_ROWS = 3
MOST_CATEGORIES = 100
ROUNDING = 2e-3  # a channel equals the sum of others if it is within this share of its average
ROWS_TO_FIND_PARTS = 5000


def check_dataset(dataset: Dataset, file: Place, settings: Settings) -> None:
    if problems := list(_unusable(dataset, file, settings.config.outcome.column)):
        raise DataError(*problems)
    _refuse_totals(dataset, settings)


def _unusable(dataset: Dataset, file: Place, outcome_name: str) -> Iterator[Problem]:
    fitted = dataset.fitted
    if len(fitted) < FEWEST_ROWS:
        yield Problem("too_few_rows", file, rows=len(fitted), fewest=FEWEST_ROWS)
        return
    outcome = dataset.outcome[fitted]
    if np.ptp(outcome) <= 1e-12 * np.abs(outcome).max():
        yield Problem("constant_outcome", file, outcome=outcome_name)
    for name, values in dataset.controls.items():
        if values.dtype.kind != "f" and len(set(values[fitted])) > MOST_CATEGORIES:
            yield Problem("too_many_categories", file, control=name, most=MOST_CATEGORIES)
    for label, spend in zip(dataset.labels, dataset.cost[fitted].T, strict=True):
        if -spend[spend < 0].sum() > spend[spend > 0].sum() / 2:
            yield Problem("mostly_negative_spend", file, channel=label)


def _refuse_totals(dataset: Dataset, settings: Settings) -> None:
    """Refuse a total that is named as a channel beside its parts, because their spend would count twice."""
    spend = dataset.cost[dataset.fitted]
    for at, label in enumerate(dataset.labels):
        called_total = bool(re.search(r"\b(total|sum|all)\b", label.replace("_", " "), re.I))
        if parts := _parts_of(spend[:, at], np.delete(spend, at, axis=1), called_total):
            names = np.delete(dataset.labels, at)[parts].tolist()
            remove = Choice.of("channel_is_total.remove", Change("remove", ("channels", label)), channel=label)
            raise DataError(
                Problem("channel_is_total", settings.where("channels"), [remove], channel=label, parts=names)
            )


def _parts_of(spend: Array, others: Array, called_total: bool) -> list[int]:
    """Return the columns of `others` (row, channel) that add up to `spend`, or an empty list if none do."""
    if others.shape[1] < 2 or not np.ptp(spend):
        return []
    tolerance = ROUNDING * np.abs(spend).mean()
    if called_total and np.all(spend >= others.sum(axis=1) - tolerance):
        return list(range(others.shape[1]))
    weights = np.linalg.lstsq(others[:ROWS_TO_FIND_PARTS], spend[:ROWS_TO_FIND_PARTS])[0]
    parts = np.flatnonzero(weights > 0.75)
    adds_up = np.abs(others[:, parts].sum(axis=1) - spend).max() <= tolerance
    return parts.tolist() if len(parts) > 1 and adds_up else []

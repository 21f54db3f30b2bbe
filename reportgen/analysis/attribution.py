"""Split the outcome of a window into what each channel bought and the parts of base."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from reportgen.arrays import Array, Interval
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.dataset import Window
from reportgen.model.evidence import Evidence
from reportgen.model.interface import Model, Prediction
from reportgen.model.intervals import highest_density_interval, interval_from_zero
from reportgen.wording import say

OWN_PARTS = ("level", "season", "holidays")


@dataclass(frozen=True)
class Incremental:
    """This class holds the outcome that one channel or organic line added, with its 95% range."""

    estimate: float
    interval: Interval
    per_return: float  # what a return of 1 would have bought


@dataclass(frozen=True)
class Attribution:
    """This class holds one window's outcome, split between the channels and the parts of base."""

    window: Window
    credits: dict[ChannelGroup, Incremental]
    total: float
    interval: Interval
    cap: float  # the factor that keeps the total within what was sold; nearly always 1
    base: float
    base_parts: dict[str, float]
    holiday_parts: dict[str, float]
    controls: float  # the controls' part of base
    organic: dict[str, Incremental]  # the organic lines, which are parts of base too


def attribute(model: Model, evidence: Evidence, window: Window) -> Attribution:
    """Return each effect's incremental outcome in the window, capped so that together they never exceed it."""
    prediction = model.predict(window.rows)
    by_shape = [effect.by_shape(window.rows, window.shares) for effect in model.effects]
    pairs = list(zip(model.effects, by_shape, strict=True))
    uncapped = sum(float(effect.estimate(each)) for effect, each in pairs)
    # Nothing buys more than was sold.
    most = window.outcome if window.outcome > 0 else np.inf
    cap = most / uncapped if uncapped > most else 1.0

    def capped(interval: Interval, estimate: float) -> Interval:
        return min(interval[0] * cap, estimate), max(min(interval[1], most), estimate)

    credits = {}
    for effect, each in pairs:
        estimate = min(cap * float(effect.estimate(each)), most)
        interval = capped(evidence.interval(effect, each), estimate)
        credits[effect.group] = Incremental(estimate, interval, float(each @ effect.weights))
    total = sum(credit.estimate for credit in credits.values())
    if len(pairs) > 1:
        draws = np.sum([effect.draws(each) for effect, each in pairs], axis=0)
        interval_of = highest_density_interval if evidence.whole_is_clear else interval_from_zero
        interval = capped(interval_of(draws, uncapped), total)
    else:
        interval = next((credit.interval for credit in credits.values()), (0.0, 0.0))
    if not evidence.whole_is_clear:
        interval = min(total, 0.0), max(interval[1], 0.0)

    by_term = prediction.base_by_term(window.shares)
    parts, holidays = _base_parts(model, by_term)
    controls = float(by_term[[term.kind == "control" for term in model.base.terms]].sum())
    organic = _organic(prediction, window.shares)
    return Attribution(window, credits, total, interval, cap, float(by_term.sum()), parts, holidays, controls, organic)


def _organic(prediction: Prediction, shares: Array) -> dict[str, Incremental]:
    """Return what each organic line added. Its range takes the paid channels' estimates as known."""
    model = prediction.model
    owners = [term.name if term.kind == "organic" else None for term in model.base.terms for _ in term.titles]
    credits = {}
    for label in filter(None, dict.fromkeys(owners)):
        combination = shares @ prediction.base_columns * [owner == label for owner in owners]
        estimate = float(combination @ model.base_coefficients)
        error = np.sqrt(model.base_variance(combination))
        margin = float(stdtrit(max(model.degrees_of_freedom, 1), 0.975) * error)
        credits[label] = Incremental(estimate, (estimate - margin, estimate + margin), per_return=0.0)
    return credits


def _base_parts(model: Model, by_term: Array) -> tuple[dict[str, float], dict[str, float]]:
    """Return the parts of base by name, and the holidays' part of it by occasion."""
    dataset = model.dataset
    names: dict[tuple[str, str], str] = {}
    events = [event.name for event in dataset.events]
    for kind, given in (("organic", list(dataset.organic)), ("event", events), ("control", list(dataset.controls))):
        for name in given:
            names[kind, name] = (
                say(f"model_terms.distinct.{kind}", name=name) if name in (*OWN_PARTS, *names.values()) else name
            )
    own = OWN_PARTS if dataset.calendar else OWN_PARTS[:1]
    parts = dict.fromkeys((*own, *names.values()), 0.0)
    holidays: dict[str, float] = defaultdict(float)
    for term, amount in zip(model.base.terms, by_term.tolist(), strict=True):
        parts[names.get((term.kind, term.name), term.kind if term.kind in OWN_PARTS else "level")] += amount
        if term.kind == "holidays" and amount:
            holidays[term.name] += amount
    return parts, dict(holidays)

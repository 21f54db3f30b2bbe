"""Refit the model with the experiments, and set each lift beside the model's own, without them and with them."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Interval
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.experiment import MARGIN_95, Experiment, Lift, LiftObservation
from reportgen.experiments.measure import GeoComparison, compare_regions
from reportgen.model.evidence import Evidence, weigh_evidence, with_verdicts
from reportgen.model.interface import Model


@dataclass(frozen=True)
class ModelledLift:
    """This class holds the model's own lift for an experiment's channel, dates and change of spend."""

    estimate: float
    interval: Interval
    is_clear: bool


@dataclass(frozen=True)
class ExperimentComparison:
    experiment: Experiment
    lift: Lift
    comparison: GeoComparison | None = None  # None if the entry gave the lift
    uncalibrated: ModelledLift | None = None  # None if past spend cannot measure the channel
    calibrated: ModelledLift | None = None

    def conflicts_with(self, modelled: ModelledLift | None) -> bool:
        low, high = self.lift.interval
        return modelled is not None and (low > modelled.interval[1] or high < modelled.interval[0])


def calibrate(model: Model, evidence: Evidence) -> tuple[Model, Evidence, tuple[ExperimentComparison, ...]]:
    """Return the model and its evidence with the experiments in them, and a comparison for each experiment.

    An experiment that conflicts with the rows overrules them, since past spend can follow demand.
    """
    results = [_measured(experiment, model.dataset) for experiment in model.dataset.experiments]
    by_effect: dict[ChannelGroup, list[ExperimentComparison]] = {}
    for at, result in enumerate(results):
        effect = model.effect_of(result.experiment.channels[0])
        if effect and effect.group not in model.experiment_only:
            results[at] = replace(result, uncalibrated=_modelled(result.experiment, model, evidence))
        if effect:
            by_effect.setdefault(effect.group, []).append(results[at])
    if by_effect:
        overruled = tuple(key for key, own in by_effect.items() if any(r.conflicts_with(r.uncalibrated) for r in own))
        proven = tuple(key for key, own in by_effect.items() if _show_an_effect(own))
        observations = tuple(LiftObservation(result.experiment, result.lift) for result in results)
        model = model.with_experiments(observations, overruled, proven)
        verdicts = dict.fromkeys(overruled, False) | dict.fromkeys(proven, True)
        evidence = with_verdicts(weigh_evidence(model, evidence.bursts), model, verdicts)
    results = [replace(result, calibrated=_modelled(result.experiment, model, evidence)) for result in results]
    return model, evidence, (*results, *(_measured(each, model.dataset) for each in model.dataset.empty_tests))


def _measured(experiment: Experiment, dataset: Dataset) -> ExperimentComparison:
    if experiment.stated:
        return ExperimentComparison(experiment, experiment.stated)
    assert experiment.contrast
    comparison = compare_regions(experiment.contrast, dataset.rows_in(7))
    sign = 1 if experiment.is_added else -1
    low, high = sorted(sign * end for end in comparison.interval)
    return ExperimentComparison(experiment, Lift(sign * comparison.gap, (low, high)), comparison)


def _modelled(experiment: Experiment, model: Model, evidence: Evidence) -> ModelledLift | None:
    effect = model.effect_of(experiment.channels[0])
    if not effect:
        return None
    lift = effect.lift_by_shape(experiment)
    return ModelledLift(float(effect.estimate(lift)), evidence.interval(effect, lift), evidence.clear[effect.group])


def _show_an_effect(results: list[ExperimentComparison]) -> bool:
    """Return whether the lifts per unit of spend, weighted by their precision, are above zero at 95%."""
    if len(results) == 1:  # a single range may be lopsided
        return results[0].lift.interval[0] > 0
    scores = np.array([each.lift.estimate / each.lift.standard_error for each in results])
    weights = np.array([each.experiment.spend.sum() / each.lift.standard_error for each in results])
    return bool(scores @ weights > MARGIN_95 * np.linalg.norm(weights))

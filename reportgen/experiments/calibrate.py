"""Refit the model with the experiments, and set each lift beside the model's own, without them and with them."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Interval
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.experiment import MARGIN_95, Experiment, Lift, LiftObservation
from reportgen.experiments.conflicts import check_conflicts, modelled_draws, tested_effects
from reportgen.experiments.measure import GeoComparison, measure_lift
from reportgen.model.evidence import Evidence, weigh_evidence, with_verdicts
from reportgen.model.interface import Model
from reportgen.model.intervals import highest_density_interval, interval_from_zero


@dataclass(frozen=True)
class ModelledLift:
    """This class holds the model's own lift for an experiment's channels, dates and change of spend."""

    estimate: float
    interval: Interval
    is_clear: bool


@dataclass(frozen=True)
class ExperimentComparison:
    """This class holds an experiment's lift beside the model's own, before and after calibration."""

    experiment: Experiment
    lift: Lift
    comparison: GeoComparison | None  # None if the entry gave the lift
    uncalibrated: ModelledLift | None = None  # None if past spend cannot measure a tested channel
    calibrated: ModelledLift | None = None

    def disagrees_with(self, modelled: ModelledLift | None) -> bool:
        low, high = self.lift.interval
        return modelled is not None and (low > modelled.interval[1] or high < modelled.interval[0])

    @property
    def overrules(self) -> bool:
        """Return whether the rows should stop informing the tested channels, which only the team can decide."""
        return bool(self.experiment.decides) and self.disagrees_with(self.uncalibrated)


def calibrate(model: Model, evidence: Evidence) -> tuple[Model, Evidence, tuple[ExperimentComparison, ...]]:
    """Return the model and its evidence with the experiments in them, and a comparison for each experiment.

    If an experiment conflicts with the rows and the team has not said which should decide, this raises a question.
    """
    experiments = (*model.dataset.experiments, *model.dataset.unused_experiments)
    results = [_uncalibrated(experiment, model, evidence) for experiment in experiments]
    used = [result for result in results if result.experiment.is_used]
    check_conflicts([LiftObservation(each.experiment, each.lift) for each in used if each.uncalibrated], model)
    if any(tested_effects(result.experiment, model) for result in used):
        model, evidence = _with_experiments(used, model, evidence)
    compared = (replace(result, calibrated=_modelled(result.experiment, model, evidence)) for result in results)
    return model, evidence, tuple(compared)


def _uncalibrated(experiment: Experiment, model: Model, evidence: Evidence) -> ExperimentComparison:
    is_observable = not any(effect.group in model.experiment_only for effect in tested_effects(experiment, model))
    modelled = _modelled(experiment, model, evidence) if is_observable else None
    return ExperimentComparison(experiment, *measure_lift(experiment, model.dataset), modelled)


def _with_experiments(results: list[ExperimentComparison], model: Model, evidence: Evidence) -> tuple[Model, Evidence]:
    """Return the model and evidence again. A joint lift informs each of its effects, but proves none of them."""
    overruled: dict[ChannelGroup, bool] = {}
    tested_alone: dict[ChannelGroup, list[ExperimentComparison]] = {}
    for result in results:
        groups = [effect.group for effect in tested_effects(result.experiment, model)]
        overruled |= dict.fromkeys(groups if result.overrules else (), False)
        if len(groups) == 1:
            tested_alone.setdefault(groups[0], []).append(result)
    proven = {group: True for group, own in tested_alone.items() if _show_an_effect(own)}
    observations = tuple(LiftObservation(result.experiment, result.lift) for result in results)
    model = model.with_experiments(observations, overruled, proven)
    return model, with_verdicts(weigh_evidence(model, evidence.bursts), model, overruled | proven)


def _modelled(experiment: Experiment, model: Model, evidence: Evidence) -> ModelledLift | None:
    effects = tested_effects(experiment, model)
    if not effects or not experiment.spend.any():
        return None
    lifts = [effect.lift_by_shape(experiment) for effect in effects]
    estimate = sum(float(effect.estimate(lift)) for effect, lift in zip(effects, lifts, strict=True))
    are_clear = [evidence.clear[effect.group] for effect in effects]
    if len(effects) == 1:
        return ModelledLift(estimate, evidence.interval(effects[0], lifts[0]), are_clear[0])
    interval_of = highest_density_interval if any(are_clear) else interval_from_zero
    return ModelledLift(estimate, interval_of(modelled_draws(experiment, model), estimate), all(are_clear))


def _show_an_effect(results: list[ExperimentComparison]) -> bool:
    """Return whether the lifts per unit of spend, weighted by their precision, are above zero at 95%."""
    if len(results) == 1:  # a single range may be lopsided
        return results[0].lift.interval[0] > 0
    scores = np.array([each.lift.estimate / each.lift.standard_error for each in results])
    weights = np.array([each.experiment.spend.sum() / each.lift.standard_error for each in results])
    return bool(scores @ weights > MARGIN_95 * np.linalg.norm(weights))

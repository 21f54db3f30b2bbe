"""Each test's lift, set against the model without the tests and with them."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Interval
from reportgen.dataset.dataset import Dataset
from reportgen.dataset.experiment import MARGIN_95, Experiment, Lift
from reportgen.experiments.geo_lift import GeoComparison, compare_regions
from reportgen.model.calibration import LiftObservation, response_to
from reportgen.model.effect import Model
from reportgen.model.evidence import Evidence, weigh_evidence, with_verdicts
from reportgen.model.fit import with_tests


@dataclass(frozen=True)
class ModelledLift:
    """The model's own lift for a test's channel, dates and change of spend."""

    estimate: float
    interval: Interval
    is_clear: bool


@dataclass(frozen=True)
class ExperimentComparison:
    test: LiftObservation
    comparison: GeoComparison | None
    without: ModelledLift | None = None  # None where the model has no such effect, or the rows cannot show it
    with_tests: ModelledLift | None = None

    @property
    def contradicts_rows(self) -> bool:
        return _are_apart(self.test.lift, self.without)

    @property
    def contradicts_model(self) -> bool:
        """Even with the tests: they are at odds with one another, or with what the model assumes."""
        return _are_apart(self.test.lift, self.with_tests)


def calibrate(model: Model, evidence: Evidence) -> tuple[Model, Evidence, tuple[ExperimentComparison, ...]]:
    """Where a test and the rows conflict, the test decides, since past spend can follow demand and a test cannot."""
    readings = [_without_tests(experiment, model, evidence) for experiment in model.dataset.experiments]
    by_unit: dict[tuple[int, ...], list[ExperimentComparison]] = {}
    for reading in readings:
        if unit := _unit_of(reading.test, model):
            by_unit.setdefault(unit, []).append(reading)
    if by_unit:
        overruled = tuple(unit for unit, own in by_unit.items() if any(reading.contradicts_rows for reading in own))
        shown = tuple(unit for unit, own in by_unit.items() if _show_an_effect([reading.test for reading in own]))
        model = with_tests(model, tuple(reading.test for reading in readings), overruled, shown)
        verdicts = dict.fromkeys(overruled, False) | dict.fromkeys(shown, True)
        evidence = with_verdicts(weigh_evidence(model, evidence.bursts), model, verdicts)
    readings = [replace(reading, with_tests=_modelled(reading.test, model, evidence)) for reading in readings]
    readings += [
        ExperimentComparison(*_measured(experiment, model.dataset)) for experiment in model.dataset.empty_tests
    ]
    return model, evidence, tuple(readings)


def _without_tests(experiment: Experiment, model: Model, evidence: Evidence) -> ExperimentComparison:
    test, comparison = _measured(experiment, model.dataset)
    is_hidden = _unit_of(test, model) in model.hidden
    return ExperimentComparison(test, comparison, None if is_hidden else _modelled(test, model, evidence))


def _measured(experiment: Experiment, dataset: Dataset) -> tuple[LiftObservation, GeoComparison | None]:
    if experiment.stated:
        return LiftObservation(experiment, experiment.stated), None
    assert experiment.contrast
    comparison = compare_regions(experiment.contrast, dataset.rows_in(7))
    sign = 1 if experiment.is_added else -1
    low, high = sorted(sign * end for end in comparison.interval)
    return LiftObservation(experiment, Lift(sign * comparison.gap, (low, high))), comparison


def _unit_of(test: LiftObservation, model: Model) -> tuple[int, ...] | None:
    return next((effect.channels for effect in model.effects if test.experiment.channel in effect.channels), None)


def _modelled(test: LiftObservation, model: Model, evidence: Evidence) -> ModelledLift | None:
    unit = _unit_of(test, model)
    if not unit:
        return None
    effect = model.effects[model.place_of(unit)]
    response = response_to(test.experiment, effect.transform)
    return ModelledLift(float(effect.estimate(response)), evidence.interval(effect, response), evidence.clear[unit])


def _are_apart(lift: Lift, modelled: ModelledLift | None) -> bool:
    return modelled is not None and (lift.interval[0] > modelled.interval[1] or lift.interval[1] < modelled.interval[0])


def _show_an_effect(tests: list[LiftObservation]) -> bool:
    """Whether their lifts per unit of spend, weighted by precision, are above zero at 95%."""
    if len(tests) == 1:  # its range may be lopsided
        return tests[0].lift.interval[0] > 0
    scores = np.array([test.lift.estimate / test.lift.error for test in tests])
    weights = np.array([test.experiment.spend.sum() / test.lift.error for test in tests])
    return bool(scores @ weights > MARGIN_95 * np.linalg.norm(weights))

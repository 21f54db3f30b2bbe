"""Everything that is learned from a dataset. It is done once, and any number of plans can follow."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from reportgen.analysis.attribution import Attribution, attribute
from reportgen.analysis.backtest import Fold, backtest
from reportgen.analysis.diagnostics import Diagnosis, diagnose
from reportgen.analysis.screening import Screening, screen
from reportgen.dataset.dataset import Dataset
from reportgen.experiments.calibrate import ExperimentComparison, calibrate
from reportgen.model.evidence import Evidence, weigh_evidence
from reportgen.model.fit import fit_model
from reportgen.model.interface import Model
from reportgen.model.spec import ModelSpec

Result = TypeVar("Result")


@dataclass(frozen=True)
class Analysis:
    """This class holds the fitted model, and everything else about a dataset that no plan changes."""

    dataset: Dataset
    screening: Screening
    model: Model
    evidence: Evidence
    diagnosis: Diagnosis
    backtest: list[Fold]
    comparisons: tuple[ExperimentComparison, ...]
    without_experiments: Attribution | None  # of the reported period; None where there are no experiments
    _kept: dict[str, tuple[object, Any]] = field(default_factory=dict, init=False, repr=False, compare=False)

    def kept(self, name: str, work_out: Callable[[], Result], inputs: object = None) -> Result:
        """Return a costly result that later plans can share. It is worked out again only if its `inputs` change."""
        if name not in self._kept or self._kept[name][0] != inputs:
            self._kept[name] = inputs, work_out()
        result: Result = self._kept[name][1]
        return result


def analyse(dataset: Dataset, spec: ModelSpec) -> Analysis:
    """Fit the model, calibrate it with any experiments, and check it."""
    screening = screen(dataset)
    # The backtest comes first, so that its models are gone before the main one takes up memory.
    folds = backtest(dataset, spec) if screening.measurable else []
    model = fit_model(dataset, screening.measurable, spec, screening.experiment_only)
    evidence = weigh_evidence(model)
    # Where the other rows contradict a burst, something else happened in it, so it should set no return.
    if misleading := [burst.with_carry_over for burst in evidence.bursts.values() if burst.contradicted]:
        rest = replace(dataset, fitted=np.setdiff1d(dataset.fitted, np.concatenate(misleading)))
        if set(screen(rest).measurable) == set(screening.measurable):
            model = fit_model(rest, screening.measurable, spec, screening.experiment_only)
            evidence = weigh_evidence(model, evidence.bursts)
    without_experiments = attribute(model, evidence, dataset.reported) if dataset.experiments else None
    model, evidence, comparisons = calibrate(model, evidence)
    diagnosis = diagnose(model, evidence)
    if len(model.training_rows) < len(model.dataset.fitted):
        # A geo experiment's rows set no return, but the base must still follow them.
        model = model.trained_on(model.dataset.fitted)
    return Analysis(dataset, screening, model, evidence, diagnosis, folds, comparisons, without_experiments)

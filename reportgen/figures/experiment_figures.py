"""Tests, the next test and organic lines, as figures."""

from reportgen.analysis.analyse import Analysis
from reportgen.analysis.attribution import Attribution
from reportgen.dataset.dataset import Dataset
from reportgen.experiments.calibrate import ExperimentComparison, ModelledLift
from reportgen.plan.next_experiment import ExperimentDesign
from reportgen.schema.experiments import Clarity, ExperimentResult, NextTest, Organic


def experiments(analysis: Analysis) -> tuple[ExperimentResult, ...]:
    return tuple(_experiment(reading, analysis.dataset) for reading in analysis.readings)


def _experiment(reading: ExperimentComparison, dataset: Dataset) -> ExperimentResult:
    experiment = reading.test.experiment
    without = reading.without
    with_tests = reading.with_tests
    measured_to = None
    if reading.comparison and experiment.contrast and dataset.calendar:
        measured_to = dataset.calendar.days_of(int(experiment.contrast.during[-1]))[1]
    return ExperimentResult(
        channel=dataset.labels[experiment.channel],
        first=experiment.first,
        last=experiment.last,
        change="added" if experiment.is_added else "holdout",
        regions=experiment.regions,
        measured_to=measured_to,
        spend=round(float(experiment.spend.sum()), 2),
        lift=reading.test.lift.estimate,
        lift_interval=reading.test.lift.interval,
        model_without=without.estimate if without else None,
        model_without_interval=without.interval if without else None,
        evidence_without=_clarity(without),
        model_with=with_tests.estimate if with_tests else None,
        model_with_interval=with_tests.interval if with_tests else None,
        evidence_with=_clarity(with_tests),
    )


def _clarity(modelled: ModelledLift | None) -> Clarity | None:
    if not modelled:
        return None
    return "clear" if modelled.is_clear else "unclear"


def next_test(channel: str, design: ExperimentDesign, margin: float | None) -> NextTest:
    least, most = design.at_stake_interval
    return NextTest(
        channel=channel,
        weeks=design.pause.weeks,
        share=float(design.pause.share),
        spend=design.spend,
        regions=design.pause.regions,
        narrows_by=design.narrows_by,
        settles=design.settles,
        at_stake=design.at_stake,
        at_stake_interval=design.at_stake_interval,
        profit_interval=(design.spend - margin * most, design.spend - margin * least) if margin else None,
    )


def organic(dataset: Dataset, attribution: Attribution) -> dict[str, Organic | None]:
    """None for a line that never varies, or that there are too few rows for."""
    lines: dict[str, Organic | None] = dict.fromkeys(dataset.organic)
    for label, credit in attribution.organic.items():
        lines[label] = Organic(credit.estimate, credit.interval, "clear" if credit.interval[0] > 0 else "unclear")
    return lines

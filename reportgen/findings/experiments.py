"""These findings say where an experiment, or the team's own expectation, is at odds with the data."""

from collections.abc import Iterator

from reportgen.analysis.analyse import Analysis
from reportgen.findings.finding import finding
from reportgen.formats import Formats, listing
from reportgen.schema.figures import Figures, Finding


def evidence_findings(figures: Figures, analysis: Analysis, fmt: Formats) -> Iterator[Finding]:
    yield from _experiments(figures, analysis, fmt)
    yield from _expectations(figures, analysis)


def _experiments(figures: Figures, analysis: Analysis, fmt: Formats) -> Iterator[Finding]:
    for shown, result in zip(figures.experiments, analysis.comparisons, strict=True):
        dates = fmt.days(shown.first, shown.last)
        if not shown.spend:
            yield finding("empty_test", "warning", shown.channel, dates=dates)
        if unnamed := result.experiment.also_paused:
            yield finding("unnamed_pause", "warning", shown.channel, regions=listing(unnamed, 8))
        lift = fmt.quantity(fmt.range(shown.lift_interval, "outcome"))
        is_weighed = result.disagrees_with(result.uncalibrated) and not result.overrules and shown.lift_interval[1] >= 0
        is_unresolved = result.disagrees_with(result.calibrated) and not is_weighed
        if shown.set_aside:
            yield finding("test_set_aside", "warning", shown.channel, dates=dates, lift=lift)
        elif is_weighed or is_unresolved or result.overrules:
            modelled = fmt.range(
                shown.model_with_interval if is_unresolved else shown.model_without_interval, "outcome"
            )
            cases = {"weighed": is_weighed, "unresolved": is_unresolved}
            yield finding("test_disagrees", "warning", shown.channel, cases, dates=dates, lift=lift, modelled=modelled)


def _expectations(figures: Figures, analysis: Analysis) -> Iterator[Finding]:
    model = analysis.model
    alone = analysis.evidence.data_alone
    for channel, (low, high) in analysis.dataset.expected_returns.items():
        label = analysis.dataset.labels[channel]
        if not alone or not figures.channels[label].data_alone:
            continue
        least, most = alone.intervals[model.place_of(analysis.dataset.panel.group([channel]))].tolist()
        if least > high or most < low:
            yield finding("expect_disagrees", "warning", label)

"""Where a test, or the team's own expectation, is at odds with the data."""

from collections.abc import Iterator

from reportgen.analysis.analyse import Analysis
from reportgen.findings.finding import finding
from reportgen.formats import Formats, listing
from reportgen.schema.figures import Figures, Finding


def evidence_findings(figures: Figures, analysis: Analysis, fmt: Formats) -> Iterator[Finding]:
    yield from _tests(figures, analysis, fmt)
    yield from _expectations(figures, analysis)


def _tests(figures: Figures, analysis: Analysis, fmt: Formats) -> Iterator[Finding]:
    for test, reading in zip(figures.experiments, analysis.readings, strict=True):
        if not test.spend:
            yield finding("empty_test", "warning", test.channel, dates=fmt.days(test.first, test.last))
        if unnamed := reading.test.experiment.also_paused:
            yield finding("unnamed_pause", "warning", test.channel, regions=listing(unnamed, 8))
        if not (reading.contradicts_rows or reading.contradicts_model):
            continue
        modelled = test.model_with_interval if reading.contradicts_model else test.model_without_interval
        yield finding(
            "test_disagrees",
            "warning",
            test.channel,
            {"unresolved": reading.contradicts_model},
            dates=fmt.days(test.first, test.last),
            lift=fmt.quantity(fmt.range(test.lift_interval, "outcome")),
            modelled=fmt.range(modelled, "outcome"),
        )


def _expectations(figures: Figures, analysis: Analysis) -> Iterator[Finding]:
    model = analysis.model
    alone = analysis.evidence.data_alone
    for channel, (low, high) in analysis.dataset.expected_returns.items():
        label = analysis.dataset.labels[channel]
        if not alone or not figures.channels[label].data_alone:
            continue
        least, most = alone.intervals[model.place_of((channel,))].tolist()
        if least > high or most < low:
            yield finding("expect_disagrees", "warning", label)

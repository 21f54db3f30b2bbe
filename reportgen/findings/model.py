"""What a reader should know about the fit."""

from collections.abc import Iterator

from reportgen.analysis.analyse import Analysis
from reportgen.analysis.diagnostics import Diagnosis
from reportgen.analysis.screening import Screening, never_varies
from reportgen.findings.finding import finding, name_rows
from reportgen.formats import Formats, counted, listing
from reportgen.model.interface import Model
from reportgen.schema.figures import Figures, Finding
from reportgen.wording import say

ROWS_PER_CHANNEL = 10
MOST_PAIRS = 3
ROUNDING = 1e-9  # of the outcome


def model_findings(figures: Figures, analysis: Analysis, fmt: Formats) -> Iterator[Finding]:
    model = analysis.model
    yield from _not_estimated(figures, model, analysis.screening, fmt)
    yield from _not_causes(figures, analysis, fmt)
    yield from _convergence(figures, fmt)
    yield from _little_data(figures, model)
    yield from _backtest(figures, fmt)
    yield from _base(figures, fmt)
    yield from _channels(figures, fmt)
    yield from _diagnosed(model, analysis.diagnosis, fmt)


def _not_estimated(figures: Figures, model: Model, screening: Screening, fmt: Formats) -> Iterator[Finding]:
    """Yield a finding for each channel or group that has no return of its own."""
    labels = model.dataset.labels
    for label in (labels[at] for at in sorted(screening.constant)):
        channel = figures.channels[label]
        swaps = figures.alone[label] is not None
        if swaps and never_varies(model.dataset.cost[model.dataset.observational_rows, labels.index(label)]):
            yield finding("no_variation", "warning", label, {"during_test": True})
            continue
        yield finding(
            "collinear" if swaps else "no_variation",
            "warning" if channel.spend else "note",
            label,
            {"swaps": swaps, "nothing": not swaps and not channel.highest_spend},
            amount=fmt.exact(channel.highest_spend),
        )
    for at, control in sorted(screening.collinear_controls.items()):
        yield finding("collinear", "warning", labels[at], {"control": True}, control=control)
    for group in figures.combined:
        yield finding(
            "little_data" if screening.too_few_rows else "collinear",
            "warning",
            cases={"combined": True},
            few=listing(group.channels, 3),
            names=listing(group.channels, 12),
            bought=fmt.quantity(fmt.range(group.incremental_interval, "outcome")),
        )


def _not_causes(figures: Figures, analysis: Analysis, fmt: Formats) -> Iterator[Finding]:
    """Yield a finding for each cost that follows the outcome, and for each effect that rests on a few rows."""
    dataset = analysis.dataset
    for at in sorted(analysis.screening.commissions):
        yield finding("follows_sales", "warning", dataset.labels[at], noun=fmt.noun)
    for group, burst in analysis.evidence.bursts.items():
        left_out = burst.rows[0] not in analysis.model.training_rows
        yield finding(
            "few_rows",
            "warning",
            group.name if group.is_single else None,
            {"contradicted": burst.contradicted, "left_out": left_out, "undated": not dataset.calendar},
            name=group.name,
            counted=counted(len(burst.rows), figures.about.grain or "row"),
            rows=name_rows(dataset, burst.rows),
        )


def _convergence(figures: Figures, fmt: Formats) -> Iterator[Finding]:
    sampling = figures.model.sampling
    if sampling and not sampling.converged:
        yield finding("not_converged", "warning", draws=fmt.number(sampling.draws), r_hat=fmt.number(sampling.r_hat, 2))


def _little_data(figures: Figures, model: Model) -> Iterator[Finding]:
    missing = [*(say(f"common.term.{term}") for term in model.base.left_out), *model.base.controls_left_out]
    if missing or figures.rows.used < ROWS_PER_CHANNEL * len(model.effects):
        yield finding(
            "little_data",
            "warning",
            cases={"missing": missing, "undated": not figures.about.grain},
            rows=counted(figures.rows.used, figures.about.grain or "row"),
            channels=counted(len(figures.channels), "channel"),
            missing=listing(missing, 12, "or"),
        )


def _backtest(figures: Figures, fmt: Formats) -> Iterator[Finding]:
    if not figures.backtest or figures.backtest.marketing_helps:
        return
    errors = figures.backtest.overall
    clear_spend = sum(channel.spend for channel in figures.channels.values() if channel.evidence == "clear")
    mostly_unclear = 2 * clear_spend < figures.period.spend
    yield finding(
        "weak_backtest",
        "warning" if mostly_unclear else "note",
        cases={"mostly_unclear": mostly_unclear},
        model=fmt.percent(errors.model),
        no_media=fmt.percent(errors.no_media),
    )


def _base(figures: Figures, fmt: Formats) -> Iterator[Finding]:
    if figures.period.base < -ROUNDING * abs(figures.period.outcome):
        yield finding("negative_base", "warning", base=fmt.quantity(fmt.estimate(figures.period.base, "outcome")))
    for label, line in figures.alone.items():
        if line and line.intercept < -ROUNDING * line.flat_sse**0.5:
            base = fmt.quantity(fmt.intercept(line.intercept))
            yield finding("negative_base", "note", label, {"line": True}, base=base)
    lowest = {
        label: say("model_findings.phrase.never_under", channel=label, amount=fmt.exact(channel.lowest_spend))
        for label, channel in figures.channels.items()
        if channel.never_near_zero and channel.evidence != "none" and not channel.tested
    }
    if lowest:
        only = _only(list(lowest))
        yield finding("base_extrapolated", "note", only, row=_row(figures), lowest=listing(lowest.values(), 4))


def _channels(figures: Figures, fmt: Formats) -> Iterator[Finding]:
    for label, channel in figures.channels.items():
        if (bend := channel.bend) and bend.found:
            yield finding(
                "bend",
                "note",
                label,
                {"flattens": bend.flattens, "steepens": not bend.flattens},
                above=fmt.estimate(bend.above, "money"),
                excess=fmt.quantity(fmt.estimate(abs(bend.line_excess), "outcome")),
                top=fmt.estimate(bend.top, "money"),
                row=_row(figures),
            )
    if unclear := [label for label, channel in figures.channels.items() if channel.evidence == "unclear"]:
        yield finding("unclear", "note", _only(unclear), few=listing(unclear, 3, "or"), names=listing(unclear, 10))


def _diagnosed(model: Model, diagnosis: Diagnosis, fmt: Formats) -> Iterator[Finding]:
    dataset = model.dataset
    names = [effect.group.name for effect in model.effects]
    for first, second in diagnosis.synergies[:MOST_PAIRS]:
        yield finding("synergy", "note", first=names[first], second=names[second])
    for first, second, correlation in diagnosis.overlaps[:MOST_PAIRS]:
        shown = fmt.number(correlation, 2)
        yield finding("overlap", "note", first=names[first], second=names[second], correlation=shown)
    if diagnosis.influential_rows:
        rows = name_rows(dataset, sorted(diagnosis.influential_rows))
        yield finding("influential_rows", "note", cases={"undated": not dataset.calendar}, rows=rows)


def _only(labels: list[str]) -> str | None:
    return labels[0] if len(labels) == 1 else None


def _row(figures: Figures) -> str:
    return say(f"common.row.{figures.about.grain or 'row'}")

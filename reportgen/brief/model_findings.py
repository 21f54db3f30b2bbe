"""What a reader should know about the fit."""

from collections.abc import Iterator

from reportgen.analysis.analyse import Analysis
from reportgen.analysis.diagnostics import Diagnosis
from reportgen.analysis.screening import Screening
from reportgen.brief.data_findings import name_rows
from reportgen.brief.figures import Figures, Finding
from reportgen.formats import Formats, counted, listing
from reportgen.model.effect import Model

ROWS_PER_CHANNEL = 10
TERM_NAMES = {"season": "the season", "trend": "a trend", "weekday": "the day of the week", "drift": "drifting demand"}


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
    for label in (model.dataset.labels[at] for at in sorted(screening.flat)):
        channel = figures.channels[label]
        swaps = figures.alone[label] is not None
        spent = f"spent {fmt.exact(channel.highest_spend)}" if channel.highest_spend else "spent nothing"
        cause = "only swaps a fixed budget with other channels" if swaps else f"{spent} in every row"
        yield Finding(
            "collinear" if swaps else "no_variation",
            "warning" if channel.spend else "note",
            label,
            f"{label} cannot be measured",
            f"{label} {cause}, so its effect cannot be told from base. Its spend stays in the totals and is held.",
            f"Vary the spend on {label} for a while, on its own.",
        )
    for at, control in sorted(screening.shadowed.items()):
        label = model.dataset.labels[at]
        yield Finding(
            "collinear",
            "warning",
            label,
            f"{label} cannot be measured",
            f"{label} moves in step with the control {control}, so their effects cannot be told apart. It is held.",
            f"If {control} only measures {label}, as impressions do, remove it from the controls.",
        )
    for group in figures.combined:
        names = listing(group.channels, 12)
        cause = "are too many for these rows" if screening.too_few_rows else "move in step"
        bought = fmt.range(group.incremental_interval, "outcome")
        yield Finding(
            "little_data" if screening.too_few_rows else "collinear",
            "warning",
            None,
            f"{listing(group.channels, 3)} cannot be told apart",
            f"{names} {cause}, so none gets a return of its own, and they are held. Together they bought "
            f"{fmt.quantity(bought)}.",
            "Add rows, or merge channels." if screening.too_few_rows else "Change one without the others for a while.",
        )


def _not_causes(figures: Figures, analysis: Analysis, fmt: Formats) -> Iterator[Finding]:
    dataset = analysis.dataset
    for label in (dataset.labels[at] for at in sorted(analysis.screening.followers)):
        yield Finding(
            "follows_sales",
            "warning",
            label,
            f"The cost of {label} follows {fmt.noun}",
            f"The cost of {label} rises and falls with {fmt.noun}, as a commission does, so the data cannot show that "
            "it causes any. It gets no return and is held.",
            f"To measure {label}, pause it in some regions. If it is only a fee, take it out of the margin instead.",
        )
    for unit, burst in analysis.evidence.bursts.items():
        name = " + ".join(dataset.labels[at] for at in sorted(unit))
        rest = "The other rows contradict it" if burst.contradicted else "The other rows do not show it"
        left_out = "" if burst.rows[0] in analysis.model.seen else " The planning model leaves those rows out."
        yield Finding(
            "few_rows",
            "warning",
            name if len(unit) == 1 else None,
            f"The effect of {name} rests on {counted(len(burst.rows), figures.about.grain or 'row')}",
            f"{name} seems to work only because of {name_rows(dataset, burst.rows)}, when its spend was far above "
            f"usual. {rest}, so it is not called clear and is not raised.{left_out}",
            "If a sale or a launch fell on those dates, name it under events."
            if dataset.calendar
            else "If something else set those rows apart, add it as a control.",
        )


def _convergence(figures: Figures, fmt: Formats) -> Iterator[Finding]:
    sampling = figures.model.sampling
    if sampling and not sampling.converged:
        yield Finding(
            "not_converged",
            "warning",
            None,
            "The planning model did not settle",
            f"After {fmt.number(sampling.draws)} draws, its separate runs still disagree (R-hat "
            f"{fmt.number(sampling.r_hat, 2)}). The estimates and their ranges may be off.",
            "Merge channels that move together, or add history. Until then, rely on the data alone.",
        )


def _little_data(figures: Figures, model: Model) -> Iterator[Finding]:
    used, baseline = figures.rows.used, model.baseline
    missing = [*(TERM_NAMES.get(term, term) for term in baseline.left_out), *baseline.controls_left_out]
    if not missing and used >= ROWS_PER_CHANNEL * len(model.effects):
        return
    rows = counted(used, figures.about.grain or "row")
    message = f"With so little data ({rows}), ranges are wide and estimates can swing."
    if missing:
        message += f" The model could not allow for {listing(missing, 12, 'or')}, which may skew the returns."
    advice = (
        "Add history: two years is a good start." if figures.about.grain else "Add rows: ten or more for each channel."
    )
    yield Finding(
        "little_data", "warning", None, f"Only {rows} for {counted(len(figures.channels), 'channel')}", message, advice
    )


def _backtest(figures: Figures, fmt: Formats) -> Iterator[Finding]:
    if figures.backtest and not figures.backtest.marketing_helps:
        errors = figures.backtest.overall
        mostly_unclear = (
            2 * sum(c.spend for c in figures.channels.values() if c.evidence == "clear") < figures.period.spend
        )
        yield Finding(
            "weak_backtest",
            "warning" if mostly_unclear else "note",
            None,
            "A model with no marketing forecasts about as well",
            f"On later rows the model was out by {fmt.percent(errors.model)}, against {fmt.percent(errors.no_media)} "
            "with marketing left out."
            + " Most of the spend is also on channels with no clear effect."
            * mostly_unclear,
            "Test the largest move in some regions before making it everywhere.",
        )


def _base(figures: Figures, fmt: Formats) -> Iterator[Finding]:
    if figures.period.base < -1e-9 * abs(figures.period.outcome):
        yield Finding(
            "negative_base",
            "warning",
            None,
            "Base comes out below zero",
            f"The model puts base at {fmt.quantity(fmt.estimate(figures.period.base, 'outcome'))}, which cannot be so. "
            "The channels' totals are overstated, though kept within what was sold, and the split is withheld.",
            "Rely only on what the next unit of spend buys, and look for a missing control.",
        )
    for label, line in figures.alone.items():
        if line and line.intercept < -1e-9 * line.flat_sse**0.5:
            yield Finding(
                "negative_base",
                "note",
                label,
                f"The line for {label} starts below zero",
                f"On its own line, {label} has a base of {fmt.quantity(fmt.intercept(line.intercept))}, "
                "which cannot be so. That line's split is withheld.",
                "Do not use that line for budgets below those observed.",
            )
    always_on = [label for label, c in figures.channels.items() if c.never_near_zero and c.evidence != "none"]
    if always_on:
        lowest = (f"{label} never spent under {fmt.exact(figures.channels[label].lowest_spend)}" for label in always_on)
        yield Finding(
            "base_extrapolated",
            "note",
            always_on[0] if len(always_on) == 1 else None,
            "Base is an extrapolation",
            f"In any one {figures.about.grain or 'row'}, {listing(lowest, 4)}. What would sell with no spend is "
            "therefore inferred from the curve. The return on the next unit of spend is better known than the total.",
            "Before stopping such a channel, pause it in one region.",
        )


def _channels(figures: Figures, fmt: Formats) -> Iterator[Finding]:
    row = figures.about.grain or "row"
    for label, channel in figures.channels.items():
        if (bend := channel.bend) and bend.found:
            top = "a sustained " * bool(figures.about.grain) + fmt.estimate(bend.top, "money")
            size = fmt.quantity(fmt.estimate(abs(bend.line_excess), "outcome"))
            yield Finding(
                "bend",
                "note",
                label,
                f"{label} bends",
                f"{label} {'flattens' if bend.flattens else 'steepens'} as spend grows. A straight line "
                f"{'over' if bend.flattens else 'under'}-promises above {fmt.estimate(bend.above, 'money')} per {row}, "
                f"and by {size} per {row} at the top ({top}).",
                "Plan with the curve, as this brief does, and not with the line."
                if bend.flattens
                else "Check whether spend was raised for weeks that were busy anyway, and add a control for them.",
            )
    if unclear := [label for label, channel in figures.channels.items() if channel.evidence == "unclear"]:
        yield Finding(
            "unclear",
            "note",
            unclear[0] if len(unclear) == 1 else None,
            f"No clear effect for {listing(unclear, 3, 'or')}",
            f"The effect of {listing(unclear, 10)} cannot be told from zero. That does not show that there is none.",
            "Plan for anything in the range. A pause in some regions would narrow it.",
        )


def _diagnosed(model: Model, diagnosis: Diagnosis, fmt: Formats) -> Iterator[Finding]:
    dataset = model.dataset
    names = [" + ".join(dataset.labels[at] for at in effect.channels) for effect in model.effects]
    for first, second in diagnosis.synergies[:3]:
        pair = f"{names[first]} and {names[second]}"
        yield Finding(
            "synergy",
            "note",
            None,
            f"{pair} lift each other",
            f"Rows with high spend on both {pair} did better than the two would apart, by more than chance. "
            "The plan does not count on this.",
            "Run them at the same time, and expect a deep cut in one to weaken the other.",
        )
    for first, second, correlation in diagnosis.overlaps[:3]:
        pair = f"{names[first]} and {names[second]}"
        yield Finding(
            "overlap",
            "note",
            None,
            f"{pair} mostly move together",
            f"{pair} rise and fall together (correlation {fmt.number(correlation, 2)}), so their sum is better known "
            "than either.",
            "Change one without the other for a while.",
        )
    if rows := diagnosis.influential_rows:
        yield Finding(
            "influential_rows",
            "note",
            None,
            "Unusual rows sway the fit",
            f"The model is far from {name_rows(dataset, sorted(rows))}, beyond its usual error. "
            "Such rows can pull the estimates.",
            "Check for a typing error. If there was a one-off event, "
            + ("name it under events." if dataset.calendar else "add a control."),
        )

"""Questions about a finished table whose figures cannot be right, or whose controls would hide the ads' effect."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Array
from reportgen.config.headings import says
from reportgen.config.load import Settings
from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.dataset.dataset import Dataset
from reportgen.ingest.table import CleanTable
from reportgen.problems import Change, Choice, Problem

ROWS_PER_TERM = 4  # with fewer, a regression is no evidence
MOST_ROWS = 5_000
FEWEST_LEVELS = 10  # a control with fewer values is a flag or a setting, which ads cannot move
LEAST_EXPLAINED = 0.3  # of a control's variation, by spend
LEAST_HIDDEN = 0.6  # of the effect of spend, once the control is held fixed
SURE = 4  # standard errors

MOST_SPEND = 20  # times the revenue
MOST_WHOLE_SPEND = 1.5  # likewise, for spend in whole numbers beside revenue with decimals, which is how cents look
MOST_UNITLESS_SPEND = 1_000  # times an outcome that is called sales and has decimals, but has no unit
MOST_BESIDE_OTHERS = 10_000  # times the spend on the next largest channel
MOST_RETURN = 400
MOST_REVENUE = 3_000  # times all the spend
MOST_WHOLE_REVENUE = 300  # likewise, for revenue in whole numbers beside spend with decimals
USUAL_SHARE = 0.1  # of revenue that goes on ads, by which the likeliest unit is offered first


@dataclass(frozen=True)
class _SpendRegression:
    """This class holds least squares of one series on each channel's spend, a trend and a yearly season."""

    slopes: Array  # by channel
    errors: Array  # their standard errors
    effect: float  # the slopes times each channel's mean spend, summed
    effect_error: float
    explained: float  # the partial R² of spend


def _regress(dataset: Dataset, series: Array, held_fixed: Array | None = None) -> _SpendRegression | None:
    """Return the regression of a series, which has a value for each row, or None if there are too few rows."""
    rows = dataset.fitted[-MOST_ROWS:]
    base = [np.ones(len(rows))] + ([] if held_fixed is None else [held_fixed[rows]])
    if dataset.calendar:
        years = dataset.years(rows)
        base += [years, np.sin(2 * np.pi * years), np.cos(2 * np.pi * years)]
    spend = dataset.cost[rows]
    terms = len(base) + spend.shape[1]
    if len(rows) < ROWS_PER_TERM * terms:
        return None
    # By the Frisch-Waugh-Lovell theorem, the slopes are those between what the base leaves of each side.
    basis = np.linalg.qr(np.column_stack(base))[0]
    x, y = (values - basis @ (basis.T @ values) for values in (spend, series[rows]))
    sizes = np.where(spend.any(axis=0), np.linalg.norm(spend, axis=0), 1)
    inverse = np.linalg.pinv((x / sizes).T @ (x / sizes), 1e-10, hermitian=True)
    slopes = inverse @ (x / sizes).T @ y
    squared_residuals = np.sum((y - x / sizes @ slopes) ** 2)
    covariance, means = inverse * squared_residuals / (len(rows) - terms), spend.mean(axis=0) / sizes
    errors, effect_error = np.sqrt(np.abs(np.diag(covariance))) / sizes, np.sqrt(abs(means @ covariance @ means))
    return _SpendRegression(slopes / sizes, errors, means @ slopes, effect_error, 1 - squared_residuals / (y @ y or 1))


def _confirm(code: str, name: str) -> Choice:
    return Choice.of(code, Change("add", ("confirmed",), name))


def _is_confirmed(config: Config, *names: str) -> bool:
    return any(fold(name) in map(fold, config.confirmed) for name in names)


def mediator_questions(table: CleanTable, dataset: Dataset, settings: Settings) -> Iterator[Problem]:
    """Yield a question for each control that the ads seem to move. Holding such a mediator fixed hides their effect."""
    config = settings.config
    for label, column in config.labelled_controls.items():
        values = table.frame[column].to_numpy()
        if _is_confirmed(config, label, column) or values.dtype.kind != "f":
            continue
        names = [label, column, config.heading_of(column)]
        if any(says(name, "independent") for name in names) or len(set(values[dataset.fitted])) < FEWEST_LEVELS:
            continue
        is_named = any(says(name, "moved_by_ads") and not says(name, "ratio") for name in names)
        if is_named or (not any(says(name, "level", "discount") for name in names) and _mediates(dataset, values)):
            remove = Choice.of("control_moved_by_ads.remove", Change("remove", ("controls",), label))
            code = "control_moved_by_ads" if is_named else "control_moved_by_ads.data"
            choices = [remove, _confirm("control_moved_by_ads.keep", label)]
            yield Problem(code, settings.where("controls", label), choices, control=label)


def _mediates(dataset: Dataset, control: Array) -> bool:
    """Return whether spend raises both the control and the outcome, and loses its effect once the control is fixed.

    These are the steps of Baron and Kenny (1986). A common cause of spend and sales passes too, so the user is asked.
    """
    on_control, total = _regress(dataset, control), _regress(dataset, dataset.outcome)
    direct = _regress(dataset, dataset.outcome, held_fixed=control)
    if not (on_control and total and direct):
        return False
    is_raised = all(each.effect > SURE * each.effect_error for each in (on_control, total))
    return is_raised and on_control.explained > LEAST_EXPLAINED and direct.effect < (1 - LEAST_HIDDEN) * total.effect


def unit_questions(dataset: Dataset, settings: Settings) -> Iterator[Problem]:
    """Yield a question for each channel, or else for the outcome, whose amounts are out of all proportion."""
    config = settings.config
    spend, outcome = dataset.cost[dataset.fitted], dataset.outcome[dataset.fitted]
    totals, revenue = spend.sum(axis=0), np.abs(outcome).sum()
    heading = config.heading_of(config.outcome.column)
    is_money = config.outcome.is_money or (not config.outcome.unit and says(heading, "revenue", "net_revenue"))
    is_sales = not config.outcome.unit and says(heading, "sales") and not _is_whole(outcome)
    unconfirmed = [at for at, label in enumerate(dataset.labels) if not _is_confirmed(config, label)]

    def is_too_large(at: int) -> bool:
        if not is_money:
            others = np.delete(totals, at).max(initial=0)
            is_outsized = _is_whole(spend[:, at]) and totals[at] > MOST_BESIDE_OTHERS * others > 0
            return is_outsized or (is_sales and totals[at] > MOST_UNITLESS_SPEND * revenue)
        looks_like_cents = _is_whole(spend[:, at]) and not _is_whole(outcome)
        return totals[at] > (MOST_WHOLE_SPEND if looks_like_cents else MOST_SPEND) * revenue

    if too_large := [at for at in unconfirmed if is_too_large(at)]:
        yield from (_unit_question("implausible_unit", settings, at, totals, revenue) for at in too_large)
    elif is_money and unconfirmed and totals.sum() > 0 and not _is_confirmed(config, config.outcome.column):
        looks_like_cents = _is_whole(outcome) and not _is_whole(spend)
        if revenue > (MOST_WHOLE_REVENUE if looks_like_cents else MOST_REVENUE) * totals.sum():
            yield _outcome_question(settings, totals.sum(), revenue)
        elif fit := _regress(dataset, dataset.outcome):
            too_good = [at for at in unconfirmed if fit.slopes[at] - SURE * fit.errors[at] > MOST_RETURN]
            yield from (_unit_question("implausible_unit.small", settings, at, totals, revenue) for at in too_good)


def _is_whole(values: Array) -> bool:
    return bool(np.all(values == np.round(values)))


def _unit_question(code: str, settings: Settings, at: int, totals: Array, revenue: float) -> Problem:
    label = list(settings.config.channels)[at]
    factors = [1e-6, 1e-2] if code == "implausible_unit" else [1e3, 1e6]
    factors.sort(key=lambda factor: abs(np.log(abs(totals[at]) * factor / (USUAL_SHARE * revenue))))
    if code == "implausible_unit":  # a unit is offered only if the spend would then be in proportion
        shares = {factor: abs(totals[at]) * factor / revenue for factor in factors}
        factors = [each for each in factors if 1 / MOST_REVENUE < shares[each] < MOST_SPEND] or factors[:1]
    edits = [(factor, _rescaled(settings, label, factor)) for factor in factors]
    choices = [Choice.of(f"implausible_unit.spend_{factor:g}", *edit) for factor, edit in edits if edit]
    code = code if choices else "implausible_unit.shared_file"
    choices.append(_confirm("implausible_unit.keep", label))
    return Problem(code, settings.where("channels", label), choices, channel=label, spend=totals[at], outcome=revenue)


def _rescaled(settings: Settings, label: str, factor: float) -> list[Change]:
    """Return the edit that multiplies one channel's spend, which is empty if no key can do so and spare the rest."""
    config = settings.config
    parts = set(config.channels[label].spend)
    money = {config.outcome.column, *config.spend_parts}
    holders = {at: source for at, source in enumerate(config.sources) if parts & source.columns.keys()}
    if {name for source in holders.values() for name in source.columns} & money == parts:
        return [Change("set", ("data", at, "scale"), (each.scale or 1) * factor) for at, each in holders.items()]
    return [Change("set", ("spend_scale",), config.spend_scale * factor)] if len(config.channels) == 1 else []


def _outcome_question(settings: Settings, spend: float, revenue: float) -> Problem:
    config = settings.config
    thousands = Choice.of("implausible_unit.spend_1000", Change("set", ("spend_scale",), config.spend_scale * 1000))
    cents = Choice.of("implausible_unit.outcome_cents", Change("set", ("outcome", "scale"), config.outcome.scale / 100))
    choices = [thousands, cents] if revenue > MOST_REVENUE * spend else [cents, thousands]
    choices.append(_confirm("implausible_unit.keep", config.outcome.column))
    return Problem("implausible_unit.outcome", settings.where("outcome"), choices, spend=spend, outcome=revenue)

"""Questions about amounts that are out of all proportion, as they are when a file is in cents or thousands."""

from collections.abc import Iterator

import numpy as np

from reportgen.analysis.confirmed import is_confirmed
from reportgen.analysis.spend_regression import SURE, regress_on_spend
from reportgen.arrays import Array
from reportgen.config.headings import says
from reportgen.config.load import Settings
from reportgen.dataset.dataset import Dataset
from reportgen.ingest.questions import confirmation
from reportgen.problems import Change, Choice, Problem

MOST_SPEND = 20  # times the revenue
MOST_WHOLE_SPEND = 1.5  # likewise, for spend in whole numbers beside revenue with decimals, which is how cents look
MOST_UNITLESS_SPEND = 1_000  # times an outcome that is called sales and has decimals, but has no unit
MOST_BESIDE_OTHERS = 10_000  # times the spend on the next largest channel
MOST_RETURN = 400
MOST_REVENUE = 3_000  # times all the spend
MOST_WHOLE_REVENUE = 300  # likewise, for revenue in whole numbers beside spend with decimals
USUAL_SHARE = 0.1  # of revenue that goes on ads, by which the likeliest unit is offered first


def unit_questions(dataset: Dataset, settings: Settings) -> Iterator[Problem]:
    """Yield a question for each channel, or else for the outcome, whose amounts are out of all proportion."""
    config = settings.config
    spend, outcome = dataset.cost[dataset.fitted], dataset.outcome[dataset.fitted]
    totals, revenue = spend.sum(axis=0), np.abs(outcome).sum()
    heading = config.heading_of(config.outcome.column)
    is_money = config.outcome.is_money or (not config.outcome.unit and says(heading, "revenue", "net_revenue"))
    is_sales = not config.outcome.unit and says(heading, "sales") and not _is_whole(outcome)
    unconfirmed = [at for at, label in enumerate(dataset.labels) if not is_confirmed(config, label)]

    def is_too_large(at: int) -> bool:
        if not is_money:
            others = np.delete(totals, at).max(initial=0)
            is_outsized = _is_whole(spend[:, at]) and totals[at] > MOST_BESIDE_OTHERS * others > 0
            return is_outsized or (is_sales and totals[at] > MOST_UNITLESS_SPEND * revenue)
        looks_like_cents = _is_whole(spend[:, at]) and not _is_whole(outcome)
        return totals[at] > (MOST_WHOLE_SPEND if looks_like_cents else MOST_SPEND) * revenue

    if too_large := [at for at in unconfirmed if is_too_large(at)]:
        yield from (_unit_question("implausible_unit", settings, at, totals, revenue) for at in too_large)
    elif is_money and unconfirmed and totals.sum() > 0 and not is_confirmed(config, config.outcome.column):
        looks_like_cents = _is_whole(outcome) and not _is_whole(spend)
        if revenue > (MOST_WHOLE_REVENUE if looks_like_cents else MOST_REVENUE) * totals.sum():
            yield _outcome_question(settings, totals.sum(), revenue)
        elif fit := regress_on_spend(dataset, dataset.outcome):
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
    choices.append(confirmation("implausible_unit.keep", label))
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
    choices.append(confirmation("implausible_unit.keep", config.outcome.column))
    return Problem("implausible_unit.outcome", settings.where("outcome"), choices, spend=spend, outcome=revenue)

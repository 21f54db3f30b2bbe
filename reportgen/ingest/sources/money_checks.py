"""These checks find amounts that are not the money that the config takes them for."""

from collections.abc import Iterator

import numpy as np

from reportgen.config.currencies import meanings
from reportgen.config.exports import is_a
from reportgen.config.headings import says
from reportgen.config.load import Settings
from reportgen.config.names import fold
from reportgen.ingest.exports.refunded_tax import TaxedSales
from reportgen.ingest.exports.tallies import PIVOT_VALUES
from reportgen.ingest.questions import answers, confirmation
from reportgen.ingest.sources.amount_shapes import odd_shapes
from reportgen.ingest.sources.money import Money
from reportgen.ingest.sources.source_rows import SourceRows, counted_rows, is_counted
from reportgen.problems import Change, Choice, Place, Problem, suggest

FEWEST_NEGATIVE = 4  # fewer may be refunds


def money_problems(sources: list[Money], settings: Settings) -> Iterator[Problem]:
    for money in sources:
        yield from _not_spend(money)
        yield from _negative(money)
        yield from _forecast(money, settings)
        yield from odd_shapes(money, settings.config)
        yield from _tax_in_refunds(money.source)
        yield from _unknown_national(money.source)
        if money.source.keys.fee and not money.spend:
            yield Problem("fee_without_spend", money.source.place)
    converted = [money for money in sources if money.foreign]
    if not settings.config.currency:
        yield from _mixed_currencies(sources)
    elif settings.config.rates and not converted and _has_unclear_currency(sources):
        yield Problem("unused_rates", settings.where("rates"))
    yield from _margin_of_a_count(sources, settings)


def _not_spend(money: Money) -> Iterator[Problem]:
    source = money.source
    for name in (name for name in money.spend if name not in source.files[0].layout.formulas):
        amount = source.amount_of(name)
        heading = source.headings[amount]
        if amount == PIVOT_VALUES and says(name, "impressions"):
            heading = name
        is_whole = (source.tallies[f"sum:{name}"] % 1 == 0).all()
        is_count = says(heading, "impressions") or (says(heading, "activity") and is_whole)
        signs = source.files[0].signs.get(source.files[0].layout.amounts[amount])
        if is_count and not (says(heading, "spend", "budget", "commission") or signs or source.keys.currency):
            yield Problem("spend_is_a_count", source.place, heading=heading, name=name)


def _forecast(money: Money, settings: Settings) -> Iterator[Problem]:
    """Yield a question if the outcome is a CRM's expected amount, which is a deal's value times its chance."""
    source, outcome = money.source, settings.config.outcome.column
    heading = source.headings.get(outcome, "")
    if outcome in money.columns and is_a(heading, "forecast") and outcome not in settings.config.confirmed:
        key = (*source.key, "columns", outcome)
        earned = [each for each in source.files[0].layout.headings if says(each, "order_value")]
        can_rename = outcome in source.keys.columns or not settings.config.sources
        choices = [Choice.of("forecast_as_outcome.use", Change("set", key, each), heading=each) for each in earned]
        choices = [*choices * can_rename, confirmation("forecast_as_outcome.keep", outcome)]
        if earned:
            amount = float(source.tallies[f"sum:{outcome}"][is_counted(source.tallies)].sum())
            yield Problem("forecast_as_outcome", source.place, choices, heading=heading, other=earned[0], amount=amount)


def _tax_in_refunds(source: SourceRows) -> Iterator[Problem]:
    """Yield a question if both tax and refunds are subtracted, and no row shows whether the refunds include tax."""
    formulas = [formula for formula, _ in source.files[0].layout.formulas.values() if TaxedSales.of(formula)]
    found = [file.refunded_tax for file in source.files if file.refunded_tax]
    amount = sum(each.amount for each in found)
    if formulas and not source.keys.refunds and not any(each.is_evident for each in found) and (amount or not found):
        choices = answers("tax_in_refunds", (*source.key, "refunds"), "with_tax", "without_tax")
        code = "tax_in_refunds" if found else "tax_in_refunds.summed"
        yield Problem(code, source.place, choices, formula=str(formulas[0]), amount=amount)


def _unknown_national(source: SourceRows) -> Iterator[Problem]:
    for name in source.keys.national:
        if fold(name) not in map(fold, source.columns):
            suggestion = suggest(name, source.columns, "columns")
            yield Problem("no_column.national", source.place, heading=name, suggestion=suggestion)


def _negative(money: Money) -> Iterator[Problem]:
    source = money.source
    rows = counted_rows(source.tallies)
    for name in money.spend if source.spacing else ():
        values = np.nan_to_num(money.converted(rows, name))
        if values.sum() < 0 and (values < 0).sum() >= FEWEST_NEGATIVE:
            scale = source.keys.scale or 1
            reverse = Choice.of("negative_total_spend.reverse", Change("set", (*source.key, "scale"), -scale))
            code = "negative_total_spend.scaled" if scale < 0 else "negative_total_spend"
            yield Problem(
                code, source.place, [reverse] if money.spend == source.required else [], name=name, amount=values.sum()
            )


def _mixed_currencies(sources: list[Money]) -> Iterator[Problem]:
    places: dict[str, Place] = {}
    for money in sources:
        for (at, amount, _), signs in money.stated.items():
            for sign in sorted(signs):
                places.setdefault(sign, money.place_of(money.source.files[at], amount))
    for sign, place in places.items():
        if other := next((other for other in places if not meanings(sign) & meanings(other)), None):
            yield Problem("mixed_currencies.sources", places[other], sign=other, other_sign=sign, other=str(place))
            return


def _has_unclear_currency(sources: list[Money]) -> bool:
    """Return whether some money states no currency. A column of currencies beside converted amounts explains a rate."""
    layouts = (file.layout for money in sources for file in money.source.files)
    for layout in layouts:
        if {at for at, heading in enumerate(layout.headings) if is_a(heading, "currency")} - {
            *layout.currencies.values()
        }:
            return False
    stated = (signs for money in sources for signs in money.stated.values())
    return any(not any(len(meanings(sign)) == 1 for sign in signs) for signs in stated)


def _margin_of_a_count(sources: list[Money], settings: Settings) -> Iterator[Problem]:
    """Yield a problem if the outcome is whole numbers that come to less than the spend, which is hardly revenue."""
    config = settings.config
    outcome = config.outcome.column
    holder = next((money for money in sources if outcome in money.columns and money.source.holds_outcome), None)
    if not holder or config.outcome.unit or not config.margin or any(holder.stated.values()):
        return

    def total(money: Money, name: str) -> float:
        return np.nansum(money.converted(counted_rows(money.source.tallies), name))

    spend = sum(total(money, name) for money in sources for name in money.spend) * config.spend_scale
    is_whole = (holder.source.tallies[f"sum:{outcome}"] % 1 == 0).all()
    if is_whole and total(holder, outcome) * config.outcome.scale < spend:
        yield Problem("margin_of_whole_numbers", settings.where("margin"), outcome=outcome)

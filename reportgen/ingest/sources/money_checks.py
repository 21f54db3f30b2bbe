"""Amounts that are not the money that the config takes them for."""

from collections.abc import Iterator

import numpy as np

from reportgen.config.currencies import meanings
from reportgen.config.headings import says
from reportgen.config.load import Settings
from reportgen.errors import Problem, quote
from reportgen.ingest.exports.tallies import PIVOT_VALUES
from reportgen.ingest.sources.money import Money
from reportgen.ingest.sources.source_rows import is_counted

FEWEST_NEGATIVE = 4  # fewer may be refunds


def money_problems(sources: list[Money], settings: Settings) -> Iterator[Problem]:
    for money in sources:
        yield from _not_spend(money)
        yield from _negative(money)
        if money.source.keys.fee and not money.spend:
            yield Problem(money.source.name, "`fee` is added to spend, but this source has none.", "Use `scale`.")
    converted = [money for money in sources if money.foreign]
    if not settings.config.currency:
        yield from _mixed_currencies(sources)
    elif settings.config.rates and not converted and _has_unclear_currency(sources):
        found = "No file says that it is in a currency of `rates`, so nothing would be converted."
        yield Problem(settings.where("rates"), found, "Give the source that is in one a `currency`, or remove `rates`.")
    yield from _margin_of_a_count(sources, settings)


def _not_spend(money: Money) -> Iterator[Problem]:
    source = money.source
    for name in money.spend:
        amount = source.amount_of(name)
        heading = source.headings[amount]
        if amount == PIVOT_VALUES and says(name, "impressions"):
            heading = name
        is_whole = (source.tallies[f"sum:{name}"] % 1 == 0).all()
        is_count = says(heading, "impressions") or (says(heading, "activity") and is_whole)
        signs = source.files[0].signs.get(source.files[0].layout.amounts[amount])
        if is_count and not (says(heading, "spend", "budget", "commission") or signs or source.keys.currency):
            fix = f"Name the channel's cost. Impressions go beside it, as {{spend: its cost, impressions: {name}}}."
            fix += " If it is money after all, put Cost in its heading."
            yield Problem(source.name, f"{quote(heading)} is a count, not money, so it cannot be spend.", fix)


def _negative(money: Money) -> Iterator[Problem]:
    source = money.source
    rows = source.tallies[is_counted(source.tallies)]
    for name in money.spend if source.spacing else ():
        values = np.nan_to_num(money.converted(rows, name))
        if values.sum() < 0 and (values < 0).sum() >= FEWEST_NEGATIVE:
            found = f"The spend for {quote(name)} is negative in all."
            fix = "For a billing export, set `scale: -1`, and leave out the payments with `where`."
            yield Problem(source.name, found, "Check the sign of `scale`." if (source.keys.scale or 1) < 0 else fix)


def _mixed_currencies(sources: list[Money]) -> Iterator[Problem]:
    places: dict[str, str] = {}
    for money in sources:
        for (at, amount, _), signs in money.stated.items():
            for sign in sorted(signs):
                places.setdefault(sign, money.place_of(money.source.files[at], amount))
    for sign, place in places.items():
        if other := next((other for other in places if not meanings(sign) & meanings(other)), None):
            found = f"The currency here is {other}, but it is {sign} in {place}."
            yield Problem(places[other], found, "Name the brief's own in `currency`, and give the others' `rates`.")
            return


def _has_unclear_currency(sources: list[Money]) -> bool:
    stated = (signs for money in sources for signs in money.stated.values())
    return any(not any(len(meanings(sign)) == 1 for sign in signs) for signs in stated)


def _margin_of_a_count(sources: list[Money], settings: Settings) -> Iterator[Problem]:
    """Whole numbers that come to less than the spend are hardly revenue, so a share of them is no profit."""
    config = settings.config
    outcome = config.outcome.column
    holder = next((money for money in sources if outcome in money.columns), None)
    if not holder or config.outcome.unit or not config.margin or any(holder.stated.values()):
        return

    def total(money: Money, name: str) -> float:
        return np.nansum(money.converted(money.source.tallies[is_counted(money.source.tallies)], name))

    spend = sum(total(money, name) for money in sources for name in money.spend) * config.spend_scale
    is_whole = (holder.source.tallies[f"sum:{outcome}"] % 1 == 0).all()
    if is_whole and total(holder, outcome) * config.outcome.scale < spend:
        found = f"The margin reads as a share of revenue, but {quote(outcome)} looks like a count."
        fix = "Set `outcome.unit` to what is counted and give the profit on each, such as 12.50, or set it to money."
        yield Problem(settings.where("margin"), found, fix)

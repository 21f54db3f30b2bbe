"""Choose the outcome among the files' columns, and the sum that gives it as finance would count it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from reportgen.config.currencies import sign_in_heading
from reportgen.config.headings import says, spaced, unqualified, without
from reportgen.config.statuses import status_rules
from reportgen.drafting.currency import converted_twin, currencies_of
from reportgen.drafting.profiles import NEARLY_FULL, Profile, data_rows, headings, saying
from reportgen.drafting.roles import OUTCOMES, Roles
from reportgen.problems import Problem

MONEY_RANKS = ("net_revenue", "revenue", "order_value")
SALES, ORDER_VALUE, COUNT = map(OUTCOMES.index, ("sales", "order_value", "count"))
NEVER_A_RIVAL = ("gross", "claim", "converted", "not_acquired", "budget")
SAME_SALES = 0.1  # two totals of an order that differ by less than this share differ in shipping or fees


@dataclass(frozen=True)
class ChosenOutcome:
    file: Roles
    column: Profile
    is_money: bool
    formula: dict[str, Any] | None = None  # if it is worked out from several columns, or counts rows
    doubt: str | None = None  # the code of a doubt about it

    @property
    def name(self) -> str:
        if self.formula and self.file.listed:
            return self.file.listed
        if self.formula and not self.is_money and self.column.says("count"):
            return without(self.column.heading, "media")
        return "revenue" if self.formula else self.column.heading

    @property
    def setting(self) -> dict[str, Any]:
        counted = spaced(self.name) if self.column.says("count") and not without(self.name, "count", "new") else None
        counted = self.file.listed or counted
        keys = {"column": self.name, "unit": "money" if self.is_money else counted, "claimed": self.file.is_ad_export}
        return {key: value for key, value in keys.items() if value}

    def guess(self) -> Problem:
        code = "guessed_outcome.money" if self.is_money else "guessed_outcome"
        if self.formula:
            code = f"guessed_outcome.{list(self.formula)[-1]}"
        return Problem(code, self.file.place, (), heading=self.column.heading, name=self.name, **self.formula or {})


def choose_outcome(files: list[Roles]) -> ChosenOutcome | None:
    offers = [(rank, file, column) for file in files for rank, column in file.outcomes]
    last_resort = [(len(OUTCOMES), file, file.other_amounts[-1]) for file in files if file.other_amounts]
    has_own_figure = any(not (file.is_ad_export or file.is_analytics or file.spend) for _, file, _ in offers)
    if not has_own_figure and (a_list := next((file for file in files if file.listed), None)):
        return ChosenOutcome(a_list, a_list.date[0], False, {"count": a_list.date[0].heading})
    if not offers and not last_resort:
        return None

    own_sales = [
        column for rank, file, column in offers if rank <= SALES and not (file.is_ad_export or file.is_analytics)
    ]

    def order(offer: tuple[int, Roles, Profile]) -> tuple[int, ...]:
        # An ad platform or an analytics tool counts only the sales that it sees, so the business's own file wins.
        rank, file, column = offer
        elsewhere = [each.total for each in own_sales if each.looks_like_money and each not in file.columns]
        is_spend_file = bool(file.spend) or (says(file.name, "media", "spend") and not says(file.name, *OUTCOMES))
        return (
            file.is_ad_export,
            file.is_analytics,
            is_spend_file and rank > SALES,
            rank >= COUNT,
            is_spend_file,
            rank <= SALES and column.looks_like_money and column.total < max(elsewhere, default=0) / 2,
            is_a_channels(column),
            bool(_part_named(column)) and _has_plain_sales(file),
            rank,
            column.says("gross", "claim"),
            bool(_part_named(column)),
            not column.says("paid_version"),
        )

    rank, file, column = min(offers or last_resort, key=order)
    return outcome_in(file, column, rank)


def is_a_channels(column: Profile) -> bool:
    return says(without(column.heading, "all_media"), "media")


def _has_plain_sales(file: Roles) -> bool:
    """Return whether a file has money that is called just sales or a total, with no word that makes it a part."""
    sales = [column for rank, column in file.outcomes if rank <= (SALES if file.spend else ORDER_VALUE)]
    return any(column.looks_like_money and not _part_named(column) for column in sales)


def _part_named(column: Profile) -> set[str]:
    """Return the words that mark a column as only a part of the sales, such as "uk" for "Revenue UK"."""
    return set(
        without(
            unqualified(column.heading), *OUTCOMES, "total", "whole", "cost_version", "converted", "calendar"
        ).split()
    )


def rivals(outcome: ChosenOutcome) -> list[ChosenOutcome]:
    """Return the file's other columns that could as well be the outcome, as "Revenue DE" could beside "Revenue UK"."""
    file, column = outcome.file, outcome.column
    if file.export or file.is_ad_export or file.listed or "multiply" in (outcome.formula or ()):
        return []
    ranks = dict.fromkeys(file.other_amounts, len(OUTCOMES)) | {each: rank for rank, each in reversed(file.outcomes)}
    rank, own_words = ranks.get(column, ORDER_VALUE), _part_named(column)
    added = (outcome.formula or {}).get("add", [column.heading])
    has_own_spend = any(own_words == set(without(each.heading, "spend").split()) for each in file.spend if own_words)

    def is_rival(other: Profile) -> bool:
        if other.heading in added or other.says(*NEVER_A_RIVAL):
            return False
        if is_a_channels(other):  # a channel's claim counts only where the table has nothing better
            return (is_a_channels(column) or has_own_spend) and ranks[other] == rank
        if rank <= SALES:
            return ranks[other] <= SALES and bool(own_words) and not own_words <= _part_named(other)
        if rank == ORDER_VALUE:
            is_twin = column.says("converted", "currency_version", "gross") or other.says("currency_version")
            return ranks[other] == rank and not is_twin and abs(other.total / (column.total or 1) - 1) > SAME_SALES
        if rank == COUNT:
            return ranks[other] == rank or (ranks[other] == len(OUTCOMES) and other.looks_like_money)
        return ranks[other] == rank == len(OUTCOMES) and bool(file.spend)

    return [outcome_in(file, each, ranks[each]) for each in file.columns if each in ranks and is_rival(each)]


def channels_sales(outcome: ChosenOutcome) -> list[str]:
    """Return the headings of the sales that the outcome's file gives for single channels."""
    return [each.heading for rank, each in outcome.file.outcomes if rank <= SALES and is_a_channels(each)]


def outcome_in(file: Roles, column: Profile, rank: int) -> ChosenOutcome:
    """Return the outcome that a column gives, whose heading has this rank in OUTCOMES."""
    converted = converted_twin(file, column)
    if converted and converted.filled >= column.filled / 2:
        column = converted
    is_money = column.says(*MONEY_RANKS, "unit_price") or bool(column.signs or sign_in_heading(column.heading))
    is_money |= column.says("sales") and (column.looks_like_money or bool(currencies_of(file, column)))
    if product := _line_totals(file, column, is_money):
        return ChosenOutcome(file, column, True, product)
    if rank == len(OUTCOMES) or column.says("money_in"):  # a bank's receipts may hold loans too
        return ChosenOutcome(file, column, is_money, doubt="doubtful_outcome")
    if file.is_ad_export or (file.spend and file.varying("campaign")):
        return ChosenOutcome(file, column, is_money, doubt="doubtful_outcome.claimed")
    formula = _sum_of_outlets(file, column) or _net_of_deductions(file, column)
    return ChosenOutcome(file, column, is_money or bool(formula and column.looks_like_money), formula)


def not_sales(file: Roles, column: Profile) -> dict[str, list[str]]:
    """Return `unless` for the rows that the reader cannot tell from sales by itself."""
    return _transfers(file, column) | _undated_deals(file)


def _undated_deals(file: Roles) -> dict[str, list[str]]:
    """Return the stages that are not won, if only the won deals have a date."""
    if len(file.date) != 1 or sum(file.date[0].days.values()) >= NEARLY_FULL * file.rows:
        return {}
    rules = [(each, rule) for each in file.texts for rule in status_rules(each.heading) if rule.kind == "deal"]
    return {each.heading: stages for each, rule in rules if (stages := rule.doubtful(each.names))}


def _transfers(file: Roles, column: Profile) -> dict[str, list[str]]:
    """Return a payment provider's transfers, and the payments that the business made."""
    kinds = file.varying("transaction_type") if file.is_transactions and column.negative else None
    if not kinds:
        return {}
    batches = [
        rows.groupby(kinds.heading)[column.heading].max() for rows in data_rows(file.tables, [kinds, column], None)
    ]
    largest = pd.concat(batches).groupby(level=0).max()
    names = [
        name
        for name in kinds.names
        if says(name, "transfer") or (largest.get(name, 0) < 0 and not says(name, "refund"))
    ]
    return {kinds.heading: names} if names else {}


def _line_totals(file: Roles, column: Profile, is_money: bool) -> dict[str, list[str]] | None:
    """Return quantity times price for a file of order lines that has no total."""
    numbers = [each for each in file.columns if each.is_number and each.positive]
    quantities, prices = saying(numbers, "quantity"), saying(numbers, "unit_price")
    is_order_lines = file.is_transactions or (file.has_several_rows_a_date and not file.spend)
    if not (quantities and prices and is_order_lines):
        return None
    is_needed = not (is_money or column.says("sales"))
    return {"multiply": [quantities[0].heading, prices[0].heading]} if is_needed else None


def _sum_of_outlets(file: Roles, column: Profile) -> dict[str, list[str]] | None:
    """Return the sum of columns such as "Online sales" and "Store sales", if the file has no total of them."""
    alike = [each for each in file.numbers if without(each.heading, "outlet") == without(column.heading, "outlet")]
    return {"add": headings(alike)} if len(alike) > 1 and alike == saying(alike, "outlet") else None


def _net_of_deductions(file: Roles, column: Profile) -> dict[str, list[str]] | None:
    """Return orders less their refunds, or gross sales less discounts and returns, which may be written as negative."""
    deductions = [each for each in file.numbers if each.largest > 1 and not each.says("count")]
    if column.says("gross") and column.says("sales", "revenue"):
        deductions = saying(deductions, "discount", "refund")
    elif (column.says("order_value") or file.is_transactions) and not column.says("net_revenue", "refund"):
        unused = [each for each in file.columns if each.is_number and not each.largest]  # next quarter may have refunds
        refunds = [
            each
            for each in saying([*deductions, *unused], "refund")
            if each.says("converted") == column.says("converted")
        ]
        deductions = sorted(refunds, key=lambda each: -abs(each.total))[:1]
    else:
        return None
    formula = {
        "add": headings([column, *(each for each in deductions if each.total < 0)]),
        "subtract": headings([each for each in deductions if each.total >= 0]),
    }
    return {step: columns for step, columns in formula.items() if columns} if deductions else None

"""This module rounds each figure once for printing, so that it has one value everywhere and columns add up."""

from dataclasses import dataclass

from reportgen.arrays import Interval
from reportgen.document.budget import Budgets
from reportgen.document.rounding import estimate_unit, outcome_unit
from reportgen.formats import UNKNOWN, Unit, places
from reportgen.schema.brief import formats_for
from reportgen.schema.channels import ChannelFigures, Combined
from reportgen.schema.figures import Figures
from reportgen.schema.groups import channel_groups, group_name
from reportgen.schema.over_time import Account
from reportgen.schema.plan import AgainstProposal, Result
from reportgen.wording import say

WHOLE_ROAS_FROM = 1000
WHOLE_COUNTS_FROM = 50  # below this, whole leads or units are too coarse for a channel's part
SMALL_BESIDE = 0.03  # of the total; a part this small earns its column another digit


@dataclass(frozen=True)
class PrintedEffect:
    """An effect belongs to one channel, or to a group of channels that could only be estimated as one."""

    name: str
    labels: tuple[str, ...]
    figures: ChannelFigures | Combined

    @property
    def is_unclear(self) -> bool:
        """Return whether the effect may be zero. Its estimate is then largely assumed, so only its range is printed."""
        return self.figures.evidence == "unclear"

    @property
    def has_estimate(self) -> bool:
        return self.figures.incremental is not None and self.figures.evidence == "clear"


def _effects(figures: Figures) -> list[PrintedEffect]:
    combined = {group.channels: group for group in figures.combined}
    return [
        PrintedEffect(group_name(labels), labels, combined.get(labels, figures.channels[labels[0]]))
        for labels in channel_groups(figures)
    ]


class Printed:
    """This class holds the figures as they are printed, and writes others in the same units."""

    def __init__(self, figures: Figures) -> None:
        self._fmt = formats_for(figures.about)
        period = figures.period
        self.rate_per = 1 if self._fmt.is_money else figures.about.rate_per  # a ROAS is always for 1 of spend
        has_amount = self.rate_per > 1 or figures.about.currency
        self.per = self._fmt.money(self.rate_per) if has_amount else say("common.unit_of_spend")
        self.effects = _effects(figures)
        self.has_unclear = any(effect.is_unclear for effect in self.effects)
        self.budgets = Budgets(figures)
        self.spend = self.money(sum(self.budgets.spent.values()))
        self.usual = self.money(sum(self.budgets.usual.values()))
        self.placed = self.money(sum(self.budgets.proposed.values()))
        self.requested = self.money(self.budgets.requested)

        estimated = [effect for effect in self.effects if effect.has_estimate]
        self.estimates_unit = outcome_unit(period.outcome, (effect.figures.incremental or 0 for effect in estimated))
        if self._fmt.is_counted and abs(period.outcome) >= WHOLE_COUNTS_FROM:
            self.estimates_unit = Unit(min(self.estimates_unit.decimals, 0), self.estimates_unit.power)
        # A total that is known is written whole, unless it runs to millions.
        self.sales_unit = (
            self.estimates_unit if self.estimates_unit.power else Unit(max(self.estimates_unit.decimals, 0))
        )
        self.bought = {effect.name: self.rounded(effect.figures.incremental or 0) for effect in self.effects}
        self.base_value = self.rounded(period.base)
        self.outcome = self.amount(period.outcome)
        self.base = self.amount(self.base_value)
        self.incremental = self.amount(sum(self.bought.values()))

        reach = _size(period.profit_interval)
        reaches = (_size(effect.figures.profit_interval) for effect in estimated)
        self.profit_unit = estimate_unit([reach, *(size for size in reaches if size < SMALL_BESIDE * reach)])
        self.profits = {effect.name: self.profit_unit.round(effect.figures.profit or 0) for effect in self.effects}
        self.profit = self._fmt.amount(sum(self.profits.values()), "money", self.profit_unit)

        results = [figures.plan, *(scenario.result for scenario in figures.plan.scenarios if scenario.result)]
        self.gain_unit = _gain_unit([result.gain_interval for result in results])
        self.profit_gain_unit = _gain_unit([result.profit_gain_interval for result in results])
        if self.budgets.unit.power and self.gain_unit.power:  # profit then stands beside two columns in millions
            self.profit_gain_unit = Unit(self.profit_gain_unit.decimals, self.gain_unit.power)

    def money(self, value: float | None, signed: bool = False) -> str:
        return self._fmt.amount(value, "money", self.budgets.unit, signed)

    def spend_of(self, *labels: str) -> str:
        return self.money(sum(self.budgets.spent[label] for label in labels))

    def usual_of(self, *labels: str) -> str:
        return self.money(sum(self.budgets.usual[label] for label in labels))

    def proposed_of(self, *labels: str) -> str:
        return self.money(sum(self.budgets.proposed[label] for label in labels))

    def change_of(self, *labels: str) -> str:
        return self.money(sum(map(self.budgets.change, labels)), signed=True)

    def placed_in(self, result: Result) -> str:
        return self.money(self.budgets.total_of(result))

    def rounded(self, estimate: float) -> float:
        """Round an estimate of the outcome to the precision of page 1's split chart."""
        return self.estimates_unit.round(estimate)

    def amount(self, value: float | None, signed: bool = False) -> str:
        """Write an amount of the outcome in the unit of page 1's split chart."""
        return self._fmt.amount(value, "outcome", self.sales_unit, signed)

    def amount_range(self, interval: Interval | None) -> str:
        if not interval:
            return ""
        low, high = map(self.rounded, interval)
        # A small channel's range must not round to nothing.
        return _range(self.amount(low), self.amount(high or self.estimates_unit.step * (interval[1] > 0)))

    def credits(self, books: Account) -> dict[str, float]:
        """Return each effect's incremental outcome in another period, rounded as this period's is."""
        return {
            effect.name: self.rounded(sum(books.incremental.get(label) or 0 for label in effect.labels))
            for effect in self.effects
        }

    def profit_of(self, value: float) -> str:
        return self._fmt.amount(value, "money", self.profit_unit)

    def profit_range(self, interval: Interval | None) -> str:
        return _range(*map(self.profit_of, interval)) if interval else ""

    def gain(self, value: float, signed: bool = True) -> str:
        return self._fmt.amount(value, "outcome", self.gain_unit, signed)

    def gain_range(self, result: Result | AgainstProposal, signed: bool = True) -> str:
        return _range(*(self.gain(end, signed) for end in result.gain_interval))

    def profit_gain(self, value: float | None, signed: bool = True) -> str:
        return self._fmt.amount(value, "money", self.profit_gain_unit, signed)

    def profit_gain_range(self, result: Result | AgainstProposal) -> str:
        interval = result.profit_gain_interval if isinstance(result, Result) else result.profit_interval
        return _range(*map(self.profit_gain, interval)) if interval else ""

    def rate(self, value: float | None, interval: Interval | None = None) -> str:
        """Write a return on spend: a ROAS, such as 2.66, or else the count for each `per` of spend."""
        if value is None:
            return UNKNOWN
        if self._fmt.is_money:
            return self._fmt.number(value, _roas_decimals(_size(interval) or abs(value)))
        return self._fmt.written_out(value * self.rate_per, "outcome", _size(interval) * self.rate_per)

    def rate_amount(self, value: float, interval: Interval | None = None) -> str:
        """Write a return as the amount of the outcome that `per` of spend brings, such as $2.66."""
        if self._fmt.is_money:
            return self._fmt.money(value, _roas_decimals(_size(interval) or abs(value)))
        return self.rate(value, interval)

    def rate_range(self, interval: Interval | None) -> str:
        return _range(*(self.rate(end, interval) for end in interval)) if interval else ""

    def margin(self, value: float | None) -> str:
        """Write a margin as a share of revenue or, where the outcome is a count, as money for each one."""
        if not self._fmt.is_money:
            return self._fmt.estimate(value, "money")
        return say("common.margin.over_all") if value and value > 1 else self._fmt.percent(value)

    def break_even(self, channel: ChannelFigures) -> tuple[str, str]:
        """Return the break-even margin and its range. An unclear channel gets only the least that it could need."""
        if not channel.break_even_interval:
            return UNKNOWN, ""
        low, high = channel.break_even_interval
        is_possible = low is not None and not (self._fmt.is_money and low > 1)
        at_least = say("common.margin.at_least", margin=self.margin(low))
        if channel.evidence == "unclear":
            return at_least if is_possible else UNKNOWN, ""
        if not is_possible or not channel.break_even_margin:
            return say("common.margin.never"), ""
        bounds = _range(self.margin(low), self.margin(high)) if high else at_least
        return self.margin(channel.break_even_margin), bounds


def _size(interval: Interval | None) -> float:
    return max(map(abs, interval or (0,)))


def _roas_decimals(size: float) -> int:
    return 0 if size >= WHOLE_ROAS_FROM else max(places(size, 2), 2)


def _gain_unit(intervals: list[Interval | None]) -> Unit:
    """Return the unit for gains. The first range is the proposal's, which keeps its digits beside larger ones."""
    return estimate_unit([_size(intervals[0]), max(map(_size, intervals))])


def _range(low: str, high: str) -> str:
    return say("common.range", low=low, high=high)

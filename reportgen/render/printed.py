"""Figures as they are printed: each rounded once, so that it has one value everywhere and columns add up."""

from dataclasses import dataclass

from reportgen.arrays import Interval
from reportgen.brief.brief import formats_for
from reportgen.brief.figures import Account, Channel, Comparison, Figures, Tie
from reportgen.brief.plan_records import Result
from reportgen.formats import UNKNOWN, listing, places, significant


def apportion(values: list[float], total: float, decimals: int) -> list[float]:
    """Round each value so that they sum to the rounded total. The nearest to a half give way."""
    unit, rounded = 10.0**-decimals, [round(value, decimals) for value in values]
    missing = round((round(total, decimals) - sum(rounded)) / unit)
    order = sorted(range(len(values)), key=lambda at: (rounded[at] - values[at]) * missing)
    for at in order[: abs(missing)]:
        rounded[at] += unit if missing > 0 else -unit
    return rounded


def _size(interval: Interval | None) -> float:
    return max(map(abs, interval or (0,)))


@dataclass(frozen=True)
class Column:
    """Rounded parts, their total, and the decimals that show them all."""

    parts: dict[str, float | None]
    total: float
    decimals: int

    @classmethod
    def of_estimates(cls, values: dict[str, tuple[float | None, float]]) -> "Column":
        """Each value comes with the size that it is read against."""
        sizes = [max(abs(value), beside / 10) for value, beside in values.values() if value]
        decimals = max(min(max(map(places, sizes), default=0), places(max(sizes, default=0)) + 1), 0)
        parts = {key: value and round(significant(value, beside), decimals) for key, (value, beside) in values.items()}
        return cls(parts, round(sum(part or 0 for part in parts.values()), decimals), decimals)


@dataclass(frozen=True)
class Row:
    """A channel, or channels that were estimated as one."""

    name: str
    labels: tuple[str, ...]
    spend: str
    proposed: str
    bought: str
    bought_range: str
    profit: str
    profit_range: str


class Printed:
    def __init__(self, figures: Figures) -> None:
        self._figures, self._fmt = figures, formats_for(figures.about)
        fmt, period = self._fmt, figures.period
        spends = [channel.spend for channel in figures.channels.values()]
        self._cents = 0 if period.spend >= 2000 else max(places(period.spend, 4), 2)
        self._spend = dict(zip(figures.channels, apportion(spends, period.spend, self._cents), strict=True))
        self._proposed = self._round_proposed(figures.plan)
        per = figures.about.rate_per
        self.per = fmt.money(per) if per > 1 or figures.about.currency else "unit of spend"
        self.spend, self.placed = self.money(period.spend), self.placed_in(figures.plan)

        together = {label: group for group in figures.combined for label in group.channels}
        self.units = {
            " + ".join(together[label].channels) if label in together else label: together.get(label, channel)
            for label, channel in figures.channels.items()
        }
        self.bought = Column.of_estimates(
            {n: (u.incremental, _size(u.incremental_interval)) for n, u in self.units.items()}
        )
        self._places = max(self.bought.decimals, places(period.outcome, 3), 0)
        self.base_value = round(significant(period.base, period.outcome / 100), self._places)
        self.rest_value = round(period.outcome, self._places) - self.base_value - self.bought.total
        self.outcome, self.base, self.rest = map(self.amount, (period.outcome, self.base_value, self.rest_value))
        self.incremental = self.amount(self.bought.total)
        self._profits = Column.of_estimates({n: (u.profit, _size(u.profit_interval)) for n, u in self.units.items()})
        self.profit = fmt.money(self._profits.total, self._profits.decimals)
        self.double_counted = fmt.estimate(
            significant(figures.credit.alone) - significant(figures.credit.together), "outcome"
        )
        self.rows = [self._row(name) for name in self.units]
        self.unclear = [name for name, unit in self.units.items() if unit.evidence == "unclear"]
        self.clear_parts = {
            n: part for n, part in self.bought.parts.items() if part is not None and n not in self.unclear
        }
        # An unclear channel's estimate is largely assumed, so it is never printed on its own.
        self.rest_name = "Unclear, and unexplained" if self.unclear else "Unexplained, and rounding"
        self.rest_and_unclear = self.rest_value + self.bought.total - sum(self.clear_parts.values())

    def money(self, value: float, signed: bool = False) -> str:
        return self._fmt.money(value, self._cents, signed)

    def amount(self, value: float | None, signed: bool = False) -> str:
        """Of the outcome, at the precision of the period's split."""
        return self._fmt.outcome(value, self._places, signed)

    def rate(self, value: float | None, interval: Interval | None = None) -> str:
        per = self._figures.about.rate_per
        return self._fmt.estimate(value and value * per, "outcome", _size(interval) * per)

    def rate_range(self, interval: Interval | None) -> str:
        per = self._figures.about.rate_per
        return self._fmt.range(interval and (interval[0] * per, interval[1] * per), "outcome")

    def estimate(self, value: float | None, interval: Interval | None, kind: str, signed: bool = False) -> str:
        return self._fmt.estimate(value, kind, _size(interval), signed)

    def margin(self, value: float | None) -> str:
        """A share of revenue, or money per unit of the outcome."""
        if not self._fmt.is_money:
            return self._fmt.estimate(value, "money")
        return "over 100%" if value and value > 1 else self._fmt.percent(value)

    def break_even(self, channel: Channel) -> tuple[str, str]:
        if not channel.break_even_interval:
            return UNKNOWN, ""
        low, high = channel.break_even_interval
        if channel.evidence == "unclear":
            is_possible = low is not None and not (self._fmt.is_money and low > 1)
            return "", f"{self.margin(low)} or more" if is_possible else UNKNOWN
        if low is None or (self._fmt.is_money and low > 1):
            return "never", ""
        estimate = self.margin(channel.break_even_margin) if channel.break_even_margin else "never"
        return (
            estimate,
            f"{self.margin(low)} to {self.margin(high)}" if high else f"{self.margin(low)}+, no upper bound",
        )

    def known_rate(self, value: float | None, interval: Interval | None, evidence: str) -> tuple[str, str]:
        """The estimate and its range; for an unclear effect, only the range."""
        return "" if evidence == "unclear" and interval else self.rate(value, interval), self.rate_range(interval)

    def base_parts(self) -> list[tuple[str, str]]:
        """What moved base from its underlying level, the largest first."""
        period = self._figures.period
        parts = {name: amount for name, amount in period.base_parts.items() if name != "level"}
        size = max(*map(abs, parts.values()), abs(period.outcome) / 100) if parts else 0
        shown = sorted((name for name in parts if significant(parts[name], size)), key=lambda name: -abs(parts[name]))
        return [(name, self._fmt.estimate(parts[name], "outcome", size, signed=True)) for name in shown]

    def spend_of(self, label: str) -> str:
        return self.money(self._spend[label])

    def proposed_of(self, label: str) -> str:
        return self.money(self._proposed[label])

    def change_of(self, *labels: str) -> str:
        return self.money(sum(self._proposed[label] - self._spend[label] for label in labels), signed=True)

    def moved(self) -> str:
        return self.money(sum(max(self._proposed[label] - spend, 0) for label, spend in self._spend.items()))

    def placed_in(self, result: Result) -> str:
        return self.money(result.total - result.unspent)

    def _round_proposed(self, result: Result) -> dict[str, float]:
        """A held channel prints its present spend, and a round move stays round."""
        amounts, uneven = {}, []
        for label, move in result.channels.items():
            change = move.proposed - move.current
            is_round = abs(change - round(change, self._cents)) < 1e-6
            amounts[label] = self._spend[label] + change if is_round else round(move.proposed, self._cents)
            if change:
                uneven.append((not is_round, move.proposed not in (move.low, move.high), label))
        if uneven:
            amounts[max(uneven)[-1]] += round(result.total - result.unspent, self._cents) - sum(amounts.values())
        return amounts

    def _row(self, name: str) -> Row:
        unit, fmt = self.units[name], self._fmt
        labels = getattr(unit, "channels", (name,))
        is_unclear = unit.evidence == "unclear"
        return Row(
            name=name,
            labels=labels,
            spend=self.money(sum(self._spend[label] for label in labels)),
            proposed=self.money(sum(self._proposed[label] for label in labels)),
            bought="" if is_unclear else self.amount(self.bought.parts[name]),
            bought_range=fmt.range(unit.incremental_interval, "outcome"),
            profit=UNKNOWN if is_unclear else fmt.money(self._profits.parts[name], self._profits.decimals),
            profit_range="" if is_unclear else fmt.range(unit.profit_interval, "money"),
        )

    def bridge(self, comparison: Comparison) -> list[tuple[str, float]]:
        """The steps from an earlier outcome to this one. The last takes up the rounding."""
        bridge, change = comparison.bridge, self._figures.period.outcome - comparison.account.outcome
        steps = [("Season, holidays, trend", bridge.base)]
        controls = listing(self._figures.model.controls)
        steps += (
            [(controls[0].upper() + controls[1:] if len(controls) < 25 else "Controls", bridge.controls)]
            if controls
            else []
        )
        size = max(abs(change), *(abs(value) for _, value in steps))
        rounded = [(name, round(significant(value, size), self._places)) for name, value in steps]
        # A channel's step is the difference of its two printed credits, so that the bridge agrees with the table.
        before = self._credit(comparison.account, list(self._figures.channels)).parts
        for row in (row for row in self.rows if row.name not in self.unclear):
            rounded.append(
                (row.name, (self.bought.parts[row.name] or 0) - sum(before[label] or 0 for label in row.labels))
            )
        whole = round(self._figures.period.outcome, self._places) - round(comparison.account.outcome, self._places)
        return [*rounded, (self.rest_name, whole - sum(value for _, value in rounded))]

    def tie(self, tie: Tie) -> list[str]:
        """The ledger, the data and their difference."""
        write, decimals = (self._fmt.money, self._cents) if tie.channel else (self._fmt.outcome, self._places)
        data = self._spend[tie.channel] if tie.channel and tie.basis == "rows" else round(tie.data, decimals)
        return [
            write(tie.ledger, decimals),
            write(data, decimals),
            write(data - round(tie.ledger, decimals), decimals, True),
        ]

    def _credit(self, books: Account, labels: list[str]) -> Column:
        credit = Column.of_estimates({label: (books.incremental.get(label), 0) for label in labels})
        parts = {label: part and round(part, self._places) for label, part in credit.parts.items()}
        return Column(parts, sum(part or 0 for part in parts.values()), self._places)

    def forecast_error(self, forecast: float, actual: float) -> float | None:
        """From the forecast as printed, so that a reader's own sum agrees."""
        return significant(forecast) / actual - 1 if actual > 0 else None

    def account(self, books: Account, labels: list[str]) -> dict[str, list[str]]:
        """Columns of spend and credit for these labels, each ending in its total."""
        spends = apportion([books.spend.get(label, 0) for label in labels], sum(books.spend.values()), self._cents)
        credit = self._credit(books, labels)
        unclear = {label for row in self.rows if row.name in self.unclear for label in row.labels}
        texts = [
            "unclear" if label in unclear else self._fmt.outcome(part, credit.decimals)
            for label, part in credit.parts.items()
        ]
        total = (
            self._fmt.outcome(credit.total, credit.decimals)
            if self._figures.period.evidence != "unclear"
            else "unclear"
        )
        return {
            "spend": [self.money(value) for value in (*spends, sum(spends))],
            "credit": [*texts, total],
        }

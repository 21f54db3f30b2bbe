"""Every part of the document is built from one context, which holds the figures and the means to word them."""

from collections.abc import Callable
from datetime import date

from reportgen.arrays import Interval
from reportgen.document.blocks import Cell
from reportgen.document.budget import usual_of
from reportgen.document.palette import SEVERAL, channel_colours
from reportgen.document.printed import Printed
from reportgen.formats import UNKNOWN, counted
from reportgen.schema.brief import Detail, formats_for
from reportgen.schema.figures import Figures
from reportgen.schema.plan import Result
from reportgen.wording import say

Say = Callable[..., str]
BEYOND = "\xa0†"  # marks spend above anything observed


class Context:
    """Without `detail`, as when a PDF is verified, the charts that need rows are left undrawn."""

    def __init__(self, figures: Figures, detail: Detail | None = None) -> None:
        self.figures = figures
        self.detail = detail
        self.fmt = formats_for(figures.about)
        self.printed = Printed(figures)
        self.colours = channel_colours(list(figures.channels))
        self.is_clear = figures.period.evidence != "unclear"
        self.has_claims = any(channel.reported is not None for channel in figures.channels.values())
        self.grain = figures.about.grain or "row"
        self.period_name = self._period_name()
        noun = self.fmt.noun
        self._shared = {
            "noun": noun,
            "Noun": capitalised(noun),
            "per": self.printed.per,
            "row": say(f"common.row.{self.grain}"),
            "rows": say(f"common.rows.{self.grain}"),
            "span": say(f"common.span.{figures.period.kind}"),
            "period": self.period_name,
        }

    def _period_name(self) -> str:
        period = self.figures.period
        if period.kind in ("month", "quarter", "year"):
            return period.label
        if period.start and period.end:
            return self.fmt.days(period.start, period.end)
        return say("common.all_rows", counted=counted(period.rows, "row"))

    @property
    def planned_name(self) -> str | None:
        """The planned period. One that is only a pair of dates is written as the brief writes dates."""
        plan = self.figures.plan
        if plan.label and plan.start and plan.end and " " in plan.label:
            return self.fmt.days(plan.start, plan.end)
        return plan.label

    def unmeasured_moves(self, result: Result) -> list[str]:
        moved = (label for label, move in result.channels.items() if move.proposed != usual_of(move))
        return [label for label in moved if self.figures.channels[label].evidence == "none"]

    def has_estimate(self, result: Result) -> bool:
        """A gain that comes mostly from unclear channels is largely assumed, so only its range is printed."""
        sizes: dict[str, list[float]] = {"clear": [], "unclear": [], "none": []}
        for label, move in result.channels.items():
            if move.proposed != usual_of(move):
                sizes[self.figures.channels[label].evidence].append(abs(move.gain))
        return self.is_clear and (not sizes["unclear"] or sum(sizes["unclear"]) < sum(sizes["clear"]))

    def words(self, prefix: str) -> Say:
        """Return a function that gives the sentences under `prefix`, with the brief's shared values filled in."""
        return lambda key, /, **values: say(f"{prefix}.{key}", **self._shared | values)

    def common(self, key: str, /, **values: object) -> str:
        return self.words("common")(key, **values)

    def rows(self, count: int) -> str:
        return counted(count, self.grain)

    def colour(self, name: str) -> str:
        return self.colours.get(name, SEVERAL)

    def name(self, name: str) -> Cell:
        return Cell(name, colour=self.colour(name))

    def in_units(self, title: str) -> str:
        """A heading for amounts of the outcome, which only money names by itself."""
        return title if self.fmt.is_money else self.common("with_unit", title=title, unit=self.fmt.noun)

    def rate_cell(self, value: float | None, interval: Interval | None, is_unclear: bool = False) -> Cell:
        if value is None or interval is None:
            return Cell(UNKNOWN)
        return Cell.estimate(self.printed.rate(value, interval), self.printed.rate_range(interval), not is_unclear)

    def amount_cell(self, value: float | None, interval: Interval | None, is_clear: bool) -> Cell:
        printed = self.printed
        return Cell.estimate(printed.amount(printed.rounded(value or 0)), printed.amount_range(interval), is_clear)

    def per_unit(self, margin: str) -> str:
        return margin if self.fmt.is_money else self.common("margin.per_unit", amount=margin)

    def money_tick(self, value: float) -> str:
        return self.fmt.short(value, "money")

    def outcome_tick(self, value: float) -> str:
        return self.fmt.short(value, "outcome")

    def date_tick(self, ordinal: float) -> str:
        day = date.fromordinal(round(ordinal))
        return self.fmt.month(day) if day.day == 1 else self.fmt.day_and_month(day)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]

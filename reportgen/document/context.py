"""Every part of the document is built from one context, which holds the figures and the means to word them."""

from collections.abc import Callable
from datetime import date

from reportgen.arrays import Interval
from reportgen.document.blocks import Cell
from reportgen.document.budget import usual_of
from reportgen.document.palette import SEVERAL, channel_colours
from reportgen.document.printed import Printed, PrintedEffect
from reportgen.formats import UNKNOWN, counted, direction, listing, singular
from reportgen.schema.brief import Detail, formats_for
from reportgen.schema.figures import Figures
from reportgen.schema.plan import Result
from reportgen.wording import say

Say = Callable[..., str]
LONGEST_NAMES = 60  # letters; a longer list of channels is given as their number
RISING = 1.15  # times the average return; a smaller excess can come from the season
BEYOND = "\xa0†"  # marks spend above anything observed


class Context:
    """A context words one brief. Without `detail`, as when a PDF is verified, charts of rows are left undrawn."""

    def __init__(self, figures: Figures, detail: Detail | None = None) -> None:
        self.figures = figures
        self.detail = detail
        self.fmt = formats_for(figures.about)
        self.printed = Printed(figures)
        self.colours = channel_colours(list(figures.channels))
        self.is_clear = figures.period.evidence != "unclear"
        self.has_clear_channel = any(effect.has_estimate for effect in self.printed.effects)
        self.has_claims = any(channel.reported is not None for channel in figures.channels.values())
        self.grain = figures.about.grain or "row"
        self.period_name = self._period_name()
        noun = self.fmt.noun
        self._shared = {
            "noun": noun,
            "Noun": capitalised(noun),
            "kind": "money" if self.fmt.is_money else "counts",
            "one": singular(noun) or say("common.one"),
            "per": self.printed.per,
            "roas": say(
                "common.roas", kind="money" if self.fmt.is_money else "counts", noun=noun, per=self.printed.per
            ),
            "planned": self.planned_name or say("common.next_period"),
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
        """Return the planned period's name. If it is only a pair of dates, they are written in the brief's locale."""
        plan = self.figures.plan
        if plan.label and plan.start and plan.end and " " in plan.label:
            return self.fmt.days(plan.start, plan.end)
        return plan.label

    def moves_unmeasured(self, result: Result, against: Result | None = None) -> bool:
        """Return whether a split changes a channel that has no estimate, compared with `against` or usual spend."""
        return bool(self._gains_by_evidence(result, against)["none"])

    def has_estimate(self, result: Result, against: Result | None = None) -> bool:
        """Return whether a split's gain can be printed. One that is mostly from unclear channels gets only a range."""
        gains = self._gains_by_evidence(result, against)
        return self.is_clear and (not gains["unclear"] or sum(gains["unclear"]) < sum(gains["clear"]))

    def _gains_by_evidence(self, result: Result, against: Result | None) -> dict[str, list[float]]:
        gains: dict[str, list[float]] = {"clear": [], "unclear": [], "none": []}
        for label, move in result.channels.items():
            other = against.channels[label] if against else None
            if move.proposed != (other.proposed if other else usual_of(move)):
                gains[self.figures.channels[label].evidence].append(abs(move.gain - (other.gain if other else 0)))
        return gains

    @property
    def rising_returns(self) -> list[str]:
        """Return the clear channels whose marginal return is well above their average, so that their curves bend up."""
        clear = {label: each for label, each in self.figures.channels.items() if each.evidence == "clear"}
        return [
            label
            for label, each in clear.items()
            if each.return_ and (each.marginal_return or 0) > RISING * each.return_
        ]

    @property
    def is_base_unusually_low(self) -> bool:
        """Return whether marketing is credited with a larger share than the model's own assumptions think likely."""
        assumed = self.figures.assumptions
        base_share = self.figures.period.base_share
        return bool(assumed and self.is_clear and base_share is not None and 1 - base_share > assumed.unlikely_share)

    def words(self, prefix: str) -> Say:
        """Return a function that gives the sentences under `prefix`, with the brief's shared values filled in."""
        return lambda key, /, **values: say(f"{prefix}.{key}", **self._shared | values)

    def common(self, key: str, /, **values: object) -> str:
        return self.words("common")(key, **values)

    def changed(self, key: str, share: float | None, /, **values: object) -> str:
        """Return the form of a sentence that agrees with a relative change: its `up`, `down` or `level`."""
        return self.words(key)(direction(share) or "level", share=self.fmt.percent(abs(share or 0)), **values)

    def few(self, labels: list[str], joiner: str = "and") -> str:
        """Return these channels' names, or their number where the names would crowd a sentence."""
        lists = (listing(labels, most, joiner) for most in (4, 3, 2))
        fitting = (names for names in lists if len(labels) == 1 or len(names) <= LONGEST_NAMES)
        return next(fitting, counted(len(labels), "channel"))

    def return_words(self, rate: float | None) -> str:
        """Write a return on spend as words for a sentence, such as "an incremental ROAS of 2.50"."""
        return self.common("return", rate=self.printed.rate(rate))

    def beyond_note(self) -> str:
        return self.common("beyond.dated" if self.figures.about.grain else "beyond.undated")

    def cost_title(self, plural: str) -> str:
        one = singular(plural)
        return self.common("cost_per", one=one) if one else self.common("cost_of_each", name=capitalised(plural))

    def rows(self, count: int) -> str:
        return counted(count, self.grain)

    def colour(self, name: str) -> str:
        return self.colours.get(name, SEVERAL)

    def name(self, name: str) -> Cell:
        return Cell(name, colour=self.colour(name))

    def rate_cell(self, value: float | None, interval: Interval | None, is_unclear: bool = False) -> Cell:
        if value is None or interval is None:
            return Cell(UNKNOWN)
        return Cell.estimate(self.printed.rate(value, interval), self.printed.rate_range(interval), not is_unclear)

    def amount_cell(self, value: float | None, interval: Interval | None, is_clear: bool) -> Cell:
        printed = self.printed
        return Cell.estimate(printed.amount(printed.rounded(value or 0)), printed.amount_range(interval), is_clear)

    def evidence(self, effect: PrintedEffect) -> str:
        """Return the word that says how well an effect is known, such as "Clear" or "Tested"."""
        follows = any(each.code == "follows_sales" and each.channel == effect.name for each in self.figures.findings)
        kind = "together" if len(effect.labels) > 1 else "follows" if follows else effect.figures.evidence
        is_tested = len(effect.labels) == 1 and self.figures.channels[effect.name].tested
        return self.common(
            f"evidence.tested_{kind}" if is_tested and kind in ("clear", "unclear") else f"evidence.{kind}"
        )

    def money_tick(self, value: float) -> str:
        return self.fmt.short(value, "money")

    def outcome_tick(self, value: float) -> str:
        return self.fmt.short(value, "outcome")

    def date_tick(self, ordinal: float) -> str:
        day = date.fromordinal(round(ordinal))
        return self.fmt.month(day) if day.day == 1 else self.fmt.day_and_month(day)


def flagged(amount: str, is_beyond: bool) -> str:
    """Mark an amount that is above anything observed. The mark goes in front, so that a column's digits line up."""
    return f"†\xa0{amount}" if is_beyond else amount


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]

"""Guess what an unknown file's columns are from their headings, where their values bear the guess out."""

import math
import re
from functools import cached_property

from reportgen.config.channels import MOST_CHANNELS
from reportgen.config.headings import says, spaced, unqualified, without
from reportgen.drafting.date_columns import date_column, date_parts
from reportgen.drafting.exports import recognise
from reportgen.drafting.profiles import Profile, saying
from reportgen.drafting.spend_columns import (
    RATIO_MARK,
    called_spend,
    ends_in_spend,
    is_bare_channel,
    is_plainly_spend,
    is_same_cost,
    once_each,
)
from reportgen.drafting.tables import SurveyedTable
from reportgen.ingest.exports.dates import spacing_of
from reportgen.ingest.readers.across import dated_columns
from reportgen.periods import DAYS_PER_ROW
from reportgen.problems import Place

OUTCOMES = ("net_revenue", "revenue", "sales", "order_value", "count", "vague_outcome")  # the likeliest first
# "Promo" is a flag and "Clicks" a count, but "Promo spend" is money. `level` means prices, events and the weather.
AMOUNTS_ONLY_IF_SPEND = ("calendar", "impressions", "activity", "level", "volume", "discount")
NEVER_A_CHANNEL = ("unit_price", "competitor", "claim", "value", "conversions", "impressions", "clicks")
LARGEST_SETTING = 100  # a flag, a price cut or an index stays below this, and spend does not


class Roles:
    """This class guesses the role of each column in one source, which is one table or several downloads of it."""

    def __init__(self, tables: list[SurveyedTable], columns: list[Profile], name: str | None = None) -> None:
        """A source of several downloads is given the `name` that their file names have in common."""
        self.tables = tables
        self.table = tables[0]
        self.name = name or self.table.tab or self.table.path.stem
        self.place = Place(self.table.path.name, sheet=self.table.tab)
        self.columns = columns
        self.export = recognise(self.table.headings)
        self.rows = max(column.filled for column in columns)
        self.texts = [column for column in columns if column.filled and not column.is_number and not column.days]
        self.across = next(iter(saying(self.texts, "channel") or self.texts), None) if self.table.is_across else None

    def _is_kind(self, kind: str) -> bool:
        return bool(self.export and self.export.kind == kind)

    @property
    def is_fivetran(self) -> bool:
        return bool(self.export and self.export.platform == "Fivetran")

    @cached_property
    def is_ad_export(self) -> bool:
        """Return whether one platform wrote it, so that it has one column of spend, whatever else is called a cost."""
        has_campaigns = bool(saying(self.columns, "campaign", "ad_set", "commission"))
        clues = (self._is_kind("ads"), self.has_delivery, has_campaigns)
        channels = [each for each in self._possible_spend if says(without(each.heading, "all_media"), "media")]
        return sum(clues) >= 2 and len(channels) < 2

    @cached_property
    def is_analytics(self) -> bool:
        """Return whether an analytics tool wrote it. A team's own table may have the same headings among others."""
        return self._is_kind("analytics") and all("ads cost" in spaced(each.heading) for each in self._possible_spend)

    @cached_property
    def is_transactions(self) -> bool:
        """Return whether each row is an order, a payment or a deal, and not an agency's invoice."""
        has_orders = self.dates_repeat and saying(self.columns, "order_id") and self.outcomes
        is_about_spend = says(self.name, "media", "spend") or saying(self.amounts, "media", "commission")
        return self._is_kind("transactions") or bool(has_orders and not is_about_spend)

    @property
    def may_be_a_competitors(self) -> bool:
        """Return whether its name suggests another business's spend, as competitor_spend.csv does."""
        return says(self.name, "maybe_competitor") and not self.outcomes and not self.has_delivery

    @property
    def has_delivery(self) -> bool:
        return bool(saying(self.columns, "impressions", "clicks"))

    @cached_property
    def date(self) -> list[Profile]:
        """Return the column that dates the rows, or a year's column with those of its month, week or day."""
        return date_column(self.columns, self.texts) or ([] if self.across else date_parts(self.columns))

    @property
    def last_day(self) -> Profile | None:
        """Return the column of last days in a list of flights, which are bookings that start on no regular day."""
        if len(self.date) != 1 or not self.date[0].says("start") or self.is_ad_export or not self.spend:
            return None
        ends = [each for each in saying(self.columns, "end") if each.days and each.days != self.date[0].days]
        starts = self.date[0].dates
        spacing = spacing_of(starts)
        has_gaps = bool(starts) and (starts[-1] - starts[0]).days > 2 * DAYS_PER_ROW[spacing] * (len(starts) - 1)
        return ends[0] if ends and (spacing == "day" or has_gaps) else None

    @property
    def distinct_dates(self) -> int:
        return math.prod(len(part.days or part.values) for part in self.date)

    @property
    def dates_repeat(self) -> bool:
        if len(self.date) == 1:
            return sum(self.date[0].days.values()) > self.distinct_dates + 1
        return bool(self.date) and self.rows > self.distinct_dates

    @property
    def has_several_rows_a_date(self) -> bool:
        """Return whether dates repeat more often than one row for each region would explain."""
        return self.dates_repeat and self.rows > self.distinct_dates * (len(self.region.names) if self.region else 1)

    @cached_property
    def numbers(self) -> list[Profile]:
        """Return the columns of figures that can be added up, which leaves out dates, ratios and identifiers."""
        return [
            column
            for column in ([] if self.across else self.columns)
            if column.is_number
            and (column.positive or column.negative)
            and not (column.days or column in self.date or column.percentages or RATIO_MARK.search(column.heading))
            and not says(unqualified(column.heading), "ratio", "identifier", "status")
            and not (column.says("order_id") and not column.fractions and self.dates_repeat)
        ]

    @cached_property
    def amounts(self) -> list[Profile]:
        """Return the columns that could be spend or an outcome."""

        def is_amount(column: Profile) -> bool:
            heading = unqualified(column.heading)
            if says(heading, "competitor") or column.says("restated", "running_total"):
                return False
            if says(heading, "other", "independent"):  # such as tax, shipping, or the whole market's sales
                return says(heading, "media")
            if says(heading, "order_value") and says(heading, "level"):  # an order's "Total price" is no price
                return True
            if says(heading, *AMOUNTS_ONLY_IF_SPEND):
                return says(heading, "spend") and not says(heading, "discount")
            return not column.counts_rows or column.says("spend", "media") or len(self.numbers) < 3

        return list(filter(is_amount, self.numbers))

    @cached_property
    def outcomes(self) -> list[tuple[int, Profile]]:
        """Return the columns that could be the outcome, as pairs of a rank in OUTCOMES and a column."""
        possible = [
            column
            for column in self.amounts
            if not column.says("spend", "commission", "budget", "forecast", "funnel_step")
            or not without(column.heading, "vague_outcome")
        ]
        found = [(rank, column) for rank, meaning in enumerate(OUTCOMES) for column in saying(possible, meaning)]
        is_a_list = self.has_several_rows_a_date and not saying(self.amounts, "spend", "media")
        if not found and (self._is_kind("transactions") or is_a_list):  # a price with no quantity is the whole line's
            return [(OUTCOMES.index("order_value"), column) for column in saying(self.numbers, "unit_price")]
        return found

    @cached_property
    def listed(self) -> str | None:
        """Return what the rows are, such as "leads", if the file is a list of them that has no amount to add up."""
        if self.outcomes or self._possible_spend or len(self.date) != 1 or not self.dates_repeat:
            return None
        names = (self.name, *(column.heading for column in self.columns))
        word = next((word for name in names for word in spaced(name).split() if says(word, "listed")), None)
        return word and (word if word.endswith(("s", "en")) else re.sub("y$", "ie", word) + "s")

    @cached_property
    def _possible_spend(self) -> list[Profile]:
        rest = [column for column in self.amounts if all(column is not outcome for _, outcome in self.outcomes)]
        largest = max((column.largest for column in self.amounts), default=0)
        return called_spend(rest, largest, self._is_kind("ads"))

    @cached_property
    def _costs(self) -> list[Profile]:
        return [] if self.is_transactions else once_each(self._possible_spend)

    @cached_property
    def spend(self) -> list[Profile]:
        """Return the columns that are taken for spend without a question."""
        if self.is_ad_export:
            return sorted(self._costs, key=lambda column: len(column.heading))[:1]
        if self.may_be_a_competitors:
            return []
        has_sales = any(rank < OUTCOMES.index("order_value") for rank, _ in self.outcomes)
        return [column for column in self._costs if is_plainly_spend(column, self._costs, has_sales)]

    @cached_property
    def other_amounts(self) -> list[Profile]:
        taken = [*self._possible_spend, *(column for _, column in self.outcomes)]
        unnamed = [
            column for column in self.amounts if not column.says("total", "forecast", "funnel_step", "moved_by_ads")
        ]
        return [column for column in unnamed if column not in taken and len(column.values) > 2]

    @cached_property
    def unsure_spend(self) -> list[Profile]:
        """Return the columns that are not taken for spend, but that only the user can rule out."""
        if self._is_kind("ads") or self.is_transactions or self.is_analytics:
            return []
        if self.is_ad_export:  # an agency's report may have a platform's headings, and more than one cost
            costs = [*self._costs, *saying(self.other_amounts, "fee")]
            return [each for each in costs if not any(each is own or is_same_cost(each, own) for own in self.spend)]
        has_bare_names = any(not column.says("spend", "commission") for column in self.spend)

        def is_unsure(column: Profile) -> bool:
            if column in self._costs:
                return True
            if column in self.other_amounts:
                is_hinted = (
                    column.looks_like_money or column.says("commission", "fee") or is_bare_channel(column.heading)
                )
                return (has_bare_names or is_hinted) and not column.says("claim", "budget", "converted")
            if column not in self.amounts and ends_in_spend(column):
                return True
            if column not in self.numbers or column.largest <= LARGEST_SETTING:
                return False
            if not without(column.heading, "maybe_channel"):
                return has_bare_names or column.looks_like_money
            # Beside "TV" and "Radio", a column of cents under "App installs" or "Holiday campaign" is no count or flag.
            is_misnamed = column.says("level", "activity", "moved_by_ads", "independent")
            return has_bare_names and column.looks_like_money and is_misnamed and not column.says(*NEVER_A_CHANNEL)

        return [column for column in self.columns if column not in self.spend and is_unsure(column)]

    def varying(self, meaning: str) -> Profile | None:
        """Return a text column whose heading has this meaning, and which holds more than one name."""
        return next((column for column in saying(self.texts, meaning) if len(column.names) > 1), None)

    @cached_property
    def campaign(self) -> Profile | None:
        """Return the column of campaigns' names."""
        return next(
            (each for each in self.texts if each.says("campaign") and not without(each.heading, "campaign", "name")),
            None,
        )

    @cached_property
    def regions(self) -> list[Profile]:
        columns = [each for each in saying(self.texts, "group") if not each.says("status") and len(each.names) > 1]
        return columns if self.dates_repeat else []

    @property
    def region(self) -> Profile | None:
        return next(iter(self.regions), None)

    @cached_property
    def pivot(self) -> Profile | None:
        """Return the column that names each row's channel, if there is one column of spend."""
        if self.is_fivetran:  # even with one platform, so that a later one is not added to it
            return next((each for each in self.texts if spaced(each.heading) == "platform"), None)
        column = (
            self.varying("channel")
            if len(self.spend) == 1 and self.date and not self.spend[0].says("commission")
            else None
        )
        return column if column and len(column.names) <= MOST_CHANNELS else None

    @property
    def is_negative(self) -> bool:
        dates_across = dated_columns([column.heading for column in self.columns], None) if self.across else []
        columns = [self.columns[at] for at in dates_across] or self.spend
        return sum(column.negative for column in columns) > sum(column.positive for column in columns)

"""What the columns of an unknown file probably are: by their headings, where their values bear that out."""

import math
import re
from functools import cached_property
from pathlib import Path

from reportgen.config.currencies import meanings, sign_in_heading
from reportgen.config.headings import says, unqualified
from reportgen.config.models import MOST_CHANNELS
from reportgen.config.names import fold
from reportgen.drafting.survey import MOSTLY, Profile, SurveyedTable, profiles
from reportgen.ingest.exports.total_words import IS_TOTAL
from reportgen.ingest.readers.across import dated_columns
from reportgen.problems import Place

OUTCOMES = ("net_revenue", "revenue", "sales", "order_value", "count", "vague_outcome")  # the likeliest first
NOT_AMOUNTS = ("ratio", "impressions", "activity", "identifier", "other", "level", "volume", "discount")
RATIO_MARK = re.compile(r"%| / |/ ?(conv|click|lead|order|result|\d)|(?:cost|spend) ?/", re.I)
MOST_CATEGORIES = 30
SAME_TOTAL = 1e-3
NEARLY_FULL = 0.95


class Roles:
    """This class guesses the role of each column in one source. `path` is a file, or the pattern of several."""

    def __init__(self, path: Path, files: list[SurveyedTable]) -> None:
        self.path = path
        self.place = Place(path.name)
        self.file = files[0]
        self.columns = profiles(files)
        self.rows = max(column.filled for column in self.columns)
        self.texts = [column for column in self.columns if column.filled and not column.is_number and not column.days]
        self.across = (
            next(iter(self._saying(self.texts, "channel") or self.texts), None) if self.file.is_across else None
        )

    @staticmethod
    def _saying(columns: list[Profile], *meanings: str) -> list[Profile]:
        return [column for column in columns if column.says(*meanings)]

    @cached_property
    def date(self) -> list[Profile]:
        """Return the column that dates the rows, or a year's column with those of its month, week or day."""
        dated = [column for column in self.columns if column.days]
        if not dated:
            return [] if self.across else self._date_parts()
        most = max(len(column.days) for column in dated)

        def rank(column: Profile) -> tuple[bool, ...]:
            is_finest = len(column.days) > most / 2
            is_full = sum(column.days.values()) >= NEARLY_FULL * self.rows
            return is_finest, not column.says("end"), not column.says("later_date"), is_full, column.says("date")

        return [max(dated, key=rank)]

    def _date_parts(self) -> list[Profile]:
        def part(meaning: str, largest: int) -> list[Profile]:
            fitting = [column for column in self.columns if column.filled and column.largest <= largest]
            return self._saying(fitting, meaning)[:1]

        year = [column for column in part("year", 2100) if column.largest > 1900]
        month = part("month", 12)
        day = [column for column in part("day", 31) if column.largest > 7]
        rest = month + day if month and day else part("week", 53) or month
        return year + rest if year and rest else []

    @cached_property
    def end(self) -> Profile | None:
        return next((each for each in self.columns if each.days and each.says("end") and each not in self.date), None)

    @property
    def dates_repeat(self) -> bool:
        if len(self.date) == 1:
            return max(self.date[0].days.values()) > 1 and sum(self.date[0].days.values()) > len(self.date[0].days) + 1
        return bool(self.date) and self.rows > math.prod(len(part.values) for part in self.date)

    @cached_property
    def amounts(self) -> list[Profile]:
        """Return the columns that could be money or an outcome."""
        numbers = [each for each in self.columns if each.is_number and not each.days and each not in self.date]
        return [
            column
            for column in ([] if self.across else numbers)
            if (column.positive or column.negative)
            and not column.percentages
            and not says(unqualified(column.heading), *NOT_AMOUNTS)
            and not RATIO_MARK.search(column.heading)
            and (not column.counts_rows or column.says("spend", "media") or len(numbers) < 3)
        ]

    @cached_property
    def outcomes(self) -> list[tuple[int, Profile]]:
        """Return the columns that could be the outcome, each after its rank in OUTCOMES."""
        possible = [column for column in self.amounts if not column.says("spend", "commission", "budget")]
        return [(rank, column) for rank, meaning in enumerate(OUTCOMES) for column in self._saying(possible, meaning)]

    @cached_property
    def spend(self) -> list[Profile]:
        rest = [column for column in self.amounts if all(column is not outcome for _, outcome in self.outcomes)]
        largest = max((column.largest for column in self.amounts), default=0)
        named = [column for column in self._saying(rest, "spend") if column.largest > 1 or largest < 100]
        media = self._saying(rest, "media", "budget")
        if named:  # beside a cost, "Video completions" is a count, but "TV" is spend
            media = [each for each in media if all(says(word, "media") for word in _words(each.heading))]
        spend = [column for column in rest if column in named or column in media] or self._saying(rest, "commission")
        spend = [column for column in spend if not self._is_total_of(column, spend)]
        is_platform_export = bool(self._saying(self.columns, "campaign"))
        if is_platform_export and len(spend) > 1 and len(self._saying(spend, "media")) < 2:
            return [min(spend, key=lambda column: len(column.heading))]
        return spend

    @staticmethod
    def _is_total_of(column: Profile, spend: list[Profile]) -> bool:
        others = [other.total for other in spend if other is not column]
        if len(others) < 2:
            return bool(others) and column is spend[1] and column.total == others[0] and not column.says("media")
        return column.says("total") or math.isclose(column.total, sum(others), rel_tol=SAME_TOTAL**2)

    @cached_property
    def other_amounts(self) -> list[Profile]:
        taken = [*self.spend, *(column for _, column in self.outcomes)]
        return [column for column in self.amounts if column not in taken and len(column.values) > 2]

    def controls(self, summed: bool) -> tuple[list[Profile], list[Profile]]:
        """Return the usable controls, and those that add up and would be spoiled by averaging if rows are `summed`."""
        usable = [
            column
            for column in self._saying(self.columns, "level", "volume", "discount")
            if not column.days
            and not column.says("identifier", "spend")
            and (column.says("level") or not column.says("other"))
            and not fold(column.heading).startswith("lineitem")
            and len(column.values) > 1
            and (column.filled > MOSTLY * self.rows if column.is_number else len(column.values) <= MOST_CATEGORIES)
        ]

        def adds_up(column: Profile) -> bool:
            is_amount = column.says("discount") and column.is_number and not column.percentages and column.largest > 1
            return is_amount or (column.says("volume") and self.dates_repeat)

        spoiled = [column for column in usable if summed and adds_up(column)]
        return [column for column in usable if column not in spoiled], spoiled

    def varying(self, meaning: str) -> Profile | None:
        """Return a text column whose heading has this meaning, and which holds more than one name."""
        return next((column for column in self._saying(self.texts, meaning) if len(names_in(column)) > 1), None)

    @cached_property
    def pivot(self) -> Profile | None:
        column = self.varying("channel") if len(self.spend) == 1 and self.date else None
        return column if column and len(names_in(column)) <= MOST_CHANNELS else None

    @property
    def is_negative(self) -> bool:
        columns = [self.columns[at] for at in self._dates_across] if self.across else self.spend
        return sum(column.negative for column in columns) > sum(column.positive for column in columns)

    @property
    def _dates_across(self) -> list[int]:
        return dated_columns([column.heading for column in self.columns], None)

    def currencies(self, column: Profile) -> set[str]:
        """Return the currency codes that the file states for an amount, leaving out ambiguous signs such as $."""
        cells = {
            cell.upper() for each in self._saying(self.texts, "currency") for cell in each.values if cell.isalpha()
        }
        signs = {sign_in_heading(column.heading) or "", *column.signs, *cells} - {""}
        return {
            min(meanings(sign)) if sign != "£" else "GBP" for sign in signs if len(meanings(sign)) == 1 or sign == "£"
        }


def headings(columns: list[Profile]) -> list[str]:
    return [column.heading for column in columns]


def names_in(column: Profile) -> list[str]:
    """Return the distinct names in a text column, without totals' labels and repeats of the heading."""
    names = [name for name in column.values if name.strip("-– ") and not IS_TOTAL.fullmatch(name)]
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(fold(name), name)
    return [name for folded, name in spellings.items() if folded != fold(column.heading)]


def _words(heading: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]+", heading) if word.lower() not in ("paid", "online")]

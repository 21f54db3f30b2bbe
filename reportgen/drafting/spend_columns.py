"""Decide which of a table's amounts are called spend, and which of those are plainly marketing."""

import math
import re
from collections import defaultdict

from reportgen.config.headings import says, spaced, unqualified, without
from reportgen.drafting.profiles import Profile, saying

RATIO_MARK = re.compile(r"%| / |/ ?(conv|click|lead|order|result|\d)|(?:cost|spend) ?/", re.I)
SAME_TOTAL = 1e-6


def called_spend(amounts: list[Profile], largest: float, is_a_download: bool) -> list[Profile]:
    """Return the amounts whose headings name a cost or a channel, without their total.

    `largest` is the table's largest amount, beside which a column of ones and zeros is a flag.
    """
    amounts = [column for column in amounts if column.largest > 1 or largest < 100]
    named = saying(amounts, "spend")
    if saying(amounts, "budget"):  # beside a budget, "Actual" is what was spent
        named += [column for column in saying(amounts, "actual") if column not in named]
    named = [column for column in named if not column.says("budget", "forecast")] or named
    media = [
        each for each in saying(amounts, "media", "budget") if each.looks_like_money or not each.says("countable_media")
    ]
    if named:  # beside a cost, "Video completions" is a count, but "TV" is spend
        media = [each for each in media if is_bare_channel(each.heading)]
    elif is_a_download:
        media = []
    spend = [column for column in amounts if column in named or column in media] or saying(amounts, "commission")
    fees = [column for column in saying(amounts, "fee") if column not in spend]
    return [column for column in spend if not _is_total_of(column, spend, fees)]


def once_each(spend: list[Profile]) -> list[Profile]:
    """Return one column for each cost that is stated in several ways, such as gross and net."""
    spend = [column for column in spend if not column.says("converted")] or spend
    return [column for column in spend if column is _paid_version(column, spend)]


def is_plainly_spend(column: Profile, costs: list[Profile], is_beside_sales: bool) -> bool:
    """Return whether one of a table's costs is marketing spend, and is not part of another of them."""
    if broader_cost(column, costs) or column.says("maybe_competitor"):
        return False
    if column.says("overhead") and not column.says("media", "maybe_channel", "campaign"):
        return False
    has_all_marketing = any(other.says("all_media") and not _subject(other) for other in costs)
    if has_all_marketing and _subject(column) and not column.says("media"):  # as "IT spend" beside "Marketing spend"
        return False
    if column.says("spend"):  # a table of sales may have the costs of the whole business
        return not (is_beside_sales and _subject(column)) or is_marketing(column)
    is_money = column.looks_like_money or column.says("budget", "actual", "commission")
    return is_money or is_bare_channel(column.heading)


def broader_cost(column: Profile, costs: list[Profile]) -> Profile | None:
    """Return the cost that a column may be part of or be made from, as "Search" is for "Brand search"."""
    named = (other for other in costs if any(not word.isdigit() for word in _subject(other)))
    for other in named:
        is_its_cost = other.says("spend") and not column.says("spend") and _subject(other) == _subject(column)
        if is_its_cost or _subject(other) < _subject(column):  # "TV" beside "TV cost" may be its ratings
            return other
    return None


def is_same_cost(one: Profile, other: Profile) -> bool:
    return one.says("spend") and other.says("spend") and _subject(one) == _subject(other)


def is_marketing(cost: Profile) -> bool:
    return cost.says("ad_spend", "media", "maybe_channel", "campaign")


def is_bare_channel(heading: str) -> bool:
    """Return whether a heading is nothing but the name of a channel, as "Paid search" is."""
    words = re.findall(r"[^\W\d_]+", without(re.sub(r"\(.*\)", "", heading), "media"))
    return says(heading, "media") and set(words) <= {"paid", "online"}


def ends_in_spend(column: Profile) -> bool:
    """Return whether a heading ends in a word for spend, as "Pro sports spend" does, and is not plainly a ratio."""
    if not column.is_number or column.largest <= 1 or column.percentages or RATIO_MARK.search(column.heading):
        return False
    last_word = spaced(column.heading).rpartition(" ")[2]
    is_spend = says(last_word, "spend" if column.says("ratio", "independent") else "ad_spend")
    is_a_competitors = column.says("competitor") and not column.says("keyword_bidding")
    return is_spend and not is_a_competitors and not column.says("true_ratio", "status", "restated", "running_total")


def likeliest_unnamed(columns: list[Profile]) -> list[Profile]:
    """Return the likeliest spend where no heading says spend: a series, such as x1 and x2 beside c1, or else money."""
    series = defaultdict(list)
    for column in columns:
        series[re.sub(r"\d+", "", column.heading)].append(column)
    longest = max(series.values(), key=len, default=[])
    return longest if len(longest) > 1 or len(columns) == 1 else [each for each in columns if each.looks_like_money]


def _subject(column: Profile) -> set[str]:
    """Return the words that say what a cost is for: "tv" for "TV ad spend (USD)", and none for "Total cost"."""
    general = ("spend", "all_media", "total", "value", "cost_version", "currency_version", "calendar", "budget")
    words = re.sub(r"\B(?=kosten|ausgaben)", " ", unqualified(column.heading))  # German joins its words
    return set(without(words, *general).split())


def _paid_version(column: Profile, spend: list[Profile]) -> Profile:
    """Return the column that counts among those that state one cost, such as its gross and its net."""
    subject = without(unqualified(column.heading), "cost_version")
    versions = [each for each in spend if without(unqualified(each.heading), "cost_version") == subject]
    return (saying(versions, "paid_version") or versions)[0]


def _is_total_of(column: Profile, spend: list[Profile], fees: list[Profile]) -> bool:
    others = [other.total for other in spend if other is not column]
    if others and fees and math.isclose(column.total, sum(others) + sum(fee.total for fee in fees), rel_tol=SAME_TOTAL):
        return True
    if len(others) < 2:
        return bool(others) and column is spend[1] and column.total == others[0] and not column.says("media")
    is_called_total = column.says("total") and not without(column.heading, "total", "spend", "all_media")
    return is_called_total or math.isclose(column.total, sum(others), rel_tol=SAME_TOTAL)

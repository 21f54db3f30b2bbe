"""Sort the names in a table that has a row for each channel, and that may have rows of other kinds among them."""

from reportgen.config.headings import says, unqualified, without
from reportgen.drafting.profiles import Profile
from reportgen.drafting.roles import Roles
from reportgen.ingest.exports.files import DITTO
from reportgen.ingest.exports.total_words import IS_TOTAL

RESTATING = ("restated", "running_total")
NOT_SPENT = ("budget", "forecast", *RESTATING)


def names_with_amounts(file: Roles, names: Profile) -> list[str]:
    """Return the names, without the titles of sections, which stand alone on their rows."""
    rows = ([cell.strip() for cell in row if cell.strip()] for row in file.table.sheet.head[file.table.header + 1 :])
    titles = [row[0] for row in rows if len(row) == 1]
    return [name for name in names.names if titles.count(name) < names.values[name] and name not in DITTO]


def is_not_spend(file: Roles, name: str) -> bool:
    """Return whether a row's name says that it holds sales, or that it states other rows' money again."""
    is_sales = says(name, "revenue", "sales") and not says(name, "spend", "media")
    is_total = IS_TOTAL.fullmatch(unqualified(name))
    return not file.spend and bool(is_sales or is_total or says(name, "part_of_above") or _says_only(name, *RESTATING))


def doubt_about(file: Roles, name: str, names: list[str]) -> str | None:
    """Return the code of the question whether a row is spend, if its name calls for one."""
    is_own = file.has_delivery or says(name, "keyword_bidding", "maybe_channel")  # as Industry events are
    if file.may_be_a_competitors or (says(name, "maybe_competitor") and not is_own):
        return "unclear_spend.whose_rows"
    if file.spend:
        return None
    is_a_count = says(name, "impressions", "ratio", "activity") or _says_only(name, "count")
    if says(name, "true_ratio") or (is_a_count and not says(name, "spend")):
        return "unclear_spend.rows"
    is_odd_one_out = _is_unlike_spend(name) and not all(map(_is_unlike_spend, names))
    versions = [each for each in names if without(each, "cost_version") == without(name, "cost_version")]
    return "unclear_spend.unspent" if is_odd_one_out or (len(versions) > 1 and says(name, "cost_version")) else None


def _is_unlike_spend(name: str) -> bool:
    return says(unqualified(name), *NOT_SPENT) or (says(unqualified(name), "other") and not says(name, "media"))


def _says_only(name: str, *meanings: str) -> bool:
    """Return whether the name has these meanings and no other, unlike Rolling Stone or Leads campaign."""
    return says(name, *meanings) and not without(name, *meanings, "total", "spend", "new")

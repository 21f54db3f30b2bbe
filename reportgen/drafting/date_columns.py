"""Guess which columns of an unknown file date its rows."""

from reportgen.drafting.profiles import NEARLY_FULL, Profile, saying


def date_column(columns: list[Profile], texts: list[Profile]) -> list[Profile]:
    """Return the likeliest column of whole dates, in a list that is empty if there is none."""
    dated = [column for column in columns if column.days and not column.says("load_time")]
    if any(column.says("report_date") for column in dated):
        dated = [column for column in dated if not column.says("launch_date")]
    if not dated:
        return []
    rows, most_days = max(column.filled for column in columns), max(len(column.days) for column in dated)

    def rank(column: Profile) -> tuple[bool, ...]:
        is_finest = len(column.days) > most_days / 2
        is_full = sum(column.days.values()) >= NEARLY_FULL * rows
        is_first = not column.says("end") and not column.says("later_date")
        is_closing = column.says("close_date") and not column.says("forecast") and bool(saying(texts, "status"))
        is_ordering = column.says("order_date") and is_full
        return is_closing, is_ordering, is_finest, is_first, is_full, column.says("report_date"), column.says("date")

    return [max(dated, key=rank)]


def date_parts(columns: list[Profile]) -> list[Profile]:
    """Return a year's column with those of its month, week or day, or an empty list if the file has no such set."""

    def part(meaning: str, largest: int) -> list[Profile]:
        fitting = [column for column in columns if column.filled and column.largest <= largest]
        return saying(fitting, meaning)[:1]

    year = [column for column in part("year", 2100) if column.largest > 1900]
    month = part("month", 12)
    day = [column for column in part("day", 31) if column.largest > 7]
    rest = month + day if month and day else part("week", 53) or month
    return year + rest if year and rest else []

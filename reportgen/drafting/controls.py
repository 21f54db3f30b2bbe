"""Choose which of a file's columns can serve as controls."""

from reportgen.drafting.profiles import MOSTLY, Profile, saying
from reportgen.drafting.roles import LARGEST_SETTING, Roles

MOST_CATEGORIES = 30


def controls_in(file: Roles) -> tuple[list[Profile], list[Profile]]:
    """Return the usable controls, and those that would hide the ads' effect because they rise with sales."""
    if file.is_transactions or file.is_ad_export:
        return [], []
    usable = [
        column
        for column in saying(file.columns, "level", "volume", "discount", "moved_by_ads")
        if not column.days
        and not column.says("identifier")
        and column not in (*file.spend, *file.unsure_spend)
        and (column.says("level") or not column.says("other", "calendar"))
        and len(column.values) > 1
        and (column.filled > MOSTLY * file.rows if column.is_number else len(column.values) <= MOST_CATEGORIES)
    ]

    def follows_sales(column: Profile) -> bool:
        is_amount = column.says("discount") and not column.percentages and column.largest > LARGEST_SETTING / 2
        return is_amount or (column.says("moved_by_ads") and not column.says("competitor"))

    kept = [each for each in usable if not follows_sales(each) and not (each.says("volume") and file.dates_repeat)]
    return kept, [each for each in usable if follows_sales(each) and not each.says("count", "impressions", "clicks")]

"""These checks find a column whose amounts, from date to date, cannot each be that date's own money in one unit."""

from collections.abc import Iterator

import numpy as np

from reportgen.arrays import Array
from reportgen.config.headings import says
from reportgen.config.models import Config
from reportgen.ingest.exports.tallies import days_of
from reportgen.ingest.questions import confirmation
from reportgen.ingest.sources.money import Money
from reportgen.ingest.sources.source_rows import is_counted
from reportgen.problems import Problem

LONGER_THAN = {"day": ("weekly", "monthly"), "week": ("monthly",)}  # meanings of headings, by the spacing of rows
FEWEST_STEPS = 36  # a young business may well grow in each of its first 24 months
NEARLY_ALWAYS = 0.9
FEWEST_SIZES = 4  # of steps; a budget that is raised by a set amount has fewer
STEADY = 3  # under compound growth, the later steps are more than this many times the earlier ones
FEWEST_IN_A_UNIT = 4  # dates
UNIT_JUMP = 500  # a budget that is scaled up grows by less than this, and a change of unit by 1,000


def odd_shapes(money: Money, config: Config) -> Iterator[Problem]:
    """Yield a question for a running total, a month's amount on each of its days, or a change of unit partway."""
    source = money.source
    if not source.spacing or source.is_spread:
        return
    labels = {name: label for label, channel in config.channels.items() for name in channel.spend}
    labels[config.outcome.column] = config.outcome.column
    counted, places = is_counted(source.tallies), np.searchsorted(source.dates, days_of(source.tallies))
    for name in (name for name in money.columns if name in labels and labels[name] not in config.confirmed):
        heading = source.headings.get(name, name)
        by_date = np.bincount(places, np.nan_to_num(money.converted(source.tallies, name)) * counted)
        dates, amounts = source.dates[by_date != 0], by_date[by_date != 0]
        if len(amounts) < 2:
            continue
        facts = {"heading": heading, "spacing": source.spacing, "amount": float(amounts.sum())}
        is_repeated = says(heading, *LONGER_THAN.get(source.spacing, ())) and (np.diff(amounts) == 0).mean() > 0.5
        if is_repeated or _is_running_total(heading, amounts):
            yield Problem(
                "not_the_rows_own", source.place, [confirmation("not_the_rows_own.keep", labels[name])], **facts
            )
        elif at := _change_of_unit(amounts):
            facts |= {"day": dates[at].item(), "before": float(amounts[at - 1]), "after": float(amounts[at])}
            yield Problem("unit_changes", source.place, [confirmation("unit_changes.keep", labels[name])], **facts)


def _is_running_total(heading: str, amounts: Array) -> bool:
    """Return whether the amounts keep rising, under a heading that says so or else by uneven steps from nothing."""
    steps = np.diff(amounts).round(2)
    if says(heading, "running_total"):
        return bool((steps >= 0).mean() > 0.5)
    rises = steps[steps > 0]
    if len(rises) < max(FEWEST_STEPS, NEARLY_ALWAYS * len(steps)) or len(np.unique(rises)) < FEWEST_SIZES:
        return False
    early, late = (np.median(half) for half in np.array_split(rises, 2))
    return bool(amounts.min() <= 2 * early and late <= STEADY * early)


def _change_of_unit(amounts: Array) -> int | None:
    """Return the position from which all the amounts are about a thousand times larger or smaller than before."""
    sizes = np.abs(amounts)
    at = int(np.abs(np.diff(np.log(sizes))).argmax()) + 1
    small, large = sorted((sizes[:at], sizes[at:]), key=np.median)
    is_apart = large.min() > small.max() and np.median(large) > UNIT_JUMP * np.median(small)
    return at if is_apart and min(len(small), len(large)) >= FEWEST_IN_A_UNIT else None

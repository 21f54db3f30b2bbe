"""These checks find a column that holds a running total, repeats a longer period's amount, or changes its unit."""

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
SUMMED_STEPS = 4
LEAST_VARIANCE_RATIO = 0.5  # it is 1 for independent steps, and 1 / SUMMED_STEPS for noise around a line
LEAST_SURPRISE = 0.1  # of the steps' variance; a smooth curve leaves less unexplained
FEWEST_IN_A_UNIT = 4  # dates
UNIT_JUMPS = np.array([1e3, 1e6])
JUMP_SLACK = 2  # times, since the amounts themselves also differ before and after
TOKEN = 10  # a whole amount below this may only keep a campaign alive until its launch


def odd_shapes(money: Money, config: Config) -> Iterator[Problem]:
    """Yield a question for a running total, a month's amount on each of its days, or a change of unit partway."""
    source = money.source
    if not source.spacing or source.is_spread:
        return
    labels = {name: label for label, channel in config.channels.items() for name in channel.spend}
    labels[config.outcome.column] = config.outcome.column
    counted, places = is_counted(source.tallies), np.searchsorted(source.dates, days_of(source.tallies))
    for name in (name for name in money.columns if name in labels and labels[name] not in config.confirmed):
        heading = source.headings[source.amount_of(name)]
        by_date = np.bincount(places, np.nan_to_num(money.converted(source.tallies, name)) * counted)
        dates, amounts = source.dates[by_date != 0], by_date[by_date != 0]
        if len(amounts) < 2:
            continue
        facts = {"heading": heading, "spacing": source.spacing, "amount": float(amounts.sum())}
        is_repeated = says(heading, *LONGER_THAN.get(source.spacing, ())) and (np.diff(amounts) == 0).mean() > 0.5
        if is_repeated or _is_running_total(heading, dates, amounts):
            yield Problem(
                "not_the_rows_own", source.place, [confirmation("not_the_rows_own.keep", labels[name])], **facts
            )
        elif at := _change_of_unit(amounts):
            facts["heading"] = source.headings.get(name, name)  # in a pivot, only this name's rows change
            facts |= {"day": dates[at].item(), "before": float(amounts[at - 1]), "after": float(amounts[at])}
            yield Problem("unit_changes", source.place, [confirmation("unit_changes.keep", labels[name])], **facts)


def _is_running_total(heading: str, dates: Array, amounts: Array) -> bool:
    """Return whether the amounts keep rising, under a heading that says so or else by random steps from nothing."""
    steps = np.diff(amounts).round(2)
    if says(heading, "running_total"):
        return bool((steps >= 0).mean() > 0.5)
    rises = steps[steps > 0]
    if len(rises) < max(FEWEST_STEPS, NEARLY_ALWAYS * len(steps)) or len(np.unique(rises)) < FEWEST_SIZES:
        return False
    early, late = (np.median(half) for half in np.array_split(rises, 2))
    starts_again = steps < -2 * early
    is_new_month = np.diff(dates.astype("datetime64[M]")).astype(int) > 0
    if amounts.min() > 2 * early or late > STEADY * early or (starts_again & ~is_new_month).any():
        return False
    return _are_random_steps(steps[~starts_again])


def _are_random_steps(steps: Array) -> bool:
    """Return whether the steps are like each date's own money, and not those of a smooth curve or a noisy line.

    Around a line, each step undoes the last, which Lo and MacKinlay's variance ratio shows. On a smooth curve, two
    steps predict the next.
    """
    times = np.arange(len(steps))
    around_trend = steps - np.polyval(np.polyfit(times, steps, 1), times)
    sums = np.convolve(around_trend, np.ones(SUMMED_STEPS), "valid")
    earlier = np.column_stack([steps[:-2], steps[1:-1], np.ones(len(steps) - 2)])
    surprises = steps[2:] - earlier @ np.linalg.lstsq(earlier, steps[2:], rcond=None)[0]
    adds_up = sums.var() > LEAST_VARIANCE_RATIO * SUMMED_STEPS * around_trend.var()
    return bool(adds_up and surprises.var() > LEAST_SURPRISE * steps.var())


def _change_of_unit(amounts: Array) -> int | None:
    """Return the position from which all the amounts are about a thousand or a million times larger or smaller."""
    sizes = np.abs(amounts)
    at = int(np.abs(np.diff(np.log(sizes))).argmax()) + 1
    small, large = sorted((sizes[:at], sizes[at:]), key=np.median)
    if min(len(small), len(large)) < FEWEST_IN_A_UNIT or large.min() <= small.max():
        return None
    is_token = small.max() < TOKEN and (np.ptp(small) == 0 or (small % 1 == 0).all())
    misses = np.abs(np.log(np.median(large) / np.median(small) / UNIT_JUMPS))
    return at if misses.min() < np.log(JUMP_SLACK) and not is_token else None

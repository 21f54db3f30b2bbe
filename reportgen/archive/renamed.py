"""Match the previous brief's channels with today's, which may have been given other labels."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from math import isclose

from reportgen.config.load import Settings
from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.dataset.dataset import Dataset
from reportgen.periods import Period
from reportgen.problems import Change, Choice, ConfigError, Problem
from reportgen.schema.over_time import Account, Published
from reportgen.schema.plan import Slot

SAME_SPEND = 1e-6  # totals that agree this closely on the same dates come from the same column


def labels_today(columns: Mapping[str, tuple[str, ...]], config: Config) -> dict[str, str]:
    """Return today's label for each earlier one that the config settles, given the columns that each one had.

    A channel is known by `formerly`, else by its label in any letter case, else by its columns.
    """
    formerly = {fold(old): label for label, channel in config.channels.items() for old in channel.formerly}
    by_label = {fold(label): label for label in config.channels}
    by_column = {fold(column): label for label, channel in config.channels.items() for column in channel.spend}
    names = {}
    for old, own_columns in columns.items():
        holders = {by_column.get(fold(column)) for column in own_columns}
        holder = holders.pop() if len(holders) == 1 else None
        same = old if old in config.channels else by_label.get(fold(old))
        if label := formerly.get(fold(old)) or same or holder:
            names[old] = label
    return names


def with_all_matched(published: Published, dataset: Dataset, settings: Settings) -> Published:
    """Match the remaining channels by what they spent in the earlier period, and ask about any that may be renamed."""
    theirs = published.account.spend
    window = dataset.window(Period(published.start, published.end))
    ours = dict(zip(dataset.labels, window.cost.tolist(), strict=True))
    # A label that the data shows spending nothing in that period is a new channel, and not an old one renamed.
    newcomers = [label for label, spend in ours.items() if label not in theirs and (spend or not window.is_whole)]
    newcomers = [label for label in newcomers if label not in published.set_aside]
    dropped = set(map(fold, settings.config.confirmed))
    missing = [old for old, spend in theirs.items() if old not in ours and spend and fold(old) not in dropped]

    names = {}
    for old in missing:
        same = [label for label in newcomers if isclose(ours[label], theirs[old], rel_tol=SAME_SPEND)]
        if len(same) == 1:
            names[old] = same[0]
            newcomers.remove(same[0])
    questions = [_question(old, theirs[old], newcomers, ours, settings) for old in missing if old not in names]
    if questions and newcomers:
        raise ConfigError(*questions)
    return renamed(published, names)


def _question(old: str, spend: float, labels: list[str], ours: dict[str, float], settings: Settings) -> Problem:
    choices = [
        Choice.of(
            "previous_channel_unmatched.renamed", Change("add", ("channels", label, "formerly"), old), label=label
        )
        for label in sorted(labels, key=lambda label: abs(ours[label] - spend))
    ]
    choices.append(Choice.of("previous_channel_unmatched.stopped", Change("add", ("confirmed",), old), name=old))
    return Problem("previous_channel_unmatched", settings.where("previous"), choices, name=old, spend=spend)


def renamed(published: Published, names: Mapping[str, str]) -> Published:
    """Return the figures under new labels. Channels that now share a label are added together."""
    books, forecast = published.account, published.forecast
    members = defaultdict(list)
    for old in books.spend:
        members[names.get(old, old)].append(old)

    def summed(amounts: Mapping[str, float]) -> dict[str, float]:
        return {label: sum(amounts.get(old, 0.0) for old in olds) for label, olds in members.items()}

    incremental = {}
    for label, olds in members.items():
        parts = [books.incremental[old] for old in olds]
        incremental[label] = None if None in parts else sum(part or 0.0 for part in parts)
    calendar = {
        label: tuple(
            Slot(slots[0].start, sum(slot.amount for slot in slots))
            for slots in zip(*(published.calendar[old] for old in olds), strict=True)
        )
        for label, olds in members.items()
        if published.calendar
    }
    if forecast:
        # Merged channels have no one curve, so their forecast is not moved to the spend that happened.
        alone = {olds[0]: label for label, olds in members.items() if len(olds) == 1}
        curves = {alone[old]: curve for old, curve in forecast.curves.items() if old in alone}
        forecast = replace(forecast, spends=summed(forecast.spends), curves=curves)
    return replace(
        published,
        account=Account(books.outcome, summed(books.spend), incremental),
        forecast=forecast,
        calendar=calendar,
        set_aside={names.get(name, name): amount for name, amount in published.set_aside.items()},
    )

"""Turn a platform's own figure for its spend into the brief's money, by the source's exchange rate and fee."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.config.experiments import ExperimentEntry
from reportgen.config.load import Settings
from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.dataset.spans import share_in_span
from reportgen.ingest.table import CleanTable
from reportgen.periods import DAY
from reportgen.problems import Change, Choice, ConfigError, Problem

ROUNDING = 0.02  # two figures for the same spend may differ by this share


@dataclass(frozen=True)
class PlatformMoney:
    """This class says how the amounts in a platform's files convert to the brief's money."""

    factor: float  # what 1 in the platform's files is worth in the brief
    currency: str | None  # None if it is the brief's own
    is_mixed: bool = False  # the files have several currencies, so that no one factor applies


def platform_money(entry: ExperimentEntry, table: CleanTable, config: Config) -> PlatformMoney:
    """Return the conversion for the tested channels, whose columns count by what they spent on the entry's dates."""
    tested = set(map(fold, entry.channels))
    columns = [part for label, channel in config.channels.items() if fold(label) in tested for part in channel.spend]
    if not table.calendar or not table.spend_currencies.keys() >= set(columns):
        return PlatformMoney(1.0, None)
    frame = table.frame if table.parts is None else table.frame.join(table.parts)
    inside = share_in_span(table.calendar, np.arange(len(frame)), entry.first, entry.last)
    spent = np.maximum(inside @ np.nan_to_num(frame[columns].to_numpy(float)), 0)
    weights = {column: amount for column, amount in zip(columns, spent, strict=True) if amount}
    weights = weights or dict.fromkeys(columns, 1)
    codes = {code or config.currency for column in weights for code in table.spend_currencies[column]}
    if len(codes) > 1:
        return PlatformMoney(1.0, None, is_mixed=True)
    foreign = next(iter(codes - {config.currency}), None)
    before_fees = sum(amount / (1 + table.spend_fees[column]) for column, amount in weights.items())
    rate = _average_rate(config.rates[foreign], entry) if foreign in config.rates else 1.0
    return PlatformMoney(float(rate * sum(weights.values()) / before_fees), foreign)


def _average_rate(rate: float | dict[str, float], entry: ExperimentEntry) -> float:
    if not isinstance(rate, dict):
        return rate
    months = (f"{entry.first + days * DAY:%Y-%m}" for days in range((entry.last - entry.first).days + 1))
    return float(np.mean([rate[month] for month in months if month in rate] or list(rate.values())))


def with_converted_spend(table: CleanTable, settings: Settings, only: int | None = None) -> Settings:
    """Return the settings with a `spend` beside every `platform_spend`, or `only` in the entry at that position.

    A brief stores its settings in this form, because its own clean table no longer knows any rate or fee.
    """
    config = settings.config
    entries = list(config.experiments)
    for position, entry in enumerate(entries):
        if only not in (None, position) or not entry.platform_spend or (entry.spend and config.is_clean):
            continue
        place = settings.where("experiments", position)
        money = platform_money(entry, table, config)
        if money.is_mixed:
            raise ConfigError(Problem("platform_spend_in_several_currencies", place))
        converted = round(entry.platform_spend * money.factor, 2)
        if entry.spend and abs(entry.spend - converted) > ROUNDING * converted:
            choices = [
                Choice.of("two_spends.keep", Change("remove", (*place.key, other)), amount=amount)
                for amount, other in ((converted, "spend"), (entry.spend, "platform_spend"))
            ]
            raise ConfigError(Problem("two_spends", place, choices, spend=entry.spend, converted=converted))
        entries[position] = entry.model_copy(update={"spend": entry.spend or converted})
    return replace(settings, config=config.model_copy(update={"experiments": entries}))

"""Show each amount of a file once, with the channels that it was divided between."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from reportgen.config.models import Config
from reportgen.ingest.readers.across import AMOUNTS
from reportgen.schema.ledger import Balance, Entry, Fate

BY_FILTERS = (Fate.FILTERED.kind, Fate.BLANK_FILTER.kind, Fate.UNCLAIMED.kind)
HALF_A_CENT = 0.005


@dataclass(frozen=True)
class FileAccount:
    """The total of one column of a file, less what was set aside, plus what was added, is the sum of `counted`."""

    file: str
    heading: str  # empty if the amounts stand under their dates
    total: float  # of its rows, without any that only total the others
    set_aside: tuple[Entry, ...]
    added: tuple[Entry, ...]
    counted: dict[str, float]  # by the channel's label; the outcome is under ""


def file_accounts(ledger: Iterable[Balance], config: Config) -> tuple[FileAccount, ...]:
    label_of = {column: label for label, channel in config.channels.items() for column in channel.spend}
    readings: dict[tuple[str, str, float], list[Balance]] = {}
    for balance in map(_as_the_platform_shows_it, ledger):
        readings.setdefault((balance.source, balance.heading, balance.total), []).append(balance)
    accounts = []
    for balances in readings.values():
        divides_the_file = balances[1:] and _left_by_filters(balances) > -HALF_A_CENT
        for together in [balances] if divides_the_file else [[balance] for balance in balances]:
            accounts.append(_account(together, label_of))
    return tuple(accounts)


def _as_the_platform_shows_it(balance: Balance) -> Balance:
    """Return the balance without its total rows, and with its part weeks counted, as they are in a period's totals."""
    amounts = {entry.kind: entry.amount for entry in balance.set_aside}
    total_rows = amounts.pop(Fate.TOTAL.kind, 0)
    part_weeks = 0 if balance.added else amounts.pop(Fate.PART_PERIOD.kind, 0)  # they are in the file's own units
    set_aside = tuple(Entry(*each) for each in amounts.items())
    return replace(balance, total=balance.total - total_rows, set_aside=set_aside, counted=balance.counted + part_weeks)


def _account(balances: list[Balance], label_of: dict[str, str]) -> FileAccount:
    first = balances[0]
    set_aside = first.set_aside
    if balances[1:]:
        set_aside = _summed([*_set_aside_apart_from_filters(balances), Entry("filtered", _left_by_filters(balances))])
    counted: dict[str, float] = {}
    for balance in balances:
        labels = ", ".join(dict.fromkeys(label_of[column] for column in balance.columns if column in label_of))
        counted[labels] = counted.get(labels, 0) + balance.counted
    added = _summed(entry for balance in balances for entry in balance.added)
    heading = "" if first.heading == AMOUNTS else first.heading
    return FileAccount(first.source, heading, first.total, set_aside, added, counted)


def _set_aside_apart_from_filters(balances: list[Balance]) -> list[Entry]:
    """Return what the readings of one file set aside. Each sets aside the same other groups, so those count once."""
    other_groups = [entry for entry in balances[0].set_aside if entry.kind == Fate.OTHER_GROUP.kind]
    entries = (entry for balance in balances for entry in balance.set_aside)
    return other_groups + [entry for entry in entries if entry.kind not in (Fate.OTHER_GROUP.kind, *BY_FILTERS)]


def _left_by_filters(balances: list[Balance]) -> float:
    """Return the money that no reading's filter lets through. It is negative if the readings share rows."""
    kept = sum(balance.counted - sum(entry.amount for entry in balance.added) for balance in balances)
    return balances[0].total - kept - sum(entry.amount for entry in _set_aside_apart_from_filters(balances))


def _summed(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    amounts: dict[str, float] = {}
    for entry in entries:
        amounts[entry.kind] = amounts.get(entry.kind, 0) + entry.amount
    return tuple(Entry(kind, amount) for kind, amount in amounts.items() if abs(amount) >= HALF_A_CENT)

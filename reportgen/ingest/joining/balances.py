"""This module draws up the ledger from the fate of each tally."""

from collections.abc import Iterator, Mapping
from datetime import date

import numpy as np
import pandas as pd

from reportgen.config.headings import says
from reportgen.config.names import fold, printable
from reportgen.ingest.exports.tallies import PIVOT_VALUES, days_of
from reportgen.ingest.sources.money import Money
from reportgen.ingest.sources.source_rows import is_counted
from reportgen.schema.ledger import Balance, Entry, Fate, Unclaimed

MOST_NAMES = 12  # unclaimed ones, before the smaller are taken together
DIGITS = 13  # so that the order of the rows leaves no trace in the last digit


def balances(
    money: Money, tallies: pd.DataFrame, counted: Mapping[str, float], group: str | None, whole_files: bool
) -> Iterator[Balance]:
    """Yield a balance for each amount of a source, from one group's tallies and the table's `counted` totals.

    Without `whole_files`, a balance says nothing of other groups, of filtered rows, or of total rows, which include
    both.
    """
    source = money.source
    fates = tallies["fate"].to_numpy()
    is_whole = whole_files or (group is None and not source.keys.where and not source.keys.unless)
    # Rows that were taken out before tallying belong to no group, and only repeats are sure to have passed the filters.
    taken_out_fates = list(Fate) if is_whole else []
    if not is_whole and group is None:
        taken_out_fates = [Fate.DUPLICATE]
    for amount, heading in source.headings.items():
        columns = [name for name in counted if name in source.columns and source.amount_of(name) == amount]
        if not columns:
            continue
        values = tallies[f"sum:{amount}"].to_numpy()
        by_fate = np.bincount(fates, values, len(Fate)).astype(float)
        for fate in taken_out_fates:
            by_fate[fate] += sum(file.taken_out.get((fate, amount), 0) for file in source.files)
        if f"copies:{amount}" in tallies:
            by_fate[Fate.DUPLICATE] += tallies[f"copies:{amount}"].sum()
        if is_whole:
            total = sum(file.totals[amount] for file in source.files)
            if group is not None:
                by_fate[Fate.OTHER_GROUP] = source.sums_by_group[amount].drop(group, errors="ignore").sum()
        else:
            total = values[fates != Fate.FILTERED].sum() + by_fate[Fate.DUPLICATE]
            by_fate[Fate.FILTERED] = 0
        yield Balance(
            source=source.name,
            heading=printable(heading),
            columns=tuple(columns),
            total=tidy(total),
            set_aside=_entries({fate.kind: by_fate[fate] for fate in Fate if fate != Fate.COUNTED}),
            added=_entries(_added(money, tallies, columns)),
            counted=tidy(sum(counted[name] for name in columns)),
            is_whole_file=is_whole,
        )


def _added(money: Money, tallies: pd.DataFrame, columns: list[str]) -> dict[str, float]:
    """Return how much the scale, the exchange rates and the fee each added to the counted money."""
    added: dict[str, float] = {}
    for name in columns:
        factors = {kind: factor for kind, factor in money.factors(tallies, name).items() if np.any(factor != 1)}
        values = tallies[f"sum:{name}"].to_numpy() * is_counted(tallies) if factors else 0
        for kind, factor in factors.items():
            added[kind] = added.get(kind, 0) + np.nansum(values * (factor - 1))
            values = values * factor
    return added


def _entries(amounts: Mapping[str, float]) -> tuple[Entry, ...]:
    return tuple(Entry(kind, tidy(amount)) for kind, amount in amounts.items() if amount)


def tidy(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")


def unclaimed(money: Money, tallies: pd.DataFrame) -> Iterator[Unclaimed]:
    """Yield the spend that may be the business's own but is in no channel, by name and date."""
    source = money.source
    fates = tallies["fate"].to_numpy()
    if not money.spend or not np.isin(fates, (Fate.BLANK_FILTER, Fate.UNCLAIMED)).any():
        return
    layout = source.files[0].layout
    amounts = sorted({source.amount_of(name) for name in money.spend})

    def by_date(rows: pd.DataFrame) -> tuple[tuple[date | None, float], ...]:
        # In a month with no rate, the amount as written still shows its size.
        converted = pd.DataFrame({f"sum:{amount}": money.converted(rows, amount) for amount in amounts}, rows.index)
        values = converted.fillna(rows[converted.columns]).sum(axis=1)
        if "date" not in rows:
            return ((None, tidy(values.sum())),) if values.any() else ()
        return tuple((day.date(), tidy(value)) for day, value in values.groupby(days_of(rows)).sum().items() if value)

    if found := by_date(tallies[fates == Fate.BLANK_FILTER]):
        headings = tuple(printable(layout.headings[at]) for at in layout.where)
        yield Unclaimed(source.name, Fate.BLANK_FILTER.kind, headings, None, found)
    if layout.pivot is None or PIVOT_VALUES not in amounts:
        return
    headings = (printable(layout.headings[layout.pivot]),)
    rows = tallies[fates == Fate.UNCLAIMED]
    spellings = {name: fold(name) for name in rows["name"].unique()}
    if not says(source.headings[PIVOT_VALUES], "spend"):  # then the names may be those of other measures
        measures = [name for name in spellings if says(name, "impressions", "activity", "ratio")]
        rows = rows[~rows["name"].isin([name for name in measures if not says(name, "spend")])]
    names = rows["name"].map(spellings)
    largest = rows[f"sum:{PIVOT_VALUES}"].abs().groupby(names).sum().nlargest(MOST_NAMES).index
    for name in largest:
        own = rows[names == name]
        if found := by_date(own):
            yield Unclaimed(source.name, Fate.UNCLAIMED.kind, headings, printable(own["name"].iloc[0]), found)
    if found := by_date(rows[~names.isin(largest)]):
        yield Unclaimed(source.name, Fate.UNCLAIMED.kind, headings, None, found)

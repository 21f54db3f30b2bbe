"""This module turns a source's amounts into the brief's own money, by its scale, exchange rates and fee."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.currencies import SIGNS, meanings, sign_in_heading
from reportgen.config.exports import unit_in_heading
from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.ingest.exports.files import FileRows
from reportgen.ingest.exports.tallies import PIVOT_VALUES, days_of, figure
from reportgen.ingest.sources.source_rows import SourceRows, is_counted
from reportgen.problems import Change, Choice, DataError, Place, Problem, quote
from reportgen.schema.ledger import Fate
from reportgen.wording import say

SMALLEST_MICROS = 10_000  # a cent

Stating = tuple[int, str, str]  # a file's position, an amount, and a cell of that amount's currency column


class Money:
    def __init__(self, source: SourceRows, config: Config) -> None:
        self.source = source
        self._config = config
        is_counted_in_units = config.outcome.unit and not config.outcome.is_money
        outcomes = [] if is_counted_in_units else [config.outcome.column, *config.claim_columns.values()]
        money = [*outcomes, *config.spend_parts]
        self.columns = [] if config.is_clean else [name for name in money if name in source.columns]
        self.spend = [name for name in self.columns if name not in outcomes]
        self._amounts = sorted({source.amount_of(name) for name in self.columns})
        self._units = {name: unit for name in self.columns if (unit := self._unit(name))}

    def factors(self, tallies: pd.DataFrame, name: str) -> dict[str, Array | float]:
        """Return the factor by which each step multiplies a column. A pivot's unclaimed rows are treated as spend."""
        if name == PIVOT_VALUES and self.spend:
            name = self.spend[0]
        if name not in self.columns:
            return {}
        keys = self.source.keys
        scale = keys.scale or 1
        if name in self._config.claim_columns.values():
            scale = abs(scale)  # a billing export's costs are negative, but not its claims
        return {
            "scale": scale * (self._units[name][1] if name in self._units else 1),
            "rate": self._rates(tallies, self.source.amount_of(name)) if self._config.rates else 1,
            "fee": 1 + (keys.fee or 0) * (name in self.spend),
        }

    def converted(self, tallies: pd.DataFrame, name: str) -> Array:
        """Return each tally's amount in the brief's money, with NaN in a month that has no rate."""
        values = figure(tallies, "sum", name)
        converted = values
        for factor in self.factors(tallies, name).values():
            converted = converted if np.array_equal(factor, 1) else converted * factor
        return values if converted is values else np.where(values == 0, 0, converted)

    def notes(self) -> Iterator[str]:
        source = self.source
        units = {source.headings[source.amount_of(name)]: unit for name, (unit, _) in self._units.items()}
        for heading, unit in sorted(units.items()):
            yield say(f"ledger.note.{unit}", source=source.name, heading=quote(heading))
        if source.keys.scale:
            yield say("ledger.note.scale", source=source.name, scale=source.keys.scale)
        if source.keys.fee:
            yield say("ledger.note.fee", source=source.name, percent=100 * source.keys.fee)

    def _unit(self, name: str) -> tuple[str, float] | None:
        """Return the unit that a column's heading states, and its factor, unless someone has undone it already."""
        config, source = self._config, self.source
        unit = unit_in_heading(source.headings[source.amount_of(name)])
        if not unit:
            return None
        scale = (source.keys.scale or 1) * (config.spend_scale if name in self.spend else config.outcome.scale)
        if abs(np.log(abs(scale) / unit[1])) < abs(np.log(abs(scale))):  # the scale is nearer to the unit than to 1
            return None
        # A column that was divided in a spreadsheet keeps its heading, but is no longer in large whole numbers.
        values = np.abs(figure(source.tallies, "sum", name))
        is_whole = source.is_spread or name in source.national or (values % 1 == 0).all()
        is_large = values.any() and np.median(values[values > 0]) >= SMALLEST_MICROS
        return unit if unit[1] > 1 or (is_whole and (is_large or unit[0] == "cents")) else None

    @cached_property
    def stated(self) -> dict[Stating, set[str]]:
        """Return the currency signs and codes that are stated for each amount of each file."""
        tallies = self.source.tallies
        stated: dict[Stating, set[str]] = {}
        for (at, file), amount in product(enumerate(self.source.files), self._amounts):
            layout = file.layout
            if amount not in layout.amounts:
                continue
            columns = layout.formulas[amount][1] if amount in layout.formulas else [layout.amounts[amount]]
            signs = {self.source.keys.currency, *(sign_in_heading(layout.headings[column]) for column in columns)}
            shared = {sign for sign in signs if sign}.union(*(file.signs.get(column, ()) for column in columns))
            ours = is_counted(tallies) & (tallies["file"].to_numpy() == at)
            cells = _currency_cells(tallies, amount)[ours].unique()
            stated |= {(at, amount, cell): shared | {cell} for cell in cells if cell}
            if not len(cells) or not all(cells):
                stated[at, amount, ""] = shared.union(filter(None, cells))
        return stated

    def currencies_of(self, name: str) -> frozenset[str]:
        """Return the currencies in which a column's counted rows are written, with "" for one that is not named."""
        keys = [key for key in self.stated if key[1] == self.source.amount_of(name)]
        own = self._config.currency or ""
        return frozenset([self.foreign.get(key, own) for key in keys] or [own])

    def place_of(self, file: FileRows, amount: str) -> Place:
        return replace(file.layout.sheet.file, column=file.layout.headings[file.layout.amounts[amount]])

    @cached_property
    def foreign(self) -> dict[Stating, str]:
        """Return the currency to convert from, under the keys of `stated`, wherever it is not the brief's own."""
        config = self._config
        foreign = {}
        for (at, amount, cell), signs in self.stated.items():
            where = self.place_of(self.source.files[at], amount)
            codes = set.intersection(*map(meanings, signs)) if signs else {config.currency or ""}
            shown = " and ".join(sorted(signs))
            if not codes:
                raise DataError(Problem("mixed_currencies", where, signs=shown))
            # A bare $ may be the brief's own dollar, but a rate for US dollars suggests that it is not.
            if (
                config.sources
                and config.currency in codes - {"USD"}
                and (others := sorted(codes & config.rates.keys()))
            ):
                key = (*self.source.key, "currency")
                options = [*others, config.currency]
                choices = [Choice.of("ambiguous_currency.is", Change("set", key, code), code=code) for code in options]
                total = float(self.source.files[at].totals[amount])
                facts = {"signs": shown, "own": config.currency, "other": others[0], "amount": total}
                raise DataError(Problem("ambiguous_currency", where, choices, **facts))
            if config.currency in codes or not config.currency:
                continue
            if len(rated := codes & config.rates.keys()) != 1:
                name = "no_rate.ambiguous" if len(codes) > 1 else "no_rate"
                likeliest = "USD" if "USD" in codes else min(codes)
                raise DataError(Problem(name, where, signs=shown, own=config.currency, code=likeliest))
            foreign[at, amount, cell] = rated.pop()
        return foreign

    def _rates(self, tallies: pd.DataFrame, amount: str) -> Array:
        rates = np.ones(len(tallies))
        for (at, own, cell), code in self.foreign.items():
            if own != amount:
                continue
            rows = ((tallies["file"] == at) & (_currency_cells(tallies, amount) == cell)).to_numpy()
            rate = self._config.rates[code]
            rates[rows] = pd.Series(_months(tallies[rows])).map(rate) if isinstance(rate, dict) else rate
        return rates

    def missing_rates(self, tallies: pd.DataFrame) -> Iterator[Problem]:
        for name in self.columns if self._config.rates else ():
            unrated = np.isnan(self.converted(tallies, name)) & (tallies["fate"] == Fate.COUNTED).to_numpy()
            if unrated.any():
                months = ", ".join(np.unique(_months(tallies[unrated]))[:12])
                yield Problem("no_rate.months", self.source.place, months=months)


def _currency_cells(tallies: pd.DataFrame, amount: str) -> pd.Series:
    """Return each tally's currency code or sign, or an empty text if it has none."""
    if f"currency:{amount}" not in tallies:
        return pd.Series("", tallies.index)
    cells = tallies[f"currency:{amount}"].fillna("")
    return cells.map({cell: cell if cell in SIGNS else fold(cell).upper() * cell.isalpha() for cell in cells.unique()})


def _months(tallies: pd.DataFrame) -> Array:
    return days_of(tallies).astype("datetime64[M]").astype(str)

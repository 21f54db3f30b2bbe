"""This module turns a source's amounts into the brief's own money, by its scale, exchange rates and fee."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.arrays import Array
from reportgen.config.currencies import meanings, sign_in_heading
from reportgen.config.headings import says
from reportgen.config.models import Config
from reportgen.ingest.exports.files import FileRows
from reportgen.ingest.exports.tallies import PIVOT_VALUES, days_of
from reportgen.ingest.sources.source_rows import SourceRows, is_counted
from reportgen.problems import DataError, Place, Problem, quote
from reportgen.schema.ledger import Fate
from reportgen.wording import say

MICROS = 1e-6
SMALLEST_MICROS = 10_000  # a cent
OWN_SCALE = 1e-4  # a scale below this has already undone the micros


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
        self._micros = {name for name in self.columns if self._is_micros(name)}

    def factors(self, tallies: pd.DataFrame, name: str) -> dict[str, Array | float]:
        """Return the factor by which each step multiplies a column. A pivot's unclaimed rows go as its spend does."""
        if name == PIVOT_VALUES and self.spend:
            name = self.spend[0]
        if name not in self.columns:
            return {}
        keys = self.source.keys
        scale = keys.scale or 1
        if name in self._config.claim_columns.values():
            scale = abs(scale)  # a billing export's costs are negative, but not its claims
        return {
            "scale": scale * (MICROS if name in self._micros else 1),
            "rate": self._rates(tallies, self.source.amount_of(name)) if self._config.rates else 1,
            "fee": 1 + (keys.fee or 0) * (name in self.spend),
        }

    def converted(self, tallies: pd.DataFrame, name: str) -> Array:
        """Return each tally's amount in the brief's money, with NaN in a month that has no rate."""
        values = tallies[f"sum:{name}"].to_numpy()
        converted = values
        for factor in self.factors(tallies, name).values():
            converted = converted * factor
        return np.where(values == 0, 0, converted)

    def notes(self) -> Iterator[str]:
        source = self.source
        for heading in sorted({source.headings[source.amount_of(name)] for name in self._micros}):
            yield say("ledger.note.micros", source=source.name, heading=quote(heading))
        if source.keys.scale:
            yield say("ledger.note.scale", source=source.name, scale=source.keys.scale)
        if source.keys.fee:
            yield say("ledger.note.fee", source=source.name, percent=100 * source.keys.fee)

    def _is_micros(self, name: str) -> bool:
        """Return whether heading and values both say micros. A column that someone has divided keeps its heading."""
        config = self._config
        scale = (self.source.keys.scale or 1) * (config.spend_scale if name in self.spend else config.outcome.scale)
        if abs(scale) < OWN_SCALE or not says(self.source.headings[self.source.amount_of(name)], "micros"):
            return False
        values = np.abs(self.source.tallies[f"sum:{name}"].to_numpy())
        is_whole = self.source.is_spread or (values % 1 == 0).all()
        return bool(values.any() and is_whole and np.median(values[values > 0]) >= SMALLEST_MICROS)

    @cached_property
    def stated(self) -> dict[tuple[int, str, str], set[str]]:
        """Return the currency signs and codes that are stated, by file, amount and cell of the currency column."""
        tallies = self.source.tallies
        ours = tallies[is_counted(tallies)]
        stated: dict[tuple[int, str, str], set[str]] = {}
        for at, file in enumerate(self.source.files):
            cells = ours["currency"][ours["file"] == at].dropna().unique() if "currency" in ours else []
            codes = {cell: {cell.upper()} for cell in cells if cell.isalpha()}
            for amount in self._amounts:
                column = file.layout.amounts[amount]
                signs = {sign_in_heading(file.layout.headings[column]), self.source.keys.currency}
                shared = {sign for sign in signs if sign} | file.signs.get(column, set())
                stated |= {(at, amount, cell): shared | code for cell, code in codes.items()}
                if not len(cells) or len(codes) < len(cells):
                    stated[at, amount, ""] = shared.union(*codes.values())
        return stated

    def place_of(self, file: FileRows, amount: str) -> Place:
        return replace(file.layout.sheet.file, column=file.layout.headings[file.layout.amounts[amount]])

    @cached_property
    def foreign(self) -> dict[tuple[int, str, str], str]:
        """Return the currency to convert from, under the keys of `stated`, wherever it is not the brief's own."""
        config = self._config
        foreign = {}
        for (at, amount, cell), signs in self.stated.items():
            where = self.place_of(self.source.files[at], amount)
            codes = set.intersection(*map(meanings, signs)) if signs else {config.currency or ""}
            shown = " and ".join(sorted(signs))
            if not codes:
                raise DataError(Problem("mixed_currencies", where, signs=shown))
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
            rows = tallies["file"].to_numpy() == at
            if "currency" in tallies:
                cells = tallies["currency"].fillna("")
                rows &= (cells == cell if cell else ~cells.str.isalpha()).to_numpy()
            rate = self._config.rates[code]
            rates[rows] = pd.Series(_months(tallies[rows])).map(rate) if isinstance(rate, dict) else rate
        return rates

    def missing_rates(self, tallies: pd.DataFrame) -> Iterator[Problem]:
        for name in self.columns if self._config.rates else ():
            unrated = np.isnan(self.converted(tallies, name)) & (tallies["fate"] == Fate.COUNTED).to_numpy()
            if unrated.any():
                months = ", ".join(np.unique(_months(tallies[unrated]))[:12])
                yield Problem("no_rate.months", self.source.place, months=months)


def _months(tallies: pd.DataFrame) -> Array:
    return days_of(tallies).astype("datetime64[M]").astype(str)

"""This module writes the SQL that compares a table's rows with one another, by the same ideas as for a file.

Rows are equal if they differ only in a loader's own columns. They are for one item, such as an ad or an order,
if they share their date and their names.
"""

import re
from datetime import date
from decimal import Decimal
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from reportgen.config.exports import fits, is_a
from reportgen.config.headings import says
from reportgen.config.statuses import status_rules
from reportgen.ingest.database.expressions import DOUBLE, Expressions
from reportgen.ingest.database.filters import MOST_LISTED
from reportgen.ingest.database.relation import Expression, Relation, numbered
from reportgen.ingest.exports.labels import has_words
from reportgen.ingest.exports.layout import Layout
from reportgen.ingest.exports.restated import AGREES, ONE_LOAD
from reportgen.ingest.exports.row_keys import holds_codes
from reportgen.ingest.readers.sheet import as_text

COPIES = range(2, 9)  # how many times a day of rows with no ID may have been loaded
RECORD_ID = "((opportunity|deal|payment|charge|booking) )?id"
DAY_LETTERS = len("2026-03-17")
ONE_LOAD_SECONDS = int(ONE_LOAD / np.timedelta64(1, "s"))


class RowLikeness:
    """This class compares the rows that hold money. `amount` is a row's money, or zero if the row does not count."""

    def __init__(self, relation: Relation, expressions: Expressions, layout: Layout, amount: Expression) -> None:
        self._relation, self._expressions, self.layout, self._amount = relation, expressions, layout, amount
        self._has_money = sa.case((amount != 0, 1), else_=0)
        headings = layout.headings
        # SQL cannot name a column whose heading stands twice. In a platform's report, a bare ID only numbers the rows.
        usable = [at for at, heading in enumerate(headings) if heading and headings.count(heading) == 1]
        usable = [at for at in usable if not (layout.platform and fits(headings[at], "id"))]
        unused = [at for at in usable if at not in layout.used]
        own = [at for at in usable if at not in unused or not is_a(headings[at], "bookkeeping", "load_time")]
        loads = (self._seconds(at) for at in unused if is_a(headings[at], "load_time"))
        self._loaded = next((each for each in loads if each is not None), None)
        is_by_line = any(formula.multiply or formula.count for formula, _ in layout.formulas.values())
        orders = [at for at in unused if says(headings[at], "order_id")][:1]
        self._is_by_order = bool(orders) and not is_by_line and self._loaded is None
        items = orders if self._is_by_order else list(filter(self._names_an_item, own))
        # A failed payment and its retry share an order, but a later load may bring an order's new status.
        statuses = [at for at in layout.statuses if self._loaded is None or is_a(headings[at], "bookkeeping")]
        self._item = [self._cell(at) for at in dict.fromkeys((*layout.date_parts, *items, *statuses))]
        self._cells = [self._cell(at) for at in own if at not in (*layout.date_parts, *items, *statuses)]
        self.is_numbered = any(says(headings[at], "order_id") or fits(headings[at], RECORD_ID) for at in own)
        self.has_identifiers = bool(layout.platform) or self.is_numbered
        self.may_differ_in_status = self._loaded is not None and bool(layout.statuses or layout.where or layout.unless)

    def _head(self, at: int) -> list[Any]:
        return [row[at] for row in self._relation.head[1] if row[at] is not None]

    def _column(self, at: int) -> Expression:
        return self._relation.column(self.layout.sheet.head[0][at])

    def _cell(self, at: int) -> Expression:
        """Return a column in a form that can be grouped by, which JSON and the like cannot."""
        if self._relation.dialect == "bigquery":  # its windows cannot even be partitioned by a fraction
            return sa.func.to_json_string(self._column(at))
        is_plain = isinstance(next(iter(self._head(at)), None), int | float | Decimal | date)
        return self._column(at) if is_plain else sa.cast(self._column(at), sa.String)

    def _names_an_item(self, at: int) -> bool:
        layout, heading = self.layout, self.layout.headings[at]
        if at in (layout.group, layout.region, layout.pivot, layout.campaign) or is_a(heading, "bookkeeping"):
            return True
        if at in layout.number_columns or is_a(heading, "conversion_kind") or says(heading, "later_date"):
            return False
        is_named = says(heading, "identifier", "order_id") or bool(fits(heading, "(.* )?hour( of day)?"))
        cells = pa.array(map(str, self._head(at)), pa.string())
        has_names = has_words(cells) or holds_codes(heading, cells)
        return (is_named or has_names) and all(rule.describes_row for rule in status_rules(heading))

    def _seconds(self, at: int) -> Expression | None:
        """Return a column of load times as seconds since 1970, or None if it does not hold times."""
        column, texts = self._column(at), list(map(str, self._head(at)))
        if texts and all(re.fullmatch(r"\d{10}(\.\d*)?|\d{13}", text) for text in texts):
            return sa.cast(sa.func.substring(sa.cast(column, sa.String), 1, 10), DOUBLE)
        if not texts or not all(re.match(r"\d{4}-\d\d-\d\d", text) for text in texts):
            return None
        if self._relation.dialect == "sqlite":
            return sa.extract("epoch", column)
        filled = sa.func.nullif(column, "") if isinstance(self._head(at)[0], str) else column
        stamp = sa.cast(filled, sa.TIMESTAMP)
        return sa.func.unix_seconds(stamp) if self._relation.dialect == "bigquery" else sa.extract("epoch", stamp)

    @property
    def restatement(self) -> str | None:
        """Return the code of the question about an item whose rows agree, if the table is of a kind that has one."""
        headings = self.layout.headings
        if self._is_by_order:
            return "order_total_repeated"
        has_campaigns = any(says(heading, "campaign", "ad_set") for heading in headings)
        has_spend = any(says(self.layout.heading_of(name), "spend") for name in self.layout.required)
        if not (self.layout.platform or (has_campaigns and has_spend)):
            return None
        return "cost_for_each_kind" if any(is_a(each, "conversion_kind") for each in headings) else "downloaded_again"

    def _first_date(self) -> Any:
        """Return a value of the date column, which shows its type, or None if the date is in several columns."""
        at, *further = self.layout.date_parts
        return None if further else next(iter(self._relation.sample(self.layout.sheet.head[0][at])), None)

    def _day(self) -> Expression:
        """Return a row's day as `days_of` gives it from the sums. Only a typed date is not text."""
        headings = [self.layout.sheet.head[0][at] for at in self.layout.date_parts]
        if isinstance(self._first_date(), str):  # this is much quicker than reading the time in it
            return sa.func.substring(self._relation.column(headings[0]), 1, DAY_LETTERS)
        if len(headings) == 1:
            return self._expressions.day(headings[0])
        return reduce(lambda day, part: day.concat("-").concat(part), map(self._expressions.name, headings))

    def days_of(self, sums: pa.Table) -> pd.Series:
        """Return the day of each of the summed rows, as text."""
        days = pc.binary_join_element_wise(*(sums[f"key:{at}"].cast(pa.string()) for at in self.layout.date_parts), "-")
        return (days if self.layout.date_parts[1:] else pc.utf8_slice_codeunits(days, 0, DAY_LETTERS)).to_pandas()

    def on_days(self, days: list[str]) -> Expression:
        """Return whether a row is on one of these days. If they are too many to be bound, every row is."""
        is_typed = isinstance(self._first_date(), date)
        values = [date.fromisoformat(day) if is_typed else day for day in days if day]
        return self._day().in_(values) if len(values) <= MOST_LISTED else sa.true()

    def by_day(self, days: list[str] | None) -> pd.DataFrame:
        """Return these counts of the rows with money, for each of these days or for all.

        There are `rows`, of which some are `distinct`. Under `times 2` are the distinct rows whose number of copies
        is a multiple of two. Of the `items`, some have `several` rows, in some those are `agreeing`, and some were
        `reloaded`. `largest` is the day's largest amount, and `agreeing_amount` the largest of those that agree.
        """
        loaded = sa.literal_column("0") if self._loaded is None else self._loaded
        cells = numbered([self._amount, loaded, self._day(), *self._item, *self._cells, self._has_money])
        rows = self._relation.select(*cells).where(sa.true() if days is None else self.on_days(days))
        amount, loaded, day, *alike = rows.subquery("each_row").c
        figures: list[Expression] = [sa.func.count(), sa.func.max(amount), sa.func.min(loaded), sa.func.max(loaded)]
        distinct = sa.select(*numbered([*figures, day, *alike[: len(self._item)]])).group_by(day, *alike)

        copies, amount, first_load, last_load, day, *item = distinct.subquery("distinct_rows").c
        has_money = amount != 0
        money = sa.case((has_money, amount))
        figures = [sa.func.sum(sa.case((has_money, copies), else_=0)), sa.func.min(money), sa.func.max(money)]
        figures += [sa.func.max(last_load) - sa.func.min(sa.case((has_money, first_load))), _count(has_money)]
        figures += [_count(has_money & (self._remainder(copies, times) == 0)) for times in COPIES]
        items = sa.select(*numbered([day, *figures])).group_by(day, *item)

        day, row_count, least, most, load_span, distinct_count, *multiples = items.subquery("items").c
        agrees = (row_count > 1) & (most - least <= (0 if self._is_by_order else AGREES) * sa.func.abs(most))
        counts = {
            "rows": sa.func.sum(row_count),
            "distinct": sa.func.sum(distinct_count),
            "items": _count(row_count > 0),
            "several": _count(row_count > 1),
            "agreeing": _count(agrees),
            "agreeing_amounts": sa.func.count(sa.case((agrees, most)).distinct()),
            "agreeing_amount": sa.func.max(sa.case((agrees, most))),
            "reloaded": _count(load_span > ONE_LOAD_SECONDS),
            "largest": sa.func.max(most),
            **{f"times {times}": sa.func.sum(count) for times, count in zip(COPIES, multiples, strict=True)},
        }
        batches = self._relation.batches(sa.select(day, *counts.values()).where(day.is_not(None)).group_by(day))
        found = {
            text: values
            for texts, *columns in batches
            for text, *values in zip(as_text(texts).to_pylist(), *(each.to_pylist() for each in columns), strict=True)
        }
        return pd.DataFrame(list(found.values()), list(found), list(counts), float).sort_index()

    def _remainder(self, count: Expression, divisor: int) -> Expression:
        return sa.func.mod(count, divisor) if self._relation.dialect == "bigquery" else count % divisor

    def _turn(self, alike: list[Expression]) -> Expression:
        """Return each row's number among those that are alike, with the latest load and then the most money first."""
        order: list[Expression] = [] if self._loaded is None else [sa.func.coalesce(self._loaded, 0).desc()]
        order += [sa.func.abs(self._amount).desc(), *self._cells]
        return sa.func.row_number().over(partition_by=[*alike, self._has_money], order_by=order)

    @property
    def is_further_equal_row(self) -> Expression:
        return self._turn([*self._item, *self._cells]) > 1

    def is_past_first_load(self, loads: int) -> Expression:
        """Return whether a row is a copy on a day that was loaded so many times. Equal orders in one load all stay."""
        alike = [*self._item, *self._cells]
        copies = sa.func.count().over(partition_by=[*alike, self._has_money])
        return (self._remainder(copies, loads) == 0) & (self._turn(alike) * loads > copies)

    @property
    def is_restatement(self) -> Expression:
        """Return whether an item has another row that counts. An order's line with an amount of its own is no copy."""
        amount = [sa.cast(self._amount, sa.String)] if self._is_by_order else []
        return self._turn([*self._item, *amount]) > 1

    @property
    def is_stale(self) -> Expression:
        """Return whether a row's item was loaded again later."""
        assert self._loaded is not None
        return self._loaded < sa.func.max(self._loaded).over(partition_by=self._item) - ONE_LOAD_SECONDS


def _count(condition: Expression) -> Expression:
    return sa.func.sum(sa.case((condition, 1), else_=0))

"""This module writes the SQL that gives each row's day, names and amounts, by the same rules as for a file."""

import operator
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import reduce
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from reportgen.config.sources import Formula
from reportgen.ingest.database.relation import Expression, Relation
from reportgen.ingest.exports.columns import holds_numbers
from reportgen.ingest.exports.dates import local_midnights
from reportgen.ingest.exports.refunded_tax import TaxedSales
from reportgen.ingest.exports.times import UNIX_TIME, says_utc
from reportgen.problems import DataError, Place, Problem

DOUBLE = sa.Float(53)  # PostgreSQL adds up a column of REAL with only seven digits
QUARTER_HOUR = 900  # seconds; every zone's midnight falls on one
LARGEST_WHOLE = 1e18  # that a BIGINT surely holds
WRITTEN_STAMP = re.compile(r"\d{4}-\d\d-\d\d.\d\d:[\d:.]+ ?(Z|UTC|[+-][\d:]+)?")
STAMP_PATTERN = "____-__-_____:__%"
# By dialect, the local time of an instant in a zone, and the instant that a local time in UTC stands for.
_POSTGRES_ZONES = (lambda instant, zone: sa.func.timezone(zone, instant), lambda utc: sa.func.timezone("UTC", utc))
ZONES: dict[str, tuple[Callable[[Expression, str], Expression], Callable[[Expression], Expression]]] = {
    **dict.fromkeys(("postgresql", "duckdb", "redshift"), _POSTGRES_ZONES),
    "bigquery": (sa.func.datetime, sa.func.timestamp),
    "snowflake": (
        lambda instant, zone: sa.func.convert_timezone(zone, instant),
        lambda utc: sa.func.to_timestamp_tz(sa.func.date_part(sa.literal_column("epoch_second"), utc)),
    ),
}


class Expressions:
    """This class writes the SQL for one relation's columns. `zone` is the config's `timezone`."""

    def __init__(self, relation: Relation, zone: str | None, place: Place) -> None:
        self._relation = relation
        self._zone = zone
        self._place = place
        self.counts_days_in_utc = False

    def name(self, heading: str) -> Expression:
        """Return a column as text. A time stamp keeps only its day, so that it does not split the sums."""
        column = self._relation.column(heading)
        sample = self._relation.sample(heading)
        first, text = next(iter(sample), None), sa.cast(column, sa.String)
        if isinstance(first, datetime):
            return sa.cast(sa.cast(column, sa.Date), sa.String)
        if isinstance(first, bool):  # Redshift cannot cast one to text
            return sa.case((column == sa.true(), "true"), (column == sa.false(), "false"))
        if isinstance(first, float | Decimal):  # a year or an account's number is then written 17, and not 17.00
            whole = sa.case((sa.func.abs(column) < LARGEST_WHOLE, sa.cast(column, sa.BigInteger)))
            return sa.case((whole == column, sa.cast(whole, sa.String)), else_=text)
        if sample and all(isinstance(each, str) and WRITTEN_STAMP.fullmatch(each) for each in sample):
            return sa.case((text.like(STAMP_PATTERN), sa.func.substring(text, 1, 10)), else_=text)
        return text

    def day(self, heading: str) -> Expression:
        """Return a column of dates, cut to the coarsest time that still tells the day in the books' zone."""
        column = self._relation.column(heading)
        sample = self._relation.sample(heading)
        first = next(iter(sample), None)
        if isinstance(first, datetime):
            return sa.cast(self._local_time(heading, sample), sa.Date)
        if isinstance(first, date):
            return column
        if isinstance(first, str):
            return _written_stamp(column, says_utc(heading))
        if first is not None and re.match(UNIX_TIME, str(first)):
            seconds = sa.cast(sa.func.substring(sa.cast(column, sa.String), 1, 10), sa.BigInteger)
            return sa.cast(seconds - seconds % QUARTER_HOUR, sa.String)
        return self.name(heading)

    def _local_time(self, heading: str, sample: list[datetime]) -> Expression:
        column = self._relation.column(heading)
        has_zone = sample[0].tzinfo is not None
        if not has_zone and not (says_utc(heading) and self._zone):
            return column
        if self._relation.dialect not in ZONES:
            raise DataError(Problem("database_zone_unsupported", self._place, heading=heading))
        in_zone, from_utc = ZONES[self._relation.dialect]

        def in_utc(stamps: list[datetime]) -> list[datetime]:
            return [stamp.astimezone(UTC) if has_zone else stamp for stamp in stamps]

        utc = in_utc(sample)
        if all(stamp.time() == time.min for stamp in utc):  # a table may begin with a backfill of plain dates
            clock = in_zone(column, "UTC") if has_zone else column
            utc = in_utc(self._relation.values_where(heading, clock != sa.cast(clock, sa.Date)))
        are_plain_dates = not utc
        if not self._zone and not are_plain_dates:
            if local_midnights([f"{stamp:%Y-%m-%dT%H:%M}Z" for stamp in utc]):
                raise DataError(Problem("database_needs_timezone", self._place, heading=heading))
            self.counts_days_in_utc = True
        zone = self._zone if self._zone and not are_plain_dates else "UTC"
        return in_zone(column if has_zone else from_utc(column), zone)

    def holds_numbers(self, heading: str) -> bool:
        """Return whether a control holds numbers rather than categories."""
        sample = self._relation.sample(heading)
        return holds_numbers(pa.array(map(str, sample), pa.string()))

    def amount(self, column: str | Formula, refunds_hold_tax: bool = False) -> Expression:
        """Return a row's amount, which is NULL where a file's would be blank."""
        if isinstance(column, str):
            return self._number(column)
        if column.count:
            return sa.case((_filled(self._relation.column(column.count)).is_not(None), 1.0), else_=0.0)
        if column.multiply:
            factors = list(map(self._number, column.multiply))
            return sa.case((sa.or_(*(factor == 0 for factor in factors)), 0.0), else_=reduce(operator.mul, factors))
        added, taken = list(map(self._number, column.add)), list(map(self._number, column.subtract))
        net = _total(added) - _total(taken)
        if refunds_hold_tax and (sales := TaxedSales.of(column)):
            terms = [*added, *taken]
            gross, tax = (_total([terms[at] for at in places]) for places in (sales.gross, sales.taxes))
            refund = _total([sign * terms[at] for at, sign in sales.refunds.items()])
            net += sa.case((gross == 0, 0.0), else_=tax * refund / gross)
        return sa.case((sa.and_(*(term.is_(None) for term in added), net == 0), sa.null()), else_=net)

    def _number(self, heading: str) -> Expression:
        column = self._relation.column(heading)
        first = next(iter(self._relation.sample(heading)), None)
        if isinstance(first, bool):
            column = sa.cast(column, sa.Integer)
        elif isinstance(first, str):
            is_money_type = self._relation.dialect == "postgresql" and "$" in first  # which is fetched as $1,234.50
            column = sa.cast(column, sa.Numeric) if is_money_type else _filled(column)
        elif self._relation.dialect == "sqlite":  # any of its columns may hold text
            column = sa.case((sa.func.typeof(column) == "text", _filled(column)), else_=column)
        return sa.cast(column, DOUBLE)

    def unreadable(self, heading: str) -> Expression:
        """Return a cell's text if it is no number. SQLite would add up 1,200 as 1, where other databases refuse it."""
        column = self._relation.column(heading)
        is_text = sa.func.typeof(column) == "text"
        return sa.case((sa.and_(is_text, sa.cast(column, sa.Numeric) != _filled(column)), column))


def _filled(column: Expression) -> Expression:
    return sa.func.nullif(sa.func.trim(sa.cast(column, sa.String)), "")


def _total(terms: list[Expression]) -> Any:
    return sum(sa.func.coalesce(term, 0.0) for term in terms)


def _written_stamp(column: Expression, is_utc: bool) -> Expression:
    """Return the day of a text such as 2026-03-17 09:41:07, or its quarter of an hour if it states a zone."""

    def letters(start: int, count: int) -> Expression:
        return sa.func.substring(column, start, count, type_=sa.String)

    zone = sa.func.ltrim(letters(17, 40), ":.0123456789", type_=sa.String)
    quarter = sa.case(*((letters(15, 2) >= minute, minute) for minute in ("45", "30", "15")), else_="00")
    with_zone = letters(1, 14) + quarter + zone
    stamp = with_zone if is_utc else sa.case((zone == "", letters(1, 10)), else_=with_zone)
    is_long = sa.func.length(column) > len("2026-03-17")  # which is quicker to find out than the pattern
    return sa.case((is_long & column.like(STAMP_PATTERN), stamp), else_=column)

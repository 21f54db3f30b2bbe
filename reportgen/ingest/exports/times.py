"""This module turns time stamps into the days on which the business's books count them."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.config.exports import known
from reportgen.ingest.exports.dates import TIME_OF_DAY, likely_orders, local_midnights, readings_of
from reportgen.ingest.readers.sheet import as_text, text_bytes

STAMP = r"(?P<clock>\d\d?:\d\d)(?::\d\d(?:[.,]\d+)?)?(?P<tail>[^:]*(?::\d\d)?)$"
TAIL = re.compile(r"\s*(?P<half>[AP]M)?\s*(?P<zone>[A-Z]*)\s*(?:(?P<hours>[+-]\d\d?):?(?P<minutes>\d\d)?)?\s*")
FIRST_LOOK = 5_000  # rows

UNIX_TIME = r"^(1\d{9})(\d{3}|\d{6})?(\.\d+)?$"  # in seconds, milliseconds or microseconds, from 2001 to 2033


def with_unix_times_written(cells: pa.Array) -> pa.Array:
    """Return the cells with each Unix time written as a time stamp in UTC, if the first cell is one."""
    if not len(cells) or not re.match(UNIX_TIME, cells[0].as_py()):
        return cells
    seconds = pc.if_else(pc.match_substring_regex(cells, UNIX_TIME), pc.utf8_slice_codeunits(cells, 0, 10), None)
    moments = seconds.cast(pa.int64()).cast(pa.timestamp("s"))
    return pc.coalesce(pc.binary_join_element_wise(moments.cast(pa.string()), "UTC", " "), cells)


def says_utc(heading: str) -> bool:
    return bool(re.search(r"(?i)(?<![a-z])(utc|gmt)(?![a-z]|\s*[+-])", heading))


class DayReader:
    """This class reads one column of dates or time stamps. `zone` is the config's `timezone`."""

    def __init__(self, heading: str, zone: str | None, locale: str | None) -> None:
        self._zone = zone
        self._locale = locale
        self._heading_says_utc = says_utc(heading)
        self._first_texts: list[str] = []
        self._next_day_times: list[str] = []
        self._are_dates = False  # every time is midnight, which is how many programs write a plain date
        self.is_counted_in_utc = False
        self.unclear_order: str | None = None  # a date whose day and month could not be told apart

    def days(self, column: pa.Array) -> pa.DictionaryArray:
        """Return the text of each cell's day."""
        stamps = with_unix_times_written(as_text(column))
        if ord(":") not in text_bytes(stamps)[1]:
            return stamps.dictionary_encode()
        if not self._first_texts:
            self._look_at(stamps[:FIRST_LOOK].to_pylist())
        days = pc.replace_substring_regex(stamps, TIME_OF_DAY, "")
        if self._zone and not self._are_dates:
            return self._moved(stamps, days.dictionary_encode()).dictionary_encode()
        for time in self._next_day_times:
            parsed = pc.strptime(days, "%Y-%m-%d", "s", error_is_null=True)
            next_days = as_text(pc.add(parsed, pa.scalar(86_400, pa.duration("s"))).cast(pa.date32()))
            is_eve = pc.and_(pc.equal(pc.utf8_slice_codeunits(stamps, 11, 16), time), parsed.is_valid())
            days = pc.if_else(is_eve, next_days, days)
        return days.dictionary_encode()

    def _look_at(self, texts: list[str]) -> None:
        self._first_texts = texts
        self._next_day_times = local_midnights(texts)
        stamps = [match for text in texts if (match := re.search(STAMP, text))]
        self._are_dates = all(re.fullmatch(r"0?0:00.*|12:00(:00)?\s*AM.*", stamp[0]) for stamp in stamps)
        are_utc = {self._offset(stamp["tail"]) for stamp in stamps} == {0}
        self.is_counted_in_utc = are_utc and not self._zone and len({stamp["clock"] for stamp in stamps}) > 2

    def _offset(self, tail: str) -> float:
        """Return the minutes by which the zone that follows a time is ahead of UTC, or NaN if none is stated."""
        parts = TAIL.fullmatch(tail.upper())
        if parts and parts["hours"]:
            minutes = 60 * abs(int(parts["hours"])) + int(parts["minutes"] or 0)
            return -minutes if parts["hours"].startswith("-") else minutes
        if parts and parts["zone"]:
            return 60 * known()["zones"].get(parts["zone"], np.nan)
        return 0 if self._heading_says_utc else np.nan

    def _moved(self, stamps: pa.Array, days: pa.DictionaryArray) -> pa.Array:
        """Return the day in the books' zone for each stamp that states a zone, and the day as written for the rest."""
        parts = pc.extract_regex(stamps, STAMP)
        times = pc.binary_join_element_wise(parts.field("clock"), parts.field("tail"), "|").dictionary_encode()
        minutes = np.array([self._utc_minutes(text) for text in times.dictionary.to_pylist()], float)
        if np.isnan(minutes).all():
            return days.dictionary_decode()
        midnights = pd.DatetimeIndex(self._dates(days.dictionary.to_pylist())[days.indices.to_numpy()], tz="UTC")
        moments = midnights + pd.to_timedelta(minutes[times.indices.to_numpy()], unit="min")
        local = moments.tz_convert(self._zone).tz_localize(None).to_numpy().astype("datetime64[D]")
        return pc.coalesce(pa.array(local, from_pandas=True).cast(pa.string()), days.dictionary_decode())

    def _utc_minutes(self, time: str) -> float:
        """Return how long after midnight UTC on its written day a time such as "7:14| PM -0700" is."""
        clock, _, tail = time.partition("|")
        if not clock:
            return np.nan
        hour, minute = map(int, clock.split(":"))
        if half := re.match(r"\s*([AP])M", tail.upper()):
            hour = hour % 12 + 12 * (half[1] == "P")
        return 60 * hour + minute - self._offset(tail)

    def _dates(self, texts: list[str]) -> Array:
        readings = [readings_of(text, self._locale) for text in texts]
        evidence = [*readings, *(readings_of(text, self._locale) for text in self._first_texts)]
        order, *others = likely_orders(filter(None, evidence), self._locale)
        if others:
            self.unclear_order = self._first_texts[0]
        return np.array([days.get(order) for days in readings], "datetime64[s]")

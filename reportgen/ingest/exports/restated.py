"""This module finds rows that state an earlier row's money again, although their other cells differ.

A data loader fetches recent days again, a later download is pasted below an earlier one, and some shops write an
order's total on each of its lines.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.config.exports import is_a
from reportgen.config.headings import says
from reportgen.ingest.exports.layout import Layout
from reportgen.ingest.exports.repeats import Repeats, hashed
from reportgen.ingest.exports.row_keys import RowKeys
from reportgen.ingest.exports.times import with_unix_times_written
from reportgen.ingest.readers.sheet import RowBlock, as_text

ONE_LOAD = np.timedelta64(10, "m")  # rows that were loaded this close together came in one load
AGREES = 0.02  # a platform changes a day's spend by less than this share when it restates it
NEARLY_ALL = 0.9
FEWEST_AMOUNTS = 4  # fewer different amounts may be equal budgets or one price, which agree by nature


class RestatedRows:
    """This class compares the rows that share a key, which is a row's order or else its date and item."""

    def __init__(self, layout: Layout, keys: RowKeys) -> None:
        unused = [(at, heading) for at, heading in enumerate(layout.headings) if at not in layout.used]
        self._layout = layout
        self._keys = keys
        self._load_time = next((at for at, heading in unused if is_a(heading, "load_time")), None)
        is_by_line = any(formula.multiply for formula, _ in layout.formulas.values())
        self._order = next((at for at, heading in unused if says(heading, "order_id") and not is_by_line), None)
        has_campaigns = any(says(heading, "campaign", "ad_set") for heading in layout.headings)
        has_spend = any(says(layout.heading_of(name), "spend") for name in layout.required)
        self._has_plain_repeats = bool(layout.platform) or (has_campaigns and has_spend) or self._order is not None
        self._sales = tuple(name for name in layout.required if not says(layout.heading_of(name), "spend"))
        self._blocks: list[pd.DataFrame] = []

    def take(self, batch: RowBlock, wanted: Array, amounts: Array, values: dict[str, Array]) -> None:
        date = self._layout.date
        if date is None or (self._load_time is None and not self._has_plain_repeats):
            return
        is_by_order = self._order is not None and self._load_time is None
        if self._load_time is None and not is_by_order and batch.share_read < 1:
            self._has_plain_repeats = False  # nobody pastes a download below one this long
            return
        items = as_text(batch.columns[self._order or 0]) if is_by_order else self._keys.item_names(batch)
        statuses = self._layout.statuses if is_by_order else []  # a failed payment and its retry share an order
        # An order's lines may be shipped on different days, but its instalments are separate payments.
        dates = [] if is_by_order and any(says(heading, "quantity") for heading in self._layout.headings) else [date]
        keys = hashed([items, *(batch.columns[at] for at in (*dates, *statuses))])
        rows = pd.DataFrame({"key": keys, "line": batch.lines, "amount": amounts})
        if self._load_time is not None:
            rows["loaded"] = _moments(batch.columns[self._load_time])
        if is_by_order:
            rows["sales"] = np.nansum([values[name] for name in self._sales], axis=0) * (amounts != 0)
            wanted = wanted & (amounts != 0) & pc.not_equal(items, "").to_numpy(zero_copy_only=False)
        self._blocks.append(rows[wanted])
        if is_by_order and len(self._blocks) == 1:  # a shop that repeats its totals does so from the first rows on
            self._has_plain_repeats = self.repeats() is not None

    def repeats(self) -> Repeats | None:
        if not self._blocks:
            return None
        rows = pd.concat(self._blocks, ignore_index=True)
        rows = rows[rows["key"].duplicated(keep=False)]
        columns: tuple[str, ...] = ()
        if self._load_time is not None:
            code, is_stale = "synced_again", rows["loaded"] < rows.groupby("key")["loaded"].transform("max") - ONE_LOAD
        elif self._order is not None:
            code, columns = "order_total_repeated", tuple(self._layout.required)
            is_stale = _agreeing(rows, "first", 0)
            if not is_stale.any():  # each line may have a cost of its own beside the order's total
                rows, columns = rows.assign(amount=rows["sales"]), self._sales
                is_stale = _agreeing(rows, "first", 0)
        else:
            is_by_kind = any(is_a(heading, "conversion_kind") for heading in self._layout.headings)
            code = "cost_for_each_kind" if is_by_kind else "downloaded_again"
            is_stale = _agreeing(rows, "last", AGREES)
        stale = rows[is_stale & (rows["amount"] != 0)]
        if not len(stale):
            return None
        kept = rows["line"][~is_stale & (rows["key"] == stale["key"].iloc[0])].iloc[0]
        return Repeats(code, stale["line"].to_numpy(), kept, stale["amount"].sum(), columns)


def _agreeing(rows: pd.DataFrame, keep: str, tolerance: float) -> pd.Series:
    """Return which rows repeat the amount of the row that is kept for their key, if nearly all such rows do.

    `keep` is "first" or "last", and `tolerance` is the share by which the amounts may differ.
    """
    is_extra = rows["key"].duplicated(keep=keep) & (rows["amount"] != 0)
    amounts, kept = rows["amount"][is_extra], rows.groupby("key")["amount"].transform(keep)[is_extra]
    agrees = np.isclose(amounts, kept, rtol=tolerance)
    is_restated = amounts.nunique() >= FEWEST_AMOUNTS and agrees.mean() >= NEARLY_ALL
    # An order's line with an amount of its own is no copy, but a platform's last day was only partly over.
    return is_extra & is_restated & (bool(tolerance) | (rows["amount"] == kept.reindex(rows.index)))


def _moments(column: pa.Array) -> pd.DatetimeIndex:
    """Return a column of load times, which are written out or are seconds since 1970."""
    times = as_text(column).dictionary_encode()
    texts = with_unix_times_written(times.dictionary).to_pylist()
    return pd.to_datetime(texts, format="mixed", utc=True, errors="coerce")[times.indices.to_numpy()]

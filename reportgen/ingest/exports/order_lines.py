"""A shop's export gives an order's total on its first line, and leaves it blank on the lines of its other items."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.ingest.exports.dates import TIME_OF_DAY
from reportgen.ingest.exports.layout import Layout
from reportgen.ingest.readers.sheet import RowBlock, as_text

FEWEST_ORDERS = 3
DISTINCT_SHARE = 0.9  # of the rows with an amount, in a column that names orders


class OrderLines:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._earlier: list[tuple[RowBlock, Array]] = []  # an order may start in the batch before

    def further(self, batch: RowBlock, blank: Array) -> Array:
        """Return which of the `blank` rows share their date and order number with a row that has an amount."""
        seen = [*self._earlier, (batch, blank)]
        self._earlier = seen[-1:]
        further = np.zeros(len(blank), bool)
        if self._layout.date is None or not blank.any():
            return further

        def cells(at: int) -> tuple[pa.Array, pa.Array]:
            orders = pa.concat_arrays([as_text(each.columns[at]).filter(~blanks) for each, blanks in seen])
            return orders, as_text(batch.columns[at]).filter(blank)

        order_days, line_days = (pc.replace_substring_regex(days, TIME_OF_DAY, "") for days in cells(self._layout.date))
        for at in self._layout.order_columns:
            orders, lines = cells(at)
            if len(orders.unique()) >= max(DISTINCT_SHARE * len(orders), FEWEST_ORDERS):
                their_days = order_days.take(pc.index_in(lines, orders))
                same_day = pc.or_(pc.equal(their_days, line_days), pc.equal(line_days, ""))
                belongs = pc.and_(same_day, pc.not_equal(lines, "")).fill_null(False)
                further[blank] |= belongs.to_numpy(zero_copy_only=False)
        return further

"""A shop's export gives an order's total and status on its first line, and leaves them blank on its further lines."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.ingest.exports.dates import TIME_OF_DAY
from reportgen.ingest.exports.layout import Layout
from reportgen.ingest.readers.sheet import RowBlock, as_text, text_bytes

FEWEST_ORDERS = 3
DISTINCT_SHARE = 0.9  # of the first lines, in a column that names orders


class OrderLines:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._earlier: list[RowBlock] = []  # an order may start in the block before

    def completed(self, block: RowBlock) -> tuple[RowBlock, Array]:
        """Return the block with each further line given its order's date, status and other keys, and those lines."""
        layout = self._layout
        seen, self._earlier = [*self._earlier, block], [block]
        anchors = [*(layout.amounts[name] for name in layout.required[:1]), *layout.statuses]
        anchor = next((at for at in anchors if _is_blank(block.columns[at]).any()), None)
        if layout.date is None or anchor is None:
            return block, np.zeros(len(block.lines), bool)
        are_first = [~_is_blank(each.columns[anchor]) for each in seen]
        blank = ~are_first[-1]

        def first_lines(at: int) -> pa.Array:
            return pa.concat_arrays([as_text(b.columns[at]).filter(f) for b, f in zip(seen, are_first, strict=True)])

        order_days = pc.replace_substring_regex(first_lines(layout.date), TIME_OF_DAY, "")
        line_days = pc.replace_substring_regex(as_text(block.columns[layout.date]).filter(blank), TIME_OF_DAY, "")
        owners = np.full(len(blank), -1)
        for at in layout.order_columns:
            orders, lines = first_lines(at), as_text(block.columns[at]).filter(blank)
            if len(orders.unique()) >= max(DISTINCT_SHARE * len(orders), FEWEST_ORDERS):
                found = pc.index_in(lines, orders)
                same_day = pc.or_(pc.equal(order_days.take(found), line_days), pc.equal(line_days, ""))
                found = pc.if_else(pc.and_(same_day, pc.not_equal(lines, "")), found, None).fill_null(-1).to_numpy()
                owners[blank] = np.where(owners[blank] < 0, found, owners[blank])
            if (owners[blank] >= 0).all():
                break

        further, columns = owners >= 0, list(block.columns)
        for at in {*layout.key_columns, *layout.statuses, *layout.currencies.values()} if further.any() else ():
            inherited = first_lines(at).take(owners.clip(0))
            columns[at] = pc.if_else(further & _is_blank(columns[at]), inherited, as_text(columns[at]))
        return replace(block, columns=columns), further


def _is_blank(column: pa.Array) -> Array:
    if pa.types.is_string(column.type):
        return np.diff(text_bytes(column)[0]) == 0
    return column.is_null(nan_is_null=True).to_numpy(zero_copy_only=False)

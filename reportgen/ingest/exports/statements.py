"""A statement from a bank or a card has both money in and money out, and the two must not be netted."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.config.headings import says
from reportgen.ingest.exports.layout import Layout, Request
from reportgen.ingest.readers.sheet import RowBlock, as_text

SAYS_WHAT_IT_IS = ("net_revenue", "revenue", "sales", "count", "unit_price", "spend", "commission")


def statement_amount(layout: Layout, request: Request) -> str | None:
    """Return the name of the file's amount, if the file may be a statement. Among orders, a minus sign is a refund."""
    name = request.outcome if request.outcome in layout.amounts else next(iter(layout.required), None)
    if name is None or layout.date is None or request.is_clean:
        return None
    if request.source.opposite_sign:
        return name
    heading = layout.headings[layout.amounts[name]]
    is_plain_amount = says(heading, "order_value", "value") and not says(heading, *SAYS_WHAT_IT_IS)
    has_balance = any(says(each, "balance") for each in layout.headings)
    lists_sales = any(says(each, "quantity", "sale_number") for each in layout.headings)
    return name if (is_plain_amount or has_balance) and not lists_sales and not layout.is_a_download else None


def paid_out_instead(block: RowBlock, layout: Layout, name: str) -> Array | bool:
    """Return the rows that have money out, if this amount is a bank's column of money in."""
    at = next((at for at, heading in enumerate(layout.headings) if says(heading, "money_out")), None)
    if at is None or not says(layout.heading_of(name), "money_in"):
        return False
    return pc.match_substring_regex(as_text(block.columns[at]), r"\d").to_numpy(zero_copy_only=False)


def unexplained(block: RowBlock, layout: Layout, is_opposite: Array) -> Array:
    """Return those of the rows with the opposite sign in which no cell speaks of a refund or a discount."""
    rows = is_opposite.copy()
    for at in set(range(len(block.columns))) - {*layout.number_columns, *layout.date_parts}:
        if rows.any() and pa.types.is_string(block.columns[at].type):
            cells = block.columns[at].filter(rows).dictionary_encode()
            is_refund = np.array(list(map(says_refund, cells.dictionary.to_pylist())))
            rows[rows] = ~is_refund[cells.indices.to_numpy()]
    return rows


def says_refund(cell: str) -> bool:
    return says(cell, "refund", "discount", "rebate")

"""A bank statement has money in and money out in one column. Its outgoings are costs, and must not lower the sales."""

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.config.headings import says
from reportgen.ingest.exports.layout import Layout, Request
from reportgen.ingest.readers.sheet import RowBlock

NAMES_SALES = ("net_revenue", "revenue", "sales", "count", "unit_price")


def may_be_a_statement(layout: Layout, request: Request) -> bool:
    """Return whether the outcome's negative amounts may be payments. Among orders or sales, they are refunds."""
    if request.outcome not in layout.amounts or layout.date is None or request.is_clean:
        return False
    if request.source.outgoings:
        return True
    heading = layout.headings[layout.amounts[request.outcome]]
    lists_sales = any(says(each, "quantity", "sale_number") for each in layout.headings)
    is_plain_amount = says(heading, "order_value", "value") and not says(heading, *NAMES_SALES)
    return is_plain_amount and not lists_sales and (request.source.scale or 1) > 0


def outgoings(block: RowBlock, layout: Layout, amounts: Array) -> Array:
    """Return which rows have a negative amount, and no cell that calls it a refund or a discount."""
    is_outgoing = amounts < 0
    for at in set(range(len(block.columns))) - {*layout.number_columns, *layout.date_parts}:
        if is_outgoing.any() and pa.types.is_string(block.columns[at].type):
            cells = block.columns[at].filter(is_outgoing).dictionary_encode()
            is_refund = np.array([says(text, "refund", "discount") for text in cells.dictionary.to_pylist()])
            is_outgoing[is_outgoing] = ~is_refund[cells.indices.to_numpy()]
    return is_outgoing

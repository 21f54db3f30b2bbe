"""This module asks about a table of order lines that gives the whole order's amount on each line."""

from collections import defaultdict
from typing import Any

from reportgen.ingest.database.relation import HEAD_ROWS, Expression, Relation
from reportgen.ingest.exports.layout import Layout, Request
from reportgen.problems import Change, Choice
from reportgen.schema.ledger import Fate

FEWEST_AMOUNTS = 5  # with fewer, the lines may be items that share a price
NEARLY_ALL = 0.9  # of the orders that have several rows


def check_orders_stand_once(relation: Relation, fate: Expression, layout: Layout, request: Request) -> None:
    """Raise a question if an order's amount is repeated on each of its lines.

    Only the first rows that count are searched, since searching every row would cost more than the sums.
    """
    if layout.order_number is None:
        return
    rows = relation.first_rows(HEAD_ROWS, fate == Fate.COUNTED.value)[1]
    keys = [layout.order_number, *layout.date_parts]
    per_line = [name for name, (formula, _) in layout.formulas.items() if formula.count or formula.multiply]
    for name in (name for name in layout.required if name not in per_line):
        at = layout.amounts[name]
        amounts: defaultdict[tuple[str, ...], list[Any]] = defaultdict(list)
        for row in rows:
            if row[at] and row[layout.order_number]:
                amounts[tuple(str(row[key]) for key in keys)].append(row[at])
        several = [each for each in amounts.values() if len(each) > 1]
        repeated = [each[0] for each in several if len(set(each)) == 1]
        if len(set(repeated)) >= FEWEST_AMOUNTS and len(repeated) >= NEARLY_ALL * len(several):
            keep = Choice.of("database_repeated_orders.keep", Change("set", (*request.key, "duplicates"), "keep"))
            headings = {"heading": layout.headings[at], "order": layout.headings[layout.order_number]}
            raise layout.sheet.refuse("database_repeated_orders", choices=[keep], **headings)

"""This module has the database sum a source's rows by day and by name, so that only the sums are fetched."""

import operator
from dataclasses import replace
from functools import reduce

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from reportgen.config.names import fold
from reportgen.config.sources import Formula
from reportgen.ingest.database.expressions import Expressions
from reportgen.ingest.database.filters import fate_of_rows, unexplained_rows
from reportgen.ingest.database.relation import Expression, Relation, Statement, numbered
from reportgen.ingest.database.repeated_orders import check_orders_stand_once
from reportgen.ingest.database.repeats import ask_about_copies, find_copies
from reportgen.ingest.database.row_likeness import RowLikeness
from reportgen.ingest.database.summed_rows import OPPOSITE, SummedRows, TableSheet
from reportgen.ingest.exports.layout import Layout, Request, find_layout
from reportgen.ingest.exports.scan import MOST_TALLIES
from reportgen.ingest.exports.statements import statement_amount
from reportgen.ingest.readers.sheet import HEAD_ROWS, Sheet, as_text, cell_text
from reportgen.problems import DataError, Place, Problem
from reportgen.schema.ledger import Fate

DIGITS = 12  # a database adds in any order, which changes the digits after these
MOST_DECIMALS = 8


def sum_rows(relation: Relation, request: Request, name: str) -> SummedRows:
    """Return the sums that the request needs. `name` is what the brief calls the source."""
    headings, first_rows = relation.head
    sheet = TableSheet(name, headings)
    if not first_rows:
        raise DataError(Problem("database_empty", sheet.file))
    sheet.head += [list(map(cell_text, row)) for row in first_rows[:HEAD_ROWS]]
    layout = find_layout([sheet], request, name)
    expressions = Expressions(relation, request.timezone, sheet.file)
    fate, matches = fate_of_rows(relation, expressions, layout)
    numbers = _numbers(expressions, layout, request)
    keys = _keys(expressions, layout, request, numbers)
    is_payment = _payments(relation, layout, request, numbers)
    if is_payment is not None and request.source.opposite_sign == "drop":
        fate = sa.case((is_payment, Fate.FILTERED.value), else_=fate)
    elif is_payment is not None:
        keys[OPPOSITE] = sa.case((is_payment, "yes"), else_="")
    table = _sums(relation, expressions, layout, {"fate": fate} | keys, numbers)
    if layout.amounts and request.source.duplicates != "keep":
        amounts = [sa.func.coalesce(numbers[name], 0.0) for name in layout.required or layout.amounts]
        amount = sa.case((fate == Fate.COUNTED.value, reduce(operator.add, amounts)), else_=0.0)
        likeness = RowLikeness(relation, expressions, layout, amount)
        must_drop = request.source.duplicates == "drop"
        if copies := find_copies(likeness, table, must_drop):
            is_copy = relation.add_flag(copies.is_copy, likeness.on_days(copies.days))
            fate = sa.case((is_copy & (fate == Fate.COUNTED.value), Fate.DUPLICATE.value), else_=fate)
            table = _sums(relation, expressions, layout, {"fate": fate} | keys, numbers)
            if not must_drop:
                ask_about_copies(copies.code, table, likeness, request.key)
        check_orders_stand_once(relation, fate, layout, request)
    return SummedRows(name, headings, table, expressions.counts_days_in_utc, matches.values, matches.matched)


def _payments(
    relation: Relation, layout: Layout, request: Request, numbers: dict[str, Expression]
) -> Expression | None:
    """Return the SQL for the payments among a statement's sales or costs, or None if there is no need to tell them."""
    name = statement_amount(layout, request)
    if name is None or request.source.opposite_sign == "keep":
        return None
    return unexplained_rows(relation, layout, numbers[name] * (request.source.scale or 1) < 0)


def _sums(
    relation: Relation,
    expressions: Expressions,
    layout: Layout,
    keys: dict[str, Expression],
    numbers: dict[str, Expression],
) -> pa.Table:
    """Return the table of `SummedRows`."""
    headings = layout.sheet.head[0]
    compared = layout.required if layout.pivot is None else []
    summed = {at for name in numbers for at in _columns_added_up(layout, name)} if relation.dialect == "sqlite" else ()
    unreadable = {headings[at]: expressions.unreadable(headings[at]) for at in sorted(summed)}

    # These keys say on which days a business has rows at all. No other name of a filtered row leaves the database.
    of_any_row = {"fate", *(f"key:{at}" for at in (*layout.date_parts, layout.until, layout.group))}
    statement = _statement(relation, keys, of_any_row, numbers, compared, list(unreadable.values()))
    figures = [f"{kind}:{name}" for name in numbers for kind in ("sum", "count")]
    figures += [f"varies:{name}" for name in compared]
    names = [*keys, "rows", *figures, *(f"unreadable:{heading}" for heading in unreadable)]
    table = _fetched(relation, statement, names, layout.sheet)
    _refuse_unreadable(table, list(unreadable), layout)
    return table.select([*keys, "rows", *figures])


def column_total(relation: Relation, heading: str, place: Place) -> float:
    """Return the sum of every row under a heading, which may have lost the spaces around it."""
    own = next(each for each in relation.head[0] if each.strip() == heading)
    amount = Expressions(relation, None, place).amount(own)
    ((total,),) = relation.batches(relation.select(sa.func.sum(amount)))
    return float(total[0].as_py() or 0)


def _numbers(expressions: Expressions, layout: Layout, request: Request) -> dict[str, Expression]:
    """Return the SQL for each amount, and for each control that holds numbers, by its name in the config."""
    headings = layout.sheet.head[0]

    def column(name: str, at: int) -> str | Formula:
        """Return the column under the database's own spelling of its headings."""
        if name not in layout.formulas:
            return headings[at]
        formula, places = layout.formulas[name]
        return formula.with_headings([headings[place] for place in places])

    controls = {
        name: at
        for name, at in layout.controls.items()
        if name in layout.formulas or expressions.holds_numbers(headings[at])
    }
    with_tax = request.source.refunds == "with_tax"
    numbers = {name: expressions.amount(column(name, at), with_tax) for name, at in (layout.amounts | controls).items()}
    for name, spend in request.metrics.items():
        if name in numbers and spend and numbers.keys() >= set(spend):
            spent_nothing = sa.and_(*(numbers[each] == 0 for each in spend))
            numbers[name] = sa.func.coalesce(numbers[name], sa.case((spent_nothing, 0.0)))
    return numbers


def _columns_added_up(layout: Layout, name: str) -> list[int]:
    if name not in layout.formulas:
        return [(layout.amounts | layout.controls)[name]]
    formula, places = layout.formulas[name]
    return [] if formula.count else places


def _keys(
    expressions: Expressions, layout: Layout, request: Request, numbers: dict[str, Expression]
) -> dict[str, Expression]:
    """Return the SQL for each column that rows are summed by, under its position in the relation."""
    headings = layout.sheet.head[0]
    days = [layout.date if len(layout.date_parts) == 1 else None, layout.until]
    categories = [at for name, at in layout.controls.items() if name not in numbers]
    names = [layout.group, layout.region, layout.pivot, layout.campaign, *layout.currencies.values(), *layout.statuses]
    keys = {
        f"key:{at}": expressions.day(headings[at]) if at in days else expressions.name(headings[at])
        for at in (*layout.date_parts, layout.until, *names, *categories)
        if at is not None
    }
    # A national amount is divided by the number of its copies, and a row that holds zero is no copy.
    national = [name for name in numbers if fold(name) in map(fold, request.source.national)]
    return keys | {f"key:has {name}": sa.case((numbers[name] != 0, "yes"), else_="") for name in national}


def _statement(
    relation: Relation,
    keys: dict[str, Expression],
    of_any_row: set[str],
    numbers: dict[str, Expression],
    compared: list[str],
    unreadable: list[Expression],
) -> Statement:
    """Return the query for the keys, the count of rows, each number's sum and count, and each unreadable text.

    Before those texts, it says for each of the `compared` numbers whether its rows differ.
    It has three levels, because some databases cannot group by an expression that has bound values in it.
    """
    rows = relation.select(*numbered([*keys.values(), *numbers.values(), *unreadable])).subquery("each_row")
    is_ours = rows.c[0] != Fate.FILTERED.value
    cells = list(rows.c)
    hidden = [at for at, key in enumerate(keys) if key not in of_any_row]
    hidden += range(len(keys) + len(numbers), len(cells))
    shown = [sa.case((is_ours, cell)) if at in hidden else cell for at, cell in enumerate(cells)]
    cells = list(sa.select(*numbered(shown)).subquery("shown").c)
    grouped, added, texts = cells[: len(keys)], cells[len(keys) :][: len(numbers)], cells[len(keys) + len(numbers) :]
    figures = (total(cell) for cell in added for total in (sa.func.sum, sa.func.count))
    by_name = dict(zip(numbers, added, strict=True))
    varies = (sa.case((sa.func.min(by_name[name]) < sa.func.max(by_name[name]), 1), else_=0) for name in compared)
    fate, *names = grouped
    is_fixed = isinstance(keys["fate"], sa.BindParameter)  # as it is without filters; SQLite would still sort by it
    totals = [sa.func.count(), *figures, *varies, *map(sa.func.max, texts)]
    return sa.select(sa.func.max(fate) if is_fixed else fate, *names, *totals).group_by(*names if is_fixed else grouped)


def _fetched(relation: Relation, statement: Statement, names: list[str], sheet: Sheet) -> pa.Table:
    batches, count = [], 0
    for columns in relation.batches(statement):
        batches.append(pa.record_batch(list(map(_typed, names, columns)), names))
        count += len(columns[0])
        if count > MOST_TALLIES:
            raise sheet.refuse("file_too_large.tallies", most=MOST_TALLIES)
    if not count:
        raise sheet.refuse("database_empty")
    return pa.Table.from_batches(batches).unify_dictionaries()


def _typed(name: str, column: pa.Array) -> pa.Array:
    kind = name.partition(":")[0]
    if kind in ("key", "unreadable"):
        return as_text(column).fill_null("").dictionary_encode()
    if kind != "sum":
        return column.cast(pa.int8() if kind in ("fate", "varies") else pa.int32())
    sums = column.cast(pa.float64()).fill_null(0).to_numpy()
    whole_digits = np.ceil(np.log10(np.clip(np.abs(np.nan_to_num(sums)), 1, 1e100)))
    steps = 10 ** np.minimum(DIGITS - whole_digits, MOST_DECIMALS)
    return pa.array(np.round(sums * steps) / steps + 0.0)  # adding zero turns -0.0 into 0.0


def _refuse_unreadable(table: pa.Table, checked: list[str], layout: Layout) -> None:
    """Stop for text among the numbers, and for a sum that is infinite or NaN."""
    for heading in checked:
        if text := max(table[f"unreadable:{heading}"].unique().to_pylist()):
            raise DataError(Problem("database_not_a_number", replace(layout.sheet.file, column=heading), text=text))
    is_ours = table["fate"].to_numpy() != Fate.FILTERED
    for name, at in (layout.amounts | layout.controls).items():
        sums = table[f"sum:{name}"].to_numpy()[is_ours] if f"sum:{name}" in table.column_names else np.zeros(0)
        if len(broken := sums[~np.isfinite(sums)]):
            place = replace(layout.sheet.file, column=layout.headings[at])
            raise DataError(Problem("database_not_a_number", place, text=broken[0]))

"""This module turns `where` and `unless` into SQL. Names match as they do in a file, and reach SQL as bound values."""

from dataclasses import dataclass, field

import sqlalchemy as sa

from reportgen.config.names import fold
from reportgen.ingest.database.expressions import Expressions
from reportgen.ingest.database.relation import HEAD_ROWS, Expression, Relation
from reportgen.ingest.exports.layout import Layout
from reportgen.ingest.exports.row_keys import MOST_SUGGESTIONS, fate_of, matching
from reportgen.ingest.exports.statements import says_refund
from reportgen.problems import DataError, Problem
from reportgen.schema.ledger import Fate

MOST_LISTED = 10_000  # databases limit the values that one statement may bind


@dataclass
class FilterMatches:
    """This class holds the values that the filters saw and matched, as FileRows does, so that a typo can be found."""

    values: dict[str, set[str]] = field(default_factory=dict)
    matched: set[tuple[str, str]] = field(default_factory=set)


def fate_of_rows(relation: Relation, expressions: Expressions, layout: Layout) -> tuple[Expression, FilterMatches]:
    """Return the SQL for each row's Fate, and the values that the filters saw. Each filtered column costs a query."""
    matches = FilterMatches()
    removed, blank = [], []
    for at in dict.fromkeys((*layout.where, *layout.unless)):
        cell = sa.func.coalesce(expressions.name(layout.sheet.head[0][at]), "")
        cells = _cells_by_fate(relation, cell, layout, at, matches)
        if len(cells[Fate.FILTERED]) <= MOST_LISTED:
            removed += [cell.in_(cells[Fate.FILTERED])] if cells[Fate.FILTERED] else []
        elif len(cells[Fate.COUNTED]) <= MOST_LISTED:
            removed.append(cell.not_in([*cells[Fate.COUNTED], *cells[Fate.BLANK_FILTER]]))
        else:
            heading = layout.headings[at]
            raise DataError(Problem("database_filter_too_wide", layout.sheet.file, heading=heading, most=MOST_LISTED))
        blank += [cell.in_(cells[Fate.BLANK_FILTER])] if cells[Fate.BLANK_FILTER] else []
    rules = [*((each, Fate.FILTERED.value) for each in removed), *((each, Fate.BLANK_FILTER.value) for each in blank)]
    return sa.case(*rules, else_=Fate.COUNTED.value) if rules else sa.literal(Fate.COUNTED.value), matches


def _cells_by_fate(
    relation: Relation, cell: Expression, layout: Layout, at: int, matches: FilterMatches
) -> dict[Fate, list[str]]:
    """Return a column's distinct cells by their fate. A list stops growing once it is too long to be bound."""
    heading = fold(layout.headings[at])
    wanted, unwanted = layout.where.get(at, ()), layout.unless.get(at, ())
    seen = matches.values.setdefault(heading, set())
    cells: dict[Fate, list[str]] = {Fate.COUNTED: [], Fate.FILTERED: [], Fate.BLANK_FILTER: []}
    for (batch,) in relation.batches(relation.select(cell).distinct()):
        for text in batch.to_pylist():
            alike = cells[fate_of(text, wanted, unwanted)]
            alike += [text] if len(alike) <= MOST_LISTED else []
            matches.matched.update((heading, pattern) for pattern in matching(text, wanted) + matching(text, unwanted))
            if len(seen) < MOST_SUGGESTIONS:
                seen.add(text.strip())
    return cells


def unexplained_rows(relation: Relation, layout: Layout, is_opposite: Expression) -> Expression | None:
    """Return the SQL for a statement's rows with the opposite sign that no cell calls a refund. None means no row."""
    rows = relation.first_rows(HEAD_ROWS, is_opposite)[1]
    if not rows:
        return None
    conditions = [is_opposite]
    for at, heading in enumerate(layout.sheet.head[0]):
        is_text = any(isinstance(row[at], str) for row in rows) and layout.sheet.head[0].count(heading) == 1
        if is_text and at not in (*layout.number_columns, *layout.date_parts):
            cell = sa.func.coalesce(sa.cast(relation.column(heading), sa.String), "")
            batches = relation.batches(relation.select(cell).where(is_opposite).distinct())
            refunds = [text for (batch,) in batches for text in batch.to_pylist() if says_refund(text)]
            if len(refunds) > MOST_LISTED:  # so many refunds are those of a list of sales, and not of a statement
                return None
            conditions += [cell.not_in(refunds)] if refunds else []
    return sa.and_(*conditions)

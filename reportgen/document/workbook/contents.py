"""Which sheets the workbook has, in their order."""

from collections.abc import Iterator

from reportgen.document.workbook import decision, evidence
from reportgen.document.workbook.cells import Worksheet
from reportgen.document.workbook.layout import BookLayout
from reportgen.schema.brief import Brief


def make_sheets(brief: Brief) -> Iterator[Worksheet]:
    book = BookLayout(brief)
    yield decision.inputs_sheet(book)
    yield decision.profit_sheet(book)
    yield decision.plan_sheet(book)
    if brief.figures.plan.calendar:
        yield decision.calendar_sheet(book)
    if brief.detail.dates:
        yield evidence.quarters_sheet(book)
        yield evidence.contributions_sheet(book)
    yield evidence.lines_sheet(book)
    yield evidence.table_sheet(book)
    if brief.detail.days:
        yield evidence.days_sheet(book)
    yield evidence.model_sheet(book)
    if brief.detail.refit:
        yield evidence.fit_sheet(book, brief.detail.refit)
    yield decision.curves_sheet(book)

"""This module lists the workbook's sheets in their order."""

from collections.abc import Iterator

from reportgen.document.workbook import budget, decision, evidence, regions, scorecard
from reportgen.document.workbook.cells import Worksheet
from reportgen.document.workbook.layout import BookLayout


def make_sheets(book: BookLayout) -> Iterator[Worksheet]:
    """Yield the sheets. A progress report asks for no budget, so its workbook has no plan."""
    yield decision.inputs_sheet(book)
    yield from _results(book)
    if not book.figures.pacing:
        yield from _plan(book)
    yield from _evidence(book)
    if not book.figures.pacing:
        yield decision.curves_sheet(book)


def _results(book: BookLayout) -> Iterator[Worksheet]:
    figures = book.figures
    if figures.pacing:
        yield budget.pacing_sheet(book, figures.pacing)
    if figures.scorecard:
        yield scorecard.totals_sheet(book, figures.scorecard)
        yield scorecard.scorecard_sheet(book, figures.scorecard)
    if figures.campaigns:
        yield scorecard.campaigns_sheet(book)
    if figures.budget:
        yield budget.budget_sheet(book, figures.budget)
    yield decision.profit_sheet(book)
    if figures.regions:
        yield regions.regions_sheet(book)


def _plan(book: BookLayout) -> Iterator[Worksheet]:
    if book.figures.request:
        yield budget.request_sheet(book, book.figures.request)
    yield decision.plan_sheet(book)
    if book.figures.plan.calendar:
        yield decision.calendar_sheet(book)


def _evidence(book: BookLayout) -> Iterator[Worksheet]:
    if book.detail.dates:
        yield evidence.quarters_sheet(book)
        yield evidence.contributions_sheet(book)
    yield evidence.lines_sheet(book)
    yield evidence.table_sheet(book)
    if book.detail.days:
        yield evidence.days_sheet(book)
    yield evidence.model_sheet(book)
    if book.detail.refit:
        yield evidence.fit_sheet(book, book.detail.refit)

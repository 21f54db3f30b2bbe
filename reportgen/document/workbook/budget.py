"""This module builds the sheets that set the budget against actual spend, the request and the pace so far."""

from reportgen.document.workbook.cells import CellFormula, SheetCell, Worksheet, letter, relative_change
from reportgen.document.workbook.layout import BookLayout
from reportgen.document.workbook.number_formats import CENTS, CHANGE, TEXT
from reportgen.schema.budget import BudgetAgainstActual, BudgetRequest, Pacing, RequestLine, SpendPace, Variance

REQUEST_COMPARISONS = ("last_period", "year_before", "approved")


def budget_sheet(book: BookLayout, budget: BudgetAgainstActual) -> Worksheet:
    sheet = book.sheet("budget")
    sheet.add_columns(line=TEXT, approved=CENTS, actual=CENTS, variance=CENTS, share=CHANGE)
    for label, variance in budget.channels.items():
        sheet.add([label, *_variance(variance, sheet.next_row, book.spent(label))])
    if budget.spend:
        actual = book.spend(tuple(label for label in book.labels if label not in budget.unbudgeted))
        sheet.add([sheet.words("spend"), *_variance(budget.spend, sheet.next_row, actual)], "total")
    for label, spend in budget.unbudgeted.items():
        sheet.add([sheet.words("unbudgeted", channel=label), None, CellFormula(f"={book.spent(label)}", spend)])
    if budget.outcome:
        sheet.add([sheet.words("outcome"), *_variance(budget.outcome, sheet.next_row, book.outcome())], "total")
    return sheet


def _variance(variance: Variance, row: int, actual: str) -> list[SheetCell]:
    difference = None if variance.variance is None else CellFormula(f"=C{row}-B{row}", variance.variance)
    share = relative_change(f"C{row}", f"B{row}", variance.variance_share)
    return [variance.approved, CellFormula(f"={actual}", variance.actual), difference, share]


def request_sheet(book: BookLayout, request: BudgetRequest) -> Worksheet:
    sheet = book.sheet("request")
    sheet.add_columns(channel=TEXT, requested=CENTS)
    lines = (request.total, *request.channels.values())
    compared = [key for key in REQUEST_COMPARISONS if any(getattr(line, key) for line in lines)]
    for key in compared:
        sheet.add_columns(**{key: CENTS, f"{key}_change": CENTS})
    for label, line in request.channels.items():
        requested = CellFormula(f"={book.proposed(label)}", line.amount)
        sheet.add([label, requested, *_against(line, compared, sheet.next_row)])
    for name, amount in book.figures.plan.set_aside.items():
        sheet.add([sheet.words("set_aside", name=name), amount])
    total = CellFormula(f"=SUM({sheet.above(1)})", request.total.amount)
    sheet.add([sheet.words("total"), total, *_against(request.total, compared, sheet.next_row)], "total")
    return sheet


def _against(line: RequestLine, compared: list[str], row: int) -> list[SheetCell]:
    cells: list[SheetCell] = []
    for key in compared:
        other = getattr(line, key)
        change = f"=B{row}-{letter(2 + len(cells))}{row}"
        cells += [other.amount, CellFormula(change, other.change)] if other else [None, None]
    return cells


def pacing_sheet(book: BookLayout, pacing: Pacing) -> Worksheet:
    sheet = book.sheet("pacing", through=book.context.fmt.day(pacing.through), days_left=pacing.days_left)
    sheet.add_columns(channel=TEXT, spent=CENTS, planned=CENTS, variance=CENTS, whole=CENTS, left=CENTS, weekly=CENTS)
    for label, pace in pacing.channels.items():
        sheet.add([label, CellFormula(f"={book.spent(label)}", pace.spent), *_pace(pace, sheet.next_row)])
    sheet.add([sheet.words("total"), pacing.total.spent, *_pace(pacing.total, sheet.next_row)], "total")
    sheet.add([])
    outcome = pacing.outcome
    sheet.add([sheet.words("so_far"), CellFormula(f"={book.outcome()}", outcome.so_far)], "lead")
    low, high = outcome.interval
    for key, amount in {"expected": outcome.expected, "low": low, "high": high, "target": outcome.target}.items():
        if amount is not None:
            sheet.add([sheet.words(key), amount])
    return sheet


def _pace(pace: SpendPace, row: int) -> list[SheetCell]:
    if pace.whole is None:
        return []
    variance, left = CellFormula(f"=B{row}-C{row}", pace.variance), CellFormula(f"=E{row}-B{row}", pace.left)
    return [pace.planned, variance, pace.whole, left, pace.left_per_week]

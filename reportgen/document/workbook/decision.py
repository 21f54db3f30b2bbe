"""This module builds the sheets for the decision: its inputs, profit, the plan, its calendar and its curves."""

from itertools import zip_longest

import numpy as np

from reportgen.document.workbook.cells import FIRST_ROW, CellFormula, InputCell, SheetCell, Worksheet, letter, on
from reportgen.document.workbook.layout import BookLayout
from reportgen.document.workbook.number_formats import CENTS, DAY, FINE, SHARE, TEXT
from reportgen.schema.groups import channel_groups, group_name


def inputs_sheet(book: BookLayout) -> Worksheet:
    about = book.figures.about
    sheet = book.sheet("inputs")
    if about.currency:
        sheet.note += " " + sheet.words("currency", currency=about.currency)
    sheet.add_columns(input=TEXT, value=CENTS)
    sheet.named_cells["Margin"] = f"{on('inputs')}$B${FIRST_ROW}"
    sheet.add([sheet.words("margin"), InputCell(about.margin, SHARE if about.unit == "money" else CENTS)])
    if not book.figures.pacing:
        for label, move in book.figures.plan.channels.items():
            sheet.add([sheet.words("proposed", channel=label), InputCell(move.proposed, CENTS)])
    return sheet


def profit_sheet(book: BookLayout) -> Worksheet:
    period = book.figures.period
    amount = book.outcome_format
    sheet = book.sheet("profit")
    sheet.add_columns(channel=TEXT, spend=CENTS, incremental=amount, rate=FINE, break_even=FINE)
    sheet.add_columns(profit=amount, evidence=TEXT)
    for group in channel_groups(book.figures):
        sheet.add(_profit_row(book, sheet, group))
    row = sheet.next_row
    sums = (
        CellFormula(f"=SUM({sheet.above(1)})", period.spend),
        CellFormula(f"=SUM({sheet.above(2)})", period.incremental),
    )
    sheet.add([sheet.words("total"), *sums, None, None, _profit(book, row, period.profit, period.spend)], "total")
    sheet.add([sheet.words("base"), None, CellFormula(f"={book.in_period('model', 1)}", period.base)])
    sheet.add([sheet.words("unexplained"), None, CellFormula(f"=C{row + 3}-C{row + 1}-C{row}", period.unexplained)])
    sheet.add([sheet.words("actual"), None, CellFormula(f"={book.outcome()}", period.outcome)], "total")
    return sheet


def _profit_row(book: BookLayout, sheet: Worksheet, group: tuple[str, ...]) -> list[SheetCell]:
    channel = book.figures.channels[group[0]]
    figures = next((each for each in book.figures.combined if each.channels == group), channel)
    row = sheet.next_row
    estimates: list[SheetCell] = [None, None, None]
    if group in book.groups:
        cap = f"*{book.detail.cap!r}" if book.detail.cap < 1 else ""  # marketing cannot buy more than was sold
        estimates = [
            CellFormula(f"={book.incremental(group)}{cap}", figures.incremental),
            CellFormula(f'=IF(B{row}>0,C{row}/B{row},"")', figures.return_),
            CellFormula(f'=IF(MIN(B{row}:C{row})>0,B{row}/C{row},"")', figures.break_even_margin),
        ]
    evidence = sheet.words(figures.evidence or "none")
    if channel.tested:
        evidence = sheet.words("tested", evidence=evidence)
    spend = CellFormula(f"={book.spend(group)}", figures.spend)
    return [group_name(group), spend, *estimates, _profit(book, row, figures.profit, figures.spend), evidence]


def _profit(book: BookLayout, row: int, profit: float | None, spend: float) -> CellFormula:
    """Return a row's profit cell. Where no return could be estimated, the formula counts only the cost."""
    result = -spend if profit is None else profit
    return CellFormula(f'=IF(Margin="","",Margin*C{row}-B{row})', result if book.figures.about.margin else None)


def plan_sheet(book: BookLayout) -> Worksheet:
    plan = book.figures.plan
    sheet = book.sheet("plan")
    sheet.add_columns(channel=TEXT, usual=CENTS, proposed=CENTS, change=CENTS)
    sheet.add_columns(gain=book.outcome_format, profit=book.outcome_format, spent=CENTS)
    for label, move in plan.channels.items():
        row = sheet.next_row
        usual = move.usual or 0.0
        gain = "=0"
        if label in book.detail.curves:
            gain = f"={book.on_curve(label, f'C{row}')}-{book.on_curve(label, f'B{row}')}"
        proposed = CellFormula(f"={book.proposed(label)}", move.proposed)
        change = CellFormula(f"=C{row}-B{row}", move.proposed - usual)
        profit = _profit_gain(row, book.detail.profit_gains.get(label))
        spent = CellFormula(f"={book.spent(label)}", move.current)
        sheet.add([label, usual, proposed, change, CellFormula(gain, move.gain), profit, spent])
    for name, amount in plan.set_aside.items():
        row = sheet.next_row
        profit = _profit_gain(row, -amount if book.figures.about.margin else None)
        sheet.add(
            [sheet.words("set_aside", name=name), 0.0, amount, CellFormula(f"=C{row}-B{row}", amount), 0.0, profit]
        )
    usual = plan.usual or 0.0
    placed = plan.total - plan.unspent
    totals = (usual, placed, placed - usual, plan.gain, plan.profit_gain, book.figures.period.spend)
    sums = [f'=IF(COUNT({cells})=0,"",SUM({cells}))' for cells in map(sheet.above, range(1, len(sheet.columns)))]
    sheet.add([sheet.words("total"), *map(CellFormula, sums, totals)], "total")
    return sheet


def _profit_gain(row: int, result: float | None) -> CellFormula:
    return CellFormula(f'=IF(Margin="","",Margin*E{row}-D{row})', result)


def calendar_sheet(book: BookLayout) -> Worksheet:
    plan = book.figures.plan
    sheet = book.sheet("calendar", planned=book.context.planned_name)
    sheet.add_columns(start=DAY)
    sheet.columns += [(label, CENTS) for label in (*book.labels, sheet.words("all"))]
    for slots in zip(*plan.calendar.values(), strict=True):
        cells = []
        for slot, (label, move) in zip(slots, plan.channels.items(), strict=True):
            share = slot.amount / move.proposed if move.proposed else 1 / len(plan.calendar[label])
            cells.append(CellFormula(f"={book.proposed(label)}*{share!r}", slot.amount))
        across = f"=SUM(B{sheet.next_row}:{letter(len(slots))}{sheet.next_row})"
        sheet.add([slots[0].start, *cells, CellFormula(across, sum(slot.amount for slot in slots))])
    totals = [move.proposed for move in plan.channels.values()]
    sums = [f"=SUM({sheet.above(column)})" for column in range(1, len(sheet.columns))]
    sheet.add([sheet.words("total"), *map(CellFormula, sums, [*totals, sum(totals)])], "total")
    for quarter in plan.quarters:
        amounts = quarter.amounts.values()
        sheet.add([sheet.words("quarter", quarter=quarter.label), *amounts, sum(amounts)])
    return sheet


def curves_sheet(book: BookLayout) -> Worksheet:
    sheet = book.sheet("curves")
    columns = []
    for label, curve in book.detail.curves.items():
        formats = {"spend": CENTS, "outcome": book.outcome_format, "slope": FINE}
        sheet.columns += [(sheet.words(part, channel=label), code) for part, code in formats.items()]
        slopes = np.diff(curve.outcome) / np.diff(curve.amounts)
        columns += [curve.amounts.tolist(), curve.outcome.tolist(), [*slopes.tolist(), 0]]
    for cells in zip_longest(*columns):
        sheet.add(cells)
    return sheet

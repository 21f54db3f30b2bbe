"""This module builds the sheet of the figures and the plan by region and channel."""

from reportgen.document.index import natural_order
from reportgen.document.workbook.cells import CellFormula, SheetCell, Worksheet
from reportgen.document.workbook.layout import BookLayout
from reportgen.document.workbook.number_formats import CENTS, TEXT
from reportgen.schema.regions import RegionalMove, RegionChannel


def regions_sheet(book: BookLayout) -> Worksheet:
    """Return a row for each region's totals, followed by one for each of its channels."""
    figures = book.figures
    amount = book.outcome_format
    sheet = book.sheet("regions")
    sheet.note += " " + sheet.words("pooled" if figures.model.pooled else "unpooled")
    sheet.add_columns(region=TEXT, channel=TEXT, outcome=amount, spend=CENTS, incremental=amount, low=amount)
    sheet.add_columns(high=amount, usual=CENTS, proposed=CENTS, change=CENTS, moved=CENTS)
    for name in sorted(figures.regions, key=natural_order):
        region = figures.regions[name]
        spends = f"D{sheet.next_row + 1}:D{sheet.next_row + len(region.channels)}"
        sheet.add([name, sheet.words("total"), region.outcome, CellFormula(f"=SUM({spends})", region.spend)], "total")
        moves = figures.plan.regions.get(name, {})
        for label, channel in region.channels.items():
            estimates = _estimates(channel, is_clear=figures.channels[label].evidence == "clear")
            sheet.add([name, label, None, channel.spend, *estimates, *_move(moves.get(label), sheet.next_row)])
    return sheet


def _estimates(channel: RegionChannel, is_clear: bool) -> list[SheetCell]:
    return [channel.incremental if is_clear else None, *(channel.incremental_interval or (None, None))]


def _move(move: RegionalMove | None, row: int) -> list[SheetCell]:
    if not move:
        return []
    return [move.usual, move.proposed, CellFormula(f"=I{row}-H{row}", move.proposed - move.usual), move.moved]

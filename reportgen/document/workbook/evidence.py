"""This module builds the sheets of evidence: the rows, the lines, the model's columns and the fit with no prior."""

from dataclasses import replace
from itertools import zip_longest

import numpy as np

from reportgen.arrays import Array
from reportgen.document.workbook.cells import FIRST_ROW, CellFormula, SheetCell, Worksheet, letter, on, span
from reportgen.document.workbook.layout import BookLayout
from reportgen.document.workbook.number_formats import CENTS, FINE, TEXT
from reportgen.schema.brief import Detail, Refit
from reportgen.wording import say

FIT_RESULTS = ("coefficient", "margin", "rate", "low", "high")  # the rows above the Fit sheet's data


def _decomposition(detail: Detail) -> Array:
    """Return an array of row by part: base, each group's contribution, the unexplained rest and the outcome."""
    parts = np.array([detail.base, *detail.contributions.values()])
    return np.vstack([parts, detail.outcome - parts.sum(axis=0), detail.outcome]).T


def _decomposition_columns(book: BookLayout) -> list[tuple[str, str]]:
    base, unexplained, actual = (say(f"workbook.profit.{key}") for key in ("base", "unexplained", "actual"))
    return [(name, book.outcome_format) for name in (base, *book.group_names, unexplained, actual)]


def quarters_sheet(book: BookLayout) -> Worksheet:
    sheet = book.sheet("quarters")
    sheet.columns = [(sheet.words("quarter"), TEXT), *_decomposition_columns(book)]
    parts = _decomposition(book.detail)[book.rows]
    quarters = np.array(book.detail.period_names)[book.rows]
    keys, *columns = (span("contributions", 1 + at, len(book.rows)) for at in range(len(sheet.columns)))
    for name in dict.fromkeys(quarters.tolist()):
        sums = [f"=SUMIF({keys},A{sheet.next_row},{column})" for column in columns]
        sheet.add([name, *map(CellFormula, sums, parts[quarters == name].sum(axis=0).tolist())])
    return sheet


def contributions_sheet(book: BookLayout) -> Worksheet:
    sheet = book.sheet("contributions")
    sheet.columns = [book.key_column, (sheet.words("quarter"), TEXT), *_decomposition_columns(book)]
    model, table = on("model"), on("table")
    columns = [letter(book.model_column(group)) for group in book.groups]
    for at, parts in zip(book.rows, _decomposition(book.detail)[book.rows].tolist(), strict=True):
        row = sheet.next_row
        formulas = [
            f"={model}B{row + 1}",
            *(f"={model}{column}${FIRST_ROW}*{model}{column}{row + 1}" for column in columns),
            f"={letter(len(columns) + 4)}{row}-SUM(C{row}:{letter(len(columns) + 2)}{row})",
            f"={table}{letter(book.table_column('outcome'))}{row}",
        ]
        sheet.add([book.key_of(at), book.detail.period_names[at], *map(CellFormula, formulas, parts)])
    return sheet


def lines_sheet(book: BookLayout) -> Worksheet:
    sheet = book.sheet("lines")
    sheet.add_columns(channel=TEXT, intercept=CENTS, slope=FINE, r2="0.0000", mse=CENTS)
    fitted = "in_fit" if "in_fit" in book.leading_columns else "outcome"
    outcome = span("table", book.table_column(fitted), len(book.rows))
    for label, line in book.figures.alone.items():
        if line:
            pair = f"({outcome},{span('table', book.spend_column(label), len(book.rows))})"
            formulas = f"=INTERCEPT{pair}", f"=SLOPE{pair}", f"=RSQ{pair}", f"=(1-D{sheet.next_row})*VARP({outcome})"
            sheet.add([label, *map(CellFormula, formulas, (line.intercept, line.slope, line.r2, line.mse))])
    return sheet


def table_sheet(book: BookLayout) -> Worksheet:
    detail = book.detail
    sheet = book.sheet("table", outcome=book.figures.about.outcome)
    sheet.columns = [book.key_column]
    sheet.add_columns(**{key: "0%" if key == "share" else CENTS for key in book.leading_columns})
    sheet.columns += [(label, CENTS) for label in book.labels]
    sheet.columns += [(name, "General") for name in (*detail.controls, *detail.organic)]
    others = (*detail.spend.values(), *detail.controls.values(), *detail.organic.values())
    columns = [*book.leading_columns.values(), *(column[book.rows] for column in others)]
    for at, *cells in zip(book.rows, *(column.tolist() for column in columns), strict=True):
        sheet.add([book.key_of(at), *cells])
    return sheet


def days_sheet(book: BookLayout) -> Worksheet:
    sheet = book.sheet("days")
    sheet.columns = [book.key_column, *((name, CENTS) for name in (book.figures.about.outcome, *book.labels))]
    for day, amounts in book.detail.days.items():
        sheet.add([day, *amounts])
    return sheet


def model_sheet(book: BookLayout) -> Worksheet:
    detail = book.detail
    sheet = book.sheet("model")
    sheet.columns = [book.key_column, (sheet.words("base"), book.outcome_format)]
    sheet.columns += [(name, FINE) for name in (*detail.column_names, *book.group_names)]
    sheet.add([sheet.words("coefficient"), None, *detail.coefficients.tolist()], "last_lead")
    if book.is_condensed:
        sheet.note += " " + sheet.words("condensed")
        sums = detail.shares @ np.c_[detail.base, detail.columns][detail.reported]
        sheet.add([sheet.words("all_rows"), *sums.tolist()])
        return sheet
    last = letter(1 + len(detail.column_names))
    for at in book.rows:
        base = float(detail.base[at])
        formula = f"=SUMPRODUCT(C${FIRST_ROW}:{last}${FIRST_ROW},C{sheet.next_row}:{last}{sheet.next_row})"
        sheet.add([book.key_of(at), CellFormula(formula, base) if detail.dates else base, *detail.columns[at].tolist()])
    return sheet


def fit_sheet(book: BookLayout, refit: Refit) -> Worksheet:
    sheet = book.sheet("fit")
    sheet.add_columns(title=TEXT, outcome=CENTS)
    sheet.columns += [(name, FINE) for name in book.group_names]
    if book.is_condensed:
        sheet.note += " " + sheet.words("condensed")
        # The R of a QR factorisation has the rows' own sums of squares and products, and so gives the same fit.
        refit = replace(refit, rows=refit.rows[:0], values=np.asarray(np.linalg.qr(refit.values, mode="r")))
    results = [_fit_results(book, refit, at) for at in range(len(book.groups))]
    for key, *cells in zip(FIT_RESULTS, *results, strict=True):
        sheet.add([sheet.words(key), None, *cells], "last_lead" if key == FIT_RESULTS[-1] else "lead")
    # After the dated rows, a pooled model has a few that sum up its comparison between regions.
    names = (str(book.key_of(at)) for at in refit.rows.tolist())
    other_rows = sheet.words("summary" if book.is_condensed else "between_regions")
    for name, values in zip_longest(names, refit.values.tolist(), fillvalue=other_rows):
        sheet.add([name, *values])
    return sheet


def _fit_results(book: BookLayout, refit: Refit, at: int) -> list[SheetCell]:
    """Return the cells of FIT_RESULTS for the group at this position. LINEST lists its coefficients in reverse."""
    group = book.groups[at]
    count, rows = len(book.groups), len(refit.values)
    top = FIRST_ROW + len(FIT_RESULTS)
    fit = f"LINEST(B{top}:B{top + rows - 1},C{top}:{letter(count + 1)}{top + rows - 1},FALSE,TRUE)"
    # LINEST cannot know that the baseline has used up some degrees of freedom, so its standard error is widened.
    widening = f"TINV({refit.miss_rate!r},{refit.degrees_of_freedom})*SQRT({rows - count}/{refit.degrees_of_freedom})"
    cells: list[SheetCell] = [
        CellFormula(f"=INDEX({fit},1,{count - at})", refit.coefficients[at]),
        CellFormula(f"=INDEX({fit},2,{count - at})*{widening}", refit.margins[at]),
    ]
    coefficient, margin = (f"{letter(2 + at)}{FIRST_ROW + row}" for row in range(2))
    media, spend = book.in_period("model", book.model_column(group)), book.spend(group)
    spent = sum(book.figures.channels[label].spend for label in group)
    for sign in (0, -1, 1):
        incremental = (refit.coefficients[at] + sign * refit.margins[at]) * refit.to_period[at]
        formula = f'=IF({spend}>0,({coefficient}+({sign})*{margin})*{media}/({spend}),"")'
        cells.append(CellFormula(formula, incremental / spent if spent > 0 else None))
    return cells

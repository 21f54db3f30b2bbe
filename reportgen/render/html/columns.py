"""This module works out what the cells of a table's column share, so that a template does not do so for each cell."""

from itertools import groupby

from markupsafe import Markup

from reportgen.document.blocks import Field, Table
from reportgen.render.column_widths import column_shares

UNSTYLED = ("", "figures", "measured")  # a cell with no class is set as a measured figure


def columns_of(table: Table, for_pdf: bool) -> list[tuple[Markup, float]]:
    """Return the HTML attributes of each column's cells, with the column's share of the table's width."""
    return list(zip((_attributes(field, for_pdf) for field in table.fields), column_shares(table), strict=True))


def _attributes(field: Field, for_pdf: bool) -> Markup:
    classes = " ".join(name for name in (field.holds, field.basis) if name not in UNSTYLED)
    attributes = {"class": classes, "data-title": "" if for_pdf else field.title}
    return Markup().join(Markup(' {}="{}"').format(name, value) for name, value in attributes.items() if value)


def column_runs(table: Table) -> list[tuple[float, int]]:
    """Return the width in percent, and the number of columns, of each run of columns that are equally wide."""
    percents = (round(100 * share, 1) for share in column_shares(table))
    return [(percent, len(list(run))) for percent, run in groupby(percents)]

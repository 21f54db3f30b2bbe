"""This module turns a database's summed rows into tallies. None of the guesses that a spreadsheet needs apply."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Array
from reportgen.config.names import fold
from reportgen.ingest.database.summed_rows import OPPOSITE, SummedRows, TableSheet
from reportgen.ingest.exports.file_dates import with_dates
from reportgen.ingest.exports.files import FileRows, unnamed_rows
from reportgen.ingest.exports.layout import Layout, Request, find_layout
from reportgen.ingest.exports.row_keys import Fault, RowKeys
from reportgen.ingest.exports.tallies import NO_LINE, PIVOT_VALUES, Tallies
from reportgen.ingest.exports.total_words import IS_TOTAL
from reportgen.ingest.exports.totals import Sorted
from reportgen.ingest.readers.sheet import RowBlock
from reportgen.problems import Change, Choice, DataError
from reportgen.schema.ledger import Fate
from reportgen.wording import say


def read_summed(summed: SummedRows, request: Request) -> FileRows:
    table = summed.table
    layout = find_layout([TableSheet(summed.name, summed.headings, table)], request, summed.name)
    if any(f"sum:{name}" not in table.column_names for name in layout.amounts):
        raise layout.sheet.refuse("not_summed_rows")
    row_keys = RowKeys(layout, request)
    block = row_keys.with_whole_dates(next(layout.sheet.batches(0, layout.used)))
    categories = {name: at for name, at in layout.controls.items() if f"sum:{name}" not in table.column_names}
    keys, faults = row_keys.of(block, table["fate"].to_numpy(), categories)
    keys["fate"] = table["fate"].combine_chunks().dictionary_encode()  # a file's rows are never marked as copies
    if OPPOSITE in table.column_names:
        keys["opposite"] = pc.equal(table[OPPOSITE], "yes").cast(pa.int8()).combine_chunks().dictionary_encode()
    tallies = Tallies(keys, _figures(summed, block.lines)).frame()

    is_faulty = _faulty(tallies, faults, block, layout, request)
    is_copy = tallies["fate"].to_numpy() == Fate.DUPLICATE
    rows = Sorted(tallies[~(is_faulty | is_copy)] if is_faulty.any() or is_copy.any() else tallies)
    for name in layout.amounts:
        rows.amounts[Fate.FILTERED, name] = tallies[f"sum:{name}"][is_faulty & ~is_copy].sum()
        rows.amounts[Fate.DUPLICATE, name] = tallies[f"sum:{name}"][is_copy].sum()
    _sort_totals(rows, request)
    if not len(rows.data):
        raise layout.sheet.refuse("database_empty")
    dated = with_dates(rows.data, layout, request, rows.problems)
    if problems := rows.problems + unnamed_rows(dated, layout):
        raise DataError(*problems)

    filters = [*request.source.where.items(), *request.source.unless.items()]
    every_value = {(fold(heading), value) for heading, values in filters for value in values}
    is_utc = summed.counts_days_in_utc or any(clock.is_counted_in_utc for clock in row_keys.clocks.values())
    return FileRows(
        layout=layout,
        tallies=dated.astype({key: "category" for key in ("name", "doubt") if key in dated}),  # which saves memory
        path=summed.path,
        set_aside=(),
        totals={name: float(tallies[f"sum:{name}"].sum()) for name in layout.amounts},
        taken_out=dict(rows.amounts),
        signs={},
        filter_values={fold(heading): summed.filter_values.get(fold(heading), set()) for heading, _ in filters},
        matched=every_value if summed.matched is None else summed.matched,
        owners={},
        order_numbers=np.empty(0, np.uint64),
        notes=(say("ledger.note.utc", source=layout.sheet.name),) if is_utc else (),
        stated_days=(),
    )


def for_one_pivot(rows: FileRows, request: Request) -> FileRows:
    """Return rows that hold the amounts of several pivots with only those of one. The two share their memory."""
    heading = request.amounts[PIVOT_VALUES]
    kinds = ("sum:", "count:", "blank:", "currency:")
    figures = {column: column.partition(":") for column in rows.tallies.columns if column.startswith(kinds)}
    own = {f"{kind}:{PIVOT_VALUES}": rows.tallies[key] for key, (kind, _, name) in figures.items() if name == heading}
    return replace(
        rows,
        layout=find_layout([rows.layout.sheet], request, rows.name),
        tallies=rows.tallies.drop(columns=list(figures)).assign(**own),
        totals={PIVOT_VALUES: rows.totals[str(heading)]},
        taken_out={(fate, PIVOT_VALUES): amount for (fate, name), amount in rows.taken_out.items() if name == heading},
    )


def _figures(summed: SummedRows, lines: Array) -> dict[str, Array | int]:
    table = summed.table
    rows = table["rows"].to_numpy()
    figures: dict[str, Array | int] = {"rows": rows, "line": lines, "last_line": lines}
    for name in (column.removeprefix("sum:") for column in table.column_names if column.startswith("sum:")):
        sums = table[f"sum:{name}"].to_numpy()
        figures[f"sum:{name}"] = sums if np.isfinite(sums).all() else np.where(np.isfinite(sums), sums, 0)
        figures[f"count:{name}"] = table[f"count:{name}"].to_numpy()
        has_blanks = table[f"count:{name}"].to_numpy() < rows
        figures[f"blank:{name}"] = np.where(has_blanks, lines, NO_LINE) if has_blanks.any() else NO_LINE
    return figures | {name: table[name].to_numpy() for name in table.column_names if name.startswith("varies:")}


def _faulty(
    tallies: pd.DataFrame, faults: dict[Fault, Array], block: RowBlock, layout: Layout, request: Request
) -> Array:
    """Return which tallies have no date or no group. It raises an error if one holds money that would count."""
    has_money = (tallies[[f"sum:{name}" for name in layout.required or layout.amounts]] != 0).any(axis=1)
    counts = (has_money & (tallies["fate"] == Fate.COUNTED)).to_numpy()
    for (at, _), is_faulty in faults.items():
        assert at is not None
        if not len(rows := tallies[is_faulty & counts]):
            continue
        heading, text = layout.headings[at], block.cells(rows.index[0])[at]
        if text:
            raise layout.sheet.refuse("database_not_a_date", heading=heading, text=text)
        unwanted = [*request.source.unless.get(heading, []), "(blank)"]
        leave_out = Choice.of("unearned_rows.leave_out", Change("set", (*request.key, "unless", heading), unwanted))
        amount = float(rows[f"sum:{(layout.required or list(layout.amounts))[0]}"].sum())
        facts = {"heading": heading, "count": int(rows["rows"].sum()), "amount": amount}
        raise layout.sheet.refuse("database_blank_key", choices=[leave_out], **facts)
    return np.logical_or.reduce(list(faults.values()))


def _sort_totals(rows: Sorted, request: Request) -> None:
    """Mark as doubtful the rows whose group, region or campaign is named like a total, or do as `subtotals` says."""
    is_total = np.zeros(len(rows.data), bool)
    for key in {"group", "region", "campaign"} & set(rows.data.columns):
        is_total |= rows.data[key].isin(list(filter(IS_TOTAL.fullmatch, rows.data[key].unique()))).to_numpy()
    if request.source.subtotals == "drop":
        rows.remove_totals(is_total)
    elif not request.source.subtotals and is_total.any():
        rows.data["doubt"] = np.where(is_total, "name", "")

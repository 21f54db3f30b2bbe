"""This module builds the sheets of measured and claimed figures: the totals, the scorecard and the campaigns."""

from collections.abc import Sequence

from reportgen.document.workbook.cells import CellFormula, SheetCell, Worksheet, letter, ratio, relative_change
from reportgen.document.workbook.layout import BookLayout
from reportgen.document.workbook.number_formats import CENTS, CHANGE, SHARE, TEXT, WHOLE
from reportgen.schema.scorecard import Activity, ChannelScore, Movement, Scorecard, TotalActivity, TotalScore

# The Scorecard and Campaigns sheets have these columns from C onwards. Each key names a field of an Activity.
COUNTS = {
    "spend": CENTS,
    "share": SHARE,
    "impressions": WHOLE,
    "clicks": WHOLE,
    "conversions": CENTS,
    "reported": CENTS,
}
RATES = {  # the columns that are divided, and what the result is multiplied by
    "cost_per_thousand": ("spend", "impressions", 1000),
    "cost_per_click": ("spend", "clicks", 1),
    "cost_per_conversion": ("spend", "conversions", 1),
    "reported_return": ("reported", "spend", 1),
}
COLUMN = {key: letter(2 + at) for at, key in enumerate([*COUNTS, *RATES])}


def _earlier(scorecard: Scorecard) -> dict[str, str]:
    """Return the labels of the earlier periods that the data covers, by the field that holds their figures."""
    periods = {"before": scorecard.before, "year_before": scorecard.year_before}
    return {key: period.label for key, period in periods.items() if period}


def totals_sheet(book: BookLayout, scorecard: Scorecard) -> Worksheet:
    sheet = book.sheet("totals")
    sheet.columns = [(sheet.words("figure"), TEXT), (book.figures.period.label, CENTS)]
    columns: list[Sequence[SheetCell]] = [_totals_column(sheet, scorecard.total.now, "B")]
    for key, label in _earlier(scorecard).items():
        column = letter(len(sheet.columns))
        sheet.columns += [(label, CENTS), (sheet.words("change", then=label), CHANGE)]
        shares = _total_changes(getattr(scorecard.total, f"since_{key}"), scorecard)
        changes = [
            relative_change(f"B{row}", f"{column}{row}", each) for row, each in enumerate(shares, sheet.next_row)
        ]
        columns += [_totals_column(sheet, getattr(scorecard.total, key), column), changes]
    names = [sheet.words(key) for key in ("outcome", "spend", "per_spend", "cost")]
    for measure in scorecard.total.now.measures:
        names += [measure, sheet.words("measure_cost", name=measure)]
    for cells in zip(names, *columns, strict=True):
        sheet.add(cells)
    return sheet


def _total_changes(total: Movement, scorecard: Scorecard) -> list[float | None]:
    """Return the relative change for each row of the Totals sheet."""
    figures = [total.outcome, total.spend, total.outcome_per_spend, total.cost_per_outcome]
    for measure in scorecard.total.now.measures:
        figures += [total.measures.get(measure), total.measure_costs.get(measure)]
    return figures


def _totals_column(sheet: Worksheet, total: TotalActivity, column: str) -> list[SheetCell]:
    outcome, spend = f"{column}{sheet.next_row}", f"{column}{sheet.next_row + 1}"
    cells: list[SheetCell] = [total.outcome, total.spend]
    cells += [ratio(outcome, spend, total.outcome_per_spend), ratio(spend, outcome, total.cost_per_outcome)]
    for measure, count in total.measures.items():
        cells += [count, ratio(spend, f"{column}{sheet.next_row + len(cells)}", total.measure_costs.get(measure))]
    return cells


def _add_activity_columns(book: BookLayout, sheet: Worksheet) -> None:
    say = book.context.words("workbook.activity")
    sheet.columns += [(say(key), code) for key, code in (COUNTS | dict.fromkeys(RATES, CENTS)).items()]


def _activity(activity: Activity, row: int) -> list[SheetCell]:
    """Return a row's counts and rates. A total's rates are no formulas, as each covers only some of its spend."""
    cells: list[SheetCell] = [getattr(activity, key) for key in COUNTS]
    for key, (above, below, times) in RATES.items():
        rate = getattr(activity, key)
        numerator = f"{times}*{COLUMN[above]}{row}" if times > 1 else f"{COLUMN[above]}{row}"
        cells.append(rate if isinstance(activity, TotalActivity) else ratio(numerator, f"{COLUMN[below]}{row}", rate))
    return cells


def scorecard_sheet(book: BookLayout, scorecard: Scorecard) -> Worksheet:
    sheet = book.sheet("scorecard")
    sheet.add_columns(channel=TEXT, period=TEXT)
    _add_activity_columns(book, sheet)
    sheet.add_columns(rate=CENTS, low=CENTS, high=CENTS)
    scores: list[tuple[str, ChannelScore | TotalScore]] = [*scorecard.channels.items()]
    for name, score in [*scores, (sheet.words("total"), scorecard.total)]:
        now = sheet.next_row
        estimates = _estimates(book, name) if isinstance(score, ChannelScore) else [None] * 3
        sheet.add([name, book.figures.period.label, *_activity(score.now, now), *estimates], "total")
        for key, label in _earlier(scorecard).items():
            then = sheet.next_row
            sheet.add([name, label, *_activity(getattr(score, key), then)])
            moved = getattr(score, f"since_{key}")
            changes = [
                relative_change(f"{at}{now}", f"{at}{then}", getattr(moved, each, None)) for each, at in COLUMN.items()
            ]
            sheet.add([name, sheet.words("change", then=label), *changes], "change")
    return sheet


def _estimates(book: BookLayout, label: str) -> list[SheetCell]:
    """Return a channel's estimated return and its range. As on the pages, an unclear one has only the range."""
    channel = book.figures.channels[label]
    return [channel.return_ if channel.evidence == "clear" else None, *(channel.return_interval or (None, None))]


def campaigns_sheet(book: BookLayout) -> Worksheet:
    sheet = book.sheet("campaigns")
    sheet.add_columns(campaign=TEXT, channel=TEXT)
    _add_activity_columns(book, sheet)
    before = letter(len(sheet.columns))
    sheet.add_columns(before=CENTS, change=CENTS)
    for campaign in book.figures.campaigns:
        row = sheet.next_row
        cells = [campaign.name, campaign.channel, *_activity(campaign.now, row)]
        if campaign.before and campaign.since_before:
            change = CellFormula(f"={COLUMN['spend']}{row}-{before}{row}", campaign.since_before.spend_difference)
            cells += [campaign.before.spend, change]
        sheet.add(cells)
    spend = sum(campaign.now.spend for campaign in book.figures.campaigns)
    sheet.add([sheet.words("total"), None, CellFormula(f"=SUM({sheet.above(2)})", spend)], "total")
    return sheet

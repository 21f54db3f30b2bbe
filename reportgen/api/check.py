"""Read a config's files and report what they hold, without fitting anything."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import TYPE_CHECKING

from reportgen.api.inputs import ConfigSource, DataLike, Progress, settings_and_table
from reportgen.config.load import Settings
from reportgen.config.models import Config
from reportgen.problems import DataError, Problem, ReportError
from reportgen.schema.ledger import Balance, FileRecord

if TYPE_CHECKING:
    from reportgen.api.accounts import FileAccount
    from reportgen.ingest.table import CleanTable, LeftOut
    from reportgen.schema.budget import Approval


@dataclass(frozen=True)
class ColumnSummary:
    """An amount has a total, a control has a mean, and a column of text has a number of categories."""

    total: float | None = None
    scale: float = 1
    mean: float | None = None
    categories: int | None = None


@dataclass(frozen=True)
class TableSummary:
    """A summary says what went into one clean table. The fields about dates are empty for data that has none."""

    files: tuple[FileRecord, ...]
    ledger: tuple[Balance, ...]
    accounts: tuple["FileAccount", ...]  # the ledger again, with a file that several channels share shown once
    approved: tuple["Approval", ...]  # each has its `spend` filled in, also where it is given by channel
    left_out: tuple["LeftOut", ...]
    notes: tuple[str, ...]
    rows_read: int
    rows_usable: int
    columns: dict[str, ColumnSummary]
    grain: str | None
    first: date | None
    last: date | None
    period: str | None  # the one that a build would report
    period_start: date | None
    gaps: tuple[date, ...]  # the dates of rows that have no outcome
    days: tuple[date, date] | None  # the first and last days that have an outcome, with any part weeks
    money: dict[str, float]  # over those days, the outcome and each channel's spend, with their scales applied


@dataclass(frozen=True)
class SourceSummary:
    """This class holds all the rows of one source, with those that are filtered out, and the days that they cover."""

    rows: int
    days: tuple[date, date] | None


@dataclass(frozen=True)
class Checked:
    """`tables` is keyed by group, or by None without `by`. `problems` would stop a build of those tables."""

    tables: dict[str | None, TableSummary]
    problems: tuple[Problem, ...]
    sources: tuple[SourceSummary, ...]  # in the config's order
    _clean: dict[str | None, "CleanTable"] = field(repr=False)
    _settings: Settings = field(repr=False)

    def to_csv(self) -> str:
        """Return the clean table, with the groups one below another."""
        first, *rest = (table.to_csv(self._settings.config, group=group) for group, table in self._clean.items())
        return first + "".join(text.split("\n", 1)[1] for text in rest)


def check(config: ConfigSource, data: DataLike = None, *, progress: Progress | None = None) -> Checked:
    """Return what was read, set aside and totalled. A file that cannot be read raises an error, as in `build`."""
    settings, frame = settings_and_table(config, data)
    from reportgen.analysis.readiness import obstacles
    from reportgen.ingest.read import SourceSet
    from reportgen.plan.approved import load_approvals, spend_of

    sources = SourceSet(settings, None if frame is None else {0: [frame]}, progress, inspecting=True)
    tables: dict[str | None, CleanTable] = {}
    approved: dict[str | None, tuple[Approval, ...]] = {}
    problems: list[Problem] = []
    for group in sources.groups() if settings.config.by else [None]:
        try:
            tables[group] = sources.table(group)
            entries = load_approvals(settings.for_group(group) if group else settings).entries
            approved[group] = tuple(replace(each, spend=spend_of(each)) if each.channels else each for each in entries)
        except ReportError as error:
            problems += [problem.in_group(group) for problem in error.problems]
    if problems:
        raise DataError(*problems)
    summaries = {group: _summary(table, approved[group], settings) for group, table in tables.items()}
    read = tuple(
        SourceSummary(int(each.tallies["rows"].sum()), each.whole_span if each.spacing else None)
        for each in sources.sources
    )
    return Checked(summaries, tuple(obstacles(tables, sources)), read, tables, settings)


def _summary(table: "CleanTable", approved: tuple["Approval", ...], settings: Settings) -> TableSummary:
    from reportgen.api.accounts import file_accounts
    from reportgen.dataset.reported_period import choose_period

    calendar = table.calendar
    has_outcome = table.frame[settings.config.outcome.column].notna()
    first, last = calendar.covers(range(len(has_outcome))) if calendar else (None, None)
    period = choose_period(table, settings)
    columns = _columns(table, settings.config)
    amounts = {settings.config.outcome.column: settings.config.outcome.column, **settings.config.spend_columns}
    known = (table.frame if table.days is None else table.days).dropna(subset=settings.config.outcome.column)
    days = (first, last) if first and last else None
    if table.days is not None:
        days = (known.index[0].date(), known.index[-1].date())
    return TableSummary(
        files=table.files,
        ledger=table.ledger,
        accounts=file_accounts(table.ledger, settings.config),
        approved=approved,
        left_out=table.left_out,
        notes=table.notes,
        rows_read=table.rows_read,
        rows_usable=int(has_outcome.sum()),
        columns=columns,
        grain=calendar.grain if calendar else None,
        first=first,
        last=last,
        period=period.label if period else None,
        period_start=period.first if period else None,
        days=days,
        money={name: float(known[column].sum()) * columns[column].scale for name, column in amounts.items()},
        gaps=tuple(calendar.date_of(row) for row in has_outcome.index[~has_outcome]) if calendar else (),
    )


def _columns(table: "CleanTable", config: Config) -> dict[str, ColumnSummary]:
    scales = dict.fromkeys(config.amount_columns, 1.0)
    scales |= dict.fromkeys(config.spend_columns.values(), config.spend_scale)
    scales[config.outcome.column] = config.outcome.scale
    columns = {}
    for name, values in table.frame.dropna(subset=config.outcome.column).items():
        if name in scales:
            columns[name] = ColumnSummary(total=float(values.sum()), scale=scales[name])
        elif values.dtype.kind == "f":
            columns[name] = ColumnSummary(mean=float(values.mean()))
        else:
            columns[name] = ColumnSummary(categories=int(values.nunique()))
    return columns

"""Find the previous brief and take its figures."""

import re
from dataclasses import replace
from datetime import date
from pathlib import Path

from reportgen.archive.attachments import figures_in
from reportgen.archive.renamed import labels_today, renamed
from reportgen.config.load import Settings
from reportgen.config.names import fold
from reportgen.config.values import means_money
from reportgen.folder_names import folder_name
from reportgen.ingest.table import CleanTable
from reportgen.periods import DAY, DAYS_PER_ROW, Period
from reportgen.problems import ConfigError, Problem
from reportgen.schema.brief import sha256
from reportgen.schema.figures import Figures
from reportgen.schema.over_time import Account, Published
from reportgen.schema.plan import Forecast
from reportgen.schema.stored import load_figures

MOST_RESTATED = 2  # the two outcomes for the same dates may differ by this factor
MOST_GROWTH = 4  # or by this one, where the data does not reach back to those dates


def load_previous(settings: Settings) -> Published | None:
    """Return the previous brief's figures, or None if `previous` is unset or has no brief for this (new) group."""
    config = settings.config
    if not config.previous:
        return None
    path = settings.path(config.previous)
    for file in [path] if settings.group is None else _files_of(path, settings.group):
        content = figures_in(file)
        figures = load_figures(content, str(file))
        if settings.group is None or fold(settings.group) == fold(figures.about.group or ""):
            return _published(figures, sha256(content), settings)
    if not any(path.glob("*/brief.*")):
        raise ConfigError(Problem("previous_has_no_groups", settings.where("previous"), folder=config.previous))
    return None


def check_same_business(published: Published, table: CleanTable, settings: Settings) -> None:
    """Stop if the previous brief's outcome is far from what this table has for its dates, or for the nearest."""
    calendar = table.calendar
    outcome = settings.config.outcome
    if not calendar:
        return
    rows = calendar.rows_in(Period(published.start, published.end))
    values = table.frame[outcome.column] * outcome.scale
    same = values.iloc[max(rows.start, 0) : max(rows.stop, 0)].dropna()
    is_covered = len(same) > len(rows) / 2
    nearest = same if is_covered else values.dropna().iloc[: max(len(rows), 1)]
    ours = nearest.mean() * (published.end - published.start + DAY).days / DAYS_PER_ROW[calendar.grain]
    theirs = published.account.outcome
    smaller, larger = sorted((ours, theirs))
    if smaller > 0 and larger / smaller > (MOST_RESTATED if is_covered else MOST_GROWTH):
        code = "previous_other_business" if is_covered else "previous_other_business.other_dates"
        raise ConfigError(Problem(code, settings.where("previous"), period=published.label, theirs=theirs, ours=ours))


def _files_of(folder: Path, group: str) -> list[Path]:
    """Return the briefs that may be this group's. Spelled in another case, its folder ends in another digest."""

    def without_digest(name: str) -> str:
        return fold(re.sub(r"-[0-9a-f]{8}$", "", name))

    own = folder_name(group)
    folders = [each for each in folder.iterdir() if without_digest(each.name) == without_digest(own)]
    folders.sort(key=lambda each: (each.name != own, each.name))
    files = (each / file for each in folders for file in ("brief.json", "brief.pdf"))
    return [file for file in files if file.is_file()]


def _unit(typed: str) -> str:
    return "money" if means_money(typed) else fold(typed)


def _published(figures: Figures, fingerprint: str, settings: Settings) -> Published:
    config, about, period = settings.config, figures.about, figures.period
    place = settings.where("previous")
    if not period.start or not period.end:
        raise ConfigError(Problem("previous_undated", place))
    if about.currency and config.currency and about.currency != config.currency:
        raise ConfigError(Problem("previous_other_currency", place, theirs=about.currency, ours=config.currency))
    if about.unit and config.outcome.unit and _unit(about.unit) != _unit(config.outcome.unit):
        raise ConfigError(Problem("previous_other_unit", place, theirs=about.unit, ours=config.outcome.unit))
    published = _own_figures(figures, period.start, period.end, fingerprint)
    if figures.pacing:  # a progress report proposes nothing, so the last plan is the one that it was itself set against
        published = figures.previous.published if figures.previous else replace(published, forecast=None, calendar={})
    # Earlier versions stored no columns, but a label is often its column's own name.
    columns = {
        label: about.spend_columns.get(label, (label,)) for label in (*published.account.spend, *published.set_aside)
    }
    return renamed(published, labels_today(columns, config))


def _own_figures(figures: Figures, start: date, end: date, fingerprint: str) -> Published:
    period, plan = figures.period, figures.plan
    books = Account(
        period.outcome,
        {label: channel.spend for label, channel in figures.channels.items()},
        {label: channel.incremental for label, channel in figures.channels.items()},
    )
    return Published(period.label, start, end, fingerprint, books, _forecast(figures), plan.calendar, plan.set_aside)


def _forecast(figures: Figures) -> Forecast | None:
    """Return the brief's forecast. Format 1 stored no curves, so each channel is a line at its marginal return."""
    forecast, moves = figures.forecast, figures.plan.channels
    if not forecast or figures.format > 1:
        return forecast
    share = forecast.spend / (sum(move.proposed for move in moves.values()) or 1)
    slopes = {label: channel.marginal_return for label, channel in figures.channels.items()}
    return replace(
        forecast,
        spends={label: share * move.proposed for label, move in moves.items()},
        curves={label: ((0.0, 0.0), (1.0, slope)) for label, slope in slopes.items() if slope is not None},
    )

"""This module reads a source's files, and settles what becomes of each row."""

import glob
import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.config.headings import says
from reportgen.config.load import Settings
from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.config.sources import Source
from reportgen.ingest.exports.dates import spacing_of
from reportgen.ingest.exports.files import FileRows, read_file
from reportgen.ingest.exports.layout import Request
from reportgen.ingest.exports.tallies import PIVOT_VALUES
from reportgen.ingest.readers.across import AMOUNTS, DATES
from reportgen.ingest.readers.sheet import Progress
from reportgen.ingest.sources.coverage import mistyped_years, stray_dates, with_outcome_so_far
from reportgen.ingest.sources.doubts import possible_totals, unmatched_filters
from reportgen.ingest.sources.downloads import with_latest_downloads
from reportgen.ingest.sources.pivots import with_pivot_columns
from reportgen.ingest.sources.ranges import (
    check_date_is_not_a_launch,
    check_no_end_is_ignored,
    with_known_ends,
    with_ranges_spread,
)
from reportgen.ingest.sources.regional_rows import (
    repeated_amounts,
    with_national_counted_once,
    with_regions_renamed,
)
from reportgen.ingest.sources.source_rows import SourceRows
from reportgen.ingest.sources.unearned import unearned_rows, with_opposite_signs_settled
from reportgen.problems import DataError, Problem, suggest

Files = list[Path] | list[pd.DataFrame]


def find_files(settings: Settings, place: int, names: str | list[str]) -> list[Path]:
    """Return the files that a source's `file` names, each once."""
    patterns = [names] if isinstance(names, str) else names
    return list(dict.fromkeys(path for name in patterns for path in _matching_files(settings, place, name)))


def _matching_files(settings: Settings, place: int, name: str) -> list[Path]:
    path = settings.path(name)
    matches = (
        [path] if os.path.isfile(path) else map(Path, glob.glob(os.path.expanduser(name), root_dir=settings.folder))
    )
    files = sorted(match if match is path else settings.folder / match for match in matches)
    if files := [file for file in files if file.is_file() and not file.name.startswith("~$")]:
        return files
    neighbours = sorted(os.listdir(path.parent)) if os.path.isdir(path.parent) else []
    suggestion = suggest(path.name, neighbours, "files there")
    raise DataError(Problem("no_file", settings.where("data", place), name=name, suggestion=suggestion))


def read_source(settings: Settings, place: int, keys: Source, files: Files, progress: Progress | None) -> SourceRows:
    request = request_for(settings, place, keys, is_one_file=len(files) == 1)
    return settled([read_file(file, request, progress) for file in files], place, request, settings.config)


def settled(read: list[FileRows], place: int, request: Request, config: Config) -> SourceRows:
    """Return a source's rows with the fate of each decided, or raise the questions that only the user can answer."""
    keys = request.source
    name = read[0].name if len(read) == 1 else ", ".join(Path(pattern).name for pattern in keys.patterns)
    source = SourceRows(name, place, request.key, keys, read, _in_one_run(read, request), metrics=request.metrics)
    _stop_for(unmatched_filters(source))
    if request.pivot:
        source = with_pivot_columns(source, config)
    spend = [name for name in config.spend_parts if name in source.columns]
    source = replace(
        source, spend=spend, holds_outcome=config.outcome.column in source.columns and not keys.further_sales
    )
    _stop_for(possible_totals(source, config))
    if request.date:
        source = with_latest_downloads(_on_its_calendar(source))
    if config.is_clean:
        return source
    _stop_for(islice(unearned_rows(source, config), 1))  # its answer often settles the other columns too
    if not request.date:
        return source
    source = with_regions_renamed(with_opposite_signs_settled(source, config))
    _stop_for(islice(repeated_amounts(source, config), 1))
    return with_outcome_so_far(with_national_counted_once(source), config)


def _on_its_calendar(source: SourceRows) -> SourceRows:
    """Return the source with its spacing known and its ranges spread, once its dates have been checked."""
    check_date_is_not_a_launch(source)
    source = with_known_ends(source)
    source = with_ranges_spread(source) if "until" in source.tallies else _with_spacing(source)
    if source.spend:
        check_no_end_is_ignored(source)
    _stop_for(mistyped_years(source))
    _stop_for(stray_dates(source))
    return source


def is_week_ending(week: str | None, heading: str) -> bool:
    return week == "ending" if week else says(heading, "end") and not says(heading, "start")


def _with_spacing(source: SourceRows) -> SourceRows:
    ending = is_week_ending(source.keys.week, " ".join(source.keys.date_parts))
    ending |= not source.keys.week and all(file.layout.has_week_ends for file in source.files)
    return replace(source, spacing=spacing_of(source.dates.tolist()), week_ending=ending)


def _stop_for(problems: Iterator[Problem]) -> None:
    if found := list(problems):
        raise DataError(*found)


def request_for(settings: Settings, place: int, source: Source, is_one_file: bool = True) -> Request:
    config = settings.config
    columns = {fold(name): column for name, column in source.columns.items()}
    request = Request(
        origin=str(settings.where("data", place)) if config.sources else settings.origin,
        key=settings.source_key(place),
        source=source,
        amounts={},
        metrics=_metrics(config),
        outcome=config.outcome.column,
        date=source.date_parts,
        group=config.by and str(columns.pop(fold(config.by), config.by)),
        region=config.regions and str(columns.pop(fold(config.regions), config.regions)),
        wanted=frozenset(map(fold, (*config.read_amounts, *config.controls))),
        is_clean=config.is_clean,
        is_one_file=is_one_file,
        locale=source.locale or config.locale,
        timezone=config.timezone,
    )
    if source.across:
        return replace(
            request, across=source.across, date=[DATES], pivot=source.across, amounts={PIVOT_VALUES: AMOUNTS}
        )
    if source.pivot:
        return replace(request, pivot=source.pivot.names, amounts={PIVOT_VALUES: source.pivot.values or ""})

    lists_its_columns = bool(config.sources and columns)
    amounts, controls = (
        {name: columns.get(fold(name), name) for name in names if fold(name) in columns or not lists_its_columns}
        for names in (config.read_amounts, config.controls)
    )
    if not amounts and not controls:  # nothing here is used, but the source still bounds the dates
        amounts = {name: column for name, column in source.columns.items() if fold(name) in columns}
    optional = {*amounts, *controls} if config.sources and not columns else set() if is_one_file else request.metrics
    return replace(request, amounts=amounts, controls=controls, optional=frozenset(optional))


def _metrics(config: Config) -> dict[str, list[str]]:
    """Return the columns in which a gap stops nothing, each with the spend columns of its channel, if it has one."""
    metrics: dict[str, list[str]] = {name: [] for name in config.measures.values()}
    for channel in config.channels.values():
        names = (channel.impressions, channel.clicks, channel.conversions, channel.reported)
        metrics |= {name: channel.spend for name in names if name}
    required = {config.outcome.column, *config.spend_parts, *config.organic.values(), *config.controls}
    return {name: spend for name, spend in metrics.items() if name not in required}


def _in_one_run(files: list[FileRows], request: Request) -> pd.DataFrame:
    """Return the tallies of all the files in one frame, with the position of each one's file under `file`."""

    def columns(file: FileRows) -> set[str]:
        keys = {key for key in file.tallies.columns if key.startswith(("sum:", "text:")) or key in ("until", "region")}
        return keys - {f"sum:{name}" for name in request.metrics}

    for file in files:
        if differing := columns(file) ^ columns(files[0]):
            raise file.layout.sheet.refuse("files_differ", name=min(differing).split(":", 1)[-1], other=files[0].name)
    metrics = {name for file in files for name in file.layout.amounts if name in request.metrics}
    frames = [_with_blank(file.tallies, metrics - file.layout.amounts.keys()) for file in files]
    tallies = pd.concat(frames, ignore_index=True)
    tallies["file"] = np.repeat(np.arange(len(files), dtype=np.int16), [len(file.tallies) for file in files])
    if "group" in tallies:
        tallies["spelling"] = tallies["group"]
        tallies["group"] = tallies["group"].map({name: fold(name) for name in tallies["group"].unique()})
    return tallies


def _with_blank(tallies: pd.DataFrame, names: set[str]) -> pd.DataFrame:
    """Return the tallies with blank columns for the metrics that their file lacks."""
    blank = {"sum": 0.0, "count": 0, "blank": tallies["line"]}
    return tallies.assign(**{f"{kind}:{name}": value for name in sorted(names) for kind, value in blank.items()})

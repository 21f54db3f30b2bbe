"""Read a source's files, and settle what became of each row."""

import glob
import os
from collections.abc import Iterator
from dataclasses import replace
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
from reportgen.ingest.sources.coverage import stray_dates, with_outcome_so_far
from reportgen.ingest.sources.downloads import with_latest_downloads
from reportgen.ingest.sources.pivots import with_pivot_columns
from reportgen.ingest.sources.ranges import check_no_end_is_ignored, with_ranges_spread
from reportgen.ingest.sources.source_rows import SourceRows, is_counted
from reportgen.problems import DataError, Problem, suggest

Files = list[Path] | list[pd.DataFrame]


def find_files(settings: Settings, place: int, name: str) -> list[Path]:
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
    config = settings.config
    request = _request(settings, place, keys)
    read = [read_file(file, keys.sheet, request, progress) for file in files]
    name = read[0].name if len(read) == 1 else Path(keys.file).name
    source = SourceRows(name, place, request.key, keys, read, _in_one_run(read))
    _stop_for(_unmatched_filters(source))
    if request.pivot:
        source = with_pivot_columns(source, config)
    if not request.date:
        return source

    source = with_ranges_spread(source) if "until" in source.tallies else _with_spacing(source)
    if set(source.columns) & set(config.spend_parts):
        check_no_end_is_ignored(source)
    _stop_for(stray_dates(source))
    source = with_latest_downloads(source)
    return source if config.is_clean else with_outcome_so_far(source, config)


def is_week_ending(week: str | None, heading: str) -> bool:
    return week == "ending" if week else says(heading, "end") and not says(heading, "start")


def _with_spacing(source: SourceRows) -> SourceRows:
    ending = is_week_ending(source.keys.week, " ".join(source.keys.date_parts))
    return replace(source, spacing=spacing_of(source.dates.tolist()), week_ending=ending)


def _stop_for(problems: Iterator[Problem]) -> None:
    if found := list(problems):
        raise DataError(*found)


def _request(settings: Settings, place: int, source: Source) -> Request:
    config = settings.config
    headings = {fold(name): heading for name, heading in source.columns.items()}
    group = config.by and headings.pop(fold(config.by), config.by)
    region = config.regions and headings.pop(fold(config.regions), config.regions)
    request = Request(
        origin=str(settings.where("data", place)) if config.sources else settings.origin,
        key=settings.source_key(place),
        amounts={},
        date=source.date_parts,
        until=source.until,
        group=group,
        region=region,
        where=source.where,
        wanted=frozenset(map(fold, (*config.read_amounts, *config.controls))),
        duplicates=source.duplicates,
        is_clean=config.is_clean,
        locale=config.locale,
    )
    if source.across:
        return replace(
            request, across=source.across, date=[DATES], pivot=source.across, amounts={PIVOT_VALUES: AMOUNTS}
        )
    if source.pivot:
        return replace(request, pivot=source.pivot.names, amounts={PIVOT_VALUES: source.pivot.values or ""})
    amounts, controls = _headings_of(config, headings)
    if not amounts and not controls:  # nothing here is used, but the source still bounds the dates
        amounts = {name: heading for name, heading in source.columns.items() if fold(name) in headings}
    return replace(request, amounts=amounts, controls=controls, optional=bool(config.sources) and not headings)


def _headings_of(config: Config, headings: dict[str, str]) -> Iterator[dict[str, str]]:
    for names in (config.read_amounts, config.controls):
        yield {name: headings.get(fold(name), name) for name in names if not headings or fold(name) in headings}


def _in_one_run(files: list[FileRows]) -> pd.DataFrame:
    """Return the tallies of all the files in one frame, with a `file` column that says whose each is."""

    def columns(file: FileRows) -> set[str]:
        return {key for key in file.tallies.columns if ":" in key or key in ("until", "region")}

    for file in files:
        if differing := columns(file) ^ columns(files[0]):
            raise file.layout.sheet.refuse("files_differ", name=min(differing).split(":", 1)[-1], other=files[0].name)
    tallies = pd.concat([file.tallies for file in files], ignore_index=True).copy()  # in one block, for pandas' sake
    tallies["file"] = np.repeat(np.arange(len(files)), [len(file.tallies) for file in files])
    if "group" in tallies:
        tallies["spelling"] = tallies["group"]
        tallies["group"] = tallies["group"].map({name: fold(name) for name in tallies["group"].unique()})
    return tallies


def _unmatched_filters(source: SourceRows) -> Iterator[Problem]:
    matched = {match for file in source.files for match in file.matched}
    wanted = [(heading, value) for heading, values in source.keys.where.items() for value in values]
    unmatched = [(heading, value) for heading, value in wanted if (fold(heading), value) not in matched]
    for heading, value in unmatched:
        seen = sorted({text for file in source.files for text in file.filter_values[fold(heading)]})
        suggestion = suggest(value, seen, "values")
        yield Problem("unmatched_filter", source.place, heading=heading, value=value, suggestion=suggestion)
    if not unmatched and not is_counted(source.tallies).any():
        yield Problem("unmatched_filter.together", source.place)

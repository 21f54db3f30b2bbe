"""Sort the user's files into sources, each of which is one table or several downloads of the same report."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from glob import escape, glob
from itertools import takewhile
from pathlib import Path

from reportgen.config.database import FILE_ADDRESS, DatabaseTable, FileOrTable, file_address
from reportgen.config.headings import says, spaced, without
from reportgen.drafting.profiles import extended, headings, profiles
from reportgen.drafting.roles import Roles
from reportgen.drafting.tables import SurveyedTable, find_tables
from reportgen.ingest.readers.sheet import Progress
from reportgen.problems import DataError, Problem

MOST_OVERLAP = 0.5  # of the shorter download's dates, for downloads whose names differ in more than their dates
SHORTEST_PREFIX = 2


def read_sources(paths: Sequence[FileOrTable], progress: Progress | None) -> tuple[list[Roles], list[Problem]]:
    """Return the sources in these files, and the problems of the files that could not be read."""
    groups: list[list[Roles]] = []
    problems: list[Problem] = []
    for path in dict.fromkeys(paths):
        try:
            files = [Roles([table], profiles(table, progress)) for table in find_tables(path)]
        except DataError as error:
            if not isinstance(path, Path):  # a table was asked for by name, so it cannot be passed over
                raise
            problems += error.problems
            continue
        for file in files:
            if later := next((other for other in files if _is_continued_on(file, other)), None):
                problems.append(Problem("sheet_for_each_period", file.place, other=later.table.tab))
                continue
            group = next((group for group in groups if all(is_same_report(file, other) for other in group)), None)
            if group is None:
                groups.append([file])
            else:
                group.append(file)
    return [as_one(group) for group in groups], problems


def _is_continued_on(sheet: Roles, other: Roles) -> bool:
    """Return whether another sheet of the workbook holds later dates of the same table, as with one sheet a year."""
    is_alike = sheet.table.headings == other.table.headings and undated(sheet.name) == undated(other.name)
    ours, theirs = (file.date[0].dates if len(file.date) == 1 else [] for file in (sheet, other))
    return is_alike and bool(ours and theirs) and ours[-1] < theirs[0]


def as_one(group: list[Roles]) -> Roles:
    """Return several downloads of one report as one source."""
    if len(group) == 1:
        return group[0]
    tables = [file.table for file in group]
    columns = [each for each in profiles(tables[0]) if all(each.heading in table.headings for table in tables)]
    for table in tables[1:]:
        extended(columns, table)
    shared = [
        word for word in undated_name(tables[0]).split() if all(word in undated_name(each).split() for each in tables)
    ]
    return Roles(tables, columns, " ".join(shared) or "spend")


def is_same_report(one: Roles, other: Roles) -> bool:
    """Return whether two tables are downloads of one report: with the same headings, for other dates or made again."""
    if one.table.is_in_database or other.table.is_in_database:
        return False
    if not _have_same_columns(one, other) or one.table.tab != other.table.tab:
        return False
    if one.varying("client") is None and _account(one) != _account(other):
        return False
    if undated_name(one.table) == undated_name(other.table):
        return True
    if names_another_channel(one.table, other.table):
        return False
    dates = [set(file.date[0].dates) if len(file.date) == 1 else set() for file in (one, other)]
    if not all(dates):
        return False
    first, last = max(map(min, dates)), min(map(max, dates))
    return all(sum(first <= day <= last for day in each) <= MOST_OVERLAP * len(each) for each in dates)


def _have_same_columns(one: Roles, other: Roles) -> bool:
    """Return whether two tables have the same headings, or nearly the same under one file name.

    A report gains and loses columns over the years, so its dates, its money and most other headings are enough.
    """
    ours, theirs = set(one.table.headings), set(other.table.headings)
    if ours == theirs:
        return True
    essential = [
        headings([*file.date, *(file.spend or [each for _, each in file.outcomes[:1]])]) for file in (one, other)
    ]
    is_alike = (
        one.export == other.export and essential[0] == essential[1] and 2 * len(ours & theirs) > len(ours | theirs)
    )
    return is_alike and undated_name(one.table) == undated_name(other.table)


def names_another_channel(one: SurveyedTable, other: SurveyedTable) -> bool:
    """Return whether two files' names mention different channels. A platform's default name mentions none."""
    words = [set(without(undated_name(table), "all_media", "default_file_name").split()) for table in (one, other)]
    return all(words) and any(says(word, "media") for word in words[0] ^ words[1])


def _account(file: Roles) -> list[list[str]]:
    return [column.names for column in file.texts if column.says("client") and not column.says("currency", "status")]


def undated_name(table: SurveyedTable) -> str:
    return undated(table.path.stem)


def undated(name: str) -> str:
    """Return the words of a file's name, without digits, months and what a browser adds to a second download."""
    return without(re.sub(r"\d+", " ", spaced(name)), "download_suffix")


def file_key(paths: Sequence[FileOrTable], folder: Path) -> str | list[str]:
    """Return what `file` must hold to name exactly these files: a name, a pattern if a safe one exists, or a list."""
    names = [relative(path, folder) for path in paths if isinstance(path, Path)]
    if len(names) == 1:
        return names[0]
    # The pattern breaks between words, so that meta-jan.csv and meta-jun.csv give meta-*.csv, which later months fit.
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    shared = "".join(letters[0] for letters in alike)
    start = re.sub(r"(\d[\d\W_]*|(?<=[\W_])[^\W_]+| ?\(\d*)$", "", shared)
    if len(Path(f"{start}x").name) > SHORTEST_PREFIX:
        pattern = f"{escape(start)}*{Path(names[0]).suffix}"
        if {Path(match) for match in glob(pattern, root_dir=folder.resolve())} == set(map(Path, names)):
            return pattern
    return names


def relative(path: Path, folder: Path) -> str:
    path, folder = path.absolute(), folder.resolve()
    return Path(os.path.relpath(path, folder)).as_posix() if path.anchor == folder.anchor else str(path)


def seen_from(folder: Path, table: DatabaseTable) -> DatabaseTable:
    """Return the table with the path of its database's file made relative to a config's folder."""
    address = FILE_ADDRESS.match(table.database) if isinstance(table.database, str) else None
    if address and table.file and not os.path.isabs(os.path.expanduser(address["path"])):
        table = replace(table, database=file_address(address["kind"], relative(table.file, folder)))
    return replace(table, folder=folder)

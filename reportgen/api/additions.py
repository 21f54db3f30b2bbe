"""Add new downloads to a config that exists."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from reportgen.api.tables import FileLike, files_and_tables
from reportgen.drafting.additions import add_files
from reportgen.drafting.open_questions import drop_questions, is_about
from reportgen.drafting.rework import Rework
from reportgen.ingest.readers.sheet import Progress
from reportgen.problems import Edit, Problem


@dataclass(frozen=True)
class Additions:
    """This class holds the edit that reads the new files. The choices of its problems apply after that edit."""

    edit: Edit
    guesses: tuple[Problem, ...]
    doubts: tuple[Problem, ...]
    problems: tuple[Problem, ...]  # these stop a build


def propose_additions(
    config: str | os.PathLike[str], files: Iterable[FileLike], *, progress: Progress | None = None
) -> Additions:
    """Return how the config would read these files too. Nothing is written."""
    work, paths = Rework(config), files_and_tables(files, Path(config))
    in_use = {path.resolve() for at in range(len(work.saved.config.all_sources)) for path in work.paths(at)}
    names = [path.name for path in paths if path.resolve() not in in_use]
    drop_questions(work.raw, lambda question: any(is_about(question, name) for name in names))  # they are asked anew
    draft, problems = add_files(work, paths, progress)
    return Additions(work.edit(), tuple(draft.guesses), tuple(draft.doubts), (*draft.questions, *problems))

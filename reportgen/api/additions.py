"""Add new downloads to a config that exists."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from reportgen.drafting.additions import add_files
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
    config: str | os.PathLike[str], files: Iterable[str | os.PathLike[str]], *, progress: Progress | None = None
) -> Additions:
    """Return how the config would read these files too. Nothing is written."""
    work = Rework(config)
    draft, problems = add_files(work, list(map(Path, files)), progress)
    return Additions(work.edit(), tuple(draft.guesses), tuple(draft.doubts), (*draft.questions, *problems))

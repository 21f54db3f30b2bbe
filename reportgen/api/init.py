"""`reportgen init` writes a commented config for the user's files, or for the sample."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reportgen.api.tables import FileLike, files_and_tables
from reportgen.config.database import DatabaseTable
from reportgen.problems import ConfigError, OutputError, Place, Problem
from reportgen.resources import shipped

SAMPLE = "quarterly"
PROBLEMS_NOTED = 5


@dataclass(frozen=True)
class Initialised:
    """This class holds what `init` wrote, what it guessed, and what the user should or must still settle."""

    config: Path
    files: tuple[Path, ...]  # all that were written
    guesses: tuple[Problem, ...] = ()
    doubts: tuple[Problem, ...] = ()
    problems: tuple[Problem, ...] = ()  # these stop a build


def init(
    files: Iterable[FileLike] | FileLike = (),
    config: str | os.PathLike[str] = "brief.yaml",
    *,
    progress: Callable[[str, float], None] | None = None,
) -> Initialised:
    """Write a config for the files and tables, or for the sample if there are none. Nothing is overwritten."""
    config = Path(config)
    listed = [files] if isinstance(files, str | os.PathLike | DatabaseTable) else list(files)
    if not listed:
        return _write_sample(config)
    _refuse_existing([config])
    from reportgen.drafting.config_text import config_text
    from reportgen.drafting.first_config import first_draft

    with suppress(OSError):  # reported when the config is written
        config.parent.mkdir(parents=True, exist_ok=True)
    draft, problems = first_draft(files_and_tables(listed, config), config, progress)
    _write_new({config: config_text(draft.settings, [*draft.doubts, *problems[:PROBLEMS_NOTED]])})
    return Initialised(config, (config,), tuple(draft.guesses), tuple(draft.doubts), (*draft.questions, *problems))


def _write_sample(config: Path) -> Initialised:
    sample = config.parent / "sample.csv"
    text = (shipped("configs") / f"{SAMPLE}.yaml").read_text("utf-8").replace(f"{SAMPLE}.csv", sample.name)
    text = re.sub(r"# yaml-language-server.*\n", "", text).replace("\nledger:", "\n# ledger:")
    _write_new({config: text, sample: (shipped("configs") / f"{SAMPLE}.csv").read_text("utf-8")})
    return Initialised(config, (config, sample), (Problem("guessed_sample"),))


def _refuse_existing(paths: list[Path]) -> None:
    if existing := [Problem("already_exists", Place(str(path))) for path in paths if os.path.lexists(path)]:
        raise ConfigError(*existing)


def _write_new(files: dict[Path, str]) -> None:
    _refuse_existing(list(files))
    for path, text in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise OutputError(Problem("config_not_written", Place(str(path)), reason=error.strerror)) from None

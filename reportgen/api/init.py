"""`reportgen init`: a commented config for the user's files, or for the sample."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.errors import ConfigError, OutputError, Problem
from reportgen.resources import shipped

SAMPLE = "quarterly"
PROBLEMS_NOTED = 5


@dataclass
class Started:
    files: list[Path]
    guesses: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)  # what the user must settle before it builds


def start(config: Path, data: list[Path]) -> Started:
    if not data:
        sample = config.parent / "sample.csv"
        text = (shipped("configs") / f"{SAMPLE}.yaml").read_text("utf-8").replace(f"{SAMPLE}.csv", sample.name)
        text = re.sub(r"# yaml-language-server.*\n", "", text).replace("\nledger:", "\n# ledger:")
        _write_new({config: text, sample: (shipped("configs") / f"{SAMPLE}.csv").read_text("utf-8")})
        return Started([config, sample], ["The sample is simulated: three years of an invented shop's weeks."])
    _refuse_existing([config])
    from reportgen.drafting.config_text import config_text
    from reportgen.drafting.draft import Draft
    from reportgen.drafting.trial import try_reading

    draft = Draft(data, config.parent)
    with suppress(OSError):  # reported when the config is written
        config.parent.mkdir(parents=True, exist_ok=True)
    problems = try_reading(draft, config.parent)
    _write_new({config: config_text(draft.settings, [*draft.doubts, *map(str, problems[:PROBLEMS_NOTED])])})
    return Started([config], draft.guesses, draft.doubts, problems)


def _refuse_existing(paths: list[Path]) -> None:
    fix = "init never overwrites: name a file in another folder with --config."
    if existing := [Problem(str(path), "It already exists.", fix) for path in paths if os.path.lexists(path)]:
        raise ConfigError(*existing)


def _write_new(files: dict[Path, str]) -> None:
    _refuse_existing(list(files))
    for path, text in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise OutputError(Problem(str(path), f"It cannot be written ({error.strerror}).", "")) from None

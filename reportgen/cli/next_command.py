"""A command for the user to type, spelt for their shell and their install."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

NAME = "reportgen"
BARE_ON_WINDOWS = re.compile(r"[\w.:\\/-]+")
EXPANDED_BY_POWERSHELL = re.compile(r"[$`]")


def next_command(*arguments: str) -> str:
    words = [*_program(), *arguments]
    return for_windows(words) if sys.platform == "win32" else shlex.join(words)


def for_windows(words: list[str]) -> str:
    """Return a line that both cmd and PowerShell accept or, where there is none, a line for each."""
    line = " ".join(word if BARE_ON_WINDOWS.fullmatch(word) else f'"{word}"' for word in words)
    if BARE_ON_WINDOWS.fullmatch(words[0]) and not EXPANDED_BY_POWERSHELL.search(line):
        return line
    literals = (word if BARE_ON_WINDOWS.fullmatch(word) else "'" + word.replace("'", "''") + "'" for word in words)
    return f"{line}\nIn PowerShell: & {' '.join(literals)}"


def _program() -> list[str]:
    """Return the words that start this program. Its bare name works only while its environment is active."""
    started = Path(sys.argv[0])
    if started.stem != NAME:
        return [_short(Path(sys.executable)), "-m", NAME]
    on_path = shutil.which(NAME)
    if on_path and Path(on_path).resolve().parent == started.resolve().parent:
        return [NAME]
    return [_short(started.absolute())]


def _short(path: Path) -> str:
    """Return the path from the working folder if it lies inside it. Links stay, because they select the environment."""
    path = Path(os.path.normpath(path))
    if path.is_relative_to(Path.cwd()):
        return os.path.join(os.curdir, path.relative_to(Path.cwd()))
    return str(path)

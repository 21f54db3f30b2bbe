"""Check a brief's PDF against the figures that it carries, and those against the data."""

import os
from collections.abc import Iterable
from pathlib import Path

from reportgen.api.inputs import Progress
from reportgen.problems import ConfigError, Place, Problem
from reportgen.verification import verdict
from reportgen.verification.outcome import Verdict

PathLike = str | os.PathLike[str]


def verify(
    pdf: PathLike, data: PathLike | Iterable[PathLike] | None = None, *, progress: Progress | None = None
) -> Verdict:
    """Return what was checked and what differs. `data` names the files that the brief was built from."""
    files = [Path(name) for name in ([data] if isinstance(data, str | os.PathLike) else data or [])]
    if missing := [Problem("no_file_to_verify", Place(str(path))) for path in files if not path.is_file()]:
        raise ConfigError(*missing)
    return verdict.verify(Path(pdf), files, progress)

"""Check a brief's PDF against the figures that it carries, and those against the data."""

import os
from collections.abc import Iterable
from pathlib import Path

from reportgen.api.inputs import Progress
from reportgen.problems import ConfigError, Place, Problem
from reportgen.schema.ledger import SUMMED_ROWS_FILE
from reportgen.verification import verdict
from reportgen.verification.outcome import Verdict

PathLike = str | os.PathLike[str]


def verify(
    pdf: PathLike, data: PathLike | Iterable[PathLike] | None = None, *, progress: Progress | None = None
) -> Verdict:
    """Return what was checked and what differs. `data` names the files that the brief was built from.

    A folder in `data` stands for the summed rows of databases that are saved in it.
    """
    files = [Path(name) for name in ([data] if isinstance(data, str | os.PathLike) else data or [])]
    folders = [path for path in files if path.is_dir()]
    files = [path for path in files if path not in folders]
    files += [path for folder in folders for path in sorted(folder.glob(SUMMED_ROWS_FILE.format("*"))) or [folder]]
    if missing := [Problem("no_file_to_verify", Place(str(path))) for path in files if not path.is_file()]:
        raise ConfigError(*missing)
    return verdict.verify(Path(pdf), files, progress)

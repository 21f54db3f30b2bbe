"""Match the files that the user gives with those that a brief was built from."""

from pathlib import Path

from reportgen.problems import Problem
from reportgen.schema.figures import Figures
from reportgen.verification.outcome import Checklist


def match_files(data: list[Path], figures: Figures, checks: Checklist) -> dict[int, list[Path]]:
    """Return each source's files, matched by fingerprint, name or being the last one. If any is lacking, return {}."""
    from reportgen.ingest.exports.files import fingerprint

    records = figures.record.files
    prints = {path: fingerprint(path) for path in data}
    unclaimed = dict(prints)
    found = {}
    for at, record in enumerate(records):
        same = [path for path in prints if prints[path] == record.sha256]
        named = [path for path in prints if f"{record.name},".startswith(f"{path.name},")]  # a sheet may follow
        if match := next(iter(same or named), None):
            found[at] = match
            unclaimed.pop(match, None)
    lacking = [at for at in range(len(records)) if at not in found]
    if len(lacking) == len(unclaimed) == 1:
        found[lacking.pop()] = unclaimed.popitem()[0]
    given: dict[int, list[Path]] = {}
    differences = []
    for at, path in sorted(found.items()):
        given.setdefault(records[at].source, []).append(path)
        if records[at].sha256 not in (None, prints[path]):
            differences.append(Problem("other_source_file", given=path.name, name=records[at].name))
    differences += [Problem("source_file_not_given", name=records[at].name) for at in lacking]
    if any(record.sha256 for record in records) or differences:
        checks.record("files_match", differences)
    return {} if lacking else given

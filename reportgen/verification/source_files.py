"""This module matches the files that the user gives with those that a brief was built from."""

from pathlib import Path

from reportgen.problems import Problem
from reportgen.schema.figures import Figures
from reportgen.schema.ledger import SUMMED_ROWS_FILE
from reportgen.verification.outcome import Checklist


def _fingerprints(paths: list[Path]) -> dict[Path, str]:
    from reportgen.ingest.exports.files import fingerprint

    return {path: fingerprint(path) for path in paths}


def _find(name: str, sha256: str | None, prints: dict[Path, str], saved_as: str = "") -> Path | None:
    """Return the file with this fingerprint, or else with this name, which a sheet's name may follow."""
    same = [path for path in prints if prints[path] == sha256]
    named = [path for path in prints if f"{name},".startswith(f"{path.name},") or path.name == saved_as]
    return next(iter(same or named), None)


def split_off_budget(files: list[Path], figures: Figures, checks: Checklist) -> tuple[list[Path], Path | None]:
    """Return the files of data, and the spreadsheet of the approved budget if the brief has one and it was given."""
    approvals = figures.approvals
    if not approvals or not approvals.file:
        return files, None
    prints = _fingerprints(files)
    budget = _find(approvals.file, approvals.sha256, prints)
    if not budget:
        checks.not_checked.append(Problem("budget_file_not_given", name=approvals.file))
        return files, None
    changed = Problem("other_source_file", given=budget.name, name=approvals.file)
    checks.record("budget_file_matches", [] if prints[budget] == approvals.sha256 else [changed])
    is_also_data = any(record.sha256 == approvals.sha256 for record in figures.record.files)
    return [path for path in files if is_also_data or path != budget], budget


def match_files(data: list[Path], figures: Figures, checks: Checklist) -> dict[int, list[Path]]:
    """Return each source's files, or nothing if any is missing. A file that matches none is taken for the last one."""
    records = figures.record.files
    prints = _fingerprints(data)
    unclaimed = dict(prints)
    found = {}
    for at, record in enumerate(records):
        if match := _find(record.name, record.sha256, prints, SUMMED_ROWS_FILE.format(record.source + 1)):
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

"""Match the files on the command line with those that a brief was built from."""

from pathlib import Path

from reportgen.schema.figures import Figures
from reportgen.verification.outcome import Verdict


def match_files(data: list[Path], figures: Figures, verdict: Verdict) -> dict[int, list[Path]]:
    """The files of each source, known by fingerprint, else by name, else by being the only one left."""
    from reportgen.ingest.exports.files import fingerprint

    records = figures.record.files
    prints = {path: fingerprint(path) for path in data}
    unclaimed = dict(prints)
    found = {}
    for at, record in enumerate(records):
        same = [path for path in prints if prints[path] == record.sha256]
        named = [path for path in prints if record.name.split(", sheet ")[0] == path.name]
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
            differences.append(f"{path.name} is not the file that the brief was built from ({records[at].name}).")
    differences += [f"The brief was also built from {records[at].name}: give it with --data." for at in lacking]
    if any(record.sha256 for record in records) or differences:
        verdict.record("The files match their fingerprints.", differences)
    return {} if lacking else given

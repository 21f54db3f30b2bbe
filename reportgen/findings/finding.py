"""A finding is a code, its cases and its values. Its sentences stand in wording/en/*_findings.toml."""

from collections.abc import Mapping

from reportgen.arrays import Array
from reportgen.dataset.dataset import Dataset
from reportgen.formats import listing
from reportgen.schema.figures import Finding, Severity
from reportgen.wording import entry, say

SUBJECTS = ("data", "model", "experiment")


def finding(
    code: str, severity: Severity, channel: str | None = None, cases: Mapping[str, object] | None = None, **values: str
) -> Finding:
    """Return the finding with its sentences filled in. Each case that is true replaces some of them, or adds `more`."""
    holding = tuple(case for case, holds in (cases or {}).items() if holds)
    sentences = dict(next(filter(None, (entry(f"{subject}_findings.{code}") for subject in SUBJECTS))))
    for case in holding:
        sentences |= sentences[case]
    title, message, more, advice = (
        sentences.get(part, "").format(channel=channel, **values) for part in ("title", "message", "more", "advice")
    )
    return Finding(code, severity, channel, title, f"{message} {more}".strip(), advice, holding, values)


def name_rows(dataset: Dataset, rows: Array | list[int]) -> str:
    calendar = dataset.calendar
    names = (str(calendar.date_of(int(row)) if calendar else row + 1) for row in rows)
    return say(f"common.dated.{calendar.grain if calendar else 'row'}", count=len(rows), dates=listing(names, 8))

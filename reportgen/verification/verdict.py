"""This module checks a PDF's pages against the wording and figures that it carries, and those against the data."""

from collections.abc import Callable, Iterable
from pathlib import Path

from reportgen.archive import attachments
from reportgen.problems import Problem, ReportError
from reportgen.schema import stored
from reportgen.schema.brief import sha256
from reportgen.schema.figures import Figures
from reportgen.verification.carried import PdfContents, is_later
from reportgen.verification.data_check import check_against_data
from reportgen.verification.letters import squash
from reportgen.verification.outcome import Checklist, Verdict
from reportgen.verification.page_check import imprint
from reportgen.verification.source_files import split_off_budget
from reportgen.verification.text_check import check_pages, check_wording
from reportgen.version import VERSION


def verify(pdf: Path, files: Iterable[Path] = (), progress: Callable[[str, float], None] | None = None) -> Verdict:
    """Return the verdict on a PDF, whose figures are recomputed from `files` or else from the table that it carries.

    `progress` is called as each stage begins, with the stage's name and the share of the work that is done.
    """
    report = progress or (lambda stage, share: None)
    report("read", 0.0)
    contents = PdfContents.read(pdf)
    try:
        version = str(contents.stored_figures().get("version"))
        # A version that the pages do not print is an edit, and is checked like any other.
        if is_later(version) and imprint(version) in squash(" ".join(contents.pages)):
            return Verdict(obstacles=(Problem("later_version"),), other_version=version)
        figures = stored.load_figures(contents.file(attachments.FIGURES), contents.name)
    except ReportError as error:
        return Verdict(differences=error.problems)

    checks = Checklist(other_version=None if version == VERSION else version)
    if is_later(version):
        checks.obstacles.append(Problem("later_version"))
    wording = check_pages(checks, contents, figures)
    changed = _changed_attachments(contents, figures)
    checks.record("attachments_match", (Problem("attachment_changed", name=name) for name in changed))
    report("recompute", 0.2)
    sources, budget_file = split_off_budget(list(files), figures, checks)
    can_recompute = attachments.SETTINGS not in changed if sources else not changed
    recomputed = check_against_data(checks, contents, figures, sources, budget_file) if can_recompute else None
    report("reprint", 0.8)
    if wording:
        check_wording(checks, contents, figures, wording, recomputed)
    return checks.verdict()


def _changed_attachments(contents: PdfContents, figures: Figures) -> list[str]:
    record = figures.record
    expected = {attachments.SETTINGS: record.settings_sha256}
    if record.data_attached:
        tables = {
            attachments.TABLE: record.table_sha256,
            attachments.DAYS: record.days_sha256,
            attachments.REGIONS: record.regions_sha256,
            attachments.CAMPAIGNS: record.campaigns_sha256,
        }
        expected |= {name: fingerprint for name, fingerprint in tables.items() if fingerprint}
    return [name for name, fingerprint in expected.items() if sha256(contents.file(name)) != fingerprint]

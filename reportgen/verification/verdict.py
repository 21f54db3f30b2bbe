"""Check a PDF's pages against the wording and figures that it carries, and those against the data."""

from pathlib import Path

from reportgen.archive import attachments
from reportgen.errors import ReportError
from reportgen.schema import stored
from reportgen.schema.brief import sha256
from reportgen.schema.figures import Figures
from reportgen.verification.carried import PdfContents, is_later
from reportgen.verification.data_check import check_against_data
from reportgen.verification.letters import squash
from reportgen.verification.outcome import Verdict
from reportgen.verification.page_check import imprint
from reportgen.verification.text_check import check_pages, check_wording
from reportgen.version import VERSION

UPGRADE = "It is from a later version. Upgrade reportgen."


def verify(pdf_path: Path, data: list[Path]) -> Verdict:
    contents = PdfContents.read(pdf_path)
    try:
        version = str(contents.stored_figures().get("version"))
        # A version that the pages do not print is an edit, and is checked like any other.
        if is_later(version) and imprint(version) in squash(" ".join(contents.pages)):
            return Verdict(obstacles=[UPGRADE], other_version=version)
        figures = stored.load_figures(contents.file(attachments.FIGURES), contents.name)
    except ReportError as error:
        return Verdict(differences=[str(error)])

    verdict = Verdict(other_version=None if version == VERSION else version)
    if is_later(version):
        verdict.obstacles.append(UPGRADE)
    wording = check_pages(verdict, contents, figures)
    changed = _changed_attachments(contents, figures)
    verdict.record(
        "The attachments match their fingerprints.",
        (f"The attachment {name} has been changed or removed." for name in changed),
    )
    can_recompute = attachments.SETTINGS not in changed if data else not changed
    recomputed = check_against_data(verdict, contents, figures, data) if can_recompute else None
    if wording:
        check_wording(verdict, contents, figures, wording, recomputed)
    return verdict


def _changed_attachments(contents: PdfContents, figures: Figures) -> list[str]:
    record = figures.record
    expected = {attachments.SETTINGS: record.settings_sha256}
    if record.data_attached:
        expected[attachments.TABLE] = record.table_sha256
    if record.data_attached and record.days_sha256:
        expected[attachments.DAYS] = record.days_sha256
    if record.data_attached and record.regions_sha256:
        expected[attachments.REGIONS] = record.regions_sha256
    return [name for name, fingerprint in expected.items() if sha256(contents.file(name)) != fingerprint]

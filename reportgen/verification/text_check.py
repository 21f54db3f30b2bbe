"""Tie the pages to the wording that the PDF carries, and that to its figures, as far as its version allows."""

from pydantic import TypeAdapter, ValidationError

from reportgen.archive import attachments
from reportgen.errors import quote
from reportgen.formats import listing
from reportgen.render.pdf.locale_forms import LocaleForms, forms_of
from reportgen.render.pdf.printed_text import PrintedText
from reportgen.schema.brief import Brief
from reportgen.schema.figures import Figures
from reportgen.verification import page_check
from reportgen.verification.carried import PdfContents, predates_wording
from reportgen.verification.key_amounts import absent_amounts, can_find_amounts
from reportgen.verification.outcome import Verdict
from reportgen.verification.reprint import Reprint

NO_WORDING = f"The attachment {attachments.WORDING} has been changed or removed."
OWN_TEMPLATES = "That the brief's own templates printed the right figures: they are not run."
PassagesByPart = TypeAdapter(dict[str, list[str]])


def check_pages(verdict: Verdict, contents: PdfContents, figures: Figures) -> PrintedText | None:
    """Returns the wording, if the pages are as it says."""
    verdict.differences += contents.overlays
    verdict.differences += page_check.wrong_imprint(contents.pages, figures, contents.fingerprint)
    if predates_wording(figures):
        _check_without_wording(verdict, contents, figures)
        return None
    try:
        wording = PrintedText.model_validate_json(contents.file(attachments.WORDING))
    except ValidationError:
        verdict.differences.append(NO_WORDING)
        return None
    differences = list(page_check.changed_pages(contents.pages, wording.pages))
    verdict.record("The text of every page is the wording that the PDF carries.", differences)
    if wording.figures_sha256 != contents.fingerprint:
        verdict.differences.append("The attachment brief.json has been changed: the wording is of other figures.")
    return None if differences else wording


def check_wording(
    verdict: Verdict, contents: PdfContents, figures: Figures, wording: PrintedText, recomputed: Brief | None
) -> None:
    """This is what finds a page and its wording that were edited alike."""
    if figures.record.own_templates:
        verdict.not_checked.append(OWN_TEMPLATES)
    elif verdict.other_version:
        _check_key_amounts(verdict, contents, figures)
        _compare_page_one(verdict, contents, figures, wording.locale)
        verdict.not_checked.append(
            f"That the rest of the wording follows from the figures: only {figures.version} can print them again."
        )
    else:
        _check_by_reprint(verdict, contents, figures, wording.locale, recomputed)


def _check_by_reprint(
    verdict: Verdict, contents: PdfContents, figures: Figures, forms: LocaleForms, recomputed: Brief | None
) -> None:
    try:
        reprint = Reprint(figures, contents.fingerprint, forms, recomputed)
    except Exception:  # figures or forms that no build could have made
        verdict.differences.append("The attachments have been changed: the figures cannot be printed.")
        return
    differences = reprint.differences(contents.pages, contents.has_svg_logo)
    verdict.record("The pages match the stored figures.", differences)
    if contents.has_svg_logo and not differences:
        words = " ".join(reprint.unmatched_on_page_one(contents.pages))
        verdict.not_checked.append(f"Any text in the logo{f', taken to be {quote(words)}' if words else ''}.")
    if not reprint.accounts_for_all:
        reason = "some of it reads from right to left" if recomputed else "some charts' labels come from the data"
        verdict.not_checked.append(f"That no text was added to a page and its wording alike: {reason}.")
    installed = forms_of(figures)
    if others := [name.replace("_", " ") for name, form in forms if form != getattr(installed, name)]:
        verdict.not_checked.append(f"Its {listing(others, len(others))}: Babel has others, so the PDF's were used.")


def _check_key_amounts(verdict: Verdict, contents: PdfContents, figures: Figures) -> None:
    if can_find_amounts(figures, contents.pages):
        what = "Page 1 gives each channel its stored spend and proposed budget."
        verdict.record(what, absent_amounts(contents.pages, figures))


def _compare_page_one(verdict: Verdict, contents: PdfContents, figures: Figures, forms: LocaleForms) -> None:
    """A passage that differs may only have been reworded since, so it is shown to the reader, and does not fail."""
    try:
        unmatched = Reprint(figures, contents.fingerprint, forms, None).unmatched_on_page_one(contents.pages)
    except Exception:  # this version need not be able to print an earlier one's figures
        return
    if not unmatched:
        verdict.checked.append("All of page 1 is as this version prints the stored figures.")
    verdict.not_checked += [
        f"This on page 1, which this version does not print from the figures: {quote(text)}" for text in unmatched
    ]


def _check_without_wording(verdict: Verdict, contents: PdfContents, figures: Figures) -> None:
    verdict.differences += page_check.wrong_page_count(contents.pages)
    if figures.record.own_templates:
        _check_own_passages(verdict, contents)
        return
    if attachments.WORDING in contents.attached:
        verdict.differences.append(f"It has a {attachments.WORDING}, which {figures.version} did not attach.")
    _check_key_amounts(verdict, contents, figures)
    if figures.format > 1:  # format 1's page 1 has no sentence in common with today's
        _compare_page_one(verdict, contents, figures, forms_of(figures))
    verdict.not_checked.append(
        f"The rest of the text: a PDF of {figures.version} carries no wording, so only that version can check it."
    )


def _check_own_passages(verdict: Verdict, contents: PdfContents) -> None:
    """With a team's own templates, these versions attached the passages that they gave."""
    try:
        parts = PassagesByPart.validate_json(contents.file(attachments.WORDING))
    except ValidationError:
        parts = {}
    passages = [passage for part in parts.values() for passage in part]
    if not passages:
        verdict.differences.append(NO_WORDING)
        return
    verdict.record(
        "The pages have every passage that the PDF carries.", page_check.absent_passages(contents.pages, passages)
    )
    verdict.not_checked += [OWN_TEMPLATES, "That no text was added: it carries passages, and not whole pages."]

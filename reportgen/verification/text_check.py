"""This module checks the pages against the wording that the PDF carries, and that wording against its figures."""

from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from reportgen.archive.attachments import FIGURES, WORDING
from reportgen.problems import Problem
from reportgen.render.pdf.printed_text import PrintedText, locale_data
from reportgen.schema.brief import Brief
from reportgen.schema.figures import Figures
from reportgen.verification import page_check
from reportgen.verification.carried import PdfContents, predates_wording
from reportgen.verification.key_amounts import absent_amounts, can_find_amounts
from reportgen.verification.outcome import Checklist
from reportgen.verification.reprint import Reprint

PassagesByPart = TypeAdapter(dict[str, list[str]])


def check_pages(checks: Checklist, contents: PdfContents, figures: Figures) -> PrintedText | None:
    """Check that the pages are as they were built. Return the carried wording if they match it."""
    checks.differences += contents.overlays
    checks.differences += page_check.wrong_imprint(contents.pages, figures, contents.fingerprint)
    if predates_wording(figures):
        _check_without_wording(checks, contents, figures)
        return None
    try:
        wording = PrintedText.model_validate_json(contents.file(WORDING))
    except ValidationError:
        checks.differences.append(Problem("attachment_changed", name=WORDING))
        return None
    differences = list(page_check.changed_pages(contents.pages, wording.pages))
    checks.record("pages_as_built", differences)
    if wording.figures_sha256 != contents.fingerprint:
        checks.differences.append(Problem("attachment_changed.wording", name=FIGURES))
    return None if differences else wording


def check_wording(
    checks: Checklist, contents: PdfContents, figures: Figures, wording: PrintedText, recomputed: Brief | None
) -> None:
    """Check that the pages say what the figures do. This finds a page and its wording that were edited alike."""
    if figures.record.own_templates:
        checks.not_checked.append(Problem("own_templates"))
    elif checks.other_version:
        _check_key_amounts(checks, contents, figures)
        if figures.scorecard:  # page 1 of a version before the scorecard has no sentence in common with today's
            _compare_page_one(checks, contents, figures)
        checks.not_checked.append(Problem("not_reprinted.version", version=figures.version))
    else:
        _check_by_reprint(checks, contents, figures, wording, recomputed)


def _check_by_reprint(
    checks: Checklist, contents: PdfContents, figures: Figures, wording: PrintedText, recomputed: Brief | None
) -> None:
    try:
        has_same_locale = wording.locale == locale_data(figures)
        reprint = Reprint(figures, contents.fingerprint, recomputed)
    except Exception:  # no build could have made these figures
        checks.differences.append(Problem("unprintable_figures"))
        return
    if not has_same_locale:
        _check_key_amounts(checks, contents, figures)
        checks.not_checked.append(Problem("not_reprinted.locale"))
        return
    differences = reprint.differences(contents.pages, contents.has_svg_logo)
    checks.record("pages_match_figures", differences)
    if contents.has_svg_logo and not differences:
        text = " ".join(reprint.unmatched_on_page_one(contents.pages))
        checks.not_checked.append(Problem("logo_text.found" if text else "logo_text", text=text))
    if not reprint.accounts_for_all:
        checks.not_checked.append(Problem(f"additions_unchecked.{'right_to_left' if recomputed else 'charts'}"))


def _check_key_amounts(checks: Checklist, contents: PdfContents, figures: Figures) -> None:
    if can_find_amounts(figures, contents.pages):
        checks.record("key_amounts_match", absent_amounts(contents.pages, figures))


def _compare_page_one(checks: Checklist, contents: PdfContents, figures: Figures) -> None:
    """Quote what this version would not print on page 1. It may only have been reworded, so it does not fail."""
    with suppress(Exception):  # this version need not be able to print an earlier one's figures
        unmatched = Reprint(figures, contents.fingerprint, None).unmatched_on_page_one(contents.pages)
        checks.not_checked += [Problem("reworded", text=text) for text in unmatched]
        if not unmatched:
            checks.checked.append(Problem("page_one_matches"))


def _check_without_wording(checks: Checklist, contents: PdfContents, figures: Figures) -> None:
    checks.differences += page_check.wrong_page_count(contents.pages)
    if figures.record.own_templates:
        _check_own_passages(checks, contents)
        return
    if WORDING in contents.attached:
        checks.differences.append(Problem("attachment_added", name=WORDING, version=figures.version))
    _check_key_amounts(checks, contents, figures)
    checks.not_checked.append(Problem("no_wording", version=figures.version))


def _check_own_passages(checks: Checklist, contents: PdfContents) -> None:
    """Check the passages that versions 0.1.0 and 0.2.0 attached when a team had its own templates."""
    try:
        parts = PassagesByPart.validate_json(contents.file(WORDING))
    except ValidationError:
        parts = {}
    passages = [passage for part in parts.values() for passage in part]
    if not passages:
        checks.differences.append(Problem("attachment_changed", name=WORDING))
        return
    checks.record("pages_have_passages", page_check.absent_passages(contents.pages, passages))
    checks.not_checked += [Problem("own_templates"), Problem("additions_unchecked.passages")]

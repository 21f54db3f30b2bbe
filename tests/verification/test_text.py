"""The text that a PDF carries, and what ties it to the pages and the figures."""

import json

import pypdf
import pytest
from babel import Locale
from pypdf.annotations import Highlight, PolyLine
from pypdf.generic import ArrayObject, FloatObject

import reportgen
from forgery import (
    EDITED,
    codes_of,
    values_of,
    with_text_added,
    with_wording_edited,
    with_wording_to_match,
    without_attachment,
)
from helpers import QUARTERLY, market, write
from reportgen.verification.letters import Letters
from reportgen.verification.page_check import changed_pages
from reportgen.verification.verdict import verify

SAMPLE = QUARTERLY.with_suffix(".csv")


@pytest.mark.parametrize("page", [0, 1, -1])
def test_words_added_to_any_page_fail(quarterly, page):
    (difference,) = verify(with_text_added(quarterly / "brief.pdf", page, "Approved by finance"), []).differences
    assert (difference.code, difference.values["added"]) == ("page_changed", "Approved by finance")


def test_words_added_beside_a_chart_and_to_the_wording_fail_given_the_data(quarterly):
    forged = with_wording_to_match(with_text_added(quarterly / "brief.pdf", 1, "Approved"))
    assert codes_of(verify(forged, [SAMPLE]).differences) == ["text_added"]
    assert "additions_unchecked" in codes_of(verify(forged, []).not_checked)


@pytest.mark.parametrize(
    ("was", "now"), [("Радио 5", "Видео 5"), ("a 1.25", "a 12.5"), ("a\nb", "b\na"), ("תקציב 186", "תקציב 168")]
)
def test_a_change_in_any_script_is_found(was, now):
    assert len(list(changed_pages([now], [was]))) == 1
    assert list(changed_pages([was.replace(" ", "  ")], [was])) == []


def test_a_long_passage_may_run_over_a_page_but_must_be_whole():
    words = [f"word{number}" for number in range(300)]
    pages = [" ".join([*words[:100], "Page 1"]), " ".join(words[100:])]
    assert Letters(pages).take(" ".join(words)) == 1
    assert Letters(pages).take(" ".join([*words, "more"])) is None


def test_a_pdf_stripped_of_its_wording_fails(quarterly):
    verdict = verify(without_attachment(quarterly / "brief.pdf", "wording.json"), [])
    assert values_of(verdict.differences, "attachment_changed", "name") == ["wording.json"]


def test_a_wording_in_the_form_of_an_older_version_fails(quarterly):
    assert not verify(with_wording_edited(quarterly / "brief.pdf", pages=None, decision=[], rest=[]), []).passed


@pytest.mark.filterwarnings("ignore:A browser printed the PDF")
@pytest.mark.parametrize("engine", [[], ["chromium", "without_pango"]], ids=["weasyprint", "browser"])
def test_the_text_in_an_svg_logo_is_quoted_and_hides_no_other(request, engine):
    for fixture in engine:
        request.getfixturevalue(fixture)
    logo = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 120 20"><text y="9">Acme 24 Мир</text></svg>'
    table, config = market(12, ["tv"], frequency=None)
    config |= {"title": "A title that wraps " * 6, "brand": {"name": "Acme", "logo": write("logo.svg", logo)}}
    (file,) = reportgen.build(config, table).save("out", "pdf")
    verdict = verify(file, [])
    assert verdict.differences == ()
    assert values_of(verdict.not_checked, "logo_text", "text") == ["Acme 24"]
    added = with_text_added(file, 0, "Approved")
    assert not verify(added, []).passed
    forged = verify(with_wording_to_match(added), [])
    assert "Approved" in " ".join(map(str, [*forged.differences, *forged.not_checked]))


def test_a_highlight_passes_and_a_drawing_does_not(quarterly):
    writer = pypdf.PdfWriter(clone_from=quarterly / "brief.pdf")
    corners = ArrayObject(map(FloatObject, (50, 510, 90, 510, 50, 500, 90, 500)))
    writer.add_annotation(0, Highlight(rect=(50, 500, 90, 510), quad_points=corners))
    writer.add_annotation(1, PolyLine(vertices=[(50, 500), (60, 520)]))
    writer.write(EDITED)
    assert values_of(verify(EDITED, []).differences, "page_overlaid", "page") == [2]


@pytest.mark.parametrize("locale", ["de_CH", "fr_CH"])
def test_a_brief_verifies_under_other_locale_data(monkeypatch, locale):
    """Babel's releases differ in just these ways."""
    table, config = market(30, ["tv"])
    config |= {"locale": locale, "currency": "CHF", "country": "CH", "attach_data": True}
    data = Locale.parse(locale)
    with monkeypatch.context() as patch:
        patch.setitem(data.number_symbols["latn"], "group", ",")
        patch.setitem(data.months["format"]["abbreviated"], 9, "Septbr")
        patch.setitem(data.currency_symbols, "CHF", "Fr.")
        (file,) = reportgen.build(config, table).save("out", "pdf")
    first_page = json.loads(pypdf.PdfReader(file).attachments["wording.json"][0])["pages"][0]
    assert "Fr." in first_page
    verdict = verify(file, [])
    assert verdict.differences == ()
    assert codes_of(verdict.not_checked) == ["not_reprinted"]
    assert "key_amounts_match" in codes_of(verdict.checked)

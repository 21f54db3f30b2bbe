import json
from pathlib import Path

import pandas as pd
import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

import reportgen
from helpers import codes, market, pdf_pages, write
from reportgen.document.blocks import Run
from reportgen.document.commentary import passages
from reportgen.render.html.pages import Pages
from reportgen.verification.verdict import verify

MARKUP = '<script>alert(1)</script> <img src="x.png"> ![a chart](chart.png) [notes](notes.html) {{ 7*7 }}'


def saved(formats, **more):
    table, config = market(30)
    return reportgen.build(config | more, table).save("out", formats)


def test_markdown_becomes_passages_of_bold_and_italic_text():
    heading, text, first, inner, second, titles, row = passages(
        "# Q3\n\nA **good** *run*\n\n3. one\n   - deep\n4. two\n\n| a | b |\n|-|-|\n| 1 | 2 |"
    )
    assert heading.runs == (Run("Q3", bold=True),)
    assert text.runs == (Run("A "), Run("good", bold=True), Run(" "), Run("run", italic=True))
    assert [(each.marker, each.depth) for each in (first, inner, second)] == [("3.", 1), ("•", 2), ("4.", 1)]
    assert (titles.text, row.text) == ("a · b", "1 · 2")


@given(st.text("ab1.*_-#>|`[]()!&;<\n \t", max_size=60))
def test_any_markdown_gives_single_lines(markdown):
    assert all(each.text.strip() and "\n" not in each.text for each in passages(markdown))


def test_markup_stays_text_and_nothing_is_linked_or_fetched():
    page, pdf = saved("html,pdf", commentary={"summary": MARKUP, "tv": MARKUP})
    html = page.read_text("utf-8")
    assert not any(tag in html for tag in ("<script>alert", "<img", 'href="notes', "chart.png"))
    shown = '<script>alert(1)</script> <img src="x.png"> a chart notes (notes.html) {{ 7*7 }}'
    assert shown in pdf_pages(pdf)[0]
    assert " ".join(pdf_pages(pdf)).count("The team’s comments") == 2


def test_a_file_is_read_its_path_stays_private_and_the_pdf_verifies_without_it():
    notes = Path(write("private/notes.md", "1. Sales rose by 12%.\r\n2. Radio ran late.", "utf-8-sig")).resolve()
    (pdf,) = saved("pdf", commentary={"summary": str(notes)}, attach_data=True)
    notes.unlink()
    attached = {name: data[0].decode() for name, data in pypdf.PdfReader(pdf).attachments.items()}
    assert "private" not in json.dumps(attached)
    assert "1. Sales rose by 12%." in pdf_pages(pdf)[0]
    assert verify(pdf, []).passed


def test_edited_commentary_fails_verify(monkeypatch):
    honest = Pages.html
    with monkeypatch.context() as patch:
        patch.setattr(Pages, "html", lambda *args, **options: honest(*args, **options).replace("ran late", "ran well"))
        (pdf,) = saved("pdf", commentary={"tv": "The flight ran late."})
    assert "ran late" in str(verify(pdf, []).differences[0])


@pytest.mark.parametrize("joiner", ["\n\n", " "])
def test_the_longest_summary_is_printed_whole_and_verifies(joiner):
    points = [f"Point {number} of the quarter, told at some length so that it takes up room." for number in range(50)]
    (pdf,) = saved("pdf", commentary={"summary": joiner.join(points)})
    pages = pdf_pages(pdf)
    assert all(point in " ".join(pages) for point in points)
    assert points[0] in pages[0]
    assert verify(pdf, []).passed


@pytest.mark.parametrize(
    ("commentary", "expected"),
    [
        ({"summary": "gone.md"}, "no_commentary_file"),
        ({"raido": "Late."}, "unknown_channel"),
        ({"summary": "x" * 4001}, "commentary_too_long"),
        ({"summary": ["a"]}, "wrong_type"),
        ({"summary": "latin.md"}, "commentary_not_utf8"),
    ],
)
def test_a_mistake_is_named(commentary, expected):
    write("latin.md", "Café", "cp1252")
    table, config = market(30)
    assert codes(table, commentary=commentary, **config) == [expected]


def test_each_group_gets_the_shared_words_and_only_its_own():
    table, config = market(30)
    regions = pd.concat([table.assign(region="North"), table.assign(region="South")])
    config |= {"by": "region", "commentary": {"tv": "Late."}, "groups": {"North": {"commentary": {"summary": "Snow."}}}}
    briefs = reportgen.build_all(config, regions, jobs=1)
    assert briefs["North"].to_dict()["commentary"] == {"summary": "Snow.", "channels": {"tv": "Late."}}
    assert briefs["South"].to_dict()["commentary"] == {"summary": None, "channels": {"tv": "Late."}}

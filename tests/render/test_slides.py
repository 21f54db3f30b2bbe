import io
import json
import re
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from PIL import Image
from pptx import Presentation

import reportgen
from businesses import young_shop
from helpers import AWKWARD_NAMES, QUARTERLY, market, pdf_pages, run, write

FIGURE = re.compile(r"[−+]?\$[\d,.]*\d[km]?|\d[\d.]*%")
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="60" height="20"><rect width="60" height="20"/></svg>'


@pytest.fixture(scope="module")
def deck(tmp_path_factory):
    return reportgen.build(QUARTERLY).save(tmp_path_factory.mktemp("slides"), "pptx")[0]


def shapes(file):
    return [shape for slide in Presentation(file).slides for shape in slide.shapes]


def texts(file):
    for shape in shapes(file):
        if shape.has_text_frame:
            yield shape.text_frame.text
        elif shape.has_table:
            yield from (cell.text for cell in shape.table.iter_cells())
        elif shape.has_chart:
            yield from shape.chart.element.xpath(".//c:cat//c:v/text() | .//a:t/text()")


def charts(file):
    return [shape.chart for shape in shapes(file) if shape.has_chart]


def test_it_opens_with_a_title_and_the_quarters_figures_and_has_native_charts_and_tables(deck, quarterly):
    presentation = Presentation(deck)
    assert 10 <= len(presentation.slides) <= 16
    assert presentation.slide_width * 9 == presentation.slide_height * 16
    assert all(slide.shapes.title.text for slide in presentation.slides)
    assert presentation.slides[0].slide_layout.name == "Title Slide"
    spend = json.loads((quarterly / "brief.json").read_bytes())["period"]["spend"]
    assert f"${spend:,.0f}" in " ".join(each.text for each in presentation.slides[1].shapes if each.has_text_frame)
    assert len(charts(deck)) >= 5
    assert sum(shape.has_table for shape in shapes(deck)) >= 3


def test_the_small_print_is_in_the_notes(deck):
    notes = [each.notes_slide.notes_text_frame.text for each in Presentation(deck).slides if each.has_notes_slide]
    assert len(notes) >= 8
    assert "ledger" in notes[0]
    assert "ledger" not in " ".join(texts(deck))


def test_the_ranges_stand_on_an_axis_with_a_break_even_line(deck, quarterly):
    figures = json.loads((quarterly / "brief.json").read_bytes())
    chart = next(chart for chart in charts(deck) if chart.element.xpath(".//c:scatterChart"))
    across = {each.name: [float(x) for x in each._element.xpath("c:xVal//c:v/text()")] for each in chart.series}
    for label, channel in figures["channels"].items():
        assert across[label] == pytest.approx(channel["return_interval"])
    assert across["Break-even is 2.50"] == [1 / figures["about"]["margin"]] * 2
    assert chart.category_axis.visible
    assert chart.category_axis.maximum_scale >= max(map(max, across.values()))


def test_each_charts_workbook_holds_the_numbers_that_it_draws(deck):
    for chart in charts(deck):
        sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
        for reference in chart.element.xpath(".//c:val/c:numRef | .//c:xVal/c:numRef | .//c:yVal/c:numRef"):
            cells = [row[0].value for row in sheet[reference.findtext("{*}f").partition("!")[2]]]
            drawn = [float(value.text) for value in reference.iterfind(".//{*}v")]
            assert [cell for cell in cells if cell is not None] == pytest.approx(drawn)


def test_every_coloured_bar_keeps_its_colour_when_it_is_negative(deck):
    points = [point for chart in charts(deck) for point in chart.element.xpath(".//c:barChart//c:dPt")]
    assert len(points) > 20
    assert {(point[1].tag.partition("}")[2], point[1].get("val")) for point in points} == {("invertIfNegative", "0")}


def test_a_shop_gets_its_scorecard_and_a_progress_report_a_short_deck(tmp_path):
    (quarter,) = reportgen.build(young_shop(tmp_path)).save("quarter", "pptx")
    assert {"Video test", "CPC", "$36,000"} <= set(texts(quarter))
    assert "Finance" in Presentation(quarter).slides[0].placeholders[1].text
    (progress,) = reportgen.build(young_shop(tmp_path, last="2026-11-04"), period="current").save("progress", "pptx")
    assert len(Presentation(progress).slides) <= 6
    assert "$51,000" in set(texts(progress))


def test_every_figure_on_a_slide_is_in_the_pdf(deck, quarterly):
    on_slides = set(FIGURE.findall(" ".join(texts(deck))))
    assert len(on_slides) > 80
    assert on_slides <= set(FIGURE.findall(" ".join(pdf_pages(quarterly / "brief.pdf"))))


def test_libreoffice_shows_every_slide(deck, program):
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    command = [program("soffice", "libreoffice"), profile, "--headless", "--convert-to", "pdf", deck]
    subprocess.run(command, check=True, capture_output=True, timeout=180)
    shown = pdf_pages("brief.pdf")
    titles = [slide.shapes.title.text for slide in Presentation(deck).slides]
    assert all(title in page for title, page in zip(titles, shown, strict=True))
    assert "Break-even is 2.50" in " ".join(shown)  # a chart's label


def test_the_same_input_gives_the_same_bytes_and_one_build(deck):
    assert run("build", QUARTERLY, "--out", "again", "--format", "pptx").returncode == 0
    assert run("build", QUARTERLY, "--out", "again", "--format", "json").returncode == 0
    assert Path("again/brief.pptx").read_bytes() == deck.read_bytes()


def test_names_stay_text_even_behind_a_chart():
    table, config = market(80, [*AWKWARD_NAMES[:3], "{=1+1}"])
    (file,) = reportgen.build(config | {"commentary": {"=1+1": "Ran **late**."}}, table).save("out", "pptx")
    assert {*AWKWARD_NAMES[:3], "{=1+1}"} <= set(texts(file))
    assert "Ran late." in " ".join(texts(file))
    books = [shape.chart.part.chart_workbook.xlsx_part.blob for shape in shapes(file) if shape.has_chart]
    cells = [cell for book in books for row in openpyxl.load_workbook(io.BytesIO(book)).active for cell in row]
    assert "=1+1" in [cell.value for cell in cells]
    assert "f" not in [cell.data_type for cell in cells]


@pytest.mark.parametrize("logo", ["logo.png", "logo.svg", "logo.jpg"])
def test_the_brand_is_on_every_slide(logo):
    Image.new("RGB", (60, 20), "red").save("logo.png")
    frame = Image.new("RGB", (60, 20), "red")
    frame.save("logo.jpg", "MPO", save_all=True, append_images=[frame])  # as a phone's camera saves a JPEG
    write("logo.svg", SVG)
    table, config = market(30, frequency=None)
    brand = {"name": "Acme", "logo": logo, "colour": "#a12"}
    presentation = Presentation(reportgen.build(config | {"brand": brand}, table).save("out", "pptx")[0])
    assert "AA1122" in presentation.slide_master.element.xml
    for slide in presentation.slides:
        assert sum(hasattr(shape, "image") for shape in slide.shapes) == 1
        assert any(shape.text.startswith("Acme") for shape in slide.shapes if shape.has_text_frame)


def test_many_long_names_run_on_and_stay_on_their_slides():
    names = [f"Paid social, prospecting and retargeting, region {number}" for number in range(25)]
    table, config = market(60, names, frequency=None)
    (file,) = reportgen.build(config, table).save("out", "pptx")
    assert set(names) <= set(texts(file))
    assert max(shape.top + shape.height for shape in shapes(file)) <= Presentation(file).slide_height


def test_the_slide_and_markdown_libraries_load_only_when_used():
    code = f"import sys, reportgen; reportgen.build({str(QUARTERLY)!r}).save('out'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "weasyprint" in loaded
    assert not {"pptx", "markdown_it"} & set(loaded)

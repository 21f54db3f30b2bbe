import io
import re
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from PIL import Image
from pptx import Presentation

import reportgen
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
            yield from shape.chart.plots[0].categories


def test_there_are_about_eight_wide_slides_with_native_charts_and_tables(deck):
    presentation = Presentation(deck)
    assert 7 <= len(presentation.slides) <= 10
    assert presentation.slide_width * 9 == presentation.slide_height * 16
    assert all(slide.shapes.title.text for slide in presentation.slides)
    assert sum(shape.has_chart for shape in shapes(deck)) >= 5
    assert sum(shape.has_table for shape in shapes(deck)) >= 4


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
    assert "Unclear, and unexplained" in " ".join(shown)  # a chart's label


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


@pytest.mark.parametrize("logo", ["logo.png", "logo.svg"])
def test_the_brand_is_on_every_slide(logo):
    Image.new("RGB", (60, 20), "red").save("logo.png")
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

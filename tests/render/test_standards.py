"""veraPDF's verdict on PDF/A-3a and PDF/UA-1."""

import base64
import json
import subprocess
import warnings
from pathlib import Path

import pypdf
import pytest
from PIL import Image

import reportgen
from helpers import market

STANDARDS = {"PDF/A-3a", "PDF/UA-1"}
PICTURES = {"clear.png": "RGBA", "palette.png": "P", "photo.jpg": "RGB", "inks.jpg": "CMYK"}
SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 20"><rect width="20" height="20" opacity="0.5"/>
<text x="22" y="15">Acme</text><image x="60" width="30" height="10" href="data:image/png;base64,{}"/></svg>"""


def briefs(folder):
    for name, mode in PICTURES.items():
        Image.new("RGB", (60, 20), "red").convert(mode).save(folder / name)
    (folder / "drawn.svg").write_text(SVG.format(base64.b64encode((folder / "clear.png").read_bytes()).decode()))
    table, config = market(12, ["tv"], frequency=None)
    for name in (*PICTURES, "drawn.svg"):
        yield name, reportgen.build(config | {"brand": {"logo": str(folder / name)}}, table)
    table, config = market(30, ["tv \U0010fffd", "テレビ"])
    yield "missing-glyph", reportgen.build(config | {"attach_data": True, "commentary": {"summary": "- a *b*"}}, table)


@pytest.mark.once
def test_every_kind_of_brief_is_pdf_a_3a_and_pdf_ua_1(program, quarterly, tmp_path):
    """In one test, since the validator is slow to start. It checks each standard that a file declares."""
    verapdf = program("verapdf")
    files = [quarterly / "brief.pdf"]
    for name, brief in briefs(tmp_path):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "No font here has")
            files += brief.save(tmp_path / f"with-{name}", "pdf")
    done = subprocess.run([verapdf, "--format", "json", *files], capture_output=True, timeout=300)
    passed = {}
    for job in json.loads(done.stdout)["report"]["jobs"]:
        name = Path(job["itemDetails"]["name"]).parent.name
        results = job["validationResult"]
        assert [rule["description"] for each in results for rule in each["details"]["ruleSummaries"]] == [], name
        passed[name] = {each["profileName"].split()[0] for each in results if each["compliant"]}
    assert passed == {file.parent.name: STANDARDS for file in files}


def test_a_logo_in_inks_keeps_its_colour():
    Image.new("CMYK", (60, 20), (0, 255, 255, 0)).save("logo.jpg")
    table, config = market(12, ["tv"], frequency=None)
    (file,) = reportgen.build(config | {"brand": {"logo": "logo.jpg"}}, table).save("out", "pdf")
    (logo,) = pypdf.PdfReader(file).pages[0].images
    assert logo.image.getpixel((30, 10)) == pytest.approx((255, 0, 0), abs=3)

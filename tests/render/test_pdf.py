import json
import re
from decimal import Decimal
from pathlib import Path

import pypdf
import pytest
from PIL import Image

import reportgen
from helpers import AWKWARD_NAMES, QUARTERLY, market, pdf_pages, run, write

CAVEATS = ("Sales are not profit", "The data usually bends", "Base sales are not free")


def saved(table, config, **more):
    return reportgen.build(config | more, table).save("out", "pdf")[0]


def test_page_one_holds_the_decision_and_its_split_adds_up(quarterly):
    page = pdf_pages(quarterly / "brief.pdf")[0]
    assert all(caveat in page for caveat in CAVEATS)
    assert not re.search(r"R²|MSE|p-value", page)
    split = re.search(r"Base \$.*?Total sales \S+", page)[0]
    *parts, actual = (Decimal(amount.replace("−", "-").replace("$", "")) for amount in re.findall(r"−?\$[\d.]+", split))
    outcome = json.loads((quarterly / "brief.json").read_text("utf-8"))["period"]["outcome"]
    assert sum(parts) == actual == round(Decimal(outcome) / 10**6, 2)
    assert "The ledger matches our figures for sales" in page


def test_page_one_has_at_most_ninety_numbers_for_five_channels(quarterly):
    """Every run of digits counts, in dates and the footer too."""
    table, config = market(156, "abcde", returns=[1, 2, 3, 5, 7])
    for file in (quarterly / "brief.pdf", saved(table, config, margin="40%", currency="USD")):
        assert 50 < len(re.findall(r"\d[\d,.]*", pdf_pages(file)[0])) <= 90


def test_with_many_channels_the_table_runs_on_and_the_caveats_stay_on_page_one():
    names = [f"Paid social, prospecting and retargeting, region {number}." for number in range(25)]
    first, second, *_ = pdf_pages(saved(*market(60, names, frequency=None)))
    assert all(caveat in first for caveat in CAVEATS)
    assert all(name in first + second for name in names)


def test_it_is_a_tagged_archive_that_carries_its_figures_but_no_rows_or_paths(quarterly):
    reader = pypdf.PdfReader(quarterly / "brief.pdf")
    assert reader.root_object["/MarkInfo"]["/Marked"]
    assert (reader.xmp_metadata.pdfaid_part, reader.xmp_metadata.pdfaid_conformance) == ("3", "A")
    assert reader.outline
    assert set(reader.attachments) == {"brief.json", "settings.json", "wording.json"}
    assert reader.attachments["brief.json"] == [(quarterly / "brief.json").read_bytes()]
    settings = reader.attachments["settings.json"][0].decode()
    assert json.loads(settings)["data"] == "quarterly.csv"
    assert "finance's totals" not in settings


def test_attached_data_has_only_the_columns_and_rows_used():
    table, config = market()
    file = saved(table.assign(secret="x"), config, attach_data=True, period="2026-Q2")
    rows = pypdf.PdfReader(file).attachments["table.csv"][0].decode().splitlines()
    assert (rows[0], len(rows)) == ("day,sales,tv,radio", 1 + 107)
    assert "and the data are attached" in " ".join(pdf_pages(file))


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_eight_long_names_and_warnings_fit_page_one(paper):
    table, config = market(60, [f"Paid social, prospecting and retargeting, region {n}" for n in range(8)])
    pages = pdf_pages(
        saved(table.drop(55), config, margin=0.4, currency="EUR", ledger={"outcome": 5}, brand={"paper": paper})
    )
    assert "extrapolation" in pages[0] or "marketing stopped" in pages[0]
    assert "$" not in " ".join(pages)
    assert min(map(len, pages)) > 600


def test_awkward_names_are_printed_as_typed():
    table, config = market(40, AWKWARD_NAMES, frequency=None)
    text = " ".join(pdf_pages(saved(table, config, title="<b>{{ 7*7 }}</b>")))
    assert all(name in text for name in [*AWKWARD_NAMES, "<b>{{ 7*7 }}</b>"])


def test_a_character_that_no_font_has_is_reported_and_does_not_fail_the_build():
    with pytest.warns(UserWarning, match="U\\+10FFFD"):
        assert saved(*market(20, ["tv \U0010fffd"])).exists()


def test_the_same_input_gives_the_same_bytes_in_another_process(quarterly):
    assert run("build", QUARTERLY, "--out", "again").returncode == 0
    assert {file.name: file.read_bytes() for file in Path("again").iterdir()} == {
        file.name: file.read_bytes() for file in quarterly.iterdir()
    }


def test_the_brand_is_printed_and_a_broken_logo_fails_the_build():
    Image.new("RGB", (60, 20), "red").save("logo.png")
    file = saved(*market(20), brand={"name": "Acme", "logo": "logo.png", "paper": "Letter"})
    page = pypdf.PdfReader(file).pages[0]
    assert (len(page.images), page.mediabox.height, pdf_pages(file)[0][:4]) == (1, 792, "Acme")
    with pytest.raises(reportgen.ConfigError, match="cannot be drawn"):
        saved(*market(20), brand={"logo": write("logo.png", "not a picture")})


@pytest.mark.parametrize(
    "markup",
    ['<link rel="attachment" href="{}">', '<img alt="x" src="{}">', '<img alt="x" src="data:image/png;base64,AAAA">'],
)
def test_a_template_can_fetch_nothing_and_a_broken_image_fails_the_build(markup):
    write("mine/appendix.html", markup.format(Path(write("private.txt", "private")).resolve().as_uri()))
    with pytest.raises(reportgen.OutputError):
        saved(*market(20), templates="mine")
    assert not Path("out").exists()


def test_with_no_engine_the_other_files_are_written_and_the_fixes_are_given(without_pango, monkeypatch):
    monkeypatch.setenv("REPORTGEN_BROWSER", "no-such-browser")
    done = run("build", QUARTERLY, "--out", "out")
    assert (done.returncode, "banner" in done.stdout) == (1, False)
    assert "Install Edge or Chrome" in done.stderr
    assert "pango" in done.stderr
    assert "no-such-browser" in done.stderr
    assert sorted(file.suffix for file in Path("out").iterdir()) == [".html", ".json", ".xlsx"]

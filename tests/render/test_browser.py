"""The PDF that a browser prints when Pango is missing."""

import http.server
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pypdf
import pytest
from PIL import Image
from pptx import Presentation

import reportgen
from helpers import AWKWARD_NAMES, QUARTERLY, market, pdf_pages, run, write
from reportgen.render.html.pages import Pages
from reportgen.render.pdf import browser
from reportgen.verification.verdict import verify

pytestmark = [
    pytest.mark.usefixtures("without_pango"),
    pytest.mark.filterwarnings("ignore:A browser printed the PDF"),
]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in browser is a shell script")
CAVEAT = "Base sales are not free"
RED_SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><rect width="9" height="9" fill="red"/></svg>'


def saved(table, config, **more):
    return reportgen.build(config | more, table).save("out", "pdf")[0]


def alt_texts(file):
    reader = pypdf.PdfReader(file)
    found = (reader.get_object(number) for number in range(1, reader.trailer["/Size"]))
    return sorted(each["/Alt"] for each in found if isinstance(each, dict) and "/Alt" in each)


def bookmarks(outline):
    return {title for each in outline for title in (bookmarks(each) if isinstance(each, list) else [each.title])}


def stand_in(name, script):
    Path(write(name, f"#!/bin/sh\n{script}\n")).chmod(0o755)
    return str(Path(name).resolve())


def eventually(holds):
    for _ in range(600):
        if holds():
            return True
        time.sleep(0.05)
    return False


@pytest.fixture
def leftovers(monkeypatch, tmp_path):
    """Lists the temporary files, and the processes that work among them."""
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)

    def find():
        processes = [each.info for each in psutil.process_iter(["cwd", "cmdline"])]
        return [*folder.iterdir(), *(each for each in processes if str(folder) in str(each))]

    return find


def test_it_has_the_same_pages_and_attachments_verifies_and_leaves_nothing(chromium, quarterly, leftovers):
    done = run("build", QUARTERLY, "--out", "out", "--format", "pdf")
    assert done.returncode == 0
    assert "not PDF/A" in done.stderr
    assert eventually(lambda: not leftovers())
    ours = Path("out/brief.pdf")
    usual = quarterly / "brief.pdf"
    pages = pdf_pages(ours)
    assert sorted(pages[0].split()) == sorted(pdf_pages(usual)[0].split())
    assert all(f"Page {number} of {len(pages)}" in page for number, page in enumerate(pages, start=1))
    assert ["(simulated data) · 2026-Q3" in page for page in pages] == [False] + [True] * (len(pages) - 1)
    assert alt_texts(ours) == alt_texts(usual) != []
    assert bookmarks(pypdf.PdfReader(ours).outline) >= bookmarks(pypdf.PdfReader(usual).outline)
    attached, usually_attached = (dict(pypdf.PdfReader(file).attachments) for file in (ours, usual))
    assert attached | {"wording.json": None} == usually_attached | {"wording.json": None}
    verdict = verify(ours, [QUARTERLY.with_suffix(".csv")])
    assert (verdict.differences, verdict.not_checked) == ((), ())


@pytest.mark.once
def test_it_serves_as_previous_and_the_same_input_gives_the_same_bytes(chromium):
    table, config = market(60, ["tv"])
    report = reportgen.build(config, table, period="2026-Q2")
    (first,) = report.save("first", "pdf")
    (second,) = report.save("second", "pdf")
    assert first.read_bytes() == second.read_bytes()
    assert b"/ID (tag00000000)" in first.read_bytes()
    assert b"(node0" not in first.read_bytes()
    assert b"Date" not in b"".join(key.encode() for key in pypdf.PdfReader(first).metadata)
    assert reportgen.build(config | {"previous": str(first)}, table).to_dict()["previous"]["score"]
    report.save("first", "json")
    assert not Path("first/earlier").exists()


@pytest.mark.once
def test_page_one_is_set_tighter_until_it_fits(chromium, monkeypatch):
    monkeypatch.setattr(Pages, "likely_squeeze", lambda _: 0)
    names = [f"Paid social, prospecting and retargeting, region {number}" for number in range(8)]
    first, second, *_ = pdf_pages(saved(*market(60, names, frequency=None), margin=0.4, brand={"paper": "Letter"}))
    assert CAVEAT in first
    assert CAVEAT not in second


@pytest.mark.once
def test_awkward_names_are_printed_as_typed(chromium):
    title = '</style> "a" \\ http-equiv'
    pages = pdf_pages(saved(*market(40, AWKWARD_NAMES, frequency=None), title=title))
    assert all(name in pages[0] for name in AWKWARD_NAMES)
    assert all(title in page for page in pages)


def test_a_batch_prints_every_group_and_says_once_that_it_is_not_pdf_a(chromium, leftovers):
    table, config = market(40, ["tv"], frequency=None)
    table.assign(region=["North", "South"] * 20).to_csv("data.csv", index=False)
    done = run("build", write("brief.yaml", config | {"data": "data.csv", "by": "region"}), "--out", "out", "--jobs", 2)
    assert (done.returncode, done.stderr.count("not PDF/A")) == (0, 1)
    assert [verify(file, []).passed for file in Path("out").glob("*/brief.pdf")] == [True, True]
    assert eventually(lambda: not leftovers())


@pytest.fixture
def server():
    """Counts every connection, with or without a request."""

    class Counting(http.server.HTTPServer):
        connections = 0

        def verify_request(self, *_):
            self.connections += 1
            return False

    with Counting(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield running
        running.shutdown()


@pytest.mark.once
def test_the_browser_cannot_connect_even_for_a_page_with_no_policy(chromium, server):
    address = f"http://127.0.0.1:{server.server_port}/"
    assert browser.print_page(f'<link rel="preconnect" href="{address}"><img src="{address}">').startswith(b"%PDF")
    assert server.connections == 0


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<img alt="x" src="{address}">', "outside_file"),
        ('<iframe src="{file}"></iframe>', "outside_file"),
        ('<img alt="x" src="data:image/png;base64,AAAA">', "broken_image"),
    ],
)
@pytest.mark.once
def test_a_template_can_fetch_nothing_and_a_broken_image_fails_the_build(chromium, server, markup, expected):
    file = Path(write("private.txt", "private")).resolve().as_uri()
    write("mine/appendix.html", markup.format(file=file, address=f"http://127.0.0.1:{server.server_port}/"))
    with pytest.raises(reportgen.OutputError) as caught:
        saved(*market(12, ["tv"], frequency=None), templates="mine")
    assert [problem.code for problem in caught.value.problems] == [expected]
    assert server.connections == 0


@pytest.mark.once
def test_a_template_cannot_run_a_script_or_turn_to_a_file(chromium):
    file = Path(write("private.txt", "private")).resolve().as_uri()
    write("mine/head.html", f'<meta HTTP-EQUIV="refresh" content="0; url={file}"><script>location = "{file}"</script>')
    text = " ".join(pdf_pages(saved(*market(12, ["tv"], frequency=None), templates="mine")))
    assert CAVEAT in text
    assert "private" not in text


@pytest.mark.once
def test_an_svg_logo_is_on_the_slides(chromium):
    table, config = market(12, ["tv"], frequency=None)
    (file,) = reportgen.build(config | {"brand": {"logo": write("logo.svg", RED_SQUARE)}}, table).save("out", "pptx")
    (logo,) = (shape for shape in Presentation(file).slides[0].shapes if hasattr(shape, "image"))
    Path("logo.png").write_bytes(logo.image.blob)
    with Image.open("logo.png") as image:
        assert image.getpixel((image.width - 20, image.height // 2))[:3] == (255, 0, 0)


@posix_only
def test_a_browser_that_hangs_is_stopped_with_its_children(monkeypatch, leftovers):
    monkeypatch.setenv(browser.CHOSEN, stand_in("hangs", "sleep 600 & wait"))
    monkeypatch.setattr(browser, "MOST_SECONDS", 1)
    with pytest.raises(reportgen.OutputError) as caught:
        reportgen.build(*reversed(market(12, ["tv"], frequency=None))).save("out", "pdf,json")
    assert [problem.code for problem in caught.value.problems] == ["no_pdf_engine", "browser_timed_out"]
    assert Path("out/brief.json").exists()
    assert eventually(lambda: not leftovers())


@posix_only
def test_a_build_that_is_killed_leaves_no_browser_or_folder(monkeypatch, leftovers):
    monkeypatch.setenv(browser.CHOSEN, stand_in("hangs", "sleep 600 & wait"))
    program = "from reportgen.render.pdf.browser import print_page; print_page('')"
    with subprocess.Popen([sys.executable, "-c", program]) as build:
        assert eventually(lambda: len(leftovers()) > 1)
        build.kill()
    assert eventually(lambda: not leftovers())


@posix_only
def test_a_browser_that_fails_gives_way_to_the_next(chromium, monkeypatch):
    monkeypatch.setattr(browser, "installed", lambda: [stand_in("fails", "exit 1"), chromium])
    assert browser.print_page("<p>a").startswith(b"%PDF")


@posix_only
@pytest.mark.parametrize(
    ("platform", "root", "place"),
    [
        ("win32", "PROGRAMFILES(X86)", "Microsoft/Edge/Application/msedge.exe"),
        ("win32", "LOCALAPPDATA", "Google/Chrome/Application/chrome.exe"),
        ("darwin", "HOME", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("linux", "PATH", "google-chrome-stable"),
    ],
)
def test_a_browser_is_found_in_its_usual_place(monkeypatch, platform, root, place):
    monkeypatch.delenv(browser.CHOSEN, raising=False)
    monkeypatch.setenv(root, str(Path.cwd()))
    monkeypatch.setattr(browser, "sys", SimpleNamespace(platform=platform))
    program = stand_in(place, "")
    assert program in browser.installed()


@pytest.mark.parametrize("user", [0, 1000])
def test_only_root_goes_without_the_sandbox(monkeypatch, user):
    monkeypatch.setattr(os, "geteuid", lambda: user, raising=False)
    assert ("--no-sandbox" in browser.command("chrome")) == (user == 0)

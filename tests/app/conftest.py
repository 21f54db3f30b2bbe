import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect, sync_playwright

import reportgen

PATIENCE = 60_000  # milliseconds
expect.set_options(timeout=PATIENCE)


class App:
    """`reportgen app` in a process of its own, on a folder of its own."""

    def __init__(self, folder, port=0):
        self.folder = folder
        command = [sys.executable, "-m", "reportgen", "app", folder, "--port", str(port), "--no-browser"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:"), self.process.stderr.read()
        self.port = int(self.address.split("/")[2].split(":")[1])

    @property
    def config(self):
        return (self.folder / "brief.yaml").read_text("utf-8")

    def empty(self):
        for path in self.folder.iterdir():
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        errors = self.process.communicate(timeout=60)[1]
        assert "Traceback" not in errors, errors[-1500:]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    running = App(tmp_path_factory.mktemp("project"))
    yield running
    running.stop()


@pytest.fixture
def app(server):
    server.empty()
    return server


@pytest.fixture
def sample(app):
    reportgen.init([], app.folder / "brief.yaml")
    return app


@pytest.fixture
def start_app():
    started = []
    yield lambda *arguments: started.append(App(*arguments)) or started[-1]
    for each in started:
        if each.process.returncode is None:
            each.stop()


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium", "chromium-browser", "google-chrome"))


@pytest.fixture
def page(browser):
    """A small laptop's window. Any script error, dialog or request that leaves the app fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    context.set_default_timeout(PATIENCE)
    faults = []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", faults.append)
    context.on("request", lambda asked: asked.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(asked))
    yield context.new_page()
    context.close()
    assert faults == []


@pytest.fixture
def look(page):
    """Check the screen with axe, and that it fits the window. REPORTGEN_SCREENSHOTS names a folder for pictures."""

    def check(name, is_settled=True):
        if is_settled:
            page.locator("[data-busy]").first.wait_for(state="detached")
        page.wait_for_load_state()
        if is_settled and page.locator("iframe").count():
            page.frame_locator("iframe").locator("#decision").wait_for()
        if folder := os.environ.get("REPORTGEN_SCREENSHOTS"):
            page.wait_for_timeout(500)
            page.screenshot(path=Path(folder, f"{name}.png"), full_page=not page.locator(".split").count())
        page.evaluate(AXE_SCRIPT)
        found = page.evaluate("axe.run({iframes: false})")["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 1280

    return check

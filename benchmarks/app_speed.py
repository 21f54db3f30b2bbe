"""Time the app in Chromium, beside a cold build and the plain script in the same run.

Usage: python benchmarks/app_speed.py [--runs N]
Each time runs from the click until the changed brief is on the screen, or the PDF has been downloaded.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

import reportgen
from speed import HERE, PLAIN, REPORTGEN, config, run, simulated

CHANGES = {  # the screen, the field, and a value that differs from run to run
    "margin": ("plan", "Profit margin", "0.3{}"),
    "margin, two screens": ("business", "Profit margin", "0.4{}"),
    "plan": ("plan", "Largest move", "2{}%"),
    "commentary": ("brief", "Summary on page 1", "Comment {}."),
}
TYPING_MILLISECONDS = 500  # the page is left to settle, as it is while a person types


@contextmanager
def opened(browser):
    command = [*REPORTGEN, "app", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            address, page = server.stdout.readline().strip(), browser.new_page()
            page.set_default_timeout(300_000)
            yield page, address
        finally:
            server.terminate()


def visit(page, address):
    page.goto(address)
    page.frame_locator("iframe").locator("#decision").wait_for()


def change(page, address, kind, number):
    screen, field, value = CHANGES[kind]
    if screen == "business":
        page.goto(address + screen)
    else:
        visit(page, address + screen)
    box = page.get_by_label(field, exact=True)
    box.fill(value.format(number))
    page.wait_for_timeout(TYPING_MILLISECONDS)
    start = time.perf_counter()
    with page.expect_event("framenavigated", lambda frame: "/page/" in frame.url) as brief:
        with page.expect_response(lambda response: "done=" in response.url):
            box.evaluate("box => box.form.requestSubmit()")
        if screen == "business":  # the margin is saved on one screen and seen on another, and the time covers both
            page.goto(address + "brief", wait_until="commit")
    brief.value.wait_for_load_state("domcontentloaded")
    return time.perf_counter() - start


def download(page, address, number):
    change(page, address, "commentary", f"for PDF {number}")
    button = page.get_by_role("button", name="PDF", exact=True).element_handle()
    page.wait_for_timeout(TYPING_MILLISECONDS)
    start = time.perf_counter()
    with page.expect_download():
        button.dispatch_event("click")
    return time.perf_counter() - start


def project(name, browser, runs, plain=None):
    cold = statistics.median(run([*REPORTGEN, "build", "brief.yaml", "--out", "cold"])[0] for _ in range(runs))
    print(f"{name}\n  a cold build         {cold:6.2f} s")
    with opened(browser) as (page, address):
        visit(page, address + "brief")
        for kind in CHANGES:
            seconds = statistics.median(change(page, address, kind, number) for number in range(runs))
            print(f"  {kind:20} {seconds:6.2f} s {seconds / cold:5.2f} of a cold build", flush=True)
        seconds = statistics.median(download(page, address, number) for number in range(runs))
    script = plain and statistics.median(run(plain)[0] for _ in range(runs))
    print(
        f"  a warm PDF           {seconds:6.2f} s"
        + (f" {script / seconds:5.1f} times the plain script" if plain else "")
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    advertising = Path(os.environ["REPORTGEN_DATA"], "advertising_islr.csv").resolve()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def enter(name):
            Path(folder, name).mkdir()
            os.chdir(Path(folder, name))

        enter("advertising")
        shutil.copy(advertising, "Advertising.csv")
        shutil.copy(HERE.parent / "configs" / "advertising.yaml", "brief.yaml")
        project("Advertising", browser, runs, [*PLAIN, advertising, "Sales", "TV,Radio,Newspaper", "plain"])
        enter("sample")
        reportgen.init()
        project("The quarterly example", browser, runs)
        enter("large")
        table, settings = simulated(1826, 25, "D")
        config("brief", table, **settings | {"outcome": {"column": "sales", "unit": "money"}})
        project("25 channels by 5 years of days", browser, min(runs, 3))
        os.chdir(HERE)


if __name__ == "__main__":
    main()

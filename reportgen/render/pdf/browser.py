"""This module finds an installed Edge, Chrome or Chromium, and has it print a page while cut off from the network."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from reportgen.problems import OutputError, Problem
from reportgen.render.pdf import browser_keeper

CHOSEN = "REPORTGEN_BROWSER"
MOST_SECONDS = 60
ON_PATH = (
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "chromium",
    "chromium-browser",
)
WINDOWS_ROOTS = ("PROGRAMFILES(X86)", "PROGRAMFILES", "LOCALAPPDATA")
WINDOWS_PROGRAMS = (
    "Microsoft/Edge/Application/msedge.exe",
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
)
MAC_APPS = ("Microsoft Edge", "Google Chrome", "Chromium")
LINUX_PROGRAMS = ("/opt/microsoft/msedge/msedge", "/opt/google/chrome/chrome", "/usr/bin/chromium")
PRINTING = ("--headless", "--no-pdf-header-footer", "--generate-pdf-document-outline", "--disable-gpu")
UNATTENDED = (
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-extensions",
    "--disable-default-apps",
    "--disable-breakpad",
    "--password-store=basic",
    "--use-mock-keychain",
    "--edge-skip-compat-layer-relaunch",  # without these two, a browser on Windows may relaunch itself out of reach
    "--do-not-de-elevate",
    "--font-render-hinting=none",  # otherwise letters are spaced for a screen's pixels
)
OFFLINE = (
    "--host-resolver-rules=MAP * ~NOTFOUND",  # this blocks IP addresses too, so nothing can connect
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-quic",
    "--disable-sync",
    "--no-pings",
)


class BrowserFailed(OutputError):
    """No browser printed the page."""


def installed() -> list[str]:
    """Return the paths of this machine's browsers, in the order in which they are tried."""
    chosen = os.environ.get(CHOSEN)
    names = [chosen] if chosen else [*_usual_places(), *ON_PATH]
    found = (os.path.abspath(path) for path in map(shutil.which, names) if path)
    return list({os.path.realpath(path): path for path in found}.values())


def _usual_places() -> list[str]:
    if sys.platform == "win32":
        roots = [os.environ[name] for name in WINDOWS_ROOTS if name in os.environ]
        return [str(Path(root, program)) for program in WINDOWS_PROGRAMS for root in roots]
    if sys.platform == "darwin":
        roots = ["/Applications", os.path.expanduser("~/Applications")]
        return [f"{root}/{app}.app/Contents/MacOS/{app}" for app in MAC_APPS for root in roots]
    return list(LINUX_PROGRAMS)


def command(program: str) -> list[str]:
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    sandbox = ["--no-sandbox"] if is_root else []  # Chromium refuses to start its sandbox as root
    return [program, *PRINTING, *UNATTENDED, *OFFLINE, *sandbox]


def print_page(html: str) -> bytes:
    """Return the page as a PDF, from the first browser that manages to print it."""
    failures = []
    for program in installed():
        status, pdf = _run_keeper({"command": command(program), "html": html, "seconds": MOST_SECONDS})
        if not status:
            return pdf
        code = "browser_timed_out" if status == browser_keeper.TIMED_OUT else "browser_failed"
        failures.append(Problem(code, program=Path(program).name, seconds=MOST_SECONDS))
    if failures:
        raise BrowserFailed(*failures)
    chosen = os.environ.get(CHOSEN)
    raise BrowserFailed(Problem("no_browser.chosen" if chosen else "no_browser", chosen=chosen))


def _run_keeper(job: dict[str, object]) -> tuple[int, bytes]:
    # The keeper has its own process group, so Ctrl-C does not kill it: it sees its input close, and cleans up.
    with subprocess.Popen(
        [sys.executable, "-I", "-S", browser_keeper.__file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as keeper:
        assert keeper.stdin
        assert keeper.stdout
        keeper.stdin.write(json.dumps(job).encode() + b"\n")
        keeper.stdin.flush()
        pdf = keeper.stdout.read()
    return keeper.returncode, pdf

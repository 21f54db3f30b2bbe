"""Find an installed Edge, Chrome or Chromium, and have it print a page, cut off from the network."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from reportgen.errors import OutputError, Problem, quote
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
    "--font-render-hinting=none",  # or letters are spaced for a screen's pixels
)
OFFLINE = (
    "--host-resolver-rules=MAP * ~NOTFOUND",  # addresses too, so whatever the others miss cannot connect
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
    """In the order in which they are tried."""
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
    sandbox = ["--no-sandbox"] if is_root else []  # it will not start as root with one
    return [program, *PRINTING, *UNATTENDED, *OFFLINE, *sandbox]


def print_page(html: str) -> bytes:
    """The PDF, from the first browser that gives one."""
    failures = []
    for program in installed():
        status, pdf = _run_keeper({"command": command(program), "html": html, "seconds": MOST_SECONDS})
        if not status:
            return pdf
        is_late = status == browser_keeper.TIMED_OUT
        failure = f"printed nothing in {MOST_SECONDS} seconds" if is_late else "stopped without printing"
        failures.append(f"{quote(Path(program).name)} {failure}")
    chosen = os.environ.get(CHOSEN)
    lacking = f"{CHOSEN} names no program ({quote(chosen)})" if chosen else "no Edge, Chrome or Chromium was found"
    found = f"It was not written: the Pango library is missing, and {', and '.join(failures) or lacking}."
    raise BrowserFailed(Problem("brief.pdf", found, f"Install Edge or Chrome, or set {CHOSEN} to the path of one."))


def _run_keeper(job: dict[str, object]) -> tuple[int, bytes]:
    # It is in a group of its own, so that Ctrl-C reaches it only as the end of its input.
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

"""This program has a browser print one page, and then leaves no process or folder behind.

It runs apart from the build, since a build's workers are killed outright and could not clean up. Its first line of
input is the job. If the input closes, the build has gone, and it stops. It imports only the standard library.
"""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

TIMED_OUT = 3
FAILED = 4
PAUSE = 0.02  # seconds
REMOVAL_TRIES = 100


def main() -> int:
    job = json.loads(sys.stdin.buffer.readline())
    abandoned = threading.Event()
    threading.Thread(target=_await_end_of_input, args=(abandoned,), daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: abandoned.set())
    folder = Path(tempfile.mkdtemp(prefix="reportgen-")).resolve()
    try:
        pdf = _print(job["command"], job["html"], job["seconds"], folder, abandoned)
    except TimeoutError:
        return TIMED_OUT
    except OSError:
        return FAILED
    finally:
        _remove(folder)
    sys.stdout.buffer.write(pdf)
    sys.stdout.buffer.flush()
    return 0


def _await_end_of_input(abandoned: threading.Event) -> None:
    os.read(sys.stdin.fileno(), 1)
    abandoned.set()


def _print(command: list[str], html: str, seconds: float, folder: Path, abandoned: threading.Event) -> bytes:
    page = folder / "brief.html"
    page.write_text(html, "utf-8")
    pdf = folder / "brief.pdf"
    # TMPDIR is relative because the browser makes a socket there, whose path must be short.
    own_folders = {"TMPDIR": ".", "CHROME_CONFIG_HOME": str(folder), "BREAKPAD_DUMP_LOCATION": str(folder)}
    browser = subprocess.Popen(
        [*command, f"--user-data-dir={folder / 'profile'}", f"--print-to-pdf={pdf}", page.as_uri()],
        cwd=folder,
        env=os.environ | own_folders,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    deadline = time.monotonic() + seconds
    try:
        # Some browsers keep running after they print, so this waits for the file and not for the exit.
        while not _is_whole(pdf):
            if _has_stopped(browser) and not _is_whole(pdf):
                raise ChildProcessError
            if abandoned.wait(PAUSE) or time.monotonic() > deadline:
                raise TimeoutError
    finally:
        _end(browser)
    return pdf.read_bytes()


def _has_stopped(browser: subprocess.Popen[bytes]) -> bool:
    """Return whether the browser has given up. On Windows, a clean exit may only be a hand-over to a new process."""
    status = browser.poll()
    return bool(status) if sys.platform == "win32" else status is not None


def _is_whole(pdf: Path) -> bool:
    try:
        return pdf.read_bytes().rstrip().endswith(b"%%EOF")
    except OSError:
        return False


def _end(browser: subprocess.Popen[bytes]) -> None:
    """Kill the browser and every process that it started."""
    if sys.platform == "win32":
        taskkill = Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
        subprocess.run([taskkill, "/F", "/T", "/PID", str(browser.pid)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(browser.pid, signal.SIGKILL)
    browser.wait()


def _remove(folder: Path) -> None:
    """Delete the folder. This takes several tries while a dying process still holds or writes a file in it."""
    for _ in range(REMOVAL_TRIES):
        shutil.rmtree(folder, ignore_errors=True)
        if not folder.exists():
            return
        time.sleep(PAUSE)


if __name__ == "__main__":
    os._exit(main())  # a normal exit would wait for the thread that reads the input

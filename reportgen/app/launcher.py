"""Leave a file in the project folder that starts the app with a double click."""

import shlex
import sys
from pathlib import Path

from reportgen.app.project import put_aside


def write_launcher() -> Path:
    """Write the launcher for this system, and return it. It names this install's Python, which need not be on PATH."""
    if sys.platform == "win32":
        python = sys.executable.replace("%", "%%")
        lines = ["@echo off", "chcp 65001 >nul", f'"{python}" -m reportgen app "%~dp0."', "if errorlevel 1 pause"]
        path = Path("Open reportgen.bat")
    else:
        lines = ["#!/bin/sh", f'exec {shlex.quote(sys.executable)} -m reportgen app "$(dirname "$0")"']
        path = Path("Open reportgen.command" if sys.platform == "darwin" else "Open reportgen.sh")
    script = "\n".join(lines) + "\n"
    if path.is_symlink() or (path.exists() and path.read_text("utf-8", "replace") != script):
        put_aside([path])
    path.write_text(script, "utf-8")
    path.chmod(0o755)
    return path

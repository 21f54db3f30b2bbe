"""Put a build's files in their folder, without ever mixing two builds or losing an earlier one."""

import hashlib
import io
import os
import shutil
import signal
import tempfile
import threading
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from reportgen.errors import OutputError, Problem
from reportgen.jobs.outputs import FORMATS

BRIEF_FILES = tuple(f"brief.{name}" for name in FORMATS)
EARLIER = "earlier"
FINGERPRINT_PARTS = {".xlsx": "docProps/custom.xml", ".pptx": "docProps/core.xml"}


def publish(folder: Path, files: Mapping[str, bytes], fingerprint: str = "") -> Path | None:
    """Returns where an earlier, different build was moved to. With no `files`, the earlier build is only moved."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        old = [folder / name for name in dict.fromkeys((*BRIEF_FILES, *files)) if (folder / name).is_file()]
        same_build = all(_belongs(path, files, fingerprint) for path in old)
        new = [name for name in files if not (same_build and folder / name in old)]
        with _uninterrupted(), tempfile.TemporaryDirectory(prefix=".building-", dir=folder) as staging:
            for name in new:
                Path(staging, name).write_bytes(files[name])
            moved_to = None if same_build else _retire(old, Path(staging), folder / EARLIER)
            for name in new:
                os.replace(Path(staging, name), folder / name)
        return moved_to
    except OSError as error:
        fix = "Close any of its files that are open, or choose another folder with --out."
        raise OutputError(Problem(str(folder), f"It cannot be written to ({error.strerror}).", fix)) from None


def _belongs(path: Path, files: Mapping[str, bytes], fingerprint: str) -> bool:
    """Whether a file that is already there is of this same build. Each format carries the figures' fingerprint."""
    content = path.read_bytes()
    if path.name in files:
        return content == files[path.name]
    if path.suffix == ".json":
        return hashlib.sha256(content).hexdigest() == fingerprint
    if path.suffix in FINGERPRINT_PARTS:
        with suppress(zipfile.BadZipFile, KeyError):
            content = zipfile.ZipFile(io.BytesIO(content)).read(FINGERPRINT_PARTS[path.suffix])
    return bool(fingerprint) and fingerprint.encode() in content


def _retire(old: list[Path], staging: Path, earlier: Path) -> Path:
    """The copy appears whole, in one rename, before any original goes."""
    (copy := staging / EARLIER).mkdir()
    for path in old:
        shutil.copy2(path, copy)
    earlier.mkdir(exist_ok=True)
    stamp = f"{datetime.fromtimestamp(max(path.stat().st_mtime for path in old)):%Y-%m-%d-%H%M%S}"
    names = (stamp if number == 1 else f"{stamp}-{number}" for number in count(1))
    target = next(earlier / name for name in names if not (earlier / name).exists())
    copy.rename(target)
    for path in old:
        path.unlink()
    return target


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back for the moment that the files take to swap."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if caught:
        signal.raise_signal(signal.SIGINT)

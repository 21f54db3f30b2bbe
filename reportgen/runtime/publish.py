"""Put a build's files in their folder, without ever mixing two builds or losing an earlier one."""

import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from reportgen.problems import OutputError, Place, Problem
from reportgen.render.outputs import FORMATS
from reportgen.runtime.folder_lock import locked
from reportgen.runtime.interrupts import uninterrupted
from reportgen.runtime.own_files import Origin, is_ours, marked
from reportgen.schema.ledger import SUMMED_ROWS_FILE

BRIEF_FILES = tuple(f"brief.{name}" for name in FORMATS)
EARLIER = "earlier"
STAGING = ".reportgen-staging-"


def publish(folder: Path, files: Mapping[str, bytes], origin: Origin) -> Path | None:
    """Write the files, and return where an earlier, different build was moved to. With no files, it is only moved."""
    with reserved(folder) as destination:
        return destination.put(files, origin)


@contextmanager
def reserved(folder: Path) -> Iterator["Destination"]:
    """Lock the folder for this build. Another build waits until the block ends."""
    with ExitStack() as stack:
        with _explained(folder):
            stack.enter_context(locked(folder))
        yield Destination(folder)


class Destination:
    """This class is an output folder that this build has locked."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def check_room_for(self, name: str) -> None:
        with _explained(self._folder):
            self._own_files({name: b""}, Origin())

    def put(self, files: Mapping[str, bytes], origin: Origin) -> Path | None:
        """Write all of the files or none."""
        files = {name: marked(name, content) for name, content in files.items()}
        with _explained(self._folder):
            old = self._own_files(files, origin)
            is_same_build = all(
                content == files[name] if name in files else origin.made(name, content) for name, content in old.items()
            )
            if is_same_build:
                return self._swap([], {name: content for name, content in files.items() if name not in old})
            return self._swap(list(old), files)

    def _own_files(self, files: Mapping[str, bytes], origin: Origin) -> dict[str, bytes]:
        """Return the files of an earlier build. Any other file stays, and stops this build if it is in the way."""
        own: dict[str, bytes] = {}
        in_the_way: list[Problem] = []
        summed_rows = sorted(path.name for path in self._folder.glob(SUMMED_ROWS_FILE.format("*")))
        for name in dict.fromkeys((*BRIEF_FILES, *summed_rows, *files)):
            path = self._folder / name
            if not path.exists():
                continue
            content = path.read_bytes() if path.is_file() else b""
            if origin.has_input(content):
                code = "input_in_the_way"
            elif content and (content == files.get(name) or is_ours(path, content)):
                own[name] = content
                continue
            else:
                code = "file_in_the_way"
            if name in files:
                in_the_way.append(Problem(code, Place(str(path))))
        if in_the_way:
            raise OutputError(*in_the_way)
        return own

    def _swap(self, old: list[str], new: Mapping[str, bytes]) -> Path | None:
        """Replace the old files by the new. The old are first copied to `earlier/`, so a crash loses nothing."""
        folder = self._folder
        with uninterrupted(), self._staging() as staging:
            renames: list[tuple[Path, Path]] = []
            for name, content in new.items():
                (staging / name).write_bytes(content)
            moved_to = self._place_for(old) if old else None
            if moved_to:
                copy = staging / EARLIER
                copy.mkdir()
                for name in old:
                    shutil.copy2(folder / name, copy)
                moved_to.parent.mkdir(exist_ok=True)
                renames.append((copy, moved_to))
            renames += [(folder / name, staging / f"old-{name}") for name in old]
            renames += [(staging / name, folder / name) for name in new]
            try:
                _rename_all_or_none(renames)
            except OSError:
                if moved_to:
                    with suppress(OSError):
                        moved_to.parent.rmdir()  # only if it is empty
                raise
        return moved_to

    @contextmanager
    def _staging(self) -> Iterator[Path]:
        """Yield a scratch folder. Files from a TemporaryDirectory would keep its owner-only rights on Windows."""
        staging = self._folder / f"{STAGING}{secrets.token_hex(4)}"
        staging.mkdir()
        try:
            yield staging
        finally:
            for each in self._folder.glob(f"{STAGING}*"):  # with any that a killed build left
                shutil.rmtree(each, ignore_errors=True)

    def _place_for(self, old: list[str]) -> Path:
        written = max((self._folder / name).stat().st_mtime for name in old)
        stamp = f"{datetime.fromtimestamp(written):%Y-%m-%d-%H%M%S}"
        names = (stamp if number == 1 else f"{stamp}-{number}" for number in count(1))
        places = (self._folder / EARLIER / name for name in names)
        return next(place for place in places if not place.exists())


def _rename_all_or_none(renames: list[tuple[Path, Path]]) -> None:
    """Rename the files in order. If one fails, undo the earlier ones in reverse order."""
    for done, (source, target) in enumerate(renames):
        try:
            source.replace(target)
        except OSError:
            for before, after in reversed(renames[:done]):
                after.replace(before)
            raise


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(_problem(folder, error)) from None


def _problem(folder: Path, error: OSError) -> Problem:
    path = Path(str(error.filename))
    if isinstance(error, PermissionError) and path.parent == folder and path.name in BRIEF_FILES:
        return Problem("file_in_use", Place(str(path)))
    return Problem("not_writable", Place(str(folder)), reason=error.strerror or str(error))

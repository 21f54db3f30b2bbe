"""Tell the files that reportgen wrote, in any release, from others of the same name."""

import io
import json
import re
import zipfile
import zlib
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.problems import DataError
from reportgen.schema.ledger import SUMMED_ROWS_MARK

if TYPE_CHECKING:
    from reportgen.schema.brief import Brief

PAGE_MARKS = (b'<meta name="generator" content="reportgen">', b"Made by reportgen ")
ADDED_MARK = b"\n<!-- Made by reportgen -->\n"
FINGERPRINT_PLACES = {
    ".xlsx": ("docProps/custom.xml", rb'name="Figures"[^>]*>\s*<[^>]*>([0-9a-f]{64})<'),
    ".pptx": ("docProps/core.xml", rb"identifier[^>]*>([0-9a-f]{64})<"),
}
FIGURES_KEYS = {"format", "version", "about", "channels", "record"}


@dataclass(frozen=True)
class Origin:
    """This class holds the fingerprints of a build's figures and inputs, by which its files are recognised."""

    fingerprint: str = ""
    inputs: frozenset[str] = frozenset()  # the SHA-256 of each data file and template

    @classmethod
    def of(cls, brief: "Brief") -> "Origin":
        data = {file.sha256 for file in brief.figures.record.files if file.sha256}
        templates = {sha256(text.encode()).hexdigest() for text in brief.look.templates.values()}
        saved = {sha256(content).hexdigest() for content in brief.summed_rows.values()}
        return cls(brief.fingerprint, frozenset((data - saved) | templates))

    def has_input(self, content: bytes) -> bool:
        return sha256(content).hexdigest() in self.inputs

    def made(self, name: str, content: bytes) -> bool:
        """Return whether this build wrote the file, judging by the fingerprint that every format carries."""
        suffix = Path(name).suffix
        if not self.fingerprint:
            return False
        if suffix == ".json":
            return sha256(content).hexdigest() == self.fingerprint
        if suffix in FINGERPRINT_PLACES:
            return _office_fingerprint(suffix, content) == self.fingerprint
        return self.fingerprint.encode() in content


def marked(name: str, content: bytes) -> bytes:
    """Return the content, with a mark added to any page whose custom templates left out our own."""
    if name.endswith(".html") and not _is_our_page(content):
        return content + ADDED_MARK
    return content


def is_ours(path: Path, content: bytes) -> bool:
    """Return whether reportgen wrote the file. An edited workbook or deck counts, as Office keeps its properties."""
    if path.suffix in FINGERPRINT_PLACES:
        return bool(_office_fingerprint(path.suffix, content))
    if path.suffix == ".html":
        return _is_our_page(content)
    if path.suffix == ".parquet":
        return SUMMED_ROWS_MARK in content
    if path.suffix == ".pdf":
        return _are_figures(_attached_figures(path))
    return _are_figures(content)


def _is_our_page(content: bytes) -> bool:
    return any(mark in content for mark in PAGE_MARKS)


def _office_fingerprint(suffix: str, content: bytes) -> str | None:
    part, pattern = FINGERPRINT_PLACES[suffix]
    try:
        properties = zipfile.ZipFile(io.BytesIO(content)).read(part)
    except (zipfile.BadZipFile, KeyError, zlib.error):
        return None
    found = re.search(pattern, properties)
    return found[1].decode() if found else None


def _attached_figures(path: Path) -> bytes:
    from reportgen.archive.attachments import figures_in

    try:
        return figures_in(path)
    except DataError:
        return b""


def _are_figures(content: bytes) -> bool:
    try:
        parsed = json.loads(content)
    except (ValueError, RecursionError):
        return False
    return isinstance(parsed, dict) and parsed.keys() >= FIGURES_KEYS

"""This module reads the text of a PDF's pages, and its attachments."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from reportgen.archive import attachments
from reportgen.problems import Problem
from reportgen.render.pdf.printed_text import texts_of
from reportgen.schema import stored
from reportgen.schema.brief import sha256
from reportgen.schema.figures import Figures
from reportgen.verification.page_check import overlays
from reportgen.version import VERSION

FORMATS_BEFORE_WORDING = {"0.1.0": 1, "0.2.0": 2}  # every other release attaches the text of its pages


@dataclass(frozen=True)
class PdfContents:
    name: str
    pages: list[str]
    overlays: list[Problem]
    attached: dict[str, bytes]

    @classmethod
    def read(cls, path: Path) -> "PdfContents":
        with attachments.open_pdf(path) as pdf:
            return cls(str(path), texts_of(pdf), list(overlays(pdf)), attachments.attachments_of(pdf))

    def file(self, name: str) -> bytes:
        return self.attached.get(name, b"")

    @property
    def fingerprint(self) -> str:
        return sha256(self.file(attachments.FIGURES))

    @property
    def has_svg_logo(self) -> bool:
        try:
            return json.loads(self.file(attachments.SETTINGS))["brand"]["logo"].lower().endswith(".svg")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return False

    def stored_figures(self) -> dict[str, object]:
        """Return the figures as they were written, without the defaults of fields that were added later."""
        return stored.parse_json(self.file(attachments.FIGURES), self.name)


def predates_wording(figures: Figures) -> bool:
    return FORMATS_BEFORE_WORDING.get(figures.version) == figures.format


def is_later(version: str) -> bool:
    return _numbers(version) > _numbers(VERSION)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d{1,9}", version)]

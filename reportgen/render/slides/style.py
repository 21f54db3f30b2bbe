"""These are the slides' measures and colours. Lengths are in points."""

from dataclasses import dataclass
from datetime import datetime

from pptx.dml.color import RGBColor
from pptx.util import Length, Pt

from reportgen.document.palette import six_digits

WIDTH = 960
HEIGHT = 540
MARGIN = 48
GAP = 12
GUTTER = 28
FONT = "Arial"  # a slide cannot carry a font, and every system has this one or its double
LETTER = 0.51  # an average letter's width over its size
BOLD = 1.12  # a bold letter's width, over a plain one's
LEADING = 1.22
MADE_AT = datetime(2000, 1, 1)  # fixed, so that the same input gives the same bytes


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    width: float
    height: float

    @property
    def lengths(self) -> tuple[Length, Length, Length, Length]:
        return Pt(self.left), Pt(self.top), Pt(self.width), Pt(self.height)


TITLE = Box(MARGIN, 24, WIDTH - 2 * MARGIN, 70)
BODY = Box(MARGIN, 104, WIDTH - 2 * MARGIN, 380)
FOOTNOTE = Box(MARGIN, 488, WIDTH - 2 * MARGIN, 16)
FOOTER = Box(MARGIN, 511, 660, 22)
LOGO = Box(720, 504, 150, 26)
COVER_BAND = Box(0, 0, 28, HEIGHT)
COVER_LOGO = Box(96, 56, 220, 56)
COVER_TITLE = Box(96, 130, 780, 170)
COVER_TEXT = Box(96, 316, 780, 170)
NUMBER = Box(WIDTH - MARGIN - 40, 506, 40, 22)


def rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(six_digits(colour).removeprefix("#"))

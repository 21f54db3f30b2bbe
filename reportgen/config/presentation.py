"""This module defines the keys under `brand` and `sign_off`."""

from typing import Annotated, Literal

from reportgen.config.section import ConfigSection
from reportgen.config.values import (
    Colour,
    Day,
    FilePath,
    Name,
    one_of,
)


class Brand(ConfigSection):
    name: Name | None = None
    logo: FilePath | None = None
    """A PNG, JPEG or SVG file."""
    colour: Colour = "#14395b"
    paper: Annotated[Literal["A4", "Letter"], one_of("A4", "Letter")] = "A4"


class SignOff(ConfigSection):
    prepared_by: Name | None = None
    approved_by: Name | None = None
    date: Day | None = None

"""This module defines the entries of `events` and `exclude`."""

from typing import Self

from pydantic import Field, model_validator

from reportgen.config.dates import Dates
from reportgen.config.section import ConfigSection
from reportgen.config.values import (
    Day,
    Name,
    refuse,
)


class Exclusion(Dates):
    reason: Name | None = None


class EventSettings(ConfigSection):
    name: Name
    """Entries with one name share an effect."""
    first: Day = Field(alias="from")
    last: Day | None = Field(None, alias="to")
    """Unset: a lasting step, such as a new shop."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.last and self.last < self.first:
            refuse("ends_swapped.dates")
        return self

"""The keys under `plan`."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from reportgen.config.section import Section
from reportgen.config.values import Amount, Change, Name, refuse


class Limit(Section):
    min: Amount = 0
    max: Amount | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.max is not None and self.max < self.min:
            refuse("'max' is below 'min': swap them.")
        return self


class PlanSettings(Section):
    total: Annotated[Amount, Field(gt=0)] | None = None
    """The budget to split. Unset: what the period spent."""
    max_change: Change = 0.3
    """How far a channel may move from its present share of the total."""
    limits: dict[Name, Limit] = {}
    """Amounts that replace max_change for a channel. min = max locks it."""
    target: Amount | None = None
    """Also find the least budget that reaches this outcome."""

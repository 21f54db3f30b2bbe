"""This module reads a span of dates, or a period by its name."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from reportgen.config.section import ConfigSection
from reportgen.config.values import Day, form_of_value, refuse
from reportgen.periods import Period, period_name


class Dates(ConfigSection):
    first: Day = Field(alias="from")
    last: Day = Field(alias="to")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.last < self.first:
            refuse("ends_swapped.dates")
        return self


def as_period(setting: str | Dates, fiscal_year_start: int) -> Period:
    if isinstance(setting, Dates):
        return Period(setting.first, setting.last)
    return Period.named(setting, fiscal_year_start)


def _period_name(value: Any) -> str:
    name = str(value).strip().casefold()
    return name if name in ("all", "current") else period_name(name) or refuse("not_a_period")


PeriodSetting = Annotated[
    Annotated[str, BeforeValidator(_period_name, json_schema_input_type=str | int), Tag("<plain>")]
    | Annotated[Dates, Tag("<nested>")],
    Discriminator(form_of_value),
]

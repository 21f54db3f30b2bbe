"""This module defines the keys under `plan`."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError, model_validator

from reportgen.config.dates import Dates, PeriodSetting
from reportgen.config.section import ConfigSection
from reportgen.config.values import Amount, Name, Proportion, Rate, Ratio, one_of, refuse

MOST_SCENARIOS = 8
MOST_SET_ASIDE = 20


class Limit(ConfigSection):
    min: Amount | None = None
    """Unset: as far down as max_change allows."""
    max: Amount | None = None
    """Unset: as far up as max_change allows."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.max is not None and self.max < (self.min or 0):
            refuse("limits_swapped")
        return self


def _coming(period: str | Dates) -> str | Dates:
    if period in ("all", "current"):
        refuse("plan_period_is_all")
    return period


def _number_or_category(value: Any) -> float | str:
    if isinstance(value, bool):
        return float(value)
    try:
        return TypeAdapter[float](Ratio).validate_python(value)
    except ValidationError:
        if not isinstance(value, str):
            refuse("control_not_one_value")
        return value


class PlanSettings(ConfigSection):
    period: Annotated[PeriodSetting, AfterValidator(_coming)] | None = None
    """The period to plan, of up to a year. Unset: the one after the reported period."""
    total: Annotated[Amount, Field(gt=0)] | None = None
    """The budget to split. Unset: the approved budget for the planned period, or else what is usually spent in it."""
    goal: Annotated[Literal["sales", "profit"], one_of("sales", "profit")] = "sales"
    """`sales` is the best split of a fixed total. `profit` also finds the most profitable total."""
    min_return: Rate | None = None
    """Find the largest budget whose incremental return on spend is at least this."""
    max_change: Proportion = 0.3
    """How far a channel may move from its usual share of the total."""
    limits: dict[Name, Limit] = {}
    """Amounts that replace max_change for a channel. min = max locks it."""
    across_regions: bool = False
    """Also move each channel's money between `regions`, by at most max_change."""
    target: Amount | None = None
    """Also find the least budget that reaches this outcome in the planned period."""
    controls: dict[Name, Annotated[float | str, BeforeValidator(_number_or_category)]] = {}
    """What is known of the planned period. Unset: levels as lately, recurring flags as a year before."""
    set_aside: Annotated[dict[Name, Amount], Field(max_length=MOST_SET_ASIDE)] = {}
    """Money taken out of the total for something new, with no return claimed."""
    scenarios: Annotated[dict[Name, dict[Name, Amount]], Field(max_length=MOST_SCENARIOS)] = {}
    """Named splits to show beside the proposal. A channel that is not named keeps its usual amount."""

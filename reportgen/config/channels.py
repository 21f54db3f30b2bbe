"""This module defines the keys under `channels` and `outcome`, and their short forms."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from reportgen.config.section import ConfigSection
from reportgen.config.values import (
    Name,
    Names,
    ReturnSpan,
    Scale,
    as_labelled,
    means_money,
)

MOST_CHANNELS = 60
MOST_PARTS = 100


class ChannelSettings(ConfigSection):
    spend: Annotated[Names, Field(min_length=1, max_length=MOST_PARTS)]
    """Its column, or several to be summed."""
    impressions: Name | None = None
    """The column of what the spend bought. The effect follows this, and the return is still per spend."""
    clicks: Name | None = None
    """The column of its clicks. It is shown in the scorecard, and is in no fit."""
    conversions: Name | None = None
    """The column of the conversions that the platform counts. It is shown in the scorecard, and is in no fit."""
    reported: Name | None = None
    """The column of the outcome that the platform claims. It is shown beside the estimate, and is in no fit."""
    expect: ReturnSpan | None = None
    """The team's own 90% range for the outcome that 1 of spend buys, such as [1, 4]. It replaces the usual prior."""
    commission: bool | None = None
    """Whether its cost is paid as a share of sales, and so follows them. Unset: the data decides, or you are asked."""
    formerly: Names = []
    """Its label in the `previous` brief, if that was another. List several if they were merged."""


class Outcome(ConfigSection):
    column: Name
    unit: Name | None = None
    """`money` or a currency, or a plural noun such as units or sign-ups."""
    scale: Scale = 1
    """1000 if the file is in thousands."""
    claimed: bool | None = None
    """Whether it is a platform's own count of its conversions. Unset: the files decide."""

    @property
    def is_money(self) -> bool:
        return means_money(self.unit or "")


def _channel(value: Any) -> Any:
    return value if isinstance(value, dict | ChannelSettings) else {"spend": value}


def _outcome(value: Any) -> Any:
    return {"column": value} if isinstance(value, str | int) else value


ChannelSetting = Annotated[ChannelSettings, BeforeValidator(_channel, json_schema_input_type=ChannelSettings | Names)]
Channels = Annotated[
    dict[Name, ChannelSetting],
    BeforeValidator(as_labelled, json_schema_input_type=dict[str, ChannelSetting] | list[Name]),
]
OutcomeSetting = Annotated[Outcome, BeforeValidator(_outcome, json_schema_input_type=Outcome | Name)]

"""This module defines the entries of `experiments`."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from reportgen.config.dates import Dates
from reportgen.config.values import (
    Amount,
    Day,
    Name,
    Names,
    Proportion,
    SignedAmount,
    Span,
    as_list,
    form_of_value,
    one_of,
    refuse,
)

MOST_EXPERIMENTS = 100
MOST_REGIONS = 2_000


class ExperimentEntry(Dates):
    channel: Annotated[
        Annotated[Name, Tag("<plain>")] | Annotated[list[Name], Field(min_length=1, max_length=60), Tag("<nested>")],
        Discriminator(form_of_value),
    ]
    """The channel that was tested, or a list of channels that were tested together."""
    change: Annotated[Literal["holdout", "added"], one_of("holdout", "added")] = "holdout"
    """Whether spend was withheld or added."""
    spend: Annotated[Amount, Field(gt=0)] | None = None
    """The spend that caused the lift, in the brief's currency and with any fee. With `regions`, it is optional."""
    platform_spend: Annotated[Amount, Field(gt=0)] | None = None
    """The same spend as the platform reports it: before any fee, and in the currency of the platform's file."""
    lift: SignedAmount | None = None
    """The outcome that this spend caused. With `regions`, leave it out to measure it from the data."""
    range: Span | None = None
    """The lift's range, as [low, high]."""
    confidence: Proportion = 0.95
    """The confidence of `range`, such as 90%."""
    counted_to: Day | None = None
    """The last day on which the lift was counted. Unset: the lift includes all carry-over."""
    regions: Annotated[Names, Field(max_length=MOST_REGIONS)] = Field(default_factory=list)
    """The regions in which spend was changed."""
    decides: bool | None = None
    """true: the entry has been checked, and overrules past spend if they conflict. false: it is shown but not used."""

    @property
    def channels(self) -> list[str]:
        return [self.channel] if isinstance(self.channel, str) else self.channel

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not 0.5 <= self.confidence < 1:
            refuse("confidence_out_of_range")
        if self.counted_to and self.counted_to < self.last:
            refuse("counted_before_end", counted_to=self.counted_to, end=self.last)
        if self.lift is None and self.range is None and self.regions:
            return self
        if self.lift is None or self.range is None or not (self.spend or self.platform_spend or self.regions):
            refuse("experiment_incomplete")
        low, high = self.range
        if not low <= self.lift <= high:
            refuse("range_excludes_lift", low=low, high=high, lift=self.lift)
        return self


Experiments = Annotated[list[ExperimentEntry], Field(max_length=MOST_EXPERIMENTS), BeforeValidator(as_list)]

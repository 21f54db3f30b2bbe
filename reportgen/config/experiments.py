"""The entries of `experiments`."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from reportgen.config.dates import Dates
from reportgen.config.values import Amount, Name, Names, Proportion, SignedAmount, Span, as_list, one_of, refuse

MOST_EXPERIMENTS = 100
MOST_REGIONS = 2_000


class ExperimentEntry(Dates):
    channel: Name
    change: Annotated[Literal["holdout", "added"], one_of("holdout", "added")] = "holdout"
    """Whether spend was withheld or added."""
    spend: Annotated[Amount, Field(gt=0)] | None = None
    """The spend that was tested. With `regions`, it is measured from the data if unset."""
    lift: SignedAmount | None = None
    """All the outcome that this spend caused. With `regions`, leave it out to measure it from the data."""
    range: Span | None = None
    """The lift's range, as [low, high]."""
    confidence: Proportion = 0.95
    """The confidence of `range`, such as 90%."""
    regions: Annotated[Names, Field(max_length=MOST_REGIONS)] = Field(default_factory=list)
    """The regions in which spend was changed."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not 0.5 <= self.confidence < 1:
            refuse("confidence_out_of_range")
        if self.lift is None and self.range is None and self.regions:
            return self
        if self.lift is None or self.range is None or not (self.spend or self.regions):
            refuse("experiment_incomplete")
        low, high = self.range
        if not low <= self.lift <= high:
            refuse("range_excludes_lift", low=low, high=high, lift=self.lift)
        return self


Experiments = Annotated[list[ExperimentEntry], Field(max_length=MOST_EXPERIMENTS), BeforeValidator(as_list)]

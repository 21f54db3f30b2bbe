"""This module defines the keys under `approved_budget`: amounts typed by period, or a spreadsheet of them."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from reportgen.config.section import ConfigSection
from reportgen.config.values import Amount, FilePath, LocaleName, Name, Names, Scale, form_of_value, refuse
from reportgen.periods import period_name

MOST_PERIODS = 600


class ApprovedAmounts(ConfigSection):
    outcome: Amount | None = None
    """The target for the outcome."""
    spend: (
        Annotated[
            Annotated[Amount, Tag("<plain>")] | Annotated[dict[Name, Amount], Tag("<nested>")],
            Discriminator(form_of_value),
        ]
        | None
    ) = None
    """One total, or an amount for each channel."""


class BudgetFile(ConfigSection):
    file: FilePath
    """A spreadsheet with a row for each month, quarter or year."""
    sheet: Name | None = None
    """Unset: the sheet that has these columns."""
    date: Name | None = None
    """The column that names each row's period."""
    across: Name | None = None
    """For months across the headings: the column that names each row. `outcome` and `spend` then name rows."""
    channel: Name | None = None
    """For a row for each period and channel: the column that names the channel."""
    outcome: Name | None = None
    """The column of targets for the outcome."""
    spend: (
        Annotated[
            Annotated[Name, Tag("<plain>")] | Annotated[dict[Name, Name], Tag("<nested>")], Discriminator(form_of_value)
        ]
        | None
    ) = None
    """The column of total spend, or channel: column. Unset, with `across`: the sum of the rows."""
    unless: Names = Field(default_factory=list)
    """The names of rows to leave out, such as a cost that is not one of the channels."""
    scale: Scale | None = None
    """1000 if the amounts are in thousands. Unset: as their headings say."""
    locale: LocaleName | None = None
    """How this file writes numbers and dates. Unset: as the brief does."""

    @model_validator(mode="after")
    def _has_amounts(self) -> Self:
        if bool(self.date) == bool(self.across) or (self.across and self.channel):
            refuse("budget_file_has_no_periods")
        if not (self.outcome or self.spend or self.across):
            refuse("budget_file_has_no_amounts")
        if self.channel and not isinstance(self.spend, str):
            refuse("budget_channel_needs_one_column")
        return self


def _period(value: Any) -> str:
    return period_name(str(value)) or refuse("not_a_budget_period")


def _each_once(value: Any) -> Any:
    names = [period_name(str(key)) for key in value] if isinstance(value, dict) else []
    if len(set(filter(None, names))) < len(list(filter(None, names))):
        refuse("budget_period_twice")
    return value


def _form(value: Any) -> str:
    is_file = isinstance(value, BudgetFile) or (isinstance(value, dict) and not {"file", "date"}.isdisjoint(value))
    return "<nested>" if is_file else "<plain>"


TypedBudget = Annotated[
    dict[Annotated[str, BeforeValidator(_period)], ApprovedAmounts],
    Field(max_length=MOST_PERIODS),
    BeforeValidator(_each_once),
]
ApprovedBudget = Annotated[
    Annotated[TypedBudget, Tag("<plain>")] | Annotated[BudgetFile, Tag("<nested>")], Discriminator(_form)
]

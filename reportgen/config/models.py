"""This module defines the config's top-level keys. Each docstring under a key becomes its help in the JSON Schema."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, Field, PrivateAttr, Tag

from reportgen.config.approved_budget import ApprovedBudget
from reportgen.config.channels import MOST_CHANNELS, Channels, OutcomeSetting
from reportgen.config.commentary import Comments
from reportgen.config.dates import PeriodSetting
from reportgen.config.events import EventSettings, Exclusion
from reportgen.config.experiments import Experiments
from reportgen.config.groups import Group, LedgerTotals
from reportgen.config.names import fold
from reportgen.config.plan import PlanSettings
from reportgen.config.presentation import Brand, SignOff
from reportgen.config.questions import Questions
from reportgen.config.sources import INHERITED, FileKeys, Labelled, Source
from reportgen.config.values import (
    Amount,
    Country,
    Currency,
    FilePath,
    LocaleName,
    Margin,
    Month,
    Name,
    Names,
    Rate,
    Scale,
    TimeZone,
    as_list,
    form_of_value,
    one_of,
)
from reportgen.periods import Grain

MOST_CONTROLS = 200
MOST_EVENTS = 500
MOST_ORGANIC = 20
MOST_MEASURES = 20


Sources = Annotated[list[Source], Field(min_length=1, max_length=100), BeforeValidator(as_list)]
Data = Annotated[
    Annotated[FilePath, Tag("<plain>")] | Annotated[Sources, Tag("<nested>")], Discriminator(form_of_value)
]
RateSetting = Annotated[
    Annotated[Rate, Tag("<plain>")] | Annotated[dict[Month, Rate], Tag("<nested>")], Discriminator(form_of_value)
]


class Config(FileKeys):
    """A reportgen config. Paths are relative to it, and amounts are real money and units."""

    data: Data | None = None
    """A file, or a list of sources to join on the date."""
    outcome: OutcomeSetting
    """The column to explain, such as sales."""
    channels: Annotated[Channels, Field(min_length=1, max_length=MOST_CHANNELS)]
    """The spend columns: a list, or label: column. Several columns under one label are summed."""
    title: Name = "Marketing budget brief"
    spend_scale: Scale = 1
    """1000 if spend is in thousands."""
    currency: Currency | None = None
    """A three-letter code. Unset: no symbol."""
    rates: dict[Currency, RateSetting] = {}
    """What 1 of another currency is worth in `currency`: one rate, or one for each month."""
    locale: LocaleName | None = None
    """How figures and dates are printed. Also settles an ambiguous 1.234 or 03/04/2026."""
    timezone: TimeZone | None = None
    """The zone of the books, such as America/Phoenix. Time stamps that state another zone are moved to it."""
    margin: Margin | None = None
    """Profit per unit of outcome: 40% of revenue, or 12.50 a unit."""
    budgets: Annotated[list[Amount], Field(min_length=1, max_length=8)] | None = None
    """Spend per row at which to show each line's split."""
    blank_spend: Annotated[Literal["zero", "skip"], one_of("zero", "skip")] | None = None
    """What a blank spend cell means. Unset: it stops the run."""
    grain: Annotated[Grain, one_of("day", "week", "month")] | None = None
    """Sum rows up to this. Unset: one row per date is expected, or weeks for a list of sources."""
    labelled_controls: Annotated[Labelled, Field(max_length=MOST_CONTROLS)] = Field({}, alias="controls")
    """Other things that move the outcome, as numbers or categories: a list, or label: column."""
    measures: Annotated[Labelled, Field(max_length=MOST_MEASURES)] = {}
    """Counts for the whole business, such as new customers: a list, or label: column. Each is given its cost."""
    organic: Annotated[Labelled, Field(max_length=MOST_ORGANIC)] = {}
    """Unpaid activity, such as emails sent: a list, or label: column. It carries over, and has no budget."""
    regions: Name | None = None
    """A column of regions. They share one brief, the model compares them, and experiments can name them."""
    experiments: Experiments = []
    """Lift tests with their results, or changes of spend in some regions to be measured from the data."""
    country: Country | None = None
    """Whose holidays to allow for, such as DE. Unset: from locale, else currency."""
    events: Annotated[list[EventSettings], Field(max_length=MOST_EVENTS), BeforeValidator(as_list)] = []
    """Sales, launches and other things that moved the outcome on known dates, or will."""
    exclude: Annotated[list[Exclusion], BeforeValidator(as_list)] = []
    """Dates to keep out of the fit. They stay in the totals."""
    period: PeriodSetting | None = None
    """2026-Q3, 2026-09, 2026, all, or from and to. Unset: the last complete quarter."""
    fiscal_year_start: Annotated[int, Field(ge=1, le=12)] = 1
    """The month in which the financial year starts."""
    plan: PlanSettings = Field(default_factory=PlanSettings)
    approved_budget: ApprovedBudget | None = None
    """What finance approved, by month, quarter or year: typed here, or read from a spreadsheet."""
    previous: FilePath | None = None
    """Last period's brief.pdf or brief.json. With `by`, its folder."""
    ledger: LedgerTotals | None = None
    """Finance's totals for the period."""
    commentary: Comments = {}
    """The team's own words, under `summary` or a channel's label: Markdown, or the name of a .md file."""
    sign_off: SignOff | None = None
    """Who prepared the brief, who approved it, and when."""
    brand: Brand = Field(default_factory=Brand)
    templates: FilePath | None = None
    """A folder whose files replace the built-in templates of the same name."""
    attach_data: bool = False
    """Put the modelled table in the PDF."""
    by: Name | None = None
    """Write one brief per value of this column."""
    groups: dict[Name, Group] = {}
    """With `by`, each group's own amounts."""

    confirmed: Names = []
    """Controls and channels that were questioned, and that are right as they stand."""
    questions: Questions = {}
    """What `init` could not settle. Nothing builds until each is answered, or is settled by hand and deleted."""

    _is_clean: bool = PrivateAttr(False)

    @property
    def sources(self) -> list[Source]:
        return self.data if isinstance(self.data, list) else []

    @property
    def all_sources(self) -> list[Source]:
        """Return the sources with the keys that they inherit from the top. A single file counts as one source."""
        if not self.sources:
            keys = {key: getattr(self, key) for key in FileKeys.model_fields}
            return [Source.model_construct(file=str(self.data), **keys)]
        return [
            source.model_copy(update={key: getattr(source, key) or getattr(self, key) for key in INHERITED})
            for source in self.sources
        ]

    @property
    def is_dated(self) -> bool:
        return any(source.date or source.across for source in self.all_sources)

    @property
    def is_clean(self) -> bool:
        """Return whether the data is a table that reportgen wrote, in which nothing is left to convert or set aside."""
        return self._is_clean

    def for_one_table(self) -> "Config":
        """Return the config that reads this config's own clean table in place of `data`."""
        config = self._for_joined_table()
        config._is_clean = True
        return config

    def for_frame(self) -> "Config":
        """Return the config that reads a caller's DataFrame in place of the single file, or of the joined sources."""
        return self._for_joined_table() if self.sources else self.model_copy(update={"data": None})

    def _for_joined_table(self) -> "Config":
        changes: dict[str, Any] = {key: field.default for key, field in FileKeys.model_fields.items()}
        changes |= {"data": None, "rates": {}, "week": self.week}
        changes["date"] = self.date_column if self.is_dated else None
        changes["grain"] = self.grain or ("week" if self.sources else None)
        return self.model_copy(update=changes)

    @property
    def date_column(self) -> str:
        return self.date if isinstance(self.date, str) else "date"

    @property
    def splits(self) -> list[str]:
        """Return the columns that name a row's group and region."""
        return [column for column in (self.by, self.regions) if column]

    @property
    def controls(self) -> list[str]:
        """Return the columns of the controls."""
        return list(self.labelled_controls.values())

    @property
    def control_labels(self) -> dict[str, str]:
        """Return the label of each control, by its column."""
        return {column: label for label, column in self.labelled_controls.items()}

    def heading_of(self, column: str) -> str:
        """Return the heading that a column has in its file."""
        return next((str(source.columns[column]) for source in self.sources if column in source.columns), column)

    def control_named(self, name: str) -> str | None:
        """Return the column of the control that has this label or column, in any letter case."""
        named = (
            column for label, column in self.labelled_controls.items() if fold(name) in (fold(label), fold(column))
        )
        return next(named, None)

    @property
    def spend_parts(self) -> list[str]:
        """Return every column of spend that is read, before those of one channel are summed."""
        return [column for channel in self.channels.values() for column in channel.spend]

    @property
    def impression_columns(self) -> dict[str, str]:
        """Return the column of impressions of each channel that has one, by the channel's label."""
        return {label: channel.impressions for label, channel in self.channels.items() if channel.impressions}

    @property
    def claim_columns(self) -> dict[str, str]:
        """Return the column of the outcome that each channel's platform claims, by the channel's label."""
        return {label: channel.reported for label, channel in self.channels.items() if channel.reported}

    @property
    def click_columns(self) -> dict[str, str]:
        return {label: channel.clicks for label, channel in self.channels.items() if channel.clicks}

    @property
    def conversion_columns(self) -> dict[str, str]:
        return {label: channel.conversions for label, channel in self.channels.items() if channel.conversions}

    @property
    def count_columns(self) -> list[str]:
        """Return the columns that only the scorecard reads. A count may also name a column that has another use."""
        counts = [*self.click_columns.values(), *self.conversion_columns.values(), *self.measures.values()]
        return [column for column in dict.fromkeys(counts) if column not in (self.outcome.column, *self._evidence)]

    @property
    def _evidence(self) -> list[str]:
        return [*self.impression_columns.values(), *self.claim_columns.values(), *self.organic.values()]

    @property
    def other_amounts(self) -> list[str]:
        """Return the columns that add up from row to row, and are neither the outcome nor spend."""
        return [*self._evidence, *self.count_columns]

    @property
    def read_amounts(self) -> list[str]:
        return [self.outcome.column, *self.spend_parts, *self.other_amounts]

    @property
    def spend_columns(self) -> dict[str, str]:
        """Return each channel's column in the clean table. A sum of columns takes its label, if that name is free."""
        taken = {fold(name) for name in (*self.read_amounts, *self.controls, self.date_column, *self.splits)}
        return {
            label: label if len(channel.spend) > 1 and fold(label) not in taken else " + ".join(channel.spend)
            for label, channel in self.channels.items()
        }

    @property
    def amount_columns(self) -> list[str]:
        return [self.outcome.column, *self.spend_columns.values(), *self.other_amounts]

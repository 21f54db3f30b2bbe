"""These keys say how a file is read. Each docstring under a key becomes its help in the JSON Schema."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from reportgen.config.database import USUAL_TIMEOUT, Address, Query
from reportgen.config.section import ConfigSection
from reportgen.config.values import (
    Currency,
    Factor,
    Fee,
    FilePath,
    LocaleName,
    Name,
    Names,
    as_labelled,
    form_of_value,
    one_of,
    refuse,
)

INHERITED = ("date", "week", "absent", "duplicates", "overlap", "region_names")  # at the top, these serve every source

Labelled = Annotated[
    dict[Name, Name], BeforeValidator(as_labelled, json_schema_input_type=dict[str, Name] | list[Name])
]
Patterns = Annotated[Names, Field(min_length=1)]
DateColumns = Annotated[
    Annotated[Name, Tag("<plain>")] | Annotated[list[Name], Field(min_length=1, max_length=3), Tag("<nested>")],
    Discriminator(form_of_value),
]


FileNames = Annotated[
    Annotated[FilePath, Tag("<plain>")] | Annotated[list[FilePath], Field(min_length=1), Tag("<nested>")],
    Discriminator(form_of_value),
]


class Formula(ConfigSection):
    """An amount that is worked out, row by row, from several columns."""

    add: Names = []
    """The columns to add up."""
    subtract: Names = []
    """The columns to take away from those of `add`, such as refunds."""
    multiply: Names = []
    """The columns to multiply together, such as a quantity and a price."""
    count: Name | None = None
    """Count the rows that have something in this column, as in a list of leads."""

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum(map(bool, (self.add, self.multiply, self.count))) != 1 or (self.subtract and not self.add):
            refuse("unclear_formula")
        return self

    @property
    def headings(self) -> list[str]:
        return [self.count] if self.count else [*self.add, *self.subtract, *self.multiply]

    def with_headings(self, headings: list[str]) -> "Formula":
        """Return the same formula of other columns, which are given in the order of `headings`."""
        if self.count:
            return Formula.model_construct(count=headings[0])
        if self.multiply:
            return Formula.model_construct(multiply=headings)
        return Formula.model_construct(add=headings[: len(self.add)], subtract=headings[len(self.add) :])

    def __str__(self) -> str:
        if self.count:
            return f"Count of {self.count}"
        return " × ".join(self.multiply) or " − ".join([" + ".join(self.add), *self.subtract])


def _as_columns(value: Any) -> Any:
    """Return `columns` in its long form, in which a list of headings under one name is a formula that adds them."""
    return {name: {"add": each} if isinstance(each, list) else each for name, each in as_labelled(value).items()}


Column = Annotated[Annotated[Name, Tag("<plain>")] | Annotated[Formula, Tag("<nested>")], Discriminator(form_of_value)]
Columns = Annotated[
    dict[Name, Column],
    BeforeValidator(_as_columns, json_schema_input_type=dict[str, Name | list[Name] | Formula] | list[Name]),
]


class Pivot(ConfigSection):
    names: Name | None = None
    """The column that holds the channel names. Not needed with `across`."""
    values: Name | None = None
    """The column that holds the amounts. Not needed with `across`."""
    into: dict[Name, Patterns] = {}
    """New name: the patterns of the names that it gathers, such as "*brand*". The first match wins."""


class FileKeys(ConfigSection):
    """Keys of a source, which at the top of a config serve a single `data` file."""

    date: DateColumns | None = None
    """The date column, or several such as [Year, Month]."""
    until: Name | None = None
    """The column with each row's last day. The row is spread evenly over its days."""
    across: Name | None = None
    """For dates across the headings: the column that names each row."""
    week: Annotated[Literal["starting", "ending"], one_of("starting", "ending")] | None = None
    """Whether a weekly date is the week's first or last day. Unset: the first, unless its heading says otherwise."""
    sheet: Name | None = None
    """The sheet, for a workbook with several."""
    where: dict[Name, Patterns] = {}
    """Keep only rows with these values or patterns."""
    unless: dict[Name, Patterns] = {}
    """Leave out rows with these values or patterns, such as voided orders."""
    columns: Columns = {}
    """New name: a column in the file, or {add, subtract}, {multiply} or {count}. Unset: the config's own names."""
    campaign: Name | None = None
    """The column that names each row's campaign."""
    pivot: Pivot | None = None
    """For long format, with one row per date and channel."""
    scale: Factor | None = None
    """Multiplies the file's money: -1 for a billing export."""
    fee: Fee | None = None
    """Added to the file's spend, such as an agency's 12%."""
    absent: Annotated[Literal["zero", "unknown"], one_of("zero", "unknown")] | None = None
    """What a week or more with no rows means. Unset: it stops the run."""
    duplicates: Annotated[Literal["keep", "drop"], one_of("keep", "drop")] | None = None
    """What to do with rows that repeat earlier ones. Unset: it stops the run. With keep, no row is doubted."""
    subtotals: Annotated[Literal["keep", "drop"], one_of("keep", "drop")] | None = None
    """What to do with rows that may be totals, though the file does not settle it. Unset: it stops the run."""
    overlap: Annotated[Literal["latest", "largest", "add"], one_of("latest", "largest", "add")] | None = None
    """Which file counts on a day that several have. Unset: the latest, if they agree."""
    lifetime: Annotated[Literal["spread"], one_of("spread")] | None = None
    """Spread a platform's totals for a campaign's whole life evenly over its days. Unset: they stop the run."""
    opposite_sign: Annotated[Literal["keep", "drop"], one_of("keep", "drop")] | None = None
    """What to do with a statement's payments, which have the opposite sign and are not called refunds."""
    refunds: Annotated[Literal["with_tax", "without_tax"], one_of("with_tax", "without_tax")] | None = None
    """Whether refunds include their tax, where both are subtracted. Unset: it stops, unless the rows show it."""
    national: Names = []
    """Columns whose amount is repeated on every region's row, and counts once."""
    region_names: dict[Name, Name] = {}
    """A region's name in the file: the name to use for it."""

    @property
    def date_parts(self) -> list[str]:
        return [self.date] if isinstance(self.date, str) else self.date or []


class Source(FileKeys):
    file: FileNames | None = None
    """A file, a pattern such as google-*.csv, or a list of those."""
    database: Address | None = Field(default=None, repr=False)
    """In place of `file`: a SQLAlchemy URL, or {env: NAME} for a variable that holds one."""
    table: Name | None = None
    """The database's table or view, such as ad_reporting.campaign_report."""
    query: Query | None = Field(default=None, repr=False)
    """In place of `table`: one SELECT."""
    timeout: Annotated[float, Field(gt=0, le=86_400)] | None = None
    """How many seconds the database may take. Unset: 600."""
    locale: LocaleName | None = None
    """Settles this source's code page, numbers and dates. Unset: the config's `locale`."""
    outside: Annotated[Literal["zero"], one_of("zero")] | None = None
    """Count dates before and after this source as zero."""
    currency: Currency | None = None
    """The currency of its money, if the file does not say."""
    further_sales: bool = False
    """Add its outcome to that of another source, as a marketplace's sales add to a shop's."""

    @property
    def patterns(self) -> list[str]:
        return [self.file] if isinstance(self.file, str) else self.file or []

    @property
    def origin(self) -> tuple[object, ...]:
        """Return the keys that say which file or table it reads."""
        return self.file, self.sheet, self.database, self.table, self.query

    @property
    def seconds_allowed(self) -> float:
        return self.timeout or USUAL_TIMEOUT

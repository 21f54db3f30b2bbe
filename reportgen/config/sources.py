"""The keys that say how a file is read. Each docstring under a key becomes its help in the JSON Schema."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag

from reportgen.config.section import ConfigSection
from reportgen.config.values import Currency, Factor, Fee, FilePath, Name, Names, as_labelled, form_of_value, one_of

INHERITED = ("date", "week", "absent", "duplicates")  # at the top of a config, these serve every source

Labelled = Annotated[
    dict[Name, Name], BeforeValidator(as_labelled, json_schema_input_type=dict[str, Name] | list[Name])
]
Patterns = Annotated[Names, Field(min_length=1)]
DateColumns = Annotated[
    Annotated[Name, Tag("<plain>")] | Annotated[list[Name], Field(min_length=1, max_length=3), Tag("<nested>")],
    Discriminator(form_of_value),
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
    pivot: Pivot | None = None
    """For long format, with one row per date and channel."""
    scale: Factor | None = None
    """Multiplies the file's money: -1 for a billing export."""
    fee: Fee | None = None
    """Added to the file's spend, such as an agency's 12%."""
    absent: Annotated[Literal["zero", "unknown"], one_of("zero", "unknown")] | None = None
    """What a week or more with no rows means. Unset: it stops the run."""
    duplicates: Annotated[Literal["keep", "drop"], one_of("keep", "drop")] | None = None
    """What to do with a repeated block of rows. Unset: it stops the run."""

    @property
    def date_parts(self) -> list[str]:
        return [self.date] if isinstance(self.date, str) else self.date or []


class Source(FileKeys):
    file: FilePath
    """A file, or a pattern such as google-*.csv."""
    columns: Labelled = {}
    """New name: the column in the file. Unset: the config's columns that the file has."""
    outside: Annotated[Literal["zero"], one_of("zero")] | None = None
    """Count dates before and after this source as zero."""
    currency: Currency | None = None
    """The currency of its money, if the file does not say."""

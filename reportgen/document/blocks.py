"""A document is made of these blocks. Their text is finished, so that a writer only has to lay it out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import ClassVar, Literal

from reportgen.document.chart_specs import Chart, Gauge
from reportgen.formats import UNKNOWN
from reportgen.wording import say

Basis = Literal["", "measured", "claimed", "estimated", "planned"]  # where a column's figures come from
RowRole = Literal["", "total", "lead", "change"]  # a change row compares the row above it with an earlier period
TableRole = Literal["", "dense", "decision", "key"]


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar = "paragraph"
    text: str
    role: Literal["body", "lede", "foot", "notice", "fact", "withheld", "warning", "note"] = "body"
    lead: str = ""  # opening words, set in bold


@dataclass(frozen=True)
class Bullets:
    kind: ClassVar = "bullets"
    items: tuple[Paragraph, ...]
    role: Literal["assumed", "findings", "notes", "actions"] = "assumed"


@dataclass(frozen=True)
class Cell:
    text: str = ""
    detail: str = ""  # a smaller line beneath, such as a range
    colour: str | None = None  # of the channel that the cell names
    gauge: Gauge | None = None
    link: str | None = None

    @property
    def is_plain(self) -> bool:
        return not (self.detail or self.colour or self.gauge or self.link)

    @classmethod
    def estimate(cls, value: str, interval: str, is_clear: bool = True) -> "Cell":
        """Return an estimate over its range. An unclear estimate is largely assumed, so only its range is shown."""
        return cls(value, interval) if is_clear else cls(interval or UNKNOWN)


@dataclass(frozen=True)
class Row:
    cells: tuple[Cell, ...]
    role: RowRole = ""

    @classmethod
    def of(cls, *cells: Cell | str | None, role: RowRole = "") -> "Row":
        """Return a row of these cells, leaving out any that is None."""
        return cls(tuple(Cell(cell) if isinstance(cell, str) else cell for cell in cells if cell is not None), role)


@dataclass(frozen=True)
class Field:
    """A field is one column of a table."""

    title: str
    holds: Literal["figures", "words", "gauges"] = "figures"
    basis: Basis = ""


@dataclass(frozen=True)
class Table:
    """A table's first column names each row."""

    kind: ClassVar = "table"
    fields: tuple[Field, ...]
    rows: tuple[Row, ...]
    role: TableRole = ""

    @classmethod
    def of(cls, titles: list[Field | str | None], rows: list[Row], role: TableRole = "") -> "Table":
        """Return a table with these columns, leaving out any that is None."""
        fields = (Field(title) if isinstance(title, str) else title for title in titles if title is not None)
        return cls(tuple(fields), tuple(rows), role)

    def bands(self) -> list[tuple[str, Basis, int]]:
        """Return the label, basis and width of each run of columns with one basis. A measured table needs none."""
        if all(field.basis in ("", "measured") for field in self.fields):
            return []
        runs = groupby(field.basis for field in self.fields)
        return [(say(f"common.basis.{basis}") if basis else "", basis, len(list(run))) for basis, run in runs]


EMPTY = ("", UNKNOWN, Cell(), Cell(UNKNOWN))
Column = tuple[Field, Sequence[Cell | str]]


def table_of(columns: Sequence[Column | None], roles: Sequence[RowRole], role: TableRole = "") -> Table:
    """Return a table from its columns, leaving out any that is None or has no figure. `roles` are those of the rows."""
    kept = [column for column in columns if column and any(cell not in EMPTY for cell in column[1])]
    lines = zip(roles, *(cells for _, cells in kept), strict=True)
    return Table.of([field for field, _ in kept], [Row.of(*cells, role=own) for own, *cells in lines], role)


def table_of_rows(fields: Sequence[Field], rows: Sequence[Sequence[Cell | str]], roles: Sequence[RowRole]) -> Table:
    """Return a table from its rows, leaving out any column that has no figure."""
    return table_of(list(zip(fields, zip(*rows, strict=True), strict=True)), roles)


@dataclass(frozen=True)
class Figure:
    kind: ClassVar = "figure"
    caption: str
    alt: str
    chart: Chart | None  # None if it is drawn from rows that are not at hand, as when a PDF is verified


@dataclass(frozen=True)
class Run:
    text: str
    bold: bool = False
    italic: bool = False


@dataclass(frozen=True)
class Passage:
    """A passage is one paragraph, heading or list item of the team's commentary."""

    runs: tuple[Run, ...]
    marker: str = ""
    depth: int = 0

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


@dataclass(frozen=True)
class Comment:
    kind: ClassVar = "comment"
    label: str
    note: str
    passages: tuple[Passage, ...]


@dataclass(frozen=True)
class Beside:
    """This block sets stacks of other blocks side by side, each with its share of the width."""

    kind: ClassVar = "beside"
    stacks: tuple[tuple["Block", ...], ...]
    shares: tuple[float, ...]

    @classmethod
    def evenly(cls, *blocks: "Block") -> "Beside":
        return cls(tuple((block,) for block in blocks), (1 / len(blocks),) * len(blocks))


Block = Paragraph | Bullets | Table | Figure | Comment | Beside


@dataclass(frozen=True)
class Topic:
    """A topic is a heading that states a finding, with the blocks that show it."""

    name: str
    heading: str
    blocks: tuple[Block, ...]
    colour: str | None = None  # if it is about one channel
    anchor: str = ""  # the id by which a link can jump to it

    @classmethod
    def of(cls, name: str, heading: str, *blocks: Block | None, colour: str | None = None, anchor: str = "") -> "Topic":
        return cls(name, heading, tuple(block for block in blocks if block), colour, anchor)


@dataclass(frozen=True)
class Section:
    label: str
    topics: tuple[Topic, ...]

    @classmethod
    def of(cls, label: str, *topics: Topic | None) -> "Section":
        return cls(label, tuple(topic for topic in topics if topic))

    def topic(self, name: str) -> Topic | None:
        return next((topic for topic in self.topics if topic.name == name), None)


def with_total(count: int) -> list[RowRole]:
    """Return the roles of `count` rows and a row for their total."""
    return [*([""] * count), "total"]  # type: ignore[list-item]


def paragraph(*sentences: str | None, role: Literal["body", "lede", "foot", "notice"] = "body") -> Paragraph | None:
    """Return a paragraph of the sentences that are not None or empty, or None if that leaves none."""
    text = " ".join(filter(None, sentences))
    return Paragraph(text, role) if text else None

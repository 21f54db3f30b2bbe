"""A document is made of these blocks. Their text is finished, so that a writer only has to lay it out."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from reportgen.document.chart_specs import Chart, Gauge
from reportgen.formats import UNKNOWN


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
    role: Literal["assumed", "findings", "notes"] = "assumed"


@dataclass(frozen=True)
class Cell:
    text: str = ""
    detail: str = ""  # a smaller line beneath, such as a range
    colour: str | None = None  # of the channel that the cell names
    gauge: Gauge | None = None
    link: str | None = None

    @classmethod
    def estimate(cls, value: str, interval: str, is_clear: bool = True) -> "Cell":
        """Return an estimate over its range. An unclear estimate is largely assumed, so only its range is shown."""
        return cls(value, interval) if is_clear else cls(interval or UNKNOWN)


@dataclass(frozen=True)
class Row:
    cells: tuple[Cell, ...]
    role: Literal["", "total", "lead"] = ""

    @classmethod
    def of(cls, *cells: Cell | str | None, role: Literal["", "total", "lead"] = "") -> "Row":
        """Return a row of these cells, leaving out any that is None."""
        return cls(tuple(Cell(cell) if isinstance(cell, str) else cell for cell in cells if cell is not None), role)


@dataclass(frozen=True)
class Field:
    """A field is one column of a table."""

    title: str
    holds: Literal["figures", "words", "gauges"] = "figures"


@dataclass(frozen=True)
class Table:
    """A table's first column names each row."""

    kind: ClassVar = "table"
    fields: tuple[Field, ...]
    rows: tuple[Row, ...]
    role: Literal["", "dense", "decision", "options"] = ""

    @classmethod
    def of(
        cls, titles: list[Field | str | None], rows: list[Row], role: Literal["", "dense", "decision", "options"] = ""
    ) -> "Table":
        """Return a table with these columns, leaving out any that is None."""
        fields = (Field(title) if isinstance(title, str) else title for title in titles if title is not None)
        return cls(tuple(fields), tuple(rows), role)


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

    @classmethod
    def of(cls, name: str, heading: str, *blocks: Block | None, colour: str | None = None) -> "Topic":
        return cls(name, heading, tuple(block for block in blocks if block), colour)


@dataclass(frozen=True)
class Section:
    label: str
    topics: tuple[Topic, ...]

    @classmethod
    def of(cls, label: str, *topics: Topic | None) -> "Section":
        return cls(label, tuple(topic for topic in topics if topic))


def paragraph(*sentences: str | None, role: Literal["body", "lede", "foot", "notice"] = "body") -> Paragraph | None:
    """Return a paragraph of the sentences that are not None or empty, or None if that leaves none."""
    text = " ".join(filter(None, sentences))
    return Paragraph(text, role) if text else None

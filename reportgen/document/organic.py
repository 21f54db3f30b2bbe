"""This module reports what unpaid activity, such as a newsletter, is estimated to have brought."""

from reportgen.document.blocks import Field, Row, Table, Topic, paragraph
from reportgen.document.context import Context
from reportgen.formats import UNKNOWN, listing


def organic_topic(context: Context) -> Topic | None:
    say = context.words("channels.organic")
    lines = context.figures.organic
    if not lines:
        return None
    rows = []
    for name, line in lines.items():
        cell = line and context.amount_cell(line.incremental, line.incremental_interval, line.evidence == "clear")
        rows.append(Row.of(name, cell or UNKNOWN, context.common(f"evidence.{line.evidence if line else 'none'}")))
    evidence = Field(context.common("evidence_title"), "words", "estimated")
    table = Table.of([say("line"), Field(context.common("incremental"), basis="estimated"), evidence], rows)
    clear = [name for name, line in lines.items() if line and line.evidence == "clear"]
    heading = say("heading", names=listing(clear, 3)) if clear else say("heading_unclear")
    return Topic.of("organic", heading, table, paragraph(say("foot"), role="foot"))

"""The keys that name a table or a query in a database."""

import re
from typing import Annotated

from pydantic import AfterValidator, Discriminator, Field, StringConstraints, Tag

from reportgen.config.section import ConfigSection
from reportgen.config.values import form_of_value, refuse
from reportgen.wording import say

MOST_QUERY_LETTERS = 200_000
USUAL_TIMEOUT = 600  # seconds
QUOTED_OR_COMMENT = re.compile(r"""'[^']*(?:'|\Z)|"[^"]*(?:"|\Z)|--[^\n]*|/\*.*?(?:\*/|\Z)""", re.S)


class AddressVariable(ConfigSection):
    env: Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\w+$")]
    """The environment variable that holds the address, which keeps a password out of the config."""


def _one_select(query: str) -> str:
    """Return the query without its final semicolon, so that it can stand inside another query."""
    code = QUOTED_OR_COMMENT.sub(lambda found: " " * len(found[0]), query)
    statement, _, rest = code.partition(";")
    if rest.replace(";", "").strip():
        refuse("query_not_a_select.several")
    if not re.match(r"(?i)[\s(]*(select|with|from|values|table|pivot|unpivot)\b", statement):
        refuse("query_not_a_select")
    return query[: len(statement)].strip()


def source_name(table: str | None, position: int) -> str:
    """Return what the brief calls a database source: its table without the schema, or its query's number."""
    return table.rpartition(".")[2].strip('"') if table else say("ledger.query", number=position + 1)


Url = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Address = Annotated[
    Annotated[Url, Tag("<plain>")] | Annotated[AddressVariable, Tag("<nested>")], Discriminator(form_of_value)
]
Query = Annotated[str, Field(max_length=MOST_QUERY_LETTERS), AfterValidator(_one_select)]

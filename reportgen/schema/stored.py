"""`brief.json`, written and read back."""

import json
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from reportgen.errors import DataError, Problem
from reportgen.schema.figures import FORMAT, Figures


@cache
def adapter() -> TypeAdapter[Figures]:
    return TypeAdapter(Figures)


def dump_figures(figures: Figures) -> bytes:
    return adapter().dump_json(figures, by_alias=True, indent=2) + b"\n"


def parse_json(content: bytes, where: str) -> dict[str, Any]:
    try:
        parsed = json.loads(content)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise _not_a_brief(where)
    return parsed


def load_figures(content: bytes, where: str) -> Figures:
    stated = parse_json(content, where).get("format")
    if isinstance(stated, int) and stated > FORMAT:
        raise DataError(Problem(where, f"It is in format {stated}, from a later reportgen.", "Upgrade reportgen."))
    try:
        return adapter().validate_json(content)
    except ValidationError:
        raise _not_a_brief(where) from None


def _not_a_brief(where: str) -> DataError:
    fix = "Use the brief.pdf or brief.json as it was built: printing to PDF drops the attachments."
    return DataError(Problem(where, "It does not hold the figures of a reportgen brief.", fix))

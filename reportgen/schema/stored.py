"""Write `brief.json`, and read it back."""

import json
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from reportgen.problems import DataError, Place, Problem
from reportgen.schema.figures import FORMAT, Figures


@cache
def adapter() -> TypeAdapter[Figures]:
    return TypeAdapter(Figures)


def dump_figures(figures: Figures) -> bytes:
    return adapter().dump_json(figures, by_alias=True, indent=2) + b"\n"


def parse_json(content: bytes, file: str) -> dict[str, Any]:
    try:
        parsed = json.loads(content)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise DataError(Problem("not_a_brief", Place(file)))
    return parsed


def load_figures(content: bytes, file: str) -> Figures:
    stated = parse_json(content, file).get("format")
    if isinstance(stated, int) and stated > FORMAT:
        raise DataError(Problem("brief_from_later_version", Place(file), format=stated))
    try:
        return adapter().validate_json(content)
    except ValidationError:
        raise DataError(Problem("not_a_brief", Place(file))) from None

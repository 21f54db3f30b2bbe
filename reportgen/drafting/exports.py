"""Recognise a platform's export by its headings. The layouts are in exports.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from reportgen.config.headings import spaced


@dataclass(frozen=True)
class Export:
    platform: str
    kind: str  # ads, analytics or transactions
    has: list[list[str]]


def recognise(headings: list[str]) -> Export | None:
    words = "\n".join(map(spaced, headings))
    for export in _exports():
        if any(all(re.search(pattern, words, re.M) for pattern in patterns) for patterns in export.has):
            return export
    return None


@cache
def _exports() -> list[Export]:
    layouts = tomllib.loads(files(__package__).joinpath("exports.toml").read_text("utf-8"))
    return [Export(platform, **layout) for platform, layout in layouts.items()]

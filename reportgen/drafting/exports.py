"""Recognise which platform exported a file, by its headings."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from reportgen.config.exports import Platform, platform_of


@dataclass(frozen=True)
class Export:
    platform: str
    kind: str  # `ads` has one channel's spend, `analytics` repeats others' figures, and `transactions` lists sales


def recognise(headings: list[str]) -> Export | None:
    if seller := next((each for each in _sales_platforms() if each.wrote(headings)), None):
        return Export(seller.name, "transactions")
    platform = platform_of(headings)
    if not platform or platform.meanings:  # the last entry fits any table of spend and impressions, and names no one
        return None
    return Export(platform.name, "analytics" if platform.is_secondhand else "ads")


@cache
def _sales_platforms() -> list[Platform]:
    signatures = tomllib.loads(files(__package__).joinpath("sales_exports.toml").read_text("utf-8"))
    return [Platform(name, each) for name, each in signatures.items()]

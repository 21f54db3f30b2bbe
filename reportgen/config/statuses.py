"""This module looks up what a row's status says about its money. The knowledge itself is in statuses.toml."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from reportgen.config.exports import fits
from reportgen.config.headings import spaced

MOST_UNKNOWN = 8  # a column with more unknown cells holds something else, such as the states of a country


@dataclass(frozen=True)
class StatusRule:
    """A kind of column that says whether a row's money is real. Its fields are explained in statuses.toml."""

    kind: str
    amounts: list[str]
    heading: str
    real: str | None = None
    not_real: str | None = None
    describes_row: bool = False

    def doubtful(self, cells: list[str]) -> list[str]:
        if any(fits(cell, self.real) for cell in cells):
            return [cell for cell in cells if cell and not fits(cell, self.real)]
        return [cell for cell in cells if fits(cell, self.not_real)]


@cache
def _known() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("statuses.toml").read_text("utf-8"))


def status_rules(heading: str) -> list[StatusRule]:
    return [StatusRule(**rule) for rule in _known()["rules"] if fits(heading, rule["heading"])]


def is_bad_status(cell: str) -> bool:
    return any(fits(cell, rule.get("not_real")) for rule in _known()["rules"] if rule["kind"] != "cancellation")


def unknown_statuses(heading: str, cells: list[str]) -> list[str]:
    """Return the cells of an order's status that say neither that it was paid nor that it was not."""
    has_blank, cells = "" in cells, [cell for cell in cells if spaced(cell)]
    deciding = [rule.kind for rule in status_rules(heading) if any(fits(cell, rule.real) for cell in cells)]
    if has_blank and "deal" in deciding:
        return [""]
    if not fits(heading, _known()["order_status"]) or deciding or len(cells) < 2:
        return []
    unknown = [cell for cell in cells if not fits(cell, _known()["earned"]) and not is_bad_status(cell)]
    may_be_places = unknown == cells and "statu" not in spaced(heading)  # under State, Estado or Stato
    return [] if may_be_places or len(unknown) > MOST_UNKNOWN else unknown

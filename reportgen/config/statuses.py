"""This module looks up what a row's status says about its money. The knowledge itself is in statuses.toml."""

import re
import tomllib
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

from reportgen.config.exports import fits
from reportgen.config.headings import says, spaced

MOST_UNKNOWN = 12  # a column with more unknown cells holds something else, such as the states of a country


@dataclass(frozen=True)
class StatusRule:
    """This rule describes a kind of column that says whether money is real. statuses.toml explains its fields."""

    kind: str
    amounts: list[str]
    heading: str
    real: str | None = None
    not_real: str | None = None
    except_beside: str | None = None
    describes_row: bool = False
    is_unclear: bool = False

    def doubtful(self, cells: list[str]) -> list[str]:
        if any(fits(cell, self.except_beside) for cell in cells):
            return []
        if any(fits(cell, self.real) for cell in cells):
            return [cell for cell in cells if cell and not fits(cell, self.real)]
        return [cell for cell in cells if fits(cell, self.not_real)]


@cache
def _known() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("statuses.toml").read_text("utf-8"))


def status_rules(heading: str) -> list[StatusRule]:
    return [StatusRule(**rule) for rule in _known()["rules"] if fits(heading, rule["heading"])]


def reads_like_a_status(heading: str, cells: set[str]) -> bool:
    """Return whether most of a column's distinct cells are statuses, although its heading does not say so."""
    if len(cells) > MOST_UNKNOWN or fits(heading, _known()["other_status"]):
        return False
    statuses = [cell for cell in cells if fits(cell, _known()["earned"]) or _is_unpaid(cell)]
    has_actuals = any(fits(cell, rule.real) for cell in cells for rule in unheaded_status_rules())
    has_plans = any(says(cell, "budget", "forecast", "plan", "restated") for cell in cells)  # IST is also an airport
    return 2 * len(statuses) > len(cells) or (has_actuals and has_plans)


def unheaded_status_rules() -> list[StatusRule]:
    """Return the rules for a column that only reads like a status."""
    rules = status_rules("status")
    unclear = [replace(rule, is_unclear=True) for rule in rules if rule.kind in ("payment", "refund")]
    return [*unclear, *(rule for rule in rules if rule.kind == "scenario")]


def _is_unpaid(cell: str) -> bool:
    return any(fits(cell, rule.not_real) for rule in unheaded_status_rules())


def is_bad_status(cell: str) -> bool:
    rules = (rule for rule in _known()["rules"] if rule["kind"] not in ("cancellation", "deletion_date"))
    return any(fits(cell, rule.get("not_real")) for rule in rules)


def unknown_statuses(heading: str, cells: list[str]) -> list[str]:
    """Return the cells of an order's status that say neither that it was paid nor that it was not."""
    has_blank, cells = "" in cells, [cell for cell in cells if spaced(cell)]
    deciding = [rule.kind for rule in status_rules(heading) if any(fits(cell, rule.real) for cell in cells)]
    if has_blank and "deal" in deciding:
        return [""]
    if not fits(heading, _known()["order_status"]) or deciding or len(cells) < 2:
        return []
    unknown = [cell for cell in cells if not fits(cell, _known()["earned"]) and not is_bad_status(cell)]
    may_be_places = unknown == cells and not re.search("statu|stage", spaced(heading))  # under State, Estado or Stato
    return [] if may_be_places or len(unknown) > MOST_UNKNOWN else unknown

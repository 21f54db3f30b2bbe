"""Look for each channel's spend and proposed budget beside its name, in whatever way a version rounded them."""

import re
from collections.abc import Iterator

from reportgen.errors import quote
from reportgen.schema.figures import Figures
from reportgen.verification.letters import is_right_to_left, squash, words_of

ROW_LETTERS = 160  # after a channel's name, within which its row of the decision's table ends
ROWS_A_PAGE = 10  # at the least
ROUNDING = 0.002  # of the whole budget: the most that rounding, and making the column add up, moves an amount
MULTIPLES = {"": 1.0, "k": 1e3, "m": 1e6, "bn": 1e9, "tn": 1e12}
MOST_WORDS = 5  # in a number whose thousands are set apart by spaces
AMOUNT = re.compile(r"[^\d\s]*(?P<digits>\d[\d.,' ]*?)(?P<suffix>k|m|bn|tn)?[^\d\s]*")
DECIMALS = re.compile(r"[.,](\d+)$")


def can_find_amounts(figures: Figures, pages: list[str]) -> bool:
    return not any(map(is_right_to_left, [*figures.channels, *pages[:1]]))


def absent_amounts(pages: list[str], figures: Figures) -> Iterator[str]:
    decision = pages[: 2 + len(figures.channels) // ROWS_A_PAGE]
    text = " ".join(words_of(" ".join(decision)))
    slack = ROUNDING * max(figures.period.spend, figures.plan.total)
    for labels in _rows(figures):
        name = " + ".join(labels)
        spend = sum(figures.channels[label].spend for label in labels)
        proposed = sum(figures.plan.channels[label].proposed for label in labels)
        mentions = re.finditer(" ?".join(map(re.escape, squash(name))), text)
        rows = (list(_amounts(text[found.end() : found.end() + ROW_LETTERS])) for found in mentions)
        if not any(_opens_with(row, spend, slack) and _has(row, proposed, slack) for row in rows):
            yield f"Page 1 should give {quote(name)} a spend of {spend:,.0f} and a budget of {proposed:,.0f}."


def _rows(figures: Figures) -> list[tuple[str, ...]]:
    groups = [group.channels for group in figures.combined]
    alone = [(label,) for label in figures.channels if not any(label in group for group in groups)]
    return [*alone, *groups]


def _amounts(text: str) -> Iterator[list[float]]:
    """For each word that starts a number, every way to read it: the locale's marks are not known."""
    words = text.split()
    for start in range(len(words)):
        matches = (AMOUNT.fullmatch(" ".join(words[start : start + count])) for count in range(1, MOST_WORDS + 1))
        if readings := [value for match in matches if match for value in _readings(match)]:
            yield readings


def _readings(match: re.Match[str]) -> Iterator[float]:
    whole = float(re.sub(r"\D", "", match["digits"])) * MULTIPLES[match["suffix"] or ""]
    yield whole
    if decimals := DECIMALS.search(match["digits"]):
        yield whole / 10 ** len(decimals[1])


def _has(row: list[list[float]], amount: float, slack: float) -> bool:
    return any(abs(value - abs(amount)) <= slack for readings in row for value in readings)


def _opens_with(row: list[list[float]], amount: float, slack: float) -> bool:
    return _has(row[:1], amount, slack)

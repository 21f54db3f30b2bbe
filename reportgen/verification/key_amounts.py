"""This module looks for each channel's spend and budget beside its name, however a version rounded them."""

import re
from collections.abc import Iterator

from reportgen.problems import Problem
from reportgen.schema.figures import Figures
from reportgen.schema.groups import channel_groups, group_name
from reportgen.verification.letters import is_right_to_left, squash, words_of

ROW_LETTERS = 160  # a channel's row of the table ends within this many letters of its name
ROWS_A_PAGE = 10  # a page holds at least this many channels
ROUNDING = 0.002  # of the whole budget: the most that rounding, and making the column add up, moves an amount
MULTIPLES = {"": 1.0, "k": 1e3, "m": 1e6, "bn": 1e9, "tn": 1e12}
MOST_WORDS = 5  # in a number whose thousands are set apart by spaces
AMOUNT = re.compile(r"[^\d\s]*(?P<digits>\d[\d.,' ]*?)(?P<suffix>k|m|bn|tn)?[^\d\s]*")
DECIMALS = re.compile(r"[.,](\d+)$")


def can_find_amounts(figures: Figures, pages: list[str]) -> bool:
    return not any(map(is_right_to_left, [*figures.channels, *pages[:1]]))


def absent_amounts(pages: list[str], figures: Figures) -> Iterator[Problem]:
    """Yield a problem for each channel whose name is never followed by its spend and then by any budget."""
    decision = pages[: 2 + len(figures.channels) // ROWS_A_PAGE]
    text = " ".join(words_of(" ".join(decision)))
    slack = ROUNDING * max(figures.period.spend, figures.plan.total)
    for labels in channel_groups(figures):
        name = group_name(labels)
        spend = sum(figures.channels[label].spend for label in labels)
        proposed = sum(figures.plan.channels[label].proposed for label in labels)
        mentions = re.finditer(" ?".join(map(re.escape, squash(name))), text)
        rows = (list(_amounts(text[found.end() : found.end() + ROW_LETTERS])) for found in mentions)
        if not any(_has(row[:1], spend, slack) and (figures.pacing or _has(row, proposed, slack)) for row in rows):
            code = "key_amount_missing.spend" if figures.pacing else "key_amount_missing"
            yield Problem(code, channel=name, spend=spend, proposed=proposed)


def _amounts(text: str) -> Iterator[list[float]]:
    """Yield every possible value of each number in the text, since the locale's decimal mark is not known."""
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

"""What `verify` prints."""

from reportgen.cli.screen import say
from reportgen.problems import quote
from reportgen.verification.outcome import Verdict
from reportgen.version import VERSION

MOST_LINES = 12


def show_verdict(verdict: Verdict) -> None:
    say(verdict.headline)
    if verdict.other_version:
        say(f"It says that it was made by reportgen {quote(verdict.other_version)}, and this is {VERSION}.")
    for label, lines in verdict.by_label.items():
        for line in lines[:MOST_LINES]:
            say(f"{label}: {line}", 2)
        if more := len(lines[MOST_LINES:]):
            say(f"There are {more:,} more like these.", 2)
    say(verdict.limits)

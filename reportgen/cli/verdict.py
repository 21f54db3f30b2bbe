"""What `verify` prints."""

from reportgen.cli.screen import say
from reportgen.problems import quote
from reportgen.verification.outcome import Verdict
from reportgen.version import VERSION

MOST_DIFFERENCES = 12


def show_verdict(verdict: Verdict) -> None:
    say(_headline(verdict))
    if verdict.other_version:
        say(f"It says that it was made by reportgen {quote(verdict.other_version)}, and this is {VERSION}.")
    for line in verdict.differences[:MOST_DIFFERENCES]:
        say(f"Differs: {line}", 2)
    if more := len(verdict.differences[MOST_DIFFERENCES:]):
        say(f"There are {more:,} more differences.", 2)
    labelled = {
        "Stopped": verdict.obstacles,
        "Checked": verdict.checked,
        "Not checked": verdict.not_checked,
        "Note": verdict.notes,
    }
    for label, lines in labelled.items():
        for line in lines:
            say(f"{label}: {line}", 2)
    say("This is no signature: it does not prove who made it, that the data is true, or that marketing caused sales.")


def _headline(verdict: Verdict) -> str:
    if verdict.differences:
        return "It does not verify."
    if verdict.obstacles:
        return "It could not be checked. That is no sign of a change."
    return "Verified, as far as a later version can." if verdict.other_version else "Verified."

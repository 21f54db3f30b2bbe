"""What `verify` prints."""

from reportgen.cli.screen import say
from reportgen.verify.verdict import Verdict
from reportgen.version import VERSION

MOST_DIFFERENCES = 12


def show_verdict(verdict: Verdict) -> None:
    if verdict.other_version:
        say(f"Not checked: it was made by reportgen {verdict.other_version}, and this is {VERSION}.")
        say("That is no sign of a change. Figures differ between versions, so verify it with the version that made it.")
        return
    say("It does not verify." if verdict.differences else "Verified.")
    for line in verdict.differences[:MOST_DIFFERENCES]:
        say(f"Differs: {line}", 2)
    if more := len(verdict.differences[MOST_DIFFERENCES:]):
        say(f"There are {more:,} more differences.", 2)
    for line in verdict.checked:
        say(f"Checked: {line}", 2)
    for line in verdict.not_checked:
        say(f"Not checked: {line}", 2)
    say("This is no signature: it does not prove who made it, that the data is true, or that marketing caused sales.")

"""The request in one sentence, for page 1 and the terminal."""

from reportgen.brief.figures import Figures
from reportgen.formats import counted, listing
from reportgen.render.printed import Printed


def headline(figures: Figures) -> str:
    printed, plan = Printed(figures), figures.plan
    raised, cut = (
        _named([label for label, channel in figures.channels.items() if channel.action == action])
        for action in ("raise", "cut")
    )
    if printed.placed == printed.spend:
        change = f"move {printed.moved()} from {cut} to {raised}" if raised and cut else "leave the split as it is"
        return f"Keep the budget at {printed.spend}, and {change}"
    verb = "Raise" if plan.total - plan.unspent > figures.period.spend else "Cut"
    shift = f", with more for {raised} and less for {cut}" if raised and cut else ""
    return f"{verb} the budget from {printed.spend} to {printed.placed}{shift}"


def _named(labels: list[str]) -> str:
    return listing(labels) if len(labels) <= 3 and len("".join(labels)) <= 36 else counted(len(labels), "channel")

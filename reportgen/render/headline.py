"""The request in one sentence, for page 1 and the terminal."""

from reportgen.brief.figures import Figures
from reportgen.formats import counted, listing
from reportgen.render.printed import Printed


def headline(figures: Figures) -> str:
    printed, plan = Printed(figures), figures.plan
    by_size = sorted(
        plan.channels, key=lambda label: -abs(plan.channels[label].proposed - plan.channels[label].current)
    )
    raised, cut = (
        _named([label for label in by_size if figures.channels[label].action == act]) for act in ("raise", "cut")
    )
    if printed.placed == printed.spend:
        change = f"move {printed.moved()} from {cut} to {raised}" if raised and cut else "leave the split as it is"
        return f"Keep the budget at {printed.spend}, and {change}"
    verb = "Raise" if plan.total - plan.unspent > figures.period.spend else "Cut"
    shift = f", with more for {raised} and less for {cut}" if raised and cut else ""
    return f"{verb} the budget from {printed.spend} to {printed.placed}{shift}"


def _named(labels: list[str]) -> str:
    """As many names as leave the sentence short."""
    options = (listing(labels, 3) if len(labels) <= 3 else "", listing(labels, 2))
    return next((names for names in options if 0 < len(names) <= 44), counted(len(labels), "channel") if labels else "")

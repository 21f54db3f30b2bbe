"""Point out a setting that is valid, but looks like a slip of the keyboard."""

from reportgen.config.load import Settings
from reportgen.problems import Change, Choice, Problem
from reportgen.schema.plan import Plan

FAR_FROM_USUAL = 3  # times
NEAR_USUAL = 2
SLIPS = (10, 100, 1000, 1_000_000, 0.1, 0.01)


def doubts_about(plan: Plan, settings: Settings) -> tuple[Problem, ...]:
    """Return a doubt if the total that the team gave is far from usual spend, as it is when a zero is missing."""
    if not plan.usual or plan.total_basis not in ("stated", "approved"):
        return ()
    if 1 / FAR_FROM_USUAL <= plan.total / plan.usual <= FAR_FROM_USUAL:
        return ()
    if plan.total_basis == "approved":
        place = settings.where("approved_budget")
        return (Problem("unusual_total.approved", place, total=plan.total, usual=plan.usual),)
    place = settings.where("plan", "total")
    meant = [round(plan.total * slip) for slip in SLIPS if 1 / NEAR_USUAL < plan.total * slip / plan.usual < NEAR_USUAL]
    choices = [Choice.of("unusual_total.use", Change("set", place.key, total), total=total) for total in meant]
    return (Problem("unusual_total", place, choices, total=plan.total, usual=plan.usual),)

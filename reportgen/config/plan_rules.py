"""Check `plan` against the rest of the config."""

from collections.abc import Iterator

from reportgen.config.approved_budget import ApprovedBudget, BudgetFile
from reportgen.config.mistakes import unknown_name
from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.config.plan import PlanSettings
from reportgen.problems import Change, Choice, KeyPath, Place, Problem

AMOUNT_KEYS = ("total", "limits", "target", "set_aside", "scenarios")  # with `by`, each group needs its own


def plan_mistakes(config: Config, plan: PlanSettings, path: KeyPath, broken: set[str]) -> Iterator[Problem]:
    """Yield the mistakes in the plan at `path`, skipping the rules that read a top-level key in `broken`."""
    if "channels" not in broken:
        yield from _channel_names(config, plan, path)
        section = config.groups[str(path[1])] if path[0] == "groups" else config
        yield from _budget_channels(config, section.approved_budget, (*path[:-1], "approved_budget"))
    if plan.goal == "profit" and not config.margin and "margin" not in broken:
        yield Problem("goal_needs_margin", Place(key=(*path, "goal")))
    if plan.across_regions and not config.regions and "regions" not in broken:
        yield Problem("moves_need_regions", Place(key=(*path, "across_regions")))
    for key, is_set in (("goal", plan.goal == "profit"), ("min_return", plan.min_return)):
        if is_set and plan.total:
            choices = [
                Choice.of("goal_beside_total.remove", Change("remove", (*path, each)), key=each)
                for each in ("total", key)
            ]
            yield Problem("goal_beside_total", Place(key=(*path, key)), choices, key=key)
    for name in plan.controls:
        if not config.control_named(name) and "controls" not in broken:
            yield unknown_name("unknown_control", (*path, "controls", name), name, config.controls, "controls")
    for key in ("period", "controls"):
        if getattr(plan, key) and not config.is_dated and "data" not in broken:
            yield Problem("needs_dates", Place(key=(*path, key)), key=f"plan.{key}")


def _budget_channels(config: Config, budget: ApprovedBudget | None, path: KeyPath) -> Iterator[Problem]:
    sections = (
        {path: budget}
        if isinstance(budget, BudgetFile)
        else {(*path, name): each for name, each in (budget or {}).items()}
    )
    for where, section in sections.items():
        for label in section.spend if isinstance(section.spend, dict) else ():
            if label not in config.channels:
                yield unknown_name("unknown_channel", (*where, "spend", label), label, config.channels, "channels")


def _channel_names(config: Config, plan: PlanSettings, path: KeyPath) -> Iterator[Problem]:
    named: list[KeyPath] = [("limits", label) for label in plan.limits]
    named += [("scenarios", name, label) for name, split in plan.scenarios.items() for label in split]
    for keys in named:
        if keys[-1] not in config.channels:
            yield unknown_name("unknown_channel", (*path, *keys), str(keys[-1]), config.channels, "channels")
    for name in plan.set_aside:
        if fold(name) in map(fold, config.channels):
            yield Problem("already_a_channel.set_aside", Place(key=(*path, "set_aside", name)), name=name)

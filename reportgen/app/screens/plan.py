"""The Plan screen: the total, the goal, the limits and the team's own scenarios."""

from typing import Any

from reportgen import Change, ConfigError, ConfigFile, Place, Problem
from reportgen.app.forms import Form, FormField, Typed, nested
from reportgen.app.screens import brief
from reportgen.app.screens.business import margin_field
from reportgen.app.visit import Screen, Visit


def context(visit: Visit) -> dict[str, Any]:
    return brief.context(visit) | {"scenarios_key": [*brief.own_keys(visit), "plan", "scenarios"]}


def forms(visit: Visit) -> list[Form]:
    plan = (*brief.own_keys(visit), "plan")
    goals = {"": f"The most {visit.results} from a fixed total", "profit": "The total that earns the most profit"}
    across_regions = FormField(
        (*plan, "across_regions"), "Also move each channel's money between regions", kind="switch"
    )
    fields = [
        FormField((*plan, "goal"), "Goal", "", "select", goals),
        FormField(
            (*plan, "total"),
            "Total budget",
            "If it is empty, the approved budget is used, or else usual spend.",
            codes=("floors_over_total", "set_aside_over_total", "goal_beside_total"),
        ),
        FormField(
            (*plan, "max_change"),
            "Largest move",
            "No channel's share of the total moves further than this from its usual share.",
            example="30%",
        ),
        margin_field(visit.config.counted),
        *([across_regions] if visit.config.value("regions") else []),
        *(
            FormField((*plan, "limits", label, end), f"{label}, at {word}", group="Limits for each channel")
            for label in visit.channels
            for end, word in (("min", "least"), ("max", "most"))
        ),
        FormField(
            (*plan, "min_return"),
            "Lowest return",
            f"This finds the largest budget at which each 1 spent still brings this much in extra {visit.results}.",
            group="More options",
        ),
        FormField(
            (*plan, "target"),
            f"Target for {visit.results}",
            "This also shows the least budget for it.",
            group="More options",
        ),
        FormField(
            (*plan, "period"), "Period to plan", "It is usually the next one.", example="2027-Q1", group="More options"
        ),
    ]

    def new_scenario(config: ConfigFile, typed: Typed) -> list[Change]:
        name = typed.pop(("name",))
        if name in config.entries(*plan, "scenarios"):
            raise ConfigError(Problem("name_taken", Place(key=("name",)), name=name))
        if not typed:
            raise ConfigError(Problem("empty_scenario"))
        return [Change("set", (*plan, "scenarios", name), nested(typed)["split"])]

    split = [FormField(("name",), "Name of the scenario", example="More video", is_required=True)]
    split += [FormField(("split", label), label) for label in visit.channels]
    intro = (
        "Move the sliders in the brief, or type the amounts. A scenario that you keep is printed beside the proposal."
    )
    return [
        Form("plan", "The coming budget", fields, "Saved the plan", button="Save the plan"),
        Form("scenario", "Try another split", split, "Kept the scenario", intro, "Keep this scenario", new_scenario),
    ]


SCREEN = Screen("plan", "Plan", context, forms)

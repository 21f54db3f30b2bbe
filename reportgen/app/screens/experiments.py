"""The Experiments screen: the advised test, and results entered in the platform's own terms."""

from typing import Any

from reportgen import Change, ConfigError, ConfigFile, Problem
from reportgen.app import jobs
from reportgen.app.forms import Form, FormField, Typed, nested
from reportgen.app.project import mistakes_in
from reportgen.app.screens import brief
from reportgen.app.visit import Screen, Visit
from reportgen.app.workspace import digest

CONFIDENCE = {"": "Choose what the report says", "80%": "80%", "90%": "90%", "95%": "95%", "99%": "99%"}
CHANGES = {"": "It was paused or cut", "added": "It was raised"}


def context(visit: Visit) -> dict[str, Any]:
    return brief.context(visit) | {"experiments_key": [*brief.own_keys(visit), "experiments"]}


def forms(visit: Visit) -> list[Form]:
    def new_entry(config: ConfigFile, typed: Typed) -> list[Change]:
        entry = nested(typed)
        if len(entry["channel"]) == 1:
            (entry["channel"],) = entry["channel"]
        if "range" in entry:
            entry["range"] = list(entry["range"].values())
        if "regions" in entry:
            entry["regions"] = [name.strip() for name in entry["regions"].splitlines() if name.strip()]
        return [Change("add", (*brief.own_keys(visit), "experiments"), entry)]

    channels = {label: label for label in visit.channels}
    shared = [
        FormField(("channel",), "Channels in the test", "", "checkboxes", channels, is_required=True),
        FormField(("from",), "First day", kind="date", is_required=True),
        FormField(("to",), "Last day", kind="date", is_required=True),
    ]
    study = [
        FormField(
            ("platform_spend",),
            "Cost of the campaigns in the study",
            "Copy the platform's figure, in its currency and before any fee. It is what was spent on the people who "
            "saw the ads, and not what was held back.",
            is_required=True,
        ),
        FormField(
            ("lift",),
            f"Extra {visit.results} that it found",
            "Type an amount, not a percentage.",
            is_required=True,
            codes=("range_excludes_lift", "lift_above_outcome"),
        ),
        FormField(("range", 0), "Lower bound", is_required=True),
        FormField(("range", 1), "Upper bound", is_required=True),
        FormField(("confidence",), "Confidence of those bounds", "", "select", CONFIDENCE, is_required=True),
        FormField(
            ("counted_to",),
            f"Last day on which {visit.results} were counted",
            "Google stops counting when the study ends. Leave this empty only if all later ones were counted too.",
            "date",
        ),
    ]
    regional = [
        FormField(("regions",), "Regions", "Type one region on each line.", "textarea", is_required=True),
        FormField(("change",), "What happened to spend there", "", "select", CHANGES),
    ]
    saved, button = "Added the experiment", "Show the implied return"
    made = [Form("study", "Enter a platform's lift study", [*shared, *study], saved, "", button, new_entry)]
    if visit.config.value("regions"):
        intro = "The lift is measured from your own files."
        made.append(
            Form("regional", "Enter a test in some regions", shared + regional, saved, intro, button, new_entry)
        )
    return made


def enter_experiment(visit: Visit) -> str | None:
    """Save the experiment only once the user has seen the return that this very entry implies."""
    form = next((form for form in forms(visit) if form.id == visit.said("form")), None)
    if not form:
        raise ConfigError(Problem("page_is_stale"))
    edit = tuple(form.edit(visit.config, visit.posted))
    if visit.said("seen") == digest(edit):
        visit.workspace.project.change(form.saved, lambda config: edit)
        return form.saved
    draft = visit.config.edited(edit)
    if mistakes := mistakes_in(draft):
        raise ConfigError(*mistakes)
    position = len(draft.entries(*brief.own_keys(visit), "experiments")) - 1
    arguments = (draft.text, position, visit.query.get("group"))
    implied = visit.workspace.reader.task(object(), jobs.implied_return, *arguments).outcome()
    visit.shown = {"implied": implied, "seen": digest(edit)}
    return None


SCREEN = Screen("experiments", "Experiments", context, forms, {"enter_experiment": enter_experiment})

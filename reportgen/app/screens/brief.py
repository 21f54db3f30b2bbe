"""The Brief screen: read it, write the commentary beside it, and download it."""

from typing import Any

from reportgen import ConfigError, Problem
from reportgen.app.forms import Form, FormField
from reportgen.app.visit import Screen, Visit

FORMATS = {"pdf": "PDF", "pptx": "Slides", "xlsx": "Workbook", "html": "Web page", "json": "JSON"}
SHORT_WAIT = 1  # seconds; a brief that is ready by then comes with the page, and no progress bar flashes


def context(visit: Visit) -> dict[str, Any]:
    """Return what every screen with a view of the brief needs."""
    preview = visit.workspace.preview(visit.config, visit.query.get("group"))
    if visit.workspace.needs_no_fit(visit.config):
        preview.ended.wait(SHORT_WAIT)
    preview = preview.as_it_stands()
    problems = preview.result.doubts if preview.state == "done" else preview.problems
    return {"preview": preview, "preview_problems": problems, "formats": FORMATS}


def own_keys(visit: Visit) -> tuple[str, ...]:
    """Return where the settings of the brief in view begin. In a batch, each group has its own."""
    group = visit.query.get("group")
    return ("groups", group) if group and visit.config.value("by") else ()


def forms(visit: Visit) -> list[Form]:
    period = FormField(
        ("period",),
        "Period to report",
        "Leave it empty for the last complete quarter. Type current for a progress report on this one, or name a "
        "quarter, month or year.",
        example="2026-Q3",
    )
    start = (*own_keys(visit), "commentary")
    commentary = [FormField((*start, "summary"), "Summary on page 1", kind="textarea", anchor="decision")]
    commentary += [
        FormField((*start, label), label, kind="textarea", anchor=f"channel-{at}", group="About each channel")
        for at, label in enumerate(visit.channels)
    ]
    intro = "Say what happened, in your own words. Put **two stars** round anything that should be bold."
    return [
        Form("commentary", "Your commentary", commentary, "Saved the commentary", intro, "Save the commentary"),
        Form("period", "Period", [period], "Changed the period", button="Change the period"),
    ]


def download(visit: Visit) -> None:
    kind = visit.said("kind")
    if kind not in FORMATS:
        raise ConfigError(Problem("page_is_stale"))
    visit.workspace.saving[kind] = visit.workspace.save(visit.config, kind)


SCREEN = Screen("brief", "Brief", context, forms, {"download": download})

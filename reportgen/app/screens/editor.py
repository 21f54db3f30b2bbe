"""The screen that edits brief.yaml as text, so that every key can be reached."""

from typing import Any

from reportgen import ConfigError, ConfigFile, Problem
from reportgen.app.project import CONFIG, mistakes_in
from reportgen.app.visit import Screen, Visit


def context(visit: Visit) -> dict[str, Any]:
    is_refused = visit.said("action") == "save_text" and visit.problems
    mask = visit.workspace.mask
    saved = mask.hide(visit.config.text)
    return {
        "keys": ConfigFile.help(),
        "saved_text": saved,
        "text": mask.hide(visit.said("text")) if is_refused else saved,
        "mistakes": visit.problems if is_refused else mistakes_in(visit.config),
    }


def save_text(visit: Visit) -> str:
    mask = visit.workspace.mask

    def replace(config: ConfigFile) -> ConfigFile:
        text = visit.said("text") if "\r\n" in config.text else visit.said("text").replace("\r\n", "\n")
        if visit.said("was:text").replace("\r\n", "\n") != mask.hide(config.text).replace("\r\n", "\n"):
            raise ConfigError(Problem("changed_on_disk"))
        return ConfigFile(CONFIG, mask.restore(text))

    visit.workspace.project.rewrite("Saved the settings", replace)
    return "Saved the settings"


SCREEN = Screen("editor", "All settings", context, actions={"save_text": save_text})

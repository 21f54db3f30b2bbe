"""Write the settings that travel in a brief's PDF. They say how the data was read, but not where it is kept."""

import json
from pathlib import PureWindowsPath
from typing import Any

from reportgen.config.commentary import names_a_file
from reportgen.config.load import Settings
from reportgen.dataset.dataset import Dataset

WITHHELD = "(not recorded)"
WITHHELD_QUERY = "select '(not recorded)'"  # a query may name other clients, or another server and its password


def settings_used(settings: Settings, dataset: Dataset) -> bytes:
    """Return a config that rebuilds this brief, with its period and country spelled out and no folder or address."""
    used: dict[str, Any] = settings.config.model_dump(mode="json", by_alias=True, exclude_none=True, exclude={"groups"})
    holders = [(used, "data"), (used, "previous"), (used, "templates"), (used["brand"], "logo")]
    holders += [(used["approved_budget"], "file")] if "approved_budget" in used else []
    holders += [(source, "file") for source in used["data"]] if settings.config.sources else []
    holders += [(used["commentary"], key) for key, text in used["commentary"].items() if names_a_file(text)]
    for holder, key in holders:
        if isinstance(holder.get(key), str):
            holder[key] = _file_name(holder[key])
    for source in used["data"] if settings.config.sources else ():
        if isinstance(source.get("file"), list):
            source["file"] = list(map(_file_name, source["file"]))
        source |= {key: text for key, text in (("database", WITHHELD), ("query", WITHHELD_QUERY)) if key in source}
    if dataset.calendar and not isinstance(used.get("period"), dict):
        used["period"] = dataset.period.label if dataset.period else "all"
    if dataset.country:
        used["country"] = dataset.country
    return json.dumps(used, indent=2, ensure_ascii=False).encode() + b"\n"


def _file_name(path: str) -> str:
    return PureWindowsPath(path).name or "."

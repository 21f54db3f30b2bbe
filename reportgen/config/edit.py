"""Apply an edit to a config, whether that is a mapping or a YAML file with comments."""

import os
from collections.abc import Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from reportgen.config.yaml_file import YamlFile
from reportgen.config.yaml_text import as_text, rewritten
from reportgen.problems import Change, ConfigError, KeyPath, OutputError, Place, Problem
from reportgen.replace_file import replace_file


def edit_config(config: str | os.PathLike[str], edit: Iterable[Change]) -> None:
    """Apply the changes to a YAML config. Its comments stay, and so does every line that they do not concern."""
    path = Path(config)
    text = edited_text(YamlFile(path), edit)
    try:
        replace_file(path, text.encode())
    except OSError as error:
        raise OutputError(Problem("not_writable.file", Place(str(path)), reason=error.strerror)) from None


def edited_text(file: YamlFile, edit: Iterable[Change]) -> str:
    """Return the file's text with the changes made, having checked that it reads back as intended."""
    wanted = as_text(edited(file.content or {}, edit))
    text = rewritten(file, wanted)
    try:
        is_right = (YamlFile(file.path, text).content or {}) == wanted
    except ConfigError:
        is_right = False
    if not is_right:  # a value that several keys share through a YAML alias cannot be changed for one of them
        raise ConfigError(Problem("edit_by_hand", Place(str(file.path))))
    return text


def edited(config: Mapping[str, Any], edit: Iterable[Change]) -> dict[str, Any]:
    """Return a copy of the config with the changes made. A short form that is in the way becomes its long form."""
    result = deepcopy(dict(config))
    for change in edit:
        result = _changed(result, (), change) or {}
    return result


def _changed(value: Any, path: KeyPath, change: Change) -> Any:
    """Return the value at `path` once the change is made in it, or None if nothing is left of it."""
    if path == change.key:
        return _changed_here(value, change)
    step = change.key[len(path)]
    if isinstance(step, int):
        items = _as_list(value)
        if step >= len(items):
            raise ConfigError(Problem("no_such_entry", Place("config", key=(*path, step))))
        item = _changed(items[step], (*path, step), change)
        return [*items[:step], *([] if item is None else [item]), *items[step + 1 :]] or None

    entries = as_mapping(value, path)
    if step not in entries and change.action in ("remove", "rename"):
        return value
    if change.action == "rename" and (*path, step) == change.key:
        if change.value != step and change.value in entries:
            raise ConfigError(Problem("name_taken", Place("config", key=path), name=change.value))
        return {change.value if key == step else key: each for key, each in entries.items()}
    entries[step] = _changed(entries.get(step), (*path, step), change)
    if entries[step] is None:
        del entries[step]
    return entries or None


def _changed_here(value: Any, change: Change) -> Any:
    is_labelled = isinstance(value, Mapping) and not isinstance(change.value, Mapping)
    if change.action == "add" and is_labelled:
        return {**value, change.value: change.value}
    if change.action == "add":
        items = _as_list(value)
        return value if as_text(change.value) in as_text(items) else [*items, deepcopy(change.value)]
    if change.action == "remove" and change.value is not None and is_labelled:
        return {label: each for label, each in value.items() if change.value not in (label, each)} or None
    if change.action == "remove" and change.value is not None:
        return [item for item in _as_list(value) if as_text(item) != as_text(change.value)] or None
    return None if change.action == "remove" else deepcopy(change.value)


def _as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def as_mapping(value: Any, path: KeyPath) -> dict[Any, Any]:
    """Return the long form of a value, such as {column: sales} for `outcome: sales`."""
    if value is None or isinstance(value, Mapping):
        return dict(value or {})
    match path:
        case ("outcome",):
            return {"column": value}
        case ("channels", _):
            return {"spend": value}
        case ("data", _, "columns", _):
            return {"add": _as_list(value)}
        case _:
            return {str(name): name for name in _as_list(value)}

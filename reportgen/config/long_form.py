"""Put a config in its long form, which is easy to change, and find the edit that turns one config into another."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from reportgen.config.values import as_labelled, as_list
from reportgen.problems import Change, KeyPath


def in_long_form(raw: Mapping[str, Any]) -> dict[str, Any]:
    """Return a copy of a valid config in which the outcome, each channel and each source's columns are mappings."""
    config = deepcopy({key: value for key, value in raw.items() if value is not None})
    if not isinstance(config["outcome"], dict):
        config["outcome"] = {"column": config["outcome"]}
    channels = as_labelled(config["channels"])
    config["channels"] = {
        label: keys if isinstance(keys, dict) else {"spend": keys} for label, keys in channels.items()
    }
    if isinstance(config["data"], dict | list):
        config["data"] = as_list(config["data"])
        for source in config["data"]:
            if "columns" in source:
                source["columns"] = as_labelled(source["columns"])
    return config


def in_short_form(config: Mapping[str, Any]) -> dict[str, Any]:
    """Return the config with its channels written as briefly as they can be."""
    channels = {
        label: keys["spend"] if isinstance(keys, dict) and len(keys) == 1 else keys
        for label, keys in config.get("channels", {}).items()
    }
    is_list = all(label == column for label, column in channels.items())
    return {**config, "channels": list(channels) if is_list else channels}


def edit_between(raw: Mapping[str, Any], wanted: Mapping[str, Any]) -> tuple[Change, ...]:
    """Return the changes that turn a config as it was typed into `wanted`, which is in long form."""
    return tuple(_changes(raw, in_long_form(raw), wanted, ()))


def _changes(typed: Any, before: Any, after: Any, path: KeyPath) -> list[Change]:
    """Return the changes at a path. A value that was typed in a short form is replaced whole, if it changes at all."""
    if before == after:
        return []
    if isinstance(typed, Mapping) and isinstance(after, Mapping):
        pairs = list(zip(before, after, strict=False))
        renamed = [
            (old, new) for old, new in pairs if old not in after and new not in before and before[old] == after[new]
        ]
        if (
            renamed
            and len(before) == len(after)
            and sum(old != new or before[old] != after[new] for old, new in pairs) == 1
        ):
            return [Change("rename", (*path, renamed[0][0]), renamed[0][1])]
        changes = [Change("set", (*path, key), value) for key, value in after.items() if key not in before]
        for key in before:
            changes += _changes(typed[key], before[key], after[key], (*path, key)) if key in after else []
        return changes + [Change("remove", (*path, key)) for key in before if key not in after]
    if path == ("data",) and isinstance(typed, list) and len(after) >= len(before):
        changes = [
            change for at, each in enumerate(before) for change in _changes(typed[at], each, after[at], (*path, at))
        ]
        return changes + [Change("add", path, source) for source in after[len(before) :]]
    if path == ("channels",):
        after = in_short_form({"channels": after})["channels"]
    return [Change("set", path, after)]

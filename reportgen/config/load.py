"""Turn a YAML file or a mapping into validated settings, and report every mistake at once."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from reportgen.config.mistakes import unknown_name, use_instead
from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.config.rules import cross_check
from reportgen.config.section import ConfigSection
from reportgen.config.sources import Source
from reportgen.config.yaml_file import YamlFile
from reportgen.problems import ConfigError, KeyPath, Place, Problem
from reportgen.problems.addresses import hidden_if_address

ConfigLike = str | os.PathLike[str] | Mapping[str, Any]
PLACEHOLDERS = {"outcome": "outcome", "channels": ["channel"]}  # for required keys that are invalid
# What a value should have been, by the first word of pydantic's error type.
TYPES = {"float": "number", "finite": "number", "int": "whole_number", "bool": "bool", "date": "date"}
TYPES |= {"string": "text", "list": "list", "dict": "mapping", "model": "mapping"}
BOUNDS = ("gt", "ge", "le", "min_length", "max_length")


@dataclass(frozen=True)
class Settings:
    """This class holds a valid config, the file that it came from, and the line of each key in that file."""

    config: Config
    origin: str = "config"
    folder: Path = Path()
    lines: Mapping[KeyPath, int] = field(default_factory=dict)
    group: str | None = None
    group_keys: Mapping[KeyPath, str] = field(default_factory=dict)  # what the group sets, with its name as typed

    def where(self, *path: str | int) -> Place:
        """Return the place of a key. A group's own setting is preferred to the one at the top."""
        if typed := self.group_keys.get(path[:1]) or self.group_keys.get(path[:2]):
            path = ("groups", typed, *path)
        written = (path[:depth] for depth in range(len(path), 0, -1) if path[:depth] in self.lines)
        return Place(self.origin, next((self.lines[key] for key in written), None), path)

    def source_key(self, source: int, *path: str | int) -> KeyPath:
        """Return the path to a key of the source at this position. A single file's keys are at the config's top."""
        return ("data", source, *path) if self.config.sources else path

    def path(self, name: str) -> Path:
        return self.folder / os.path.expanduser(name)

    def for_group(self, name: str) -> "Settings":
        """Return the settings of one group, which hold nothing about the other groups."""
        changes: dict[str, Any] = {"groups": {}}
        typed = next((typed for typed in self.config.groups if fold(typed) == fold(name)), name)
        own: list[KeyPath] = [("ledger",), ("experiments",), ("approved_budget",)]
        if group := self.config.groups.get(typed):
            own += [("plan", key) for key in group.plan.model_fields_set]
            own += [("commentary", key) for key in group.commentary]
            own += [("budgets",)] if group.budgets else []
            plan = {key: getattr(group.plan, key) for key in group.plan.model_fields_set}
            changes |= {"plan": self.config.plan.model_copy(update=plan), "ledger": group.ledger}
            changes |= {"experiments": group.experiments, "approved_budget": group.approved_budget}
            changes["budgets"] = group.budgets or self.config.budgets
            changes["commentary"] = self.config.commentary | group.commentary
        return replace(
            self, config=self.config.model_copy(update=changes), group=name, group_keys=dict.fromkeys(own, typed)
        )


def load_settings(
    source: ConfigLike,
    *,
    data_file: Path | None = None,
    has_table: bool = False,
    period: object = None,
    text: str | None = None,
    origin: Path | None = None,
) -> Settings:
    """Return the validated settings, or raise all their mistakes at once.

    `data_file` and `period` override keys. With `has_table`, no data file is needed. `text` replaces the file's own.
    `origin` is the file in which a mapping is to be saved, and to which its paths are relative.
    """
    if isinstance(source, Mapping):
        raw, name, lines, problems = dict(source), str(origin or "config"), {}, []
        folder = origin.parent if origin else Path()
    else:
        file = YamlFile(Path(source), text)
        raw, name, folder, lines, problems = file.content, str(source), file.path.parent, file.lines, file.problems
        if not isinstance(raw, dict):
            raise ConfigError(Problem("not_a_config", Place(name)))
    raw = {key: value for key, value in raw.items() if value is not None}
    mistakes: list[Problem] = []
    if period is not None:
        raw["period"] = period
        lines.pop(("period",), None)
    if data_file and isinstance(raw.get("data"), list):
        mistakes.append(Problem("data_option_with_sources", Place(key=("data",))))
    elif data_file:
        raw["data"] = os.path.abspath(data_file)
    elif "data" not in raw and not has_table:
        mistakes.append(Problem("missing_key.data", key="data"))

    config, broken = _validate(raw, mistakes)
    settings = Settings(config, name, folder, lines)
    mistakes += [*cross_check(config, raw, broken), *_missing_files(settings)]
    placed = [mistake.at(settings.where(*mistake.place.key)) for mistake in mistakes]
    if problems or placed:
        raise ConfigError(*problems, *sorted(placed, key=lambda mistake: mistake.place.line or 0))
    return settings


def source_of(keys: Mapping[str, Any], place: Place) -> Source:
    """Return one source's validated keys, before there is a config to hold them."""
    try:
        return Source.model_validate(keys)
    except ValidationError as error:
        raise ConfigError(*(_explain(details).at(place) for details in error.errors())) from None


def _validate(raw: dict[str, Any], mistakes: list[Problem]) -> tuple[Config, set[str]]:
    """Return a config made of the valid keys, so that the rules between them can run, and the set of invalid keys."""
    try:
        return Config.model_validate(raw), set()
    except ValidationError as error:
        mistakes += [_explain(details) for details in error.errors()]
        broken = {str(details["loc"][0]) for details in error.errors()}
    return Config.model_validate(PLACEHOLDERS | {key: raw[key] for key in raw if str(key) not in broken}), broken


def _explain(error: ErrorDetails) -> Problem:
    """Return one of pydantic's errors as a problem in the user's terms."""
    path = tuple(hidden_if_address(part) for part in error["loc"] if part not in ("<plain>", "<nested>", "[key]"))
    key = str(next((part for part in reversed(path) if isinstance(part, str)), path[-1]))
    kind, context, place = error["type"], error.get("ctx", {}), Place(key=path)
    if kind == "missing":
        return Problem("missing_key", Place(key=path[:-1]), key=key)
    if kind == "extra_forbidden" and key.isdigit():
        return Problem("unknown_key.digits", place, name=key)
    if kind == "extra_forbidden":
        return unknown_name("unknown_key", path, key, _keys_at(path[:-1]), "settings here")
    facts = {"key": key, "value": error["input"]}
    if error["input"] is None:
        return Problem("no_value", place, **facts)
    if kind == "refused":
        return Problem(context["code"], place, use_instead(path, context["instead"]), **facts | context["values"])
    if bound := next((name for name in BOUNDS if name in context), None):
        return Problem(f"out_of_bounds.{bound}", place, **facts, **{bound: context[bound]})
    expected = TYPES.get(kind.split("_")[0])
    return Problem(f"wrong_type.{expected}" if expected else "invalid_value", place, **facts)


def _keys_at(path: KeyPath) -> list[str]:
    """Return the keys that the section at this path accepts."""
    sections: list[type[ConfigSection]] = [Config]
    for part in path:
        if holder := next((section for section in sections if part in section.model_fields), None):
            sections = list(_sections_in(holder.model_fields[str(part)].annotation)) or sections
    return [info.alias or name for section in sections for name, info in section.model_fields.items()]


def _sections_in(annotation: Any) -> Iterator[type[ConfigSection]]:
    if isinstance(annotation, type) and issubclass(annotation, ConfigSection):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)


def _missing_files(settings: Settings) -> Iterator[Problem]:
    config = settings.config
    named: list[tuple[KeyPath, str | None, bool]] = [
        (("brand", "logo"), config.brand.logo, False),
        (("templates",), config.templates, True),
        (("previous",), config.previous, bool(config.by)),
    ]
    for path, name, is_folder in named:
        if name and not (os.path.isdir if is_folder else os.path.isfile)(settings.path(name)):
            yield Problem("path_not_found", Place(key=path), kind="folder" if is_folder else "file", name=name)

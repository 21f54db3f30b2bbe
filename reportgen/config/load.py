"""From a YAML file or a mapping to validated settings, with every mistake reported at once."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.config.rules import Mistake, cross_check
from reportgen.config.section import ConfigSection
from reportgen.config.yaml_file import KeyPath, YamlFile
from reportgen.errors import ConfigError, Problem, quote, suggest
from reportgen.problems import Place

ConfigLike = str | os.PathLike[str] | Mapping[str, Any]
STAND_INS = {"outcome": "outcome", "channels": ["channel"]}
FIXES = {
    "float": "Write a plain number, such as 1200000 or 12.50.",
    "finite": "Write a plain number, such as 1200000 or 12.50.",
    "int": "Write a whole number.",
    "bool": "Write true or false.",
    "date": "Write a real date as YYYY-MM-DD, such as 2026-03-17.",
    "string": "Write one name or phrase, of 1 to 200 characters. Put quotes round it if it has : or [ in it.",
    "list": "Write a list, such as [a, b].",
    "dict": "Write `key: value` pairs here.",
    "model": "Write `key: value` pairs here.",
}
BOUNDS = {
    "gt": "It must be above {:g}.",
    "ge": "It must be at least {:g}.",
    "le": "It must be at most {:g}.",
    "min_length": "Give at least {}.",
    "max_length": "The limit on its length is {}.",
}


@dataclass(frozen=True)
class Settings:
    """A valid config and where it came from."""

    config: Config
    origin: str = "config"
    folder: Path = Path()
    lines: Mapping[KeyPath, int] = field(default_factory=dict)
    group: str | None = None

    def where(self, *path: str | int) -> Place:
        if self.group and ("groups", self.group, *path[:1]) in self.lines:
            path = ("groups", self.group, *path)
        return _where(self.origin, self.lines, path)

    def source_key(self, source: int, *path: str | int) -> KeyPath:
        """Return the path to a key of the source at this position. A single file's keys are at the config's top."""
        return ("data", source, *path) if self.config.sources else path

    def path(self, name: str) -> Path:
        return self.folder / os.path.expanduser(name)

    def for_group(self, name: str) -> "Settings":
        """The settings of one group alone, with nothing about the others."""
        changes: dict[str, Any] = {"groups": {}}
        if group := {fold(typed): group for typed, group in self.config.groups.items()}.get(fold(name)):
            plan = {key: getattr(group.plan, key) for key in group.plan.model_fields_set}
            changes |= {"plan": self.config.plan.model_copy(update=plan), "ledger": group.ledger}
            changes["experiments"] = group.experiments
            changes["budgets"] = group.budgets or self.config.budgets
            changes["commentary"] = self.config.commentary | group.commentary
        return replace(self, config=self.config.model_copy(update=changes), group=name)


def load_settings(
    source: ConfigLike, *, data_file: Path | None = None, has_table: bool = False, period: object = None
) -> Settings:
    """`data_file` and `period` override the config. `has_table` says that a DataFrame stands in for `data`."""
    if isinstance(source, Mapping):
        raw, origin, folder, lines, problems = dict(source), "config", Path(), {}, []
    else:
        file = YamlFile(Path(source))
        raw, origin, folder, lines, problems = file.content, str(source), file.path.parent, file.lines, file.problems
        if not isinstance(raw, dict):
            raise ConfigError(Problem(origin, "It holds no settings.", "A config needs data, outcome and channels."))
    raw = {key: value for key, value in raw.items() if value is not None}
    mistakes: list[Mistake] = []
    if period is not None:
        raw["period"] = period
        lines.pop(("period",), None)
    if data_file and isinstance(raw.get("data"), list):
        mistakes.append((("data",), "--data replaces one file, but this config lists sources.", "Edit the list."))
    elif data_file:
        raw["data"] = os.path.abspath(data_file)
    elif "data" not in raw and not has_table:
        mistakes.append(((), "`data` is missing.", "Add it, with the name of the data file."))

    config, broken = _validate(raw, mistakes)
    mistakes += cross_check(config, raw, broken)
    mistakes += _missing_files(Settings(config, origin, folder))
    mistakes.sort(key=lambda mistake: _line(lines, mistake[0]) or 0)
    problems += [Problem(_where(origin, lines, path), found, fix) for path, found, fix in mistakes]
    if problems:
        raise ConfigError(*problems)
    return Settings(config, origin, folder, lines)


def _validate(raw: dict[str, Any], mistakes: list[Mistake]) -> tuple[Config, set[str]]:
    """On failure the sound keys are validated again alone, so that the rules between them can still run."""
    try:
        return Config.model_validate(raw), set()
    except ValidationError as error:
        mistakes += [_explain(details) for details in error.errors()]
        broken = {str(details["loc"][0]) for details in error.errors()}
    return Config.model_validate(STAND_INS | {key: raw[key] for key in raw if str(key) not in broken}), broken


def _explain(error: ErrorDetails) -> Mistake:
    path = tuple(part for part in error["loc"] if part not in ("<plain>", "<nested>", "[key]"))
    key, kind, context = (
        next(str(p) for p in reversed(path) if isinstance(p, str) or len(path) == 1),
        error["type"],
        error.get("ctx", {}),
    )
    if kind == "missing":
        return path[:-1], f"`{key}` is missing.", "Add it."
    if kind == "extra_forbidden" and key.isdigit():
        return path, f"{quote(key)} is not a setting.", "Inside { } write amounts without thousands commas."
    if kind == "extra_forbidden":
        return path, f"{quote(key)} is not a setting.", suggest(key, _keys_at(path[:-1]), "settings here")
    if error["input"] is None:
        return path, f"`{key}` has no value.", "Give one. A value that starts with # needs quotes round it."
    bound = next((BOUNDS[name].format(value) for name, value in context.items() if name in BOUNDS), None)
    fix = context.get("fix") or bound or FIXES.get(kind.split("_")[0], "See the config reference.")
    nested = isinstance(error["input"], dict | list | tuple)
    return path, f"`{key}` cannot be used as it is." if nested else f"`{key}` is {quote(error['input'])}.", fix


def _keys_at(path: KeyPath) -> list[str]:
    section: type[ConfigSection] = Config
    for part in path:
        if isinstance(part, str) and part in section.model_fields:
            section = next(_sections_in(section.model_fields[part].annotation), section)
    return [info.alias or name for name, info in section.model_fields.items()]


def _sections_in(annotation: Any) -> Iterator[type[ConfigSection]]:
    if isinstance(annotation, type) and issubclass(annotation, ConfigSection):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)


def _missing_files(settings: Settings) -> Iterator[Mistake]:
    config = settings.config
    named: list[tuple[KeyPath, str | None, bool]] = [
        (("brand", "logo"), config.brand.logo, False),
        (("templates",), config.templates, True),
        (("previous",), config.previous, bool(config.by)),
    ]
    for path, name, is_folder in named:
        if name and not (os.path.isdir if is_folder else os.path.isfile)(settings.path(name)):
            found = f"There is no {'folder' if is_folder else 'file'} {quote(name)}."
            yield path, found, "Paths are relative to the config."


def _line(lines: Mapping[KeyPath, int], path: KeyPath) -> int | None:
    return next((lines[path[:depth]] for depth in range(len(path), 0, -1) if path[:depth] in lines), None)


def _where(origin: str, lines: Mapping[KeyPath, int], path: KeyPath) -> Place:
    return Place(origin, _line(lines, path), path)

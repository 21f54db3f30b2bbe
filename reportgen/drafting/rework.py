"""Change which channels and sources a config has, so that every key that names one stays right."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reportgen.config.database import DatabaseTable, FileOrTable
from reportgen.config.edit import edited_text
from reportgen.config.load import load_settings
from reportgen.config.long_form import edit_between, in_long_form
from reportgen.config.names import fold
from reportgen.config.sources import INHERITED, FileKeys, Source
from reportgen.config.values import as_labelled, as_list
from reportgen.config.yaml_file import YamlFile
from reportgen.drafting.downloads import as_one
from reportgen.drafting.open_questions import follow_channel, follow_sources
from reportgen.drafting.profiles import profiles
from reportgen.drafting.roles import Roles
from reportgen.drafting.tables import SurveyedTable, find_tables
from reportgen.ingest.read import SourceSet
from reportgen.ingest.sources.read_source import find_files
from reportgen.problems import ConfigError, Edit, Place, Problem, suggest

CHANNEL_COLUMNS = ("impressions", "clicks", "conversions", "reported")
COLUMN_LISTS = ("controls", "measures", "organic")


class Rework:
    """This class holds a saved config, and a copy in long form that is changed until `edit` is called."""

    def __init__(self, config: str | os.PathLike[str]) -> None:
        self._file = YamlFile(Path(config))
        self.saved = load_settings(config, text=self._file.text)
        self.raw = in_long_form(self._file.content)

    def edit(self) -> Edit:
        """Return the edit that makes the changes, or raise the mistakes that the config would then have."""
        if not self.raw["channels"]:
            raise self.refusal("last_channel")
        edit = edit_between(self._file.content, self.raw)
        if edit:
            load_settings(self._file.path, text=edited_text(self._file, edit))
        return edit

    def refusal(self, code: str, **values: Any) -> ConfigError:
        return ConfigError(Problem(code, Place(self.saved.origin), **values))

    @property
    def sources(self) -> list[dict[str, Any]]:
        """Return the listed sources, which are none if the config reads a single file."""
        return self.raw["data"] if isinstance(self.raw["data"], list) else []

    def set_sources(self, sources: list[dict[str, Any]]) -> None:
        """Replace the list of sources. The open questions follow those that stay in it."""
        position_of = {id(source): at for at, source in enumerate(sources)}
        staying = {at: position_of[id(source)] for at, source in enumerate(self.sources) if id(source) in position_of}
        follow_sources(self.raw, staying)
        self.raw["data"] = sources

    def saved_source(self, position: int) -> Source:
        sources = self.saved.config.all_sources
        if not 0 <= position < len(sources):
            raise ConfigError(Problem("no_such_entry", self.saved.where("data", position)))
        return sources[position]

    def paths(self, position: int) -> list[FileOrTable]:
        source = self.saved_source(position)
        if source.database:
            return [DatabaseTable.of(source, self.saved.folder)]
        return [path for name in source.patterns for path in self.matching(position, name)]

    def matching(self, position: int, pattern: str) -> list[Path]:
        return find_files(self.saved, position, pattern)

    def table(self, position: int, path: FileOrTable) -> SurveyedTable:
        """Return the table that a saved source reads in one of its files."""
        source = self.saved_source(position)
        tables = find_tables(path, source.sheet, source.locale or self.saved.config.locale)
        wanted = set(map(fold, (*source.date_parts, *map(str, source.columns.values()))))
        return max(tables, key=lambda table: len(wanted & set(map(fold, table.headings))))

    def roles(self, position: int) -> Roles:
        tables = [self.table(position, path) for path in self.paths(position)]
        alike = [table for table in tables if sorted(table.headings) == sorted(tables[-1].headings)]
        return as_one([Roles([table], profiles(table)) for table in alike])

    def columns(self, position: int) -> dict[str, Any]:
        """Return the heading or formula of each column that a saved source gives, by its name in the config."""
        config, source = self.saved.config, self.saved_source(position)
        if source.pivot or source.across:
            return {}
        if source.columns:
            return {
                name: each if isinstance(each, str) else each.model_dump(exclude_defaults=True)
                for name, each in source.columns.items()
            }
        present = {fold(heading): heading for heading in self.table(position, self.paths(position)[0]).headings}
        return {name: present[fold(name)] for name in (*config.read_amounts, *config.controls) if fold(name) in present}

    def list_sources(self) -> None:
        """Turn a single file into a list of one source, with the same columns and the same rows."""
        config = self.saved.config
        if self.sources:
            return
        if not config.is_dated:
            raise self.refusal("needs_dates", key="data")
        if not config.grain and (spacing := SourceSet(self.saved, inspecting=True).sources[0].spacing) != "week":
            self.raw["grain"] = spacing or "week"
        columns = self.columns(0)
        own = [
            key
            for key in FileKeys.model_fields
            if key in self.raw and (key == "date" or key not in (*INHERITED, "locale"))
        ]
        source = {"file": self.raw["data"], **{key: self.raw.pop(key) for key in own}}
        self.raw["data"] = [source | ({"columns": columns} if columns else {})]

    def check_channel(self, label: str) -> None:
        if label not in self.raw["channels"]:
            raise self.refusal(
                "unknown_channel", name=label, suggestion=suggest(label, self.raw["channels"], "channels")
            )

    def relabel(self, old: str, new: str | None) -> None:
        """Give a channel a new label wherever it is named, or with None take it out of every such place."""
        follow_channel(self.raw, old, new)
        for holder, key in self._mappings_by_channel():
            if isinstance(holder.get(key), dict) and old in holder[key]:
                holder[key] = {
                    new if label == old else label: each for label, each in holder[key].items() if new or label != old
                }
                if not holder[key] and key != "channels":
                    del holder[key]
        for section in self._sections():
            entries = as_list(section.get("experiments") or [])
            naming = [entry for entry in entries if fold(old) in map(fold, as_list(entry["channel"]))]
            for entry in naming:
                labels = [new if fold(label) == fold(old) else label for label in as_list(entry["channel"])]
                entry["channel"] = labels if isinstance(entry["channel"], list) else labels[0]
            if naming and not new:  # a joint experiment says nothing of its other channels alone
                section["experiments"] = [entry for entry in entries if entry not in naming]
        if old in as_list(self.raw.get("confirmed", [])) and new:
            self.raw["confirmed"] = [new if name == old else name for name in as_list(self.raw["confirmed"])]

    def _sections(self) -> list[dict[str, Any]]:
        return [self.raw, *self.raw.get("groups", {}).values()]

    def _mappings_by_channel(self) -> Iterator[tuple[dict[str, Any], str]]:
        """Yield each mapping whose keys are channels' labels, as the section that holds it and its key there."""
        yield self.raw, "channels"
        for section in self._sections():
            plan, budget = section.get("plan", {}), section.get("approved_budget", {})
            yield section, "commentary"
            yield section.get("ledger", {}), "spend"
            yield plan, "limits"
            yield budget, "spend"
            yield from [(plan["scenarios"], name) for name in plan.get("scenarios", {})]
            periods = [] if "file" in budget else [each for each in budget.values() if isinstance(each, dict)]
            yield from [(amounts, "spend") for amounts in periods]

    def release(self, name: str) -> None:
        """Take a column out of all its uses but the outcome. A channel may be left with no spend."""
        for keys in self.raw["channels"].values():
            if name in as_list(keys["spend"]):
                parts = [part for part in as_list(keys["spend"]) if part != name]
                keys["spend"] = parts[0] if len(parts) == 1 else parts
            for key in [key for key in CHANNEL_COLUMNS if keys.get(key) == name]:
                del keys[key]
        for key in COLUMN_LISTS:
            labelled = as_labelled(self.raw.get(key, {}))
            if gone := [label for label, column in labelled.items() if column == name]:
                kept = {label: column for label, column in labelled.items() if column != name}
                self.raw[key] = kept if isinstance(self.raw[key], dict) else list(kept)
                self._forget_planned_controls([name, *gone] if key == "controls" else [])
                if not kept:
                    del self.raw[key]

    def _forget_planned_controls(self, names: list[str]) -> None:
        for planned in (section.get("plan", {}).get("controls", {}) for section in self._sections()):
            for name in [name for name in planned if fold(name) in map(fold, names)]:
                del planned[name]

    def remove_channel(self, label: str) -> None:
        keys = self.raw["channels"][label]
        own = {*as_list(keys["spend"]), *filter(None, map(keys.get, CHANNEL_COLUMNS))}
        self.relabel(label, None)
        self.stop_reading(own - self.names_in_use())

    def remove_channels_without_spend(self) -> None:
        for label in [label for label, keys in self.raw["channels"].items() if not keys["spend"]]:
            self.remove_channel(label)

    def names_in_use(self) -> set[str]:
        channels = self.raw["channels"].values()
        names = {
            name for keys in channels for key in ("spend", *CHANNEL_COLUMNS) for name in as_list(keys.get(key, []))
        }
        names |= {name for key in COLUMN_LISTS for name in as_labelled(self.raw.get(key, {})).values()}
        return names | {self.raw["outcome"]["column"]}

    def stop_reading(self, names: set[str]) -> None:
        """Take these columns out of the sources, and drop any source that then gives nothing."""
        for source in [source for source in self.sources if names & source.get("columns", {}).keys()]:
            source["columns"] = {name: heading for name, heading in source["columns"].items() if name not in names}
            if not self.names_in_use() & source["columns"].keys():
                self.set_sources([each for each in self.sources if each is not source])

    def free_name(self, *options: str) -> str:
        """Return the first of these names that no column has yet, numbered if all are taken."""
        taken = set(
            map(fold, (*self.names_in_use(), *(name for each in self.sources for name in each.get("columns", ()))))
        )
        numbered = (f"{options[-1]} {number}" for number in range(2, len(taken) + 3))
        return next(name for name in (*options, *numbered) if fold(name) not in taken)

    def add_spend(self, label: str, name: str) -> None:
        keys = self.raw["channels"].setdefault(label, {"spend": []})
        keys["spend"] = [*as_list(keys["spend"]), name] if keys["spend"] else name

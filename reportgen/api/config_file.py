"""A config file as an editor needs it: its text, its values, its mistakes, and what an edit would make of it."""

import os
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from reportgen.config.database import DatabaseTable, source_name
from reportgen.config.edit import as_mapping, edited_text
from reportgen.config.load import load_settings
from reportgen.config.models import Config
from reportgen.config.named_files import NamedFile, named_files
from reportgen.config.section import key_help
from reportgen.config.values import means_money
from reportgen.config.yaml_file import YamlFile
from reportgen.problems import Change, ConfigError, KeyPath, Problem

# A change to these keys alters the plan or the pages, but neither the clean table nor the fit.
KEYS_AFTER_THE_FIT = (
    *("approved_budget", "budgets", "ledger", "margin", "plan", "previous"),
    *("attach_data", "brand", "commentary", "sign_off", "templates", "title"),
)


class ConfigFile:
    """This class reads a config as it stands on disk, or as it would stand with `text`. It never writes."""

    def __init__(self, path: str | os.PathLike[str], text: str | None = None) -> None:
        self.path = Path(path)
        self._yaml: YamlFile | None = None
        try:
            self._yaml = YamlFile(self.path, text)
        except ConfigError:
            self.text = self.path.read_text("utf-8", "replace") if text is None else text
        else:
            self.text = self._yaml.text
        content = self._yaml and self._yaml.content
        self.content: dict[str, Any] = content if isinstance(content, dict) else {}  # every scalar in it is text

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        """Return the config's own mistakes. The data is not read."""
        try:
            load_settings(self.path, text=self.text)
        except ConfigError as error:
            return error.problems
        return ()

    @cached_property
    def files(self) -> tuple[NamedFile, ...]:
        return tuple(named_files(self.content, self.path.parent))

    @property
    def data_files(self) -> tuple[NamedFile, ...]:
        return tuple(file for file in self.files if file.key[0] == "data" and not file.is_database)

    @cached_property
    def tables(self) -> dict[int, DatabaseTable]:
        """Return the table of each database source by its position, or none while the config has a mistake."""
        is_named = any(isinstance(keys, dict) and "database" in keys for keys in self.entries("data").values())
        if not is_named or self.problems:
            return {}
        sources = load_settings(self.path, text=self.text).config.all_sources
        return {at: DatabaseTable.of(each, self.path.parent) for at, each in enumerate(sources) if each.database}

    @property
    def table_names(self) -> dict[int, str]:
        """Return the name of each table or query once, by the position of the first source that reads it."""
        firsts = {table: at for at, table in reversed(self.tables.items())}
        names = {at: source_name(table.table, at) for table, at in firsts.items()}
        # A schema is shown only where it tells two tables apart.
        shared = {name for name, count in Counter(names.values()).items() if count > 1}
        return {at: self.tables[at].table or name if name in shared else name for at, name in sorted(names.items())}

    @property
    def reads_a_server(self) -> bool:
        """Return whether some of the data can change with no sign of that in `files` or `fit_inputs`."""
        return any(not table.file for table in self.tables.values())

    @property
    def fit_inputs(self) -> str:
        """Return a text that stays the same for as long as the clean table and the fit do."""
        keys = {key: value for key, value in self.content.items() if key not in (*KEYS_AFTER_THE_FIT, "groups")}
        # Of a group's own keys, only its experiments come before the fit.
        tests = {group: own for group in self.entries("groups") if (own := self.value("groups", group, "experiments"))}
        # Where the outcome has no unit, a margin is the only sign that it is money.
        implies_money = bool(self.value("margin")) and not self.value("outcome", "unit")
        files = [file for file in self.files if file.key[0] in keys]
        return repr((self.path.absolute(), keys, tests, implies_money, files))

    @property
    def sections(self) -> list[tuple[str, ...]]:
        """Return the keys under which a plan, a budget or commentary may stand: the top level's, and each group's."""
        return [(), *(("groups", group) for group in self.entries("groups"))]

    @property
    def counted(self) -> str | None:
        """Return what the outcome counts, such as "leads", or None if it is money or the config does not say."""
        unit = self.value("outcome", "unit")
        return unit if isinstance(unit, str) and unit and not means_money(unit) else None

    @staticmethod
    def help() -> dict[str, str]:
        """Return what each top-level key is for."""
        return {info.alias or name: "" for name, info in Config.model_fields.items()} | key_help(Config)

    def line_of(self, key: KeyPath) -> int | None:
        """Return the line of a key or, if it is not set, of the nearest key that would hold it."""
        lines = self._yaml.lines if self._yaml else {}
        return next((lines[key[:depth]] for depth in range(len(key), 0, -1) if key[:depth] in lines), None)

    def value(self, *key: str | int) -> Any:
        """Return what a key holds, or None. A short form is read as its long form."""
        value: Any = self.content
        for depth, step in enumerate(key):
            if isinstance(step, int):
                items = value if isinstance(value, list) else [value]
                value = items[step] if step < len(items) else None
            else:
                value = as_mapping(value, key[:depth]).get(step)
        return value

    def entries(self, *key: str | int) -> dict[Any, Any]:
        """Return a mapping's values by label, or a list of mappings by position."""
        value = self.value(*key)
        if key[-1] in ("data", "events", "experiments"):
            return dict(enumerate(value if isinstance(value, list) else [value] if value else []))
        return as_mapping(value, key)

    def edited(self, edit: Iterable[Change]) -> "ConfigFile":
        if not self._yaml or not isinstance(self._yaml.content or {}, dict):
            raise ConfigError(*self.problems)
        return ConfigFile(self.path, edited_text(self._yaml, edit))

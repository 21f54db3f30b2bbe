"""A request as a screen sees it, and what a screen is made of."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from reportgen import ConfigError, ConfigFile, Problem
from reportgen.app.forms import Form
from reportgen.app.workspace import Workspace, version_of


@dataclass
class Visit:
    workspace: Workspace
    query: Mapping[str, str]
    posted: dict[str, list[str]] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()  # why the posted action failed
    shown: Any = None  # what an action wants the user to see before it goes on

    @cached_property
    def saved_config(self) -> ConfigFile | None:
        return self.workspace.project.config()

    @property
    def config(self) -> ConfigFile:
        if not self.saved_config:
            raise ConfigError(Problem("page_is_stale"))
        return self.saved_config

    @property
    def channels(self) -> list[str]:
        return list(self.config.entries("channels"))

    @property
    def results(self) -> str:
        """Return the word for the outcome, such as "sales" or "leads"."""
        return self.config.counted or "sales"

    def said(self, name: str) -> str:
        return "".join(self.posted.get(name, [])[:1])

    def parsed(self, name: str) -> Any:
        """Return the number or the key that a hidden field holds as JSON."""
        try:
            return json.loads(self.said(name))
        except ValueError:
            raise ConfigError(Problem("page_is_stale")) from None

    def is_current(self, config: ConfigFile) -> ConfigFile:
        """Return the config if the page was made from these settings, as an action that names a position needs."""
        if self.said("version") != version_of(config):
            raise ConfigError(Problem("page_is_stale"))
        return config


Action = Callable[[Visit], str | None]  # it returns a sentence that says what it did


@dataclass(frozen=True)
class Screen:
    name: str  # its address, and its template
    title: str
    context: Callable[[Visit], dict[str, Any]] = lambda visit: {}
    forms: Callable[[Visit], Sequence[Form]] = lambda visit: ()
    actions: Mapping[str, Action] = field(default_factory=dict)
    tab: str = ""  # the screen that it belongs under, if it has no tab of its own
    needs_config: bool = True

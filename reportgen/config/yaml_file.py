"""A YAML file as plain text values, with the line of every key."""

import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from reportgen.config.encoding import encoding_of
from reportgen.config.values import BACKSLASH_FIX
from reportgen.errors import ConfigError, Problem, quote

MOST_BYTES = 500_000
MOST_VALUES = 100_000
MOST_DEPTH = 20

KeyPath = tuple[str | int, ...]


class YamlFile:
    """Scalars stay text, so that YAML's own guesses (NO, 010, 100.000) never reach the config."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines: dict[KeyPath, int] = {}
        self.problems: list[Problem] = []
        self._values = 0
        self.content = self._plain(self._compose(), ())

    def _compose(self) -> Any:
        yaml = YAML(typ="safe", pure=True)
        yaml.max_depth = MOST_DEPTH
        try:
            with self.path.open("rb") as file:
                raw = file.read(MOST_BYTES + 1)
            if len(raw) > MOST_BYTES:
                raise self._error(f"It is over {MOST_BYTES:,} bytes.", "Name the YAML config, not the data.")
            # Pasted and typed configs bring no-break spaces and tabs, which look like spaces but are not YAML's.
            text = raw.decode(encoding_of(raw), errors="replace").replace("\xa0", " ").expandtabs(2)
            return yaml.compose(text)
        except OSError as error:
            raise self._error(f"It cannot be opened ({error.strerror}).", "`reportgen init` writes one.") from None
        except MaxDepthExceededError:
            raise self._too_deep() from None
        except MarkedYAMLError as error:
            mark = error.context_mark if "flow" in (error.context or "") else error.problem_mark
            fix = "Check the indentation and brackets, and put quotes round text with : or * in it."
            if re.search(r'"[^"]*\\', "".join(text.splitlines()[mark.line : mark.line + 1])):
                fix = BACKSLASH_FIX
            found = f"This is not valid YAML ({error.problem})."
            raise ConfigError(Problem(f"{self.path}, line {mark.line + 1}", found, fix)) from None
        except YAMLError:
            raise self._error("It is not a text file.", "Name the YAML config, not the data.") from None

    def _plain(self, node: Node | None, path: KeyPath) -> Any:
        self._values += 1
        if self._values > MOST_VALUES:
            raise self._error(f"With its aliases expanded it has over {MOST_VALUES:,} values.", "Use fewer aliases.")
        if len(path) > MOST_DEPTH:
            raise self._too_deep()
        if node is None:
            return None
        self.lines.setdefault(path, node.start_mark.line + 1)
        if isinstance(node, ScalarNode):
            return None if str(node.tag).endswith(":null") else node.value
        if isinstance(node, MappingNode):
            return self._mapping(node, path)
        return [self._plain(item, (*path, place)) for place, item in enumerate(node.value)]

    def _mapping(self, node: MappingNode, path: KeyPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key, line = key_node.value if isinstance(key_node, ScalarNode) else "?", key_node.start_mark.line + 1
            if key in mapping:
                found = f"{quote(key)} is also set on line {self.lines[*path, key]}."
                self.problems.append(Problem(f"{self.path}, line {line}", found, "Keep one of them."))
            self.lines[*path, key] = line
            mapping[key] = self._plain(value_node, (*path, key))
        return {**mapping.pop("<<"), **mapping} if isinstance(mapping.get("<<"), dict) else mapping

    def _too_deep(self) -> ConfigError:
        return self._error(f"It is nested more than {MOST_DEPTH} levels deep.", "No setting needs more than six.")

    def _error(self, found: str, fix: str) -> ConfigError:
        return ConfigError(Problem(str(self.path), found, fix))

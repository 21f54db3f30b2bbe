"""Read a YAML file as plain text values, with the line of every key."""

import io
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from reportgen.config.encoding import encoding_of
from reportgen.problems import ConfigError, KeyPath, Place, Problem

MOST_BYTES = 500_000
MOST_VALUES = 100_000
MOST_DEPTH = 20


@lru_cache(maxsize=4)
def _nodes(text: str) -> Any:
    """Return the parser's tree, which callers only read. The app reads the same text many times for each change."""
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = MOST_DEPTH
    return yaml.compose(text)


class YamlFile:
    """This class holds a parsed file. Its scalars stay text, since YAML would misread NO, 010 and 100.000."""

    def __init__(self, path: Path, text: str | None = None) -> None:
        """If `text` is given, it is parsed in place of what the file holds."""
        self.path = path
        self.lines: dict[KeyPath, int] = {}
        self.problems: list[Problem] = []
        self._values = 0
        # Pasted and typed configs bring no-break spaces and tabs, which look like spaces but are not YAML's.
        self.text = self._decoded(text).replace("\xa0", " ").expandtabs(2)
        self.root = self._compose()
        self.content = self._plain(self.root, ())

    def _decoded(self, text: str | None) -> str:
        try:
            with self.path.open("rb") if text is None else io.BytesIO(text.encode(errors="replace")) as file:
                raw = file.read(MOST_BYTES + 1)
        except OSError as error:
            raise self._error("unreadable_config", reason=error.strerror) from None
        if len(raw) > MOST_BYTES:
            raise self._error("config_too_large", most=MOST_BYTES)
        return raw.decode(encoding_of(raw), errors="replace") if text is None else text

    def _compose(self) -> Any:
        try:
            return _nodes(self.text)
        except MaxDepthExceededError:
            raise self._error("config_too_deep", most=MOST_DEPTH) from None
        except MarkedYAMLError as error:
            # An unclosed [ or { is noticed only further down, so the line on which it opens is the one to show.
            mark = error.context_mark if "flow" in (error.context or "") else error.problem_mark
            line = "".join(self.text.splitlines()[mark.line : mark.line + 1])
            code = "backslash_in_quotes" if re.search(r'"[^"]*\\', line) else "invalid_yaml"
            raise self._error(code, mark.line + 1, reason=error.problem) from None
        except YAMLError:
            raise self._error("not_a_config.binary") from None

    def _plain(self, node: Node | None, path: KeyPath) -> Any:
        self._values += 1
        if self._values > MOST_VALUES:
            raise self._error("config_too_large.aliases", most=MOST_VALUES)
        if len(path) > MOST_DEPTH:
            raise self._error("config_too_deep", most=MOST_DEPTH)
        if node is None:
            return None
        self.lines.setdefault(path, node.start_mark.line + 1)
        if isinstance(node, ScalarNode):
            return None if str(node.tag).endswith(":null") else node.value
        if isinstance(node, MappingNode):
            return self._mapping(node, path)
        return [self._plain(item, (*path, position)) for position, item in enumerate(node.value)]

    def _mapping(self, node: MappingNode, path: KeyPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key, line = key_node.value if isinstance(key_node, ScalarNode) else "?", key_node.start_mark.line + 1
            if key in mapping:
                place = Place(str(self.path), line, (*path, key))
                self.problems.append(Problem("repeated_key", place, key=key, first_line=self.lines[place.key]))
            self.lines[*path, key] = line
            mapping[key] = self._plain(value_node, (*path, key))
        return {**mapping.pop("<<"), **mapping} if isinstance(mapping.get("<<"), dict) else mapping

    def _error(self, code: str, line: int | None = None, **values: Any) -> ConfigError:
        return ConfigError(Problem(code, Place(str(self.path), line), **values))

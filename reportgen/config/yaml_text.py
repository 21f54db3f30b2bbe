"""Rewrite only those entries of a YAML file whose values have changed.

ruamel.yaml can load and dump comments, but it ties each one to the entry above, so a replaced list would take the
next key's comment with it. Here the parser's positions are used to splice the text instead.
"""

import io
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from difflib import SequenceMatcher
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.resolver import VersionedResolver

from reportgen.config.yaml_file import YamlFile

ONE_LINE = 110  # characters; a longer list or mapping gets a line for each entry
Splice = tuple[int, int, str]  # where the old text starts and ends, and the new text
Entry = tuple[str | None, Any]  # a mapping's key and value, or None and a list's item


def as_text(value: Any) -> Any:
    """Return the value with each scalar as the text that a config file would hold."""
    if isinstance(value, Mapping):
        return {as_text(key): as_text(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [as_text(each) for each in value]
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        # A config refuses 1.125, whose point could be a thousands separator, but takes 1.1250.
        return re.sub(r"(\.\d{3})$", r"\g<1>0", f"{Decimal(str(value)):f}".removesuffix(".0"))
    return None if value is None else str(value).replace("\xa0", " ")


def rewritten(file: YamlFile, content: dict[str, Any]) -> str:
    """Return the file's text, changed so that it holds `content`."""
    text = file.text
    splices: list[Splice] = []
    if file.root is None:
        splices.append((len(text), len(text), f"\n{_block(content, 0)}\n" if text else f"{_block(content, 0)}\n"))
    elif _can_be_spliced(file.root, file.content, content):
        splices += _splices(text, file.root, file.content, content)
    else:
        splices.append(_replacement(text, file.root.start_mark.index, [file.root], _block(content, 0)))
    newline = "\r\n" if "\r\n" in text else "\n"
    for start, end, new in reversed(splices):
        text = text[:start] + new.replace("\n", newline) + text[end:]
    return text


def _can_be_spliced(node: Any, old: Any, new: Any) -> bool:
    is_block = not isinstance(node, ScalarNode) and not node.flow_style
    return is_block and bool(new) and type(old) is type(new) and len(node.value) == len(old)


def _splices(text: str, node: Any, old: Any, new: Any) -> Iterator[Splice]:
    """Yield, in the order of the text, the splices that turn a block list or mapping from `old` into `new`."""
    is_mapping = isinstance(node, MappingNode)
    parts = [list(part) if is_mapping else [part] for part in node.value]
    starts = [
        part[0].start_mark.index if is_mapping else text.rfind("-", 0, part[0].start_mark.index) for part in parts
    ]
    column = _column(text, starts[0])
    olds, news = _entries(old), _entries(new)
    old_names, new_names = ([key if is_mapping else repr(value) for key, value in entries] for entries in (olds, news))
    matcher = SequenceMatcher(None, old_names, new_names, autojunk=False)
    for _, first, last, new_first, new_last in matcher.get_opcodes():
        arrivals = news[new_first:new_last]
        for at in range(first, last):
            entry = arrivals.pop(0) if arrivals else None
            if entry is None:
                yield _removal(text, starts[at], parts[at])
            elif entry[0] == olds[at][0] and _can_be_spliced(parts[at][-1], olds[at][1], entry[1]):
                yield from _splices(text, parts[at][-1], olds[at][1], entry[1])
            elif entry != olds[at]:
                yield _replacement(text, starts[at], parts[at], _entry_text(entry, column))
        for entry in arrivals:
            if last:
                after = _line_end(text, _end(text, parts[last - 1][-1]))
                yield after, after, f"\n{' ' * column}{_entry_text(entry, column)}"
            else:
                yield starts[0], starts[0], f"{_entry_text(entry, column)}\n{' ' * column}"


def _replacement(text: str, start: int, nodes: list[Node], new: str) -> Splice:
    """Return the splice that replaces these nodes. Comments from inside the old text move above the new text."""
    end = _end(text, nodes[-1])
    between = list(text[start:end])
    for scalar in (scalar for node in nodes for scalar in _scalars(node)):
        low, high = (min(max(mark.index - start, 0), end - start) for mark in (scalar.start_mark, scalar.end_mark))
        between[low:high] = " " * (high - low)
    comments = re.findall(r"#[^\r\n]*", "".join(between))
    return start, end, f"\n{' ' * _column(text, start)}".join([*comments, new])


def _removal(text: str, start: int, nodes: list[Node]) -> Splice:
    """Return the splice that removes these nodes, and their line too if it is left empty."""
    _, end, comments = _replacement(text, start, nodes, "")
    line_start, line_end = start - _column(text, start), _line_end(text, end)
    if comments or text[line_start:start].strip() or text[end:line_end].strip():
        return start, line_end, comments + text[end:line_end].lstrip()
    return max(len(text[:line_start].removesuffix("\n").removesuffix("\r")), 0), line_end, ""


def _scalars(node: Any) -> Iterator[ScalarNode]:
    if isinstance(node, ScalarNode):
        yield node
    else:
        for child in node if isinstance(node, tuple) else node.value:
            yield from _scalars(child)


def _end(text: str, node: Any) -> int:
    """Return where the node's last value ends. The parser's own mark for a block lies past any comments after it."""
    while isinstance(node, tuple) or not (isinstance(node, ScalarNode) or node.flow_style):
        node = node[-1] if isinstance(node, tuple) else node.value[-1]
    return len(text[: node.end_mark.index].rstrip())


def _column(text: str, index: int) -> int:
    return index - text.rfind("\n", 0, index) - 1


def _line_end(text: str, index: int) -> int:
    return index + len(re.split(r"[\r\n]", text[index:], maxsplit=1)[0])


def _entries(value: Any) -> list[Entry]:
    return list(value.items()) if isinstance(value, dict) else [(None, item) for item in value]


def _block(value: Any, column: int) -> str:
    return f"\n{' ' * column}".join(_entry_text(entry, column) for entry in _entries(value))


def _entry_text(entry: Entry, column: int) -> str:
    key, value = entry
    opening = "-" if key is None else f"{_flow(key)}:"
    line = f"{opening} {_flow(value)}"
    if column + len(line) <= ONE_LINE or not value or not isinstance(value, dict | list):
        return line
    gap = " " if key is None else f"\n{' ' * (column + 2)}"
    return opening + gap + _block(value, column + 2)


class _TextResolver(VersionedResolver):
    """A config's scalars are all read as text, so only one that would be null or a merge key needs quotes."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        return self.DEFAULT_SCALAR_TAG if kind is ScalarNode and not str(tag).endswith(("null", "merge")) else tag


def _flow(value: Any, quotes: str | None = None) -> str:
    """Return the value as YAML on one line."""
    yaml: Any = YAML(typ="safe", pure=True)
    yaml.Resolver = _TextResolver
    yaml.default_flow_style = True
    yaml.default_style = quotes
    yaml.sort_base_mapping_type_on_output = False
    yaml.width = 10**9
    text = io.StringIO()
    yaml.dump({"key": value}, text)
    first, *more = text.getvalue().splitlines()
    # Only double quotes can hold a line break on one line, and a bare ? or : after a bracket would mark a key or value.
    needs_quotes = more or (not quotes and re.search(r"(\[|\{|, )[?:]", first))
    return _flow(value, '"') if needs_quotes else first.partition(": ")[2].removesuffix("}")

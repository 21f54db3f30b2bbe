"""Keep the addresses of database servers out of the config's text while a page shows it."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.tokens import ScalarToken, ValueToken

from reportgen import ConfigError, Place, Problem
from reportgen.app.project import CONFIG
from reportgen.problems.addresses import PRIVATE

STAND_IN = re.compile(r"\(hidden address \d+\)")
PLAIN_FILE = re.compile(r"(sqlite|duckdb)(\+\w+)?:///[^?@]*")  # it names no server, and has no room for a password
CLOSING_MARKS = "\"',}]"


class AddressMask:
    """A mask gives each address a numbered stand-in, and remembers it for as long as the app runs."""

    def __init__(self) -> None:
        self._stand_ins: dict[str, str] = {}  # by the text that each hides

    def hide(self, text: str) -> str:
        """Return the text with stand-ins, and with every line at the number that it had."""
        is_private = bytearray(len(text))
        for start, end in (*_database_values(text), *_addresses(text)):
            is_private[start:end] = b"\1" * (end - start)
        pieces, shown_from = [], 0
        for run in re.finditer(b"\1+", is_private):
            pieces.append(text[shown_from : run.start()])
            pieces.append(re.sub(r"\S(.*\S)?", self._stand_in, text[run.start() : run.end()]))
            shown_from = run.end()
        return "".join([*pieces, text[shown_from:]])

    def _stand_in(self, found: re.Match[str]) -> str:
        if STAND_IN.fullmatch(found[0]):
            return found[0]
        return self._stand_ins.setdefault(found[0], f"(hidden address {len(self._stand_ins) + 1})")

    def restore(self, text: str) -> str:
        """Return the text with each stand-in replaced by what it hides."""
        hidden = {stand_in: address for address, stand_in in self._stand_ins.items()}

        def address(found: re.Match[str]) -> str:
            if found[0] not in hidden:
                line = text.count("\n", 0, found.start()) + 1
                raise ConfigError(Problem("unknown_stand_in", Place(CONFIG.name, line), name=found[0]))
            return STAND_IN.sub(address, hidden[found[0]])

        return STAND_IN.sub(address, text)


def _database_values(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each `database` key's value is, whatever it looks like. Broken YAML is read up to its mistake."""
    key, is_value = "", False
    with suppress(YAMLError):
        for token in YAML(typ="safe", pure=True).scan(text) if "database" in text else ():
            if isinstance(token, ScalarToken):
                if is_value and key == "database" and not PLAIN_FILE.fullmatch(token.value.strip()):
                    quote = int(token.style in ("'", '"'))
                    yield token.start_mark.index + quote, token.end_mark.index - quote
                key = token.value
            is_value = isinstance(token, ValueToken) or (is_value and token.id == "<anchor>")


def _addresses(text: str) -> Iterator[tuple[int, int]]:
    """Yield where anything like an address is, which may be in a comment, a query or the wrong key."""
    for found in PRIVATE.finditer(text):
        if not PLAIN_FILE.fullmatch(address := found[0].rstrip(CLOSING_MARKS)):
            yield found.start(), found.start() + len(address)

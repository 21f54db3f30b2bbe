"""A database's address may hold a password, so no message repeats one, wherever in the config it was typed."""

import re
from typing import Any

HIDDEN = "(a database's address)"
_SCHEME = r"(?<![\w+])(?!https?:|file:)[\w+]{2,40}://"
ADDRESS = re.compile(_SCHEME)  # how an address starts, which tells it from a file's name
# What is hidden is wider: an address may lack its beginning, or be cut in two by a comma or a # in its password.
PRIVATE = re.compile(
    _SCHEME
    + r"""(?:(?:(?!://).){0,500}@)?\S*
    | (?<![^\s"'])(?!["']|https?:)(?:[^\s@]{0,200}@[\w.-]*(?::\d+)?/\w|[\w.-]{1,64}:[^\s@]{1,200}@[\w-]+\.)\S*
    | \b(?:password|pwd)\s*=\s*\S+""",
    re.I | re.X,
)


def hidden_if_address(value: Any) -> Any:
    """Return the value, with a stand-in for any text in it that holds an address."""
    if isinstance(value, list):
        return list(map(hidden_if_address, value))
    if isinstance(value, dict):
        return {hidden_if_address(key): hidden_if_address(each) for key, each in value.items()}
    return HIDDEN if isinstance(value, str) and PRIVATE.search(value) else value

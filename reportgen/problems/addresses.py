"""A database's address may hold a password, so no message repeats one, wherever in the config it was typed."""

import re
from typing import Any

HIDDEN = "(a database's address)"
ADDRESS = re.compile(r"""(?<![\w+])(?!https?:|file:)[\w+]{2,40}://[^\s"]*""")


def hidden_if_address(value: Any) -> Any:
    """Return the value, with a stand-in for any text in it that holds an address."""
    if isinstance(value, list):
        return list(map(hidden_if_address, value))
    if isinstance(value, dict):
        return {hidden_if_address(key): hidden_if_address(each) for key, each in value.items()}
    return HIDDEN if isinstance(value, str) and ADDRESS.search(value) else value

"""Changes to a config, held as values. `config/edit.py` applies them."""

from dataclasses import dataclass
from typing import Any, Literal

KeyPath = tuple[str | int, ...]  # such as ("data", 0, "unless"), where a number is a position in a list


@dataclass(frozen=True)
class Change:
    """`set` replaces what a key holds, `add` appends the value to the key's list, `rename` gives the key a new name,
    and `remove` deletes the key or, if a value is given, that item of its list."""

    action: Literal["set", "add", "rename", "remove"]
    key: KeyPath
    value: Any = None


Edit = tuple[Change, ...]  # applied in order

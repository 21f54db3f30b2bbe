"""Changes to a config, held as values. `config/edit.py` applies them."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from reportgen.problems.addresses import hidden_if_address

KeyPath = tuple[str | int, ...]  # such as ("data", 0, "unless"), where a number is a position in a list


@dataclass(frozen=True)
class Change:
    """`set` replaces what a key holds, `add` appends the value to the key's list, `rename` gives the key a new name,
    and `remove` deletes the key or, if a value is given, that item of its list."""

    action: Literal["set", "add", "rename", "remove"]
    key: KeyPath
    value: Any = None

    def __str__(self) -> str:
        """Return the change as an instruction to someone who edits the config by hand."""
        key = " > ".join(f"entry {step + 1}" if isinstance(step, int) else step for step in self.key)
        value = json.dumps(hidden_if_address(self.value), ensure_ascii=False, default=str)
        instructions = {
            "set": f"set {key} to {value}",
            "add": f"add {value} to {key}",
            "rename": f"rename {key} to {value}",
            "remove": f"remove {key}" if self.value is None else f"remove {value} from {key}",
        }
        return "".join(letter if letter.isprintable() else " " for letter in instructions[self.action])


Edit = tuple[Change, ...]  # applied in order

"""The config's `confirmed` list names what the user was asked about and chose to keep."""

from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.problems import Change, Choice


def confirmation(code: str, name: str) -> Choice:
    return Choice.of(code, Change("add", ("confirmed",), name))


def is_confirmed(config: Config, *names: str) -> bool:
    return any(fold(name) in map(fold, config.confirmed) for name in names)

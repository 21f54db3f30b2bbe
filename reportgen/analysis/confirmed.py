"""The config's `confirmed` list names what the user was asked about and chose to keep."""

from reportgen.config.models import Config
from reportgen.config.names import fold


def is_confirmed(config: Config, *names: str) -> bool:
    return any(fold(name) in map(fold, config.confirmed) for name in names)

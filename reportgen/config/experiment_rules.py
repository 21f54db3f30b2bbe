"""Check `experiments` against the rest of the config."""

from collections.abc import Iterator

from reportgen.config.experiments import ExperimentEntry
from reportgen.config.mistakes import unknown_name
from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.problems import Change, Choice, KeyPath, Place, Problem


def experiment_mistakes(
    config: Config, entries: list[ExperimentEntry], path: KeyPath, broken: set[str]
) -> Iterator[Problem]:
    """Yield the mistakes in the list at `path`, skipping the rules that read a top-level key in `broken`."""
    seen = set()
    for position, entry in enumerate(entries):
        key = (*path, position)
        for at, name in enumerate(entry.channels if "channels" not in broken else []):
            if fold(name) not in map(fold, config.channels):
                name_key = (*key, "channel") if isinstance(entry.channel, str) else (*key, "channel", at)
                yield unknown_name("unknown_channel", name_key, name, config.channels, "channels")
        if entry.regions and not config.regions and "regions" not in broken:
            yield Problem("regions_without_column", Place(key=(*key, "regions")))
        channels, regions = (frozenset(map(fold, names)) for names in (entry.channels, entry.regions))
        identity = (channels, regions, entry.first, entry.last, entry.lift)
        if identity in seen:
            yield Problem("experiment_listed_twice", Place(key=key), [Choice.of("remove_entry", Change("remove", key))])
        seen.add(identity)

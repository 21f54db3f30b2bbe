"""The rules between `experiments` and the rest of the config."""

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
        if fold(entry.channel) not in map(fold, config.channels) and "channels" not in broken:
            yield unknown_name("unknown_channel", (*key, "channel"), entry.channel, config.channels, "channels")
        if entry.regions and not config.regions and "regions" not in broken:
            yield Problem("regions_without_column", Place(key=(*key, "regions")))
        identity = (fold(entry.channel), entry.first, entry.last, frozenset(map(fold, entry.regions)), entry.lift)
        if identity in seen:
            yield Problem("experiment_listed_twice", Place(key=key), [Choice.of("remove_entry", Change("remove", key))])
        seen.add(identity)

"""List what the team typed that an edit would remove, so that they can be asked first."""

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen import ConfigFile


@dataclass(frozen=True)
class Losses:
    channels: list[str]
    is_sorted_by_campaign: bool  # some of those channels were made by sorting a file's campaigns
    settings: list[str]  # each is a phrase, such as "the test of TV"


def losses(before: ConfigFile, after: ConfigFile) -> Losses | None:
    """Return None if nothing is lost, as when a channel with no settings of its own is only divided into new ones."""

    def filters(config: ConfigFile) -> int:
        sources = (source for source in config.entries("data").values() if isinstance(source, dict))
        return sum(source.get("campaign") in source.get("where", {}) for source in sources)

    gone = [label for label in before.entries("channels") if label not in after.entries("channels")]
    settings = [phrase for section in before.sections for phrase in _settings(before, after, section, gone)]
    has_new_channels = after.entries("channels").keys() - before.entries("channels").keys()
    if not settings and (not gone or has_new_channels):
        return None
    return Losses(gone, filters(after) < filters(before), list(dict.fromkeys(settings)))


def tested_channels(experiment: dict[str, str | list[str]]) -> str:
    channel = experiment.get("channel") or ""
    return channel if isinstance(channel, str) else " and ".join(map(str, channel))


def _settings(before: ConfigFile, after: ConfigFile, section: tuple[str, ...], gone: list[str]) -> Iterator[str]:
    for experiment in before.entries(*section, "experiments").values():
        if experiment not in after.entries(*section, "experiments").values():
            yield f"the test of {tested_channels(experiment)} that began on {experiment.get('from')}"
    budget, scenarios = (*section, "approved_budget"), (*section, "plan", "scenarios")
    holders = {
        (*section, "commentary"): "your commentary on",
        (*section, "plan", "limits"): "the plan's limits for",
        (*section, "ledger", "spend"): "finance's total for",
        (*budget, "spend"): "the approved budget for",
        **{(*budget, period, "spend"): "the approved budget for" for period in before.entries(*budget)},
        **{(*scenarios, name): "the scenarios' amounts for" for name in before.entries(*scenarios)},
    }
    for key, phrase in holders.items():
        yield from (f"{phrase} {label}" for label in gone if before.value(*key, label))

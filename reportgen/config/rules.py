"""Mistakes that show only when two keys are read together."""

from collections.abc import Iterator, Mapping
from typing import Any

from reportgen.config.models import Config, Group
from reportgen.config.names import fold
from reportgen.config.values import is_percentage
from reportgen.config.yaml_file import KeyPath
from reportgen.errors import quote, suggest

Mistake = tuple[KeyPath, str, str]  # where, what was found, the fix


def cross_check(config: Config, raw: Mapping[str, Any], broken: set[str]) -> Iterator[Mistake]:
    """`broken` names keys that failed on their own; rules that read them are skipped."""
    if not broken & {"outcome", "channels"}:
        yield from _each_column_once(config)
    if "outcome" not in broken:
        yield from _margin(config, raw.get("margin"))
    if not broken & {"date", "data"}:
        yield from _dates(config)
    if "channels" not in broken:
        yield from _known_channels(config, config, ())
        for name, group in config.groups.items():
            yield from _known_channels(config, group, ("groups", name))
    if "by" not in broken:
        yield from _groups(config)


def _each_column_once(config: Config) -> Iterator[Mistake]:
    uses: list[tuple[KeyPath, str | None]] = [(("outcome",), config.outcome.column), (("date",), config.date)]
    uses += [(("channels", label), column) for label, column in config.channels.items()]
    uses += [(("controls", place), column) for place, column in enumerate(config.controls)]
    seen: dict[str, str | int] = {}
    for path, column in [*uses, (("by",), config.by)]:
        if column and fold(column) in seen:
            yield path, f"{quote(column)} is already used under {seen[fold(column)]}.", "Use each column once."
        seen.setdefault(fold(column or ""), path[0])


def _margin(config: Config, typed: Any) -> Iterator[Mistake]:
    if config.margin is None:
        return
    if config.margin > 1 and (config.outcome.is_money or is_percentage(typed)):
        fix = (
            "Give 100% or less." if is_percentage(typed) else f"{config.margin:g}% was probably meant: add the % sign."
        )
        yield ("margin",), f"A margin of {typed} is more than the revenue itself.", fix
    elif is_percentage(typed) and config.outcome.unit and not config.outcome.is_money:
        found = f"The margin is a percentage, but the outcome is counted in {config.outcome.unit}."
        yield ("margin",), found, "Give the profit on each one, such as 12.50."


def _dates(config: Config) -> Iterator[Mistake]:
    for place, source in enumerate(config.sources):
        if not (source.date or config.date):
            yield ("data", place), "This source has no date to be joined on.", "Add `date:` with its date column."
        if source.pivot and source.columns.keys() - {config.by}:
            yield ("data", place), "This source has both pivot and columns.", "List the file twice, once with each."
    if config.sources and config.sheet:
        yield ("sheet",), "`sheet` is for a single file.", "Move it into the source that it belongs to."
    if not config.is_dated and not config.sources:
        for key in ("grain", "exclude", "events", "period", "previous"):
            if getattr(config, key) not in (None, [], "all"):
                yield (key,), f"`{key}` needs dated data.", "Add `date:` with the name of the date column."


def _known_channels(config: Config, amounts: Config | Group, path: KeyPath) -> Iterator[Mistake]:
    ledger = amounts.ledger.spend if amounts.ledger else {}
    for keys, labels in ((("plan", "limits"), amounts.plan.limits), (("ledger", "spend"), ledger)):
        for label in labels:
            if label not in config.channels:
                fix = suggest(label, config.channels, "channels")
                yield (*path, *keys, label), f"{quote(label)} is not one of the channels.", fix


def _groups(config: Config) -> Iterator[Mistake]:
    if config.groups and not config.by:
        yield ("groups",), "`groups` is set without `by`.", "Add `by:` with the column that names each group."
    if config.by:
        amounts: list[tuple[KeyPath, object]] = [(("ledger",), config.ledger)]
        amounts += [(("plan", key), getattr(config.plan, key)) for key in ("total", "limits", "target")]
        for path, value in amounts:
            if value not in (None, {}):
                found = f"With `by`, `{path[-1]}` would apply whole to every group."
                yield path, found, "Put each group's own amounts under `groups`."

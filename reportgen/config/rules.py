"""Mistakes that show only when two keys are read together."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from reportgen.config.commentary import SUMMARY
from reportgen.config.currencies import CODES, sign_in_heading
from reportgen.config.experiments import ExperimentEntry
from reportgen.config.headings import says
from reportgen.config.models import Config, Group
from reportgen.config.names import fold
from reportgen.config.plan import PlanSettings
from reportgen.config.sources import INHERITED, FileKeys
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
    if not broken & {"data", *FileKeys.model_fields}:
        yield from _dates(config)
        yield from _sources(config)
    if "currency" not in broken:
        yield from _currencies(config)
    if "channels" not in broken:
        yield from _known_channels(config, config, ())
        for name, group in config.groups.items():
            yield from _known_channels(config, group, ("groups", name))
        yield from _commented_channels(config)
        yield from _organic(config)

    yield from _plan(config, config.plan, (), broken)
    yield from _experiments(config, config.experiments, (), broken)
    for name, group in config.groups.items():
        yield from _plan(config, group.plan, ("groups", name), broken)
        yield from _experiments(config, group.experiments, ("groups", name), broken)
    if "by" not in broken:
        yield from _groups(config)


def _each_column_once(config: Config) -> Iterator[Mistake]:
    uses: list[tuple[KeyPath, str | None]] = [(("outcome",), config.outcome.column)]
    uses += [(("date",), column) for column in config.date_parts]
    uses += [(("channels", label), column) for label, channel in config.channels.items() for column in channel.spend]
    uses += [(("channels", label), column) for label, column in config.impression_columns.items()]
    uses += [(("channels", label), column) for label, column in config.claim_columns.items()]
    uses += [(("organic", label), column) for label, column in config.organic.items()]
    uses += [(("controls", place), column) for place, column in enumerate(config.controls)]
    seen: dict[str, str | int] = {}
    for path, column in [*uses, (("by",), config.by), (("regions",), config.regions)]:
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
    elif config.margin > 1 and not config.outcome.unit:
        found = f"A margin of {typed} could be a percentage or an amount, since the outcome has no `unit`."
        fix = "Add the % sign, or say what is counted, such as outcome: {column: orders, unit: orders}."
        yield ("margin",), found, fix
    elif is_percentage(typed) and not config.outcome.unit and (heading := _counted_heading(config)):
        found = f"The margin is a percentage, but {quote(heading)} looks like a count."
        fix = "Set `outcome.unit` to what is counted and give the profit on each, such as 12.50, or set it to money."
        yield ("margin",), found, fix


def _counted_heading(config: Config) -> str | None:
    name = config.outcome.column
    heading = next((source.columns[name] for source in config.sources if name in source.columns), name)
    is_money = says(heading, "revenue", "net_revenue", "value") or sign_in_heading(heading)
    return heading if says(heading, "count", "activity") and not is_money else None


def _dates(config: Config) -> Iterator[Mistake]:
    if config.is_dated or config.sources:
        return
    for key in (
        "grain",
        "exclude",
        "events",
        "period",
        "previous",
        "until",
        "absent",
        "pivot",
        "regions",
        "experiments",
    ):
        if getattr(config, key) not in (None, [], "all"):
            yield (key,), f"`{key}` needs dated data.", "Add `date:` with the name of the date column."
    if any(isinstance(rate, dict) for rate in config.rates.values()):
        yield ("rates",), "Rates by month need dated data.", "Add `date:`, or give one rate."


def _sources(config: Config) -> Iterator[Mistake]:
    for key in FileKeys.model_fields if config.sources else ():
        if key not in INHERITED and getattr(config, key):
            yield (key,), f"Here `{key}` is for a single file.", "Move it into the source that it belongs to."
    for place, source in enumerate(config.all_sources):
        path: KeyPath = ("data", place) if config.sources else ("pivot" if source.pivot else "across",)
        if config.sources and not (source.date or source.across):
            yield path, "This source has no date to be joined on.", "Add `date:` with its date column."
        if source.pivot and source.columns.keys() - set(config.splits):
            yield path, "This source has both pivot and columns.", "List the file twice, once with each."
        if source.pivot and not source.across and not (source.pivot.names and source.pivot.values):
            yield path, "`pivot` needs `names` and `values`.", "Name the columns of channel names and of amounts."
        if source.across and source.until:
            yield path, "With `across`, the dates are headings, so there is no `until` column.", "Remove one."


def _currencies(config: Config) -> Iterator[Mistake]:
    if config.rates and not config.currency:
        yield ("rates",), "`rates` needs a currency to convert to.", "Add `currency:` with the brief's own."
    if config.rates.get(config.currency or "", 1) != 1:
        yield ("rates",), f"{config.currency} is the brief's own currency.", "Give rates only for the others."
    unit = (config.outcome.unit or "").upper()
    if config.currency and unit in CODES.split() and unit != config.currency:
        found = f"The outcome's unit is {unit}, but `currency` is {config.currency}."
        yield ("outcome",), found, "Write `unit: money`. To convert it, give its source a `currency`, and add `rates`."


def _known_channels(config: Config, amounts: Config | Group, path: KeyPath) -> Iterator[Mistake]:
    ledger = amounts.ledger.spend if amounts.ledger else {}
    named: list[tuple[KeyPath, Iterable[str]]] = [
        (("plan", "limits"), amounts.plan.limits),
        (("ledger", "spend"), ledger),
    ]
    named += [(("plan", "scenarios", name), split) for name, split in amounts.plan.scenarios.items()]
    for keys, labels in named:
        for label in labels:
            if label not in config.channels:
                fix = suggest(label, config.channels, "channels")
                yield (*path, *keys, label), f"{quote(label)} is not one of the channels.", fix


def _commented_channels(config: Config) -> Iterator[Mistake]:
    places: dict[KeyPath, Config | Group] = {("groups", name): group for name, group in config.groups.items()}
    subjects = [SUMMARY, *config.channels]
    for path, holder in {(): config, **places}.items():
        for key in holder.commentary:
            if key not in subjects:
                found = f"{quote(key)} is neither `{SUMMARY}` nor one of the channels."
                yield (*path, "commentary", key), found, suggest(key, subjects, "choices")


def _plan(config: Config, plan: PlanSettings, path: KeyPath, broken: set[str]) -> Iterator[Mistake]:
    for name in plan.set_aside:
        if fold(name) in map(fold, config.channels) and "channels" not in broken:
            fix = "Set aside only what has no history. For a channel, use `plan.limits`."
            yield (*path, "plan", "set_aside", name), f"{quote(name)} is already a channel.", fix
    for name in plan.controls:
        if fold(name) not in map(fold, config.controls) and "controls" not in broken:
            fix = suggest(name, config.controls, "controls")
            yield (*path, "plan", "controls", name), f"{quote(name)} is not one of the controls.", fix
    for key in ("period", "controls"):
        if getattr(plan, key) and not config.is_dated and not broken & {"data", *FileKeys.model_fields}:
            fix = "Add `date:` with the name of the date column."
            yield (*path, "plan", key), f"`plan.{key}` needs dated data.", fix


def _organic(config: Config) -> Iterator[Mistake]:
    for label in config.organic:
        if fold(label) in map(fold, config.channels):
            yield ("organic", label), f"{quote(label)} is already a channel.", "Give it another label."


def _experiments(config: Config, entries: list[ExperimentEntry], path: KeyPath, broken: set[str]) -> Iterator[Mistake]:
    channels = {fold(label) for label in config.channels}
    seen = set()
    for place, entry in enumerate(entries):
        where = (*path, "experiments", place)
        if fold(entry.channel) not in channels and "channels" not in broken:
            fix = suggest(entry.channel, config.channels, "channels")
            yield (*where, "channel"), f"{quote(entry.channel)} is not one of the channels.", fix
        if entry.regions and not config.regions and "regions" not in broken:
            fix = "At the top of the config, add `regions:` with the column that holds them."
            yield (*where, "regions"), "This test names regions, but the data has no column of regions.", fix
        test = (fold(entry.channel), entry.first, entry.last, frozenset(map(fold, entry.regions)), entry.lift)
        if test in seen:
            yield where, "This test is listed twice, so it would count twice.", "Remove one."
        seen.add(test)


def _groups(config: Config) -> Iterator[Mistake]:
    if config.groups and not config.by:
        yield ("groups",), "`groups` is set without `by`.", "Add `by:` with the column that names each group."
    if config.by:
        amounts: list[tuple[KeyPath, object]] = [(("ledger",), config.ledger), (("experiments",), config.experiments)]
        amounts += [
            (("plan", key), getattr(config.plan, key))
            for key in ("total", "limits", "target", "set_aside", "scenarios")
        ]
        for path, value in amounts:
            if value not in (None, {}, []):
                found = f"With `by`, `{path[-1]}` would apply whole to every group."
                yield path, found, "Put each group's own amounts under `groups`."

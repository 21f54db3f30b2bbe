"""Find the mistakes that involve two keys. Sources, plans and experiments have their rules in other files."""

from collections.abc import Iterator, Mapping
from typing import Any

from reportgen.config.commentary import SUMMARY
from reportgen.config.currencies import sign_in_heading
from reportgen.config.experiment_rules import experiment_mistakes
from reportgen.config.groups import Group
from reportgen.config.headings import says
from reportgen.config.mistakes import unknown_name, use_instead
from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.config.plan_rules import AMOUNT_KEYS, plan_mistakes
from reportgen.config.source_rules import currency_mistakes, source_mistakes
from reportgen.config.sources import FileKeys
from reportgen.config.values import is_percentage
from reportgen.problems import KeyPath, Place, Problem

DATED_KEYS = "grain exclude events period previous until absent pivot regions experiments approved_budget"


def cross_check(config: Config, raw: Mapping[str, Any], broken: set[str]) -> Iterator[Problem]:
    """Yield every mistake between keys. A rule is skipped if a key that it reads is in `broken`, being invalid."""
    if broken & FileKeys.model_fields.keys():
        broken = broken | {"data"}
    if not broken & {"outcome", "channels"}:
        yield from _columns_used_twice(config)
    if "outcome" not in broken and config.margin is not None:
        yield from _margin(config, config.margin, raw["margin"])
    if "data" not in broken:
        yield from _keys_that_need_dates(config)
        yield from source_mistakes(config)
    if "currency" not in broken:
        yield from currency_mistakes(config)
    if "by" not in broken:
        yield from _groups(config)
    sections: dict[KeyPath, Config | Group] = {("groups", name): group for name, group in config.groups.items()}
    for path, section in {(): config, **sections}.items():
        yield from plan_mistakes(config, section.plan, (*path, "plan"), broken)
        yield from experiment_mistakes(config, section.experiments, (*path, "experiments"), broken)
        if "channels" not in broken:
            yield from _unknown_channels(config, section, path)
    for label in config.organic if "channels" not in broken else ():
        if fold(label) in map(fold, config.channels):
            yield Problem("already_a_channel", Place(key=("organic", label)), name=label)


def _columns_used_twice(config: Config) -> Iterator[Problem]:
    uses: list[tuple[KeyPath, str | None]] = [(("outcome",), config.outcome.column)]
    uses += [(("date",), column) for column in config.date_parts]
    uses += [(("channels", label), column) for label, channel in config.channels.items() for column in channel.spend]
    uses += [(("channels", label), column) for label, column in config.impression_columns.items()]
    uses += [(("channels", label), column) for label, column in config.claim_columns.items()]
    uses += [(("organic", label), column) for label, column in config.organic.items()]
    uses += [(("controls", label), column) for label, column in config.labelled_controls.items()]
    uses += [(_count_key(config, column), column) for column in config.count_columns]
    first_use: dict[str, str | int] = {}
    for path, column in [*uses, (("by",), config.by), (("regions",), config.regions)]:
        if column and fold(column) in first_use:
            yield Problem("column_used_twice", Place(key=path), column=column, first_use=first_use[fold(column)])
        first_use.setdefault(fold(column or ""), path[0])


def _count_key(config: Config, column: str) -> KeyPath:
    labels = [label for label, channel in config.channels.items() if column in (channel.clicks, channel.conversions)]
    return ("channels", labels[0]) if labels else ("measures",)


def _margin(config: Config, margin: float, typed: Any) -> Iterator[Problem]:
    """Yield a problem unless the margin is a share of an outcome in money, or an amount for each unit of a count."""
    place, outcome = Place(key=("margin",)), config.outcome
    as_percentage = use_instead(place.key, [f"{margin:g}%"])
    if not is_percentage(typed):
        if margin > 1 and outcome.is_money:
            yield Problem("margin_above_revenue", place, as_percentage, margin=typed)
        elif margin > 1 and not outcome.unit:
            yield Problem("ambiguous_margin", place, as_percentage, margin=typed)
    elif margin > 1:
        yield Problem("margin_above_revenue.percentage", place, margin=typed)
    elif outcome.unit and not outcome.is_money:
        yield Problem("margin_share_of_count", place, unit=outcome.unit)
    elif not outcome.unit and (heading := _counted_heading(config)):
        yield Problem("margin_share_of_count.heading", place, heading=heading)


def _counted_heading(config: Config) -> str | None:
    """Return the outcome's heading in its file, if that heading names a count and not an amount of money."""
    heading = config.heading_of(config.outcome.column)
    is_money = says(heading, "revenue", "net_revenue", "value") or sign_in_heading(heading)
    return heading if says(heading, "count", "activity") and not is_money else None


def _keys_that_need_dates(config: Config) -> Iterator[Problem]:
    if config.is_dated or config.sources:
        return
    for key in DATED_KEYS.split():
        if getattr(config, key) not in (None, [], "all"):
            yield Problem("needs_dates", Place(key=(key,)), key=key)
    if any(isinstance(rate, dict) for rate in config.rates.values()):
        yield Problem("needs_dates.rates", Place(key=("rates",)))


def _unknown_channels(config: Config, section: Config | Group, path: KeyPath) -> Iterator[Problem]:
    for label in section.ledger.spend if section.ledger else ():
        if label not in config.channels:
            yield unknown_name("unknown_channel", (*path, "ledger", "spend", label), label, config.channels, "channels")
    subjects = [SUMMARY, *config.channels]
    for key in section.commentary:
        if key not in subjects:
            yield unknown_name("unknown_channel.commentary", (*path, "commentary", key), key, subjects, "choices")


def _groups(config: Config) -> Iterator[Problem]:
    if config.groups and not config.by:
        yield Problem("groups_without_by", Place(key=("groups",)))
    amounts: dict[KeyPath, object] = {
        (key,): getattr(config, key) for key in ("ledger", "experiments", "approved_budget")
    }
    amounts |= {("plan", key): getattr(config.plan, key) for key in AMOUNT_KEYS}
    for path, value in amounts.items():
        if config.by and value not in (None, {}, []):
            yield Problem("amount_for_every_group", Place(key=path), key=path[-1])

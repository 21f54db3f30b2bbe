"""Sort campaigns into channels. Their file or table is then listed once for each, with a filter on campaigns."""

from collections.abc import Mapping
from typing import Any

from reportgen.config.names import fold, matches
from reportgen.config.values import as_list
from reportgen.drafting.campaign_spend import SharedRows, patterns_in
from reportgen.drafting.open_questions import sources_changed_by
from reportgen.drafting.rework import CHANNEL_COLUMNS, Rework


def sort_into_channels(work: Rework, position: int, moves: Mapping[str, str]) -> None:
    shared = SharedRows(work, position)
    if not work.sources or not shared.can_be_sorted:
        raise work.refusal("campaigns_not_sortable")
    asked_about = {at for question in work.raw.get("questions", {}).values() for at in sources_changed_by(question)}
    if asked_about & shared.sources.keys():
        raise work.refusal("answer_before_sorting")
    before = {each.campaign: each.channel for each in shared.campaigns()}
    if unknown := [name for name in moves if name not in before]:
        raise work.refusal("no_such_campaign", name=unknown[0])
    after = before | dict(moves)
    if after == before:
        return
    # The pivots, or else one channel, take every campaign that is not named, so that new ones are still counted.
    rest = _channel_of_the_rest(shared, after)
    moved = {name: label for name, label in after.items() if label != shared.pivot_labels.get(name, rest)}
    if shared.pivots and (emptied := shared.names_left_empty(set(moved))):
        raise work.refusal("campaigns_all_moved", name=emptied[0])
    sources = shared.sources.values()
    typed = [pattern for each in sources for own in (each.where, each.unless) for pattern in patterns_in(each, own)]
    destinations = {name: moved.get(name, rest or "") for name in after}
    patterns = {label: _patterns_for(label, destinations, typed) for label in moved.values()}
    named = [pattern for listed in patterns.values() for pattern in listed]

    headings, template = _headings(work, shared), _template(work, shared)
    for at in shared.pivots:
        work.sources[at] = _with_filter(work.sources[at], "unless", named)
    for name in [name for columns in shared.plain.values() for name in columns]:
        work.release(name)
    work.set_sources([source for at, source in enumerate(work.sources) if at not in shared.plain])
    added = []
    for label in [label for label in dict.fromkeys(after.values()) if label and label in (rest, *patterns)]:
        kind, listed = ("unless", named) if label == rest else ("where", patterns[label])
        added.append(_for_channel(work, _with_filter(template, kind, listed), label, headings))
    first = len(work.sources) if shared.pivots else min(shared.plain)
    work.set_sources([*work.sources[:first], *added, *work.sources[first:]])
    work.remove_channels_without_spend()


def _channel_of_the_rest(shared: SharedRows, channel_of: Mapping[str, str | None]) -> str | None:
    """Return the channel that takes the campaigns which no filter names, or None if pivots do."""
    if shared.pivots:
        return None
    labels = list(filter(None, channel_of.values()))
    unfiltered = [shared.label_of(at) for at, each in shared.sources.items() if not patterns_in(each, each.where)]
    return next((label for label in unfiltered if label in labels), labels[0])


def _patterns_for(label: str | None, channel_of: Mapping[str, str | None], typed: list[str]) -> list[str]:
    """Return patterns for a channel's campaigns: those typed that still match no others, and then plain names."""
    kept = [
        each
        for each in dict.fromkeys(typed)
        if {to for name, to in channel_of.items() if matches(name, each)} == {label}
    ]
    return kept + [
        name for name, to in channel_of.items() if to == label and not any(matches(name, each) for each in kept)
    ]


def _headings(work: Rework, shared: SharedRows) -> dict[str, str]:
    """Return the heading of the rows' spend, clicks and so on, by a channel's key for it."""
    heading_of = {name: heading for columns in shared.plain.values() for name, heading in columns.items()}
    for rows in (shared.read[at] for at in shared.pivots):
        heading_of |= dict.fromkeys(rows.columns, rows.keys.pivot and rows.keys.pivot.values)
    headings = {"spend": heading_of[shared.spending.spend[0]]}
    for keys in work.raw["channels"].values():
        headings |= {key: heading_of[keys[key]] for key in CHANNEL_COLUMNS if keys.get(key) in heading_of}
    return headings


def _template(work: Rework, shared: SharedRows) -> dict[str, Any]:
    """Return the keys that each channel's source starts from. Of the columns, only groups and regions are kept."""
    source = work.sources[shared.spending.position]
    splits = {name: each for name, each in source.get("columns", {}).items() if name in work.saved.config.splits}
    # Until a channel's columns have their names, `national` lists headings.
    columns = shared.plain.get(shared.spending.position, {})
    national = [columns[name] for name in shared.spending.national if name in columns]
    return source | {"pivot": None, "columns": splits, "national": national}


def _with_filter(source: dict[str, Any], kind: str, patterns: list[str]) -> dict[str, Any]:
    campaign = source["campaign"]
    filters = {
        key: {heading: each for heading, each in source.get(key, {}).items() if fold(heading) != fold(campaign)}
        for key in ("where", "unless")
    }
    filters[kind] |= {campaign: patterns} if patterns else {}
    return _without_empty_keys(source | filters)


def _for_channel(work: Rework, source: dict[str, Any], label: str, headings: dict[str, str]) -> dict[str, Any]:
    """Give a channel its part of the rows, and return the source with that part's `columns`."""
    spend = work.free_name(label, f"{label} {headings['spend']}")
    work.add_spend(label, spend)
    keys, names = work.raw["channels"][label], {headings["spend"]: spend}
    if len(as_list(keys["spend"])) > 1:  # one file's clicks beside two files' spend would give a wrong cost per click
        work.raw["channels"][label] = {key: value for key, value in keys.items() if key not in CHANNEL_COLUMNS}
    else:
        for key in [key for key in CHANNEL_COLUMNS if key in headings]:
            keys[key] = names.setdefault(headings[key], work.free_name(f"{label} {key}"))
    columns = {name: heading for heading, name in names.items()}
    national = [name for name, heading in columns.items() if heading in source.get("national", ())]
    return _without_empty_keys(source | {"columns": columns | source.get("columns", {}), "national": national})


def _without_empty_keys(source: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in source.items() if value}

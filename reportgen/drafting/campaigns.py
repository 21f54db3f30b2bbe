"""Sort a file's campaigns into channels. The file is then listed once for each channel, with a filter on campaigns."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from reportgen.config.names import fold, matches
from reportgen.config.sources import Source
from reportgen.config.values import as_list
from reportgen.drafting.open_questions import sources_changed_by
from reportgen.drafting.profiles import data_rows
from reportgen.drafting.rework import CHANNEL_COLUMNS, Rework


@dataclass(frozen=True)
class CampaignSpend:
    campaign: str
    spend: float  # as the file has it, before any scale, fee or exchange rate
    channel: str | None  # None if no channel counts it


@dataclass(frozen=True)
class _Entry:
    """This class holds one source among those that share a file, and the channel whose spend it gives."""

    position: int
    source: Source
    label: str
    spend: str  # its heading

    def patterns(self, filters: Mapping[str, list[str]]) -> list[str]:
        return [
            each
            for heading, listed in filters.items()
            if fold(heading) == fold(self.source.campaign or "")
            for each in listed
        ]

    def counts(self, campaign: str) -> bool:
        wanted, unwanted = self.patterns(self.source.where) or ["*"], self.patterns(self.source.unless)
        return any(matches(campaign, each) for each in wanted) and not any(matches(campaign, each) for each in unwanted)


def _other_filters(source: Source) -> list[dict[str, list[str]]]:
    return [
        {key: each for key, each in filters.items() if fold(key) != fold(source.campaign or "")}
        for filters in (source.where, source.unless)
    ]


def _entries(work: Rework, position: int) -> list[_Entry]:
    """Return the sources that divide this one's rows between them by campaign, or nothing if they cannot be sorted."""
    config, asked = work.saved.config, work.saved_source(position)
    label_of = {part: label for label, channel in config.channels.items() for part in channel.spend}
    entries = []
    for at, source in enumerate(config.all_sources if asked.campaign and asked.file else ()):
        if (source.file, source.sheet, source.campaign, _other_filters(source)) == (
            asked.file,
            asked.sheet,
            asked.campaign,
            _other_filters(asked),
        ):
            columns = work.columns(at)
            spend = [name for name in columns if name in label_of]
            if (
                len(spend) != 1
                or not isinstance(columns[spend[0]], str)
                or {config.outcome.column, *config.controls} & columns.keys()
            ):
                return []
            entries.append(_Entry(at, source, label_of[spend[0]], columns[spend[0]]))
    return entries


def campaigns_in(work: Rework, position: int) -> tuple[CampaignSpend, ...]:
    entries = _entries(work, position)
    if not entries:
        return ()
    file, source = work.roles(position), entries[0].source
    where, unless = _other_filters(source)
    by_heading = {fold(column.heading): column for column in file.columns}
    wanted = (source.campaign or "", entries[0].spend, *where, *unless)
    if missing := [heading for heading in wanted if fold(heading) not in by_heading]:
        raise work.refusal("no_such_role", heading=missing[0], role="campaign")
    campaign, spend, *filters = (by_heading[fold(heading)] for heading in wanted)
    totals: Counter[str] = Counter()
    for rows in data_rows(file.tables, [campaign, spend, *filters], file.date[0] if file.date else None):
        for column, (heading, patterns) in zip(filters, [*where.items(), *unless.items()], strict=True):
            cells = rows[column.heading].astype(str).str.removesuffix(".0")
            hits = cells.isin([cell for cell in cells.unique() if any(matches(cell, each) for each in patterns)])
            rows = rows[hits if heading in where else ~hits]
        totals.update(rows.groupby(campaign.heading)[spend.heading].sum().to_dict())
    return tuple(
        CampaignSpend(str(name), total, next((each.label for each in entries if each.counts(str(name))), None))
        for name, total in totals.most_common()
        if str(name).strip("-– ")
    )


def sort_into_channels(work: Rework, position: int, moves: Mapping[str, str]) -> None:
    entries = _entries(work, position)
    if not entries or not work.sources:
        raise work.refusal("campaigns_not_sortable")
    asked_about = {at for question in work.raw.get("questions", {}).values() for at in sources_changed_by(question)}
    if asked_about & {entry.position for entry in entries}:
        raise work.refusal("answer_before_sorting")
    before = {each.campaign: each.channel for each in campaigns_in(work, position)}
    if unknown := [name for name in moves if name not in before]:
        raise work.refusal("no_such_campaign", name=unknown[0])
    after = before | dict(moves)
    if after == before:
        return
    labels = list(dict.fromkeys(filter(None, after.values())))
    # One channel takes every campaign that is not named, so that next quarter's new campaigns are still counted.
    rest = next(
        (each.label for each in entries if not each.patterns(each.source.where) and each.label in labels), labels[0]
    )
    typed = [
        pattern
        for each in entries
        for pattern in (*each.patterns(each.source.where), *each.patterns(each.source.unless))
    ]
    patterns = {label: _patterns_for(label, after, typed) for label in (None, *labels) if label != rest}

    headings, template = _take_out(work, entries)
    sources = []
    for label in labels:
        filtered = [each for listed in patterns.values() for each in listed] if label == rest else patterns[label]
        source = _with_filter(template, "unless" if label == rest else "where", filtered)
        sources.append(source | {"columns": _columns_for(work, label, headings) | template["columns"]})
    work.set_sources([*work.sources[: entries[0].position], *sources, *work.sources[entries[0].position :]])
    work.remove_channels_without_spend()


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


def _take_out(work: Rework, entries: list[_Entry]) -> tuple[dict[str, str], dict[str, Any]]:
    """Remove these sources. Return the heading for each of a channel's keys, and the source keys that they share."""
    headings = {"spend": entries[0].spend}
    for entry in entries:
        columns, keys = work.columns(entry.position), work.raw["channels"][entry.label]
        headings |= {key: columns[keys[key]] for key in CHANNEL_COLUMNS if keys.get(key) in columns}
    splits = {
        name: heading for name, heading in work.columns(entries[0].position).items() if name in work.saved.config.splits
    }
    template = work.sources[entries[0].position] | {"columns": splits}
    for name in [name for entry in entries for name in work.columns(entry.position)]:
        work.release(name)
    taken = [entry.position for entry in entries]
    work.set_sources([source for at, source in enumerate(work.sources) if at not in taken])
    return headings, template


def _with_filter(source: dict[str, Any], kind: str, patterns: list[str]) -> dict[str, Any]:
    campaign = source["campaign"]
    filters = {
        key: {heading: each for heading, each in source.get(key, {}).items() if fold(heading) != fold(campaign)}
        for key in ("where", "unless")
    }
    filters[kind] |= {campaign: patterns} if patterns else {}
    return {key: value for key, value in (source | filters).items() if value}


def _columns_for(work: Rework, label: str, headings: dict[str, str]) -> dict[str, str]:
    """Give a channel its part of the file, and return that source's `columns`."""
    spend = work.free_name(label, f"{label} {headings['spend']}")
    work.add_spend(label, spend)
    keys, names = work.raw["channels"][label], {headings["spend"]: spend}
    if len(as_list(keys["spend"])) > 1:  # one file's clicks beside two files' spend would give a wrong cost per click
        work.raw["channels"][label] = {key: value for key, value in keys.items() if key not in CHANNEL_COLUMNS}
    else:
        for key in [key for key in CHANNEL_COLUMNS if key in headings]:
            keys[key] = names.setdefault(headings[key], work.free_name(f"{label} {key}"))
    return {name: heading for heading, name in names.items()}

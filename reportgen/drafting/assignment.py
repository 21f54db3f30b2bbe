"""Find what each column of a source is used for, and change the config to give a column another use."""

from collections.abc import Mapping
from dataclasses import dataclass

from reportgen.config.models import Config
from reportgen.config.names import fold
from reportgen.config.values import as_labelled
from reportgen.drafting.campaign_spend import SharedRows
from reportgen.drafting.rework import CHANNEL_COLUMNS, Rework
from reportgen.ingest.readers.across import dated_columns

IN_THE_OUTCOME = ("outcome", "deduction")  # a deduction, such as tax, is subtracted from the outcome
ROLES = ("unused", "date", *IN_THE_OUTCOME, "spend", *CHANNEL_COLUMNS, "campaign", "control", "measure", "region")
FIXED_ROLES = ("channel_names", "amounts", "metrics", "other")  # only an edit of the config itself can change these
LISTS = {"control": "controls", "measure": "measures"}


@dataclass(frozen=True)
class ColumnRole:
    """This class holds one of ROLES or FIXED_ROLES, and its channel. `other` is a formula or a filter."""

    role: str
    channel: str | None = None


def roles_in(work: Rework, position: int) -> dict[str, ColumnRole]:
    config, source = work.saved.config, work.saved_source(position)
    headings = work.table(position, work.paths(position)[0]).headings
    other = [source.until, config.by, *source.where, *source.unless]
    roles = {fold(heading): ColumnRole("other") for heading in other if heading}
    if source.across:
        dated = dated_columns(list(headings), source.locale or config.locale)
        roles |= {fold(headings[at]): ColumnRole("amounts") for at in dated}
        roles[fold(source.across)] = ColumnRole("channel_names")
    elif source.pivot:
        others = (config.all_sources[at].pivot for at in _pivots_of_same_rows(work, position))
        roles |= {fold(pivot.values or ""): ColumnRole("metrics") for pivot in others if pivot}
        roles[fold(source.pivot.values or "")] = ColumnRole("amounts")
        roles[fold(source.pivot.names or "")] = ColumnRole("channel_names")
    by_name = _roles_by_name(config)
    for name, heading in work.columns(position).items():
        if isinstance(heading, dict) and name == config.outcome.column and "add" in heading:
            roles |= dict.fromkeys(map(fold, heading["add"]), ColumnRole("outcome"))
            roles |= dict.fromkeys(map(fold, heading.get("subtract", ())), ColumnRole("deduction"))
        elif isinstance(heading, dict):
            roles |= {fold(part): ColumnRole("other") for step in heading.values() for part in as_labelled(step)}
        elif fold(name) in by_name:
            roles[fold(heading)] = by_name[fold(name)]
    if config.regions and config.regions not in source.columns:
        roles[fold(config.regions)] = ColumnRole("region")
    roles |= {fold(source.campaign or ""): ColumnRole("campaign")}
    roles |= dict.fromkeys(map(fold, source.date_parts), ColumnRole("date"))
    return {heading: roles.get(fold(heading), ColumnRole("unused")) for heading in headings if heading}


def _pivots_of_same_rows(work: Rework, position: int) -> list[int]:
    """Return the other sources that pivot this one's rows, as those for a table's clicks and impressions do."""
    sources = work.saved.config.all_sources
    rows = [each.pivot and each.origin for each in sources]
    return [at for at, each in enumerate(rows) if each and each == rows[position] and at != position]


def _roles_by_name(config: Config) -> dict[str, ColumnRole]:
    """Return the role of each column of the joined table. Of a column's two roles, the one written last here wins."""
    roles = dict.fromkeys(config.measures.values(), ColumnRole("measure"))
    roles |= dict.fromkeys(config.organic.values(), ColumnRole("other"))
    roles |= dict.fromkeys(config.controls, ColumnRole("control"))
    for label, channel in config.channels.items():
        roles |= {name: ColumnRole(key, label) for key in CHANNEL_COLUMNS[::-1] if (name := getattr(channel, key))}
        roles |= dict.fromkeys(channel.spend, ColumnRole("spend", label))
    roles |= {config.regions or "": ColumnRole("region"), config.outcome.column: ColumnRole("outcome")}
    return {fold(name): role for name, role in roles.items()}


def assign(work: Rework, position: int, wanted: Mapping[str, ColumnRole]) -> None:
    before = roles_in(work, position)
    for heading, role in wanted.items():
        if heading not in before or role.role not in (*ROLES, *FIXED_ROLES):
            raise work.refusal("no_such_role", heading=heading, role=role.role)
    changed = {heading: role for heading, role in wanted.items() if role != before[heading]}
    source = work.saved_source(position)
    for heading, role in changed.items():
        needs_columns = role.role not in ("unused", "date", "campaign", "region")
        is_fixed = role.role in FIXED_ROLES or before[heading].role in FIXED_ROLES
        if is_fixed or (needs_columns and (source.pivot or source.across)):
            raise work.refusal("role_not_possible", heading=heading)
    if not changed:
        return
    after = before | changed
    if ColumnRole("outcome") in before.values() and ColumnRole("outcome") not in after.values():
        raise work.refusal("outcome_needed")

    keys = work.sources[position] if work.sources else work.raw
    columns = work.columns(position)
    if columns and (work.sources or source.columns):
        keys["columns"] = columns
    for name in [
        name for name, heading in columns.items() if isinstance(heading, str) and fold(heading) in map(fold, changed)
    ]:
        work.release(name)
        keys.get("columns", {}).pop(name, None)
    is_a_sum = ColumnRole("deduction") in (*before.values(), *after.values()) or len(_having("outcome", before)) > 1
    if is_a_sum and any(role.role in IN_THE_OUTCOME for role in (*changed.values(), *map(before.__getitem__, changed))):
        if not _having("outcome", before):
            raise work.refusal("deduction_without_outcome")
        keys.setdefault("columns", columns)[work.raw["outcome"]["column"]] = _outcome_sum(changed, after)
        changed = {heading: role for heading, role in changed.items() if role.role not in IN_THE_OUTCOME}
    # Spend goes first, since it makes the channels that the other columns belong to.
    for heading, role in sorted(changed.items(), key=lambda item: item[1].role != "spend"):
        _give_role(work, keys, heading, role)
    for key in ("date", "campaign"):
        if any(key in (role.role, before[heading].role) for heading, role in changed.items()):
            chosen = _having(key, changed) or _having(key, after)
            others = {*_pivots_of_same_rows(work, position), *SharedRows(work, position).sources} - {position}
            for holder in [keys, *(work.sources[at] for at in others)]:
                holder[key] = chosen[0] if len(chosen) == 1 else chosen
                if not chosen:
                    del holder[key]
    if ColumnRole("region") in before.values() and ColumnRole("region") not in after.values():
        del work.raw["regions"]
    if keys.get("columns") == {}:
        raise work.refusal("nothing_left")
    work.remove_channels_without_spend()


def _having(role: str, roles: Mapping[str, ColumnRole]) -> list[str]:
    return [heading for heading, each in roles.items() if each.role == role]


def _outcome_sum(changed: Mapping[str, ColumnRole], after: Mapping[str, ColumnRole]) -> str | dict[str, list[str]]:
    """Return the outcome's entry under `columns`. A newly chosen outcome replaces the old one."""
    added, subtracted = _having("outcome", changed) or _having("outcome", after), _having("deduction", after)
    if subtracted:
        return {"add": added, "subtract": subtracted}
    return {"add": added} if added[1:] else added[0]


def _give_role(work: Rework, keys: dict[str, object], heading: str, role: ColumnRole) -> None:
    columns = keys.get("columns")

    def read_as(*names: str) -> str:
        """Return the column's name in the joined table. A single file's columns go by their headings."""
        if not isinstance(columns, dict):
            return heading
        name = work.free_name(*names)
        columns[name] = heading
        return name

    if role.role == "outcome":
        old = work.raw["outcome"]["column"]
        work.raw["outcome"]["column"] = read_as(heading)
        work.stop_reading({old} - work.names_in_use())
    elif role.role == "spend":
        label = role.channel or heading
        work.add_spend(label, read_as(label, f"{label} {heading}"))
    elif role.role in CHANNEL_COLUMNS:
        if role.channel not in work.raw["channels"]:
            raise work.refusal("role_needs_channel", heading=heading)
        work.raw["channels"][role.channel][role.role] = read_as(f"{role.channel} {role.role}")
    elif role.role in LISTS:
        name, listed = read_as(heading), work.raw.get(LISTS[role.role], [])
        work.raw[LISTS[role.role]] = listed | {name: name} if isinstance(listed, dict) else [*as_labelled(listed), name]
    elif role.role == "region":
        if isinstance(columns, dict) and work.raw.get("regions", heading) != heading:
            columns[work.raw["regions"]] = heading
        else:
            work.raw["regions"] = heading

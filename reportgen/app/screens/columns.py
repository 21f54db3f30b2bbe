"""The two screens for one source: which column is what, and which campaign belongs to which channel."""

from dataclasses import replace
from typing import Any

import reportgen
from reportgen import ConfigError, Problem
from reportgen.app import jobs
from reportgen.app.forms import Form, FormField
from reportgen.app.project import CONFIG, confined
from reportgen.app.screens.business import currencies
from reportgen.app.screens.data import edit_by_api, survey_options
from reportgen.app.visit import Screen, Visit
from reportgen.app.workspace import digest

ROLES = {
    "unused": "Not used",
    "date": "The date",
    "outcome": "Sales, leads or another result",
    "deduction": "Taken off sales, as tax or refunds are",
    "spend": "A channel's spend",
    "impressions": "A channel's impressions",
    "clicks": "A channel's clicks",
    "conversions": "A channel's conversions",
    "reported": "A channel's claimed sales",
    "campaign": "The campaign's name",
    "region": "The region",
    "measure": "A count, such as new customers",
    "control": "Another driver, such as price",
}
FIXED_ROLES = {
    "channel_names": "The channel of each row",
    "amounts": "What those channels spent",
    "metrics": "A figure that those channels report",
    "other": "Part of a filter or a sum",
}
TABLE_KEYS = ("file", "sheet", "database", "table", "query")
MOST_CAMPAIGNS = 2_000
ROLES_OF_A_CHANNEL = ("spend", "impressions", "clicks", "conversions", "reported")


def _source(visit: Visit) -> tuple[int, dict[str, Any]]:
    """Return the position of the source in the address, and what both screens show of it."""
    config = confined(visit.config)
    for named in config.data_files:
        if named.matches and str(named.source) == visit.query.get("source"):
            path = named.matches[-1]
            return named.source, {"file": path, "origin": path, "stamp": named.stamps[-1], "source": named.source}
    for source, name in config.table_names.items():
        if str(source) == visit.query.get("source"):
            stamp = visit.workspace.data_inputs(config)
            return source, {"file": name, "origin": config.tables[source], "stamp": stamp, "source": source}
    raise ConfigError(Problem("page_is_stale"))


def columns_context(visit: Visit) -> dict[str, Any]:
    source, context = _source(visit)
    config, reader = visit.config, visit.workspace.reader
    arguments = (context["origin"], *survey_options(config, source))
    inputs = (visit.workspace.data_inputs(config), "roles", source)
    return context | {
        "is_table": source in config.tables,
        "survey": reader.task((context["stamp"], arguments), jobs.call, "survey", *arguments),
        "roles": reader.task(inputs, jobs.call, "column_roles", CONFIG, source),
        "role_names": ROLES,
        "fixed_roles": FIXED_ROLES,
        "filters": {key: config.entries("data", source, key) for key in ("where", "unless")},
        "roles_of_a_channel": ROLES_OF_A_CHANNEL,
    }


def money_forms(visit: Visit) -> list[Form]:
    """Return the form for a listed source's currency and fee. A file that channels share has a source for each."""
    sources = {at: keys for at, keys in visit.config.entries("data").items() if isinstance(keys, dict)}
    own = next((keys for at, keys in sources.items() if str(at) == visit.query.get("source")), None)
    if not own:
        return []
    first, *others = (at for at, keys in sources.items() if all(keys.get(key) == own.get(key) for key in TABLE_KEYS))
    noun = "table" if "database" in own else "file"
    options = {"": f"As the {noun} says, or else the brief's", **currencies()}
    about_currency = "Its exchange rate is set on the Business screen."
    currency = FormField(("data", first, "currency"), f"Currency of this {noun}", about_currency, "select", options)
    fee = FormField(
        ("data", first, "fee"), "Fee on top of its spend", "This could be an agency's share.", example="12%"
    )
    # A pivot of another column, such as clicks, has no spend to bear a fee. Campaigns sorted out of a pivot do.
    pivoted = {at: visit.config.value("data", at, "pivot", "values") for at in (first, *others)}
    sorted_out = [at for at in others if not pivoted[at] and sources[at].get("campaign")]
    with_spend = [at for at in others if pivoted[at] == pivoted[first] or at in sorted_out]
    fields = [
        replace(currency, twins=tuple(("data", at, "currency") for at in others)),
        replace(fee, twins=tuple(("data", at, "fee") for at in with_spend)),
    ]
    # The form is named after its file, so that an old page cannot change another one at this position.
    form_id = f"file-{digest([own.get(key) for key in ('file', 'table', 'query')])}"
    return [Form(form_id, "Currency and fee", fields, f"Saved the {noun}'s currency and fee")]


def assign_columns(visit: Visit) -> str | None:
    source, context = _source(visit)
    roles = {}
    for heading in visit.posted.get("heading", []):
        role = visit.said(f"role:{heading}")
        channel = visit.said(f"channel:{heading}").strip() if role in ROLES_OF_A_CHANNEL else ""
        if f"{role}:{channel}" != visit.said(f"was:{heading}"):
            roles[heading] = reportgen.ColumnRole(role, channel or (heading if role == "spend" else None))
    label = f"Saved the columns of {context['file']}"
    saved = edit_by_api(visit, label, "assign_columns", source, roles, question="Save the columns")
    if saved and any(each.role in ("outcome", "deduction") for each in roles.values()):
        notes = visit.workspace.notes  # the offer to take off tax would undo what the user has just chosen
        notes.doubts = tuple(doubt for doubt in notes.doubts if doubt.code != "guessed_with_tax")
    return saved


def campaigns_context(visit: Visit) -> dict[str, Any]:
    source, context = _source(visit)
    inputs = (visit.workspace.data_inputs(visit.config), "campaigns", source)
    campaigns = visit.workspace.reader.task(inputs, jobs.call, "campaign_channels", CONFIG, source)
    return context | {"campaigns": campaigns, "most_campaigns": MOST_CAMPAIGNS}


def sort_campaigns(visit: Visit) -> str | None:
    source, context = _source(visit)
    labels = {name: visit.said(f"channel:{name}").strip() for name in visit.posted.get("campaign", [])}
    moved = {name: label for name, label in labels.items() if label and label != visit.said(f"was:{name}")}
    label = f"Sorted the campaigns of {context['file']}"
    return edit_by_api(visit, label, "sort_campaigns", source, moved, question="Save the channels")


COLUMNS = Screen("columns", "Columns", columns_context, money_forms, {"assign_columns": assign_columns}, tab="data")
CAMPAIGNS = Screen("campaigns", "Campaigns", campaigns_context, actions={"sort_campaigns": sort_campaigns}, tab="data")

"""Write the keys that read each file, and name the channels and controls that it gives."""

import re
from typing import Any

from reportgen.config.exports import unit_in_heading
from reportgen.config.headings import says
from reportgen.drafting.controls import controls_in
from reportgen.drafting.downloads import undated
from reportgen.drafting.draft import Draft
from reportgen.drafting.outcome import ChosenOutcome, not_sales
from reportgen.drafting.profiles import Profile, headings, saying
from reportgen.drafting.roles import Roles
from reportgen.drafting.row_names import doubt_about, is_not_spend, names_with_amounts
from reportgen.drafting.spend_columns import is_marketing, likeliest_unnamed
from reportgen.formats import listing
from reportgen.problems import Change, Choice

ROUNDING = 0.005
LONGEST_LABEL = 2  # words of a file's name; a longer name is the platform's own, and not the user's choice


def add_only_table(draft: Draft, file: Roles, outcome: ChosenOutcome) -> None:
    """Fill in the draft for one table that holds both the outcome and the spend."""
    others = [column for column in file.other_amounts if column is not outcome.column]
    unsure = [column for column in file.unsure_spend if column is not outcome.column]
    spend = file.spend
    if not spend:
        spend = [] if saying(unsure, "spend", "media") else likeliest_unnamed(others)
        unsure = [column for column in dict.fromkeys([*unsure, *others]) if column not in spend]
    keys = draft.file_keys(file) | _reading_keys(draft, file)
    draft.settings |= {"data": keys.pop("file"), **keys}
    for column in spend:
        _add_channel(draft, _label(file) if file.is_ad_export else column.heading, column.heading, file, column)
    _add_controls(draft, file)
    draft.guess("guessed_date" if file.date else "guessed_date.none", headings=headings(file.date))
    if file.has_several_rows_a_date:
        draft.settings["grain"] = "week"
        draft.guess("guessed_grain")
    elif file.region:
        draft.settings["regions"] = file.region.heading
    if spend and not file.spend:
        draft.doubt("doubtful_spend", headings=headings(spend))
    draft.unsure += [(file, column) for column in unsure]
    if unused := [each for each in others if each not in (*spend, *unsure) and not each.says("claim")]:
        draft.doubt("unused_columns", headings=headings(unused))
    _note_other_costs(draft, file, spend)


def add_source(draft: Draft, file: Roles, outcome: ChosenOutcome | None = None, has_other_spend: bool = True) -> None:
    """Add a file to the list of sources. `outcome` is given for the file that holds it."""
    keys = draft.file_keys(file) | _reading_keys(draft, file)
    if outcome and (unless := not_sales(file, outcome.column)):
        keys["unless"] = unless
        draft.guess("guessed_transfers", file, names=[name for names in unless.values() for name in names])
    spend = file.spend
    if outcome and has_other_spend:  # a plain "Cost" beside the sales is the cost of the goods
        spend = list(filter(is_marketing, spend))
    elif not outcome and may_be_a_shop(file):
        spend = []
    elif not spend and not outcome and not file.across:
        spend = _unnamed_spend(draft, file, keys)
    columns: dict[str, Any] = {outcome.name: outcome.formula or outcome.column.heading} if outcome else {}
    taken = [outcome.column.heading] if outcome else []
    names = file.across or (_channel_names(file) if len(spend) == 1 else None)
    if names:
        pivot = {"names": names.heading, "values": spend[0].heading} if spend else {}
        _add_pivot(draft, file, keys, pivot, names, spend)
        taken.append(names.heading)
    else:
        for column in spend:
            own = [column.heading] if len(spend) > 1 or outcome else [_label(file), column.heading]
            label = draft.free_name(*own, f"{file.name} {column.heading}")
            columns[label] = column.heading
            _add_channel(draft, label, label, file, column)
    controls = _add_controls(draft, file)
    if columns or controls:
        draft.settings["data"].append(keys | {"columns": columns | {control: control for control in controls}})
    unsure = saying(file.unsure_spend, "spend", "media") if outcome and not spend else _unsure_spend(file, spend)
    draft.unsure += [(file, column) for column in unsure]
    if taken := [*taken, *headings(spend), *controls]:
        draft.guess("guessed_source", file, columns=taken, dated_by=listing(headings(file.date)) or "its headings")
    _note_other_costs(draft, file, spend)


def may_be_a_shop(file: Roles) -> bool:
    """Return whether a file has sales and a plain cost, and nothing to show that it is about ads and not goods."""
    has_sales = any(column.says("revenue", "sales") for _, column in file.outcomes)
    is_about_ads = file.is_ad_export or file.campaign or file.pivot or says(file.name, "media", "spend")
    is_about_ads = is_about_ads or file.has_delivery or any(map(is_marketing, file.spend))
    return has_sales and bool(file.spend) and not is_about_ads


def _label(file: Roles) -> str:
    """Return a channel's name: the file's, unless that is a platform's long default and the platform is known."""
    if len(re.findall(r"[^\W_]+", file.name)) <= LONGEST_LABEL and not says(file.name, "default_file_name"):
        return file.name
    return file.export.platform if file.export and file.export.kind == "ads" else undated(file.name) or file.name


def _add_channel(draft: Draft, label: str, name: str, file: Roles, column: Profile | None) -> None:
    draft.settings["channels"][label] = {"spend": name}
    if column:
        draft.spend_of[label] = file, column
        if column.says("commission") and not column.says("spend") and not file.pivot:
            draft.settings["channels"][label]["commission"] = True
            draft.guess("guessed_commission", file, label=label)


def _channel_names(file: Roles) -> Profile | None:
    """Return the column that names each row's channel, also where the amounts stand under a heading such as Value."""
    return file.pivot if file.spend else file.varying("channel")


def _unnamed_spend(draft: Draft, file: Roles, keys: dict[str, Any]) -> list[Profile]:
    """Return the one column of amounts in a file that is evidently about spend, though no heading says so.

    If the file has a row for each metric, this also adds to `keys` a filter that keeps the rows of cost.
    """
    options = _plain_amounts(file)
    if len(options) != 1 or file.is_transactions or file.is_analytics or file.may_be_a_competitors:
        return []
    metric = file.varying("metric")
    if metric and (costs := [name for name in metric.names if says(name, "spend") and not says(name, "ratio")]):
        keys["where"] = {metric.heading: costs}
        draft.guess("guessed_metric", file, heading=metric.heading, names=costs)
    elif not metric and (says(file.name, "media", "spend") or file.campaign or file.varying("channel")):
        draft.doubt("doubtful_spend", file, headings=headings(options))
    else:
        return []
    return options


def _plain_amounts(file: Roles) -> list[Profile]:
    """Return the amounts that no heading explains. Of an invoice's net and gross, only the net is a cost."""
    plain = saying(file.amounts, "net") or saying(file.amounts, "value", "order_value")
    return [each for each in plain if not each.says("revenue", "sales", "claim")]


def _unsure_spend(file: Roles, spend: list[Profile]) -> list[Profile]:
    unsure = [*file.spend, *file.unsure_spend]
    if not spend and not (file.across or file.is_transactions or file.is_analytics):
        may_be_spend = says(file.name, "media", "spend") or len(file.other_amounts) == len(file.numbers)
        unsure = [*unsure, *_plain_amounts(file), *(file.other_amounts if may_be_spend else [])]
    return [column for column in dict.fromkeys(unsure) if column not in spend]


def _add_pivot(
    draft: Draft, file: Roles, keys: dict[str, Any], pivot: dict[str, Any], names: Profile, spend: list[Profile]
) -> None:
    into: dict[str, str] = {}
    listed = names_with_amounts(file, names)
    if others := [name for name in listed if is_not_spend(file, name)]:
        keys["unless"] = {names.heading: others}
        draft.guess("not_spend", file, headings=others)
    for name in (name for name in listed if name not in others):
        if code := doubt_about(file, name, listed):
            choices = [Choice.of("unclear_spend.channel", Change("add", ("channels",), name))]
            if code == "unclear_spend.whose_rows":
                choices.insert(0, Choice.of("unclear_spend.competitor", Change("add", ("controls",), name)))
            draft.ask(name, code, file, [*choices, Choice.of("unclear_spend.leave")], name=name)
            continue
        label = draft.free_name(_platform_name(name) if file.is_fivetran else name, f"{file.name} {name}")
        _add_channel(draft, label, label, file, spend[0] if spend else None)
        into |= {label: name} if label != name else {}
    pivot |= {"into": into} if into else {}
    draft.settings["data"].append(keys | ({"pivot": pivot} if pivot else {}))


def _platform_name(code: str) -> str:
    """Return the name that readers know for one of Fivetran's codes, such as Google Ads for google_ads."""
    return code.replace("_", " ").title().replace("Linkedin", "LinkedIn").replace("Tiktok", "TikTok")


def _reading_keys(draft: Draft, file: Roles) -> dict[str, Any]:
    dates = headings(file.date)
    keys: dict[str, Any] = {"date": dates[0] if len(dates) == 1 else dates, "locale": file.table.locale}
    if file.table.locale and not file.table.spellings:
        draft.guess("guessed_locale", file, locale=file.table.locale)
    if file.last_day and file is not draft.outcome_file:
        keys["until"] = file.last_day.heading
        draft.guess("settled_end_ignored", file, heading=file.last_day.heading)
    if file.across:
        keys["across"] = file.across.heading
    if file.is_negative and file is not draft.outcome_file:
        keys["scale"] = -1
        draft.guess("guessed_scale", file)
        if any(column.positive for column in file.spend):
            draft.doubt("payments_among_costs", file)
    if not file.export and (unit := _unit_in_title(file)):
        keys["scale"] = keys.get("scale", 1) * int(unit[1])
        draft.guess("guessed_scale.title", file, unit=unit[0])
    return {key: value for key, value in keys.items() if value}


def _unit_in_title(file: Roles) -> tuple[str, float] | None:
    """Return the unit that a line above the header states, as "All figures in $000" does."""
    cells = [cell for row in file.table.sheet.head[: file.table.header] for cell in row]
    units = (unit_in_heading(cell) for cell in cells if not re.search(r"\d\s000", cell))
    return next((unit for unit in units if unit and unit[1] > 1), None)


def _add_controls(draft: Draft, file: Roles) -> list[str]:
    usable, mediators = controls_in(file)
    if mediators:
        draft.guess("not_a_control", file, headings=headings(mediators))
    new = [heading for heading in headings(usable) if draft.free_name(heading) == heading]
    new = [heading for heading in new if heading not in draft.settings.get("controls", ())]
    draft.apply(*(Change("add", ("controls",), heading) for heading in new))
    return new


def _note_other_costs(draft: Draft, file: Roles, spend: list[Profile]) -> None:
    """Say which columns are called a cost and are still left out, and whether several clients share the file."""
    costs = saying(file.numbers, "spend", "commission", "fee") if not file.is_transactions or spend else []
    if skipped := [each for each in costs if each not in (*spend, *file.unsure_spend)]:
        note = (
            draft.doubt
            if any(each in file.spend or each.says("fee", "cost_version") for each in skipped)
            else draft.guess
        )
        note("not_spend", file, headings=headings(skipped))
    if budgets := saying(spend, "budget"):
        draft.doubt("budget_as_spend", file, headings=headings(budgets))
    for total in saying(skipped, "total") if len(spend) > 1 else ():
        if total.total > (1 + ROUNDING) * sum(each.total for each in spend):
            draft.doubt("spend_below_total", file, heading=total.heading)
    key = draft.key_of(file)
    clients = file.varying("client")
    platforms = len(file.pivot.names) if file.is_fivetran and file.pivot else 1  # each has an account of its own
    if spend and key is not None and clients and len(clients.names) > platforms:
        choices = [
            Choice.of("several_clients.keep", Change("set", (*key, "where", clients.heading), name), name=name)
            for name in clients.names[:8]
        ]
        if file.spend:
            draft.doubt("several_clients", file, heading=clients.heading, choices=choices)
        else:  # a ledger's accounts are not clients, and rent is among them
            marketing = [name for name in clients.names if says(name, "media")]
            only = Choice.of(
                "ledger_accounts.only", Change("set", (*key, "where", clients.heading), marketing), names=marketing
            )
            choices = [*([only] if marketing else choices), Choice.of("ledger_accounts.all")]
            draft.ask(
                clients.heading, "ledger_accounts", file, choices, heading=clients.heading, names=clients.names[:8]
            )

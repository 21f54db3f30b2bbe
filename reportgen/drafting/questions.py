"""Ask what `init` could not settle. These questions come last, once the sources are final."""

from dataclasses import replace
from typing import Any

from babel import Locale

from reportgen.config.database import DatabaseTable
from reportgen.config.headings import says
from reportgen.config.questions import answered
from reportgen.config.values import means_money
from reportgen.drafting.controls import controls_in
from reportgen.drafting.draft import Draft
from reportgen.drafting.outcome import ChosenOutcome, channels_sales, is_a_channels, not_sales, outcome_in, rivals
from reportgen.drafting.profiles import Profile, data_rows, headings
from reportgen.drafting.roles import OUTCOMES, Roles
from reportgen.drafting.sources import may_be_a_shop
from reportgen.drafting.spend_columns import broader_cost
from reportgen.problems import Change, Choice, Problem


def ask_what_is_left(draft: Draft, unread: list[Problem]) -> None:
    for file, column in draft.unsure:
        _ask_about_spend(draft, file, column)
    told = {doubt.place.file for doubt in draft.doubts}
    for file in draft.files:
        key = draft.key_of(file)
        if key is not None and file.table.spellings:
            choices = [
                Choice.of(
                    "unclear_locale.choice",
                    Change("set", (*key, "locale"), locale),
                    language=_language(locale),
                    text=text,
                )
                for locale, text in file.table.spellings
            ]
            western = Choice.of("unclear_locale.western", Change("remove", (*key, "locale")))
            draft.ask(file.table.path.name, "unclear_locale", file, [*choices, western])
        elif (sales := further_sales(draft, file)) and (file, sales.column) not in draft.unsure:
            other = draft.outcome_file.place.file if draft.outcome_file else "another file"
            choices = [adding_sales(draft, sales), Choice.of("further_sales.leave")]
            if draft.outcome_file:
                choices.append(Choice.of("further_sales.instead", *_reading_only(draft, sales), other=other))
            total = _total(file, sales.column)
            draft.ask(file.table.path.name, "further_sales", file, choices, other=other, amount=total)
        elif key is None and file.place.file not in told and all(each is not file for each, _ in draft.unsure):
            has_sales = any(rank < OUTCOMES.index("count") for rank, _ in file.outcomes) and not file.is_analytics
            # A file that is added to a config later has no outcome beside it, and is always doubted.
            is_expected = draft.outcome_file and (file.is_analytics or controls_in(file)[1])
            note = draft.guess if is_expected else draft.doubt
            note("unused_file.sales" if has_sales else "unused_file", file)
    for problem in unread:
        draft.ask(problem.place.file or "file", "unread_file", None, [Choice.of("unread_file.leave")], reason=problem)


def ask_about_outcome(draft: Draft, outcome: ChosenOutcome) -> None:
    """Ask which column is the outcome, if several could be. Parts of the sales may also be added up."""
    key = draft.key_of(outcome.file)
    if key is None or not (others := rivals(outcome)):
        return
    columns = headings([each.column for each in (outcome, *others)])
    own = (outcome.formula or {}).get("add", columns[:1])

    def reading(other: ChosenOutcome) -> list[Change]:
        name = draft.free_name(other.name, f"all {other.name}") if other.formula else other.name
        changes = [Change("remove", ("measures",), name)] if name in draft.settings.get("measures", ()) else []
        if (other.file, other.column) in draft.unsure:
            changes.append(answered(other.column.heading))
        if key or other.formula:
            changes.append(Change("set", (*key, "columns", name), other.formula or other.column.heading))
            changes.append(Change("remove", (*key, "columns", outcome.name)))
        return [*changes, Change("set", ("outcome",), other.setting | {"column": name})]

    def adding(parts: list[str]) -> list[Change]:
        return reading(replace(outcome, formula=(outcome.formula or {}) | {"add": parts}))

    choices = [Choice.of("unclear_outcome.only", headings=own)]
    choices += [Choice.of("unclear_outcome.only", *reading(each), headings=[each.column.heading]) for each in others]
    are_parts = all(each.column.says("revenue", "sales") or is_a_channels(each.column) for each in (outcome, *others))
    if are_parts:
        parts = [*own, *columns[1:]]
        sums = [Choice.of("sales_in_parts.add", *adding(parts))]
        if claims := [heading for heading in dict.fromkeys(channels_sales(outcome)) if heading not in parts]:
            sums.append(Choice.of("sales_in_parts.add_channels", *adding([*parts, *claims]), headings=claims))
        choices = [*sums, *choices]
    code = "sales_in_parts" if are_parts else "unclear_outcome"
    draft.ask(outcome.column.heading, code, outcome.file, choices, headings=[*own, *columns[1:]])


def further_sales(draft: Draft, file: Roles) -> ChosenOutcome | None:
    """Return the sales in a file that is not the outcome's, unless they are only what a channel or a tool claims."""
    offers = [(rank, column) for rank, column in file.outcomes if rank < OUTCOMES.index("count")]
    has_ad_spend = file.spend and not may_be_a_shop(file)
    is_claimed = file.is_ad_export or file.is_analytics or has_ad_spend or file.campaign or says(file.name, "media")
    is_read_as_spend = any(holder is file for holder, _ in draft.spend_of.values())
    unit = draft.settings["outcome"].get("unit")
    if (
        not offers
        or is_read_as_spend
        or file is draft.outcome_file
        or not draft.has_sources
        or (unit and not means_money(unit))
    ):
        return None
    if is_claimed and not file.is_transactions:
        return None
    rank, column = min(offers, key=lambda offer: (offer[0], offer[1].says("gross")))
    return outcome_in(file, column, rank)


def adding_sales(draft: Draft, sales: ChosenOutcome) -> Choice:
    source = _source_of(draft, sales) | {"further_sales": True}
    measures = (Change("remove", ("measures",), name) for name in _measures_beside_sales(draft))
    return Choice.of("further_sales.add", Change("add", ("data",), source), *measures)


def _reading_only(draft: Draft, sales: ChosenOutcome) -> list[Change]:
    """Return the changes after which these sales take the place of those that the draft reads."""
    outcome, measures = draft.settings["outcome"]["column"], _measures_beside_sales(draft)
    changes = [Change("remove", ("measures",), name) for name in measures]
    if draft.settings.get("regions") not in headings(sales.file.columns):
        changes.append(Change("remove", ("regions",)))
    at, old = next((at, each) for at, each in enumerate(draft.settings["data"]) if _gives_the_sales(draft, each))
    if set(old["columns"]) <= {outcome, *measures}:  # it keeps its position, which other questions may name
        return [*changes, Change("set", ("data", at), _source_of(draft, sales))]
    changes += [Change("remove", ("data", at, "columns", name)) for name in (outcome, *measures)]
    return [*changes, Change("add", ("data",), _source_of(draft, sales))]


def _gives_the_sales(draft: Draft, source: dict[str, Any]) -> bool:
    return draft.settings["outcome"]["column"] in source.get("columns", ())


def _source_of(draft: Draft, sales: ChosenOutcome) -> dict[str, Any]:
    file = sales.file
    source = draft.file_keys(file) | {
        "date": headings(file.date),
        "locale": file.table.locale,
        "unless": not_sales(file, sales.column),
        "columns": {draft.settings["outcome"]["column"]: sales.formula or sales.column.heading},
    }
    return {key: each for key, each in source.items() if each}


def _measures_beside_sales(draft: Draft) -> list[str]:
    """Return the measures in the sales' own file. Beside other sales, they would give a wrong cost for each."""
    beside = [name for each in draft.settings["data"] if _gives_the_sales(draft, each) for name in each["columns"]]
    return [name for name in draft.settings.get("measures", ()) if name in beside]


def _total(file: Roles, column: Profile) -> float:
    if isinstance(file.table.path, DatabaseTable):  # its rows here are only a sample
        from reportgen.drafting.database_tables import total_under

        return total_under(file.table.path, column.heading)
    date = file.date[0] if len(file.date) == 1 else None
    return sum(float(rows[column.heading].sum()) for rows in data_rows(file.tables, [column], date))


def _language(locale: str) -> str | None:
    return Locale.parse(locale).english_name


def _ask_about_spend(draft: Draft, file: Roles, column: Profile) -> None:
    name = draft.free_name(column.heading, f"{file.name} {column.heading}")
    read = _changes_to_read(draft, file, name, column)
    choices = [Choice.of("unclear_spend.channel", *read, Change("add", ("channels",), name))]
    siblings = [
        label for label, (holder, _) in draft.spend_of.items() if holder is file and label in draft.settings["channels"]
    ]
    if len(siblings) == 1:
        part = Change("add", ("channels", siblings[0], "spend"), name)
        choices.append(Choice.of("unclear_spend.part", *read, part, label=siblings[0]))
    if not column.signs and not column.says("spend", "commission", "fee"):
        choices.append(Choice.of("unclear_spend.organic", *read, Change("add", ("organic",), name)))
        choices.append(Choice.of("unclear_spend.control", *read, Change("add", ("controls",), name)))
    if (sales := further_sales(draft, file)) and sales.column is column:
        choices.append(adding_sales(draft, sales))
    choices.append(Choice.of("unclear_spend.leave"))
    facts = {"heading": column.heading, "total": _total(file, column)}
    if column.says("maybe_competitor") or file.may_be_a_competitors:
        control = Choice.of("unclear_spend.competitor", *read, Change("add", ("controls",), name))
        draft.ask(column.heading, "unclear_spend.whose", file, [control, choices[0], choices[-1]], **facts)
    elif broader := broader_cost(column, file.spend):
        choices = [choices[-1], *choices[:-1]]
        draft.ask(column.heading, "unclear_spend.beside", file, choices, other=broader.heading, **facts)
    else:
        draft.ask(column.heading, "unclear_spend", file, choices, **facts)


def _changes_to_read(draft: Draft, file: Roles, name: str, column: Profile) -> list[Change]:
    """Return the changes after which the joined table has this column under this name."""
    key = draft.key_of(file)
    if not draft.has_sources:
        return []
    if key and "columns" in draft.settings["data"][key[1]]:
        return [Change("set", (*key, "columns", name), column.heading)]
    source = draft.file_keys(file) | {"date": headings(file.date), "columns": {name: column.heading}}
    source |= {"scale": -1} if column.total < 0 else {}
    return [Change("add", ("data",), source | ({"locale": file.table.locale} if file.table.locale else {}))]

"""Find the currencies that the files state, and choose the one to report in."""

from reportgen.config.currencies import meanings, sign_in_heading
from reportgen.config.exports import currency_column, with_currencies_named
from reportgen.config.headings import without
from reportgen.drafting.draft import Draft
from reportgen.drafting.profiles import Profile, saying
from reportgen.drafting.roles import Roles
from reportgen.problems import Change


def currencies_of(file: Roles, column: Profile) -> set[str]:
    """Return the currency codes that the file states for an amount, leaving out ambiguous signs such as $."""
    table = file.table
    at = currency_column(column.heading, with_currencies_named(table.headings, table.sheet.head[table.header + 1 :]))
    is_stated = len(meanings(sign_in_heading(column.heading) or "")) == 1
    holders = [each for each in file.texts if at is not None and each.heading == table.headings[at] and not is_stated]
    cells = {cell.upper() for each in holders for cell in each.values if cell.isalpha() and len(cell) == 3}
    signs = {sign_in_heading(column.heading) or "", *column.signs, *cells} - {""}
    return {"GBP" if sign == "£" else min(meanings(sign)) for sign in signs if len(meanings(sign)) == 1 or sign == "£"}


def converted_twin(file: Roles, column: Profile, by_heading: bool = False) -> Profile | None:
    """Return the column that holds the same amounts in the account's own currency, or `by_heading` in any other."""
    twins = saying(file.numbers, "converted")
    if by_heading or len(currencies_of(file, column)) > 1:
        twins += [each for each in file.numbers if sign_in_heading(each.heading)]

    def subject(profile: Profile) -> str:
        return without(profile.heading, "converted", "currency_version")

    return next((each for each in twins if each is not column and subject(each) == subject(column)), None)


def choose_currency(draft: Draft, holder: Roles, outcome: Profile) -> None:
    """Set `currency` to that of the outcome, or else to that of the spend."""
    own = currencies_of(holder, outcome)
    codes = sorted(own) + sorted(
        {code for file, each in draft.spend_of.values() for code in currencies_of(file, each)} - own
    )
    if codes:
        draft.settings["currency"] = codes[0]
        draft.guess("guessed_currency", currency=codes[0])
        prefer_converted_spend(draft)


def prefer_converted_spend(draft: Draft) -> None:
    """Read a platform's own conversion of its costs if that is in the brief's currency, and so needs no rate."""
    wanted = {draft.settings.get("currency")}
    for label, (file, column) in draft.spend_of.items():
        twin, key = converted_twin(file, column, by_heading=True), draft.key_of(file)
        if twin and key and not file.pivot and currencies_of(file, column) != wanted == currencies_of(file, twin):
            draft.apply(Change("set", (*key, "columns", label), twin.heading))

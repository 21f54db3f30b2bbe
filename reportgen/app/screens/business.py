"""The Business screen: what only the team knows, such as the margin, the budget and the events."""

import calendar
from functools import cache
from pathlib import Path
from typing import Any

from babel import Locale
from babel.numbers import get_territory_currencies
from holidays.registry import COUNTRIES

from reportgen import Change, ConfigError, ConfigFile, Place, Problem
from reportgen.app.forms import Form, FormField, Typed, nested
from reportgen.app.visit import Screen, Visit

LOCALES = (
    "en_US en_GB en_AU en_CA en_IE en_IN en_NZ en_SG en_ZA da_DK de_AT de_CH de_DE es_ES es_MX fi_FI fr_BE fr_CA fr_FR "
    "it_IT ja_JP ko_KR nb_NO nl_BE nl_NL pl_PL pt_BR pt_PT sv_SE tr_TR zh_CN"
)


@cache
def _lists() -> dict[str, dict[str, str]]:
    """Return the countries, currencies and locales on offer, each sorted by its English name."""
    english = Locale("en")
    countries = [code for _, code, *_ in COUNTRIES.values() if code in english.territories]
    currencies = {currency for code in countries for currency in get_territory_currencies(code)}
    lists = {
        "country": {code: english.territories[code] for code in countries},
        "currency": {code: f"{english.currencies.get(code, code)} ({code})" for code in currencies},
        "locale": {name: str(Locale.parse(name).english_name) for name in LOCALES.split()},
    }
    return {key: dict(sorted(names.items(), key=lambda pair: pair[1])) for key, names in lists.items()}


def margin_field(counted: str | None) -> FormField:
    why = "The brief needs it to say whether a channel paid."
    if counted:
        about = f"This is the profit that you expect from each of your {counted}, before marketing. {why}"
        return FormField(("margin",), "Profit margin", about, example="120")
    about = f"This is the share of sales that you keep, before marketing. {why}"
    return FormField(("margin",), "Profit margin", about, example="40%")


def _money(counted: str | None) -> Form:
    months = {str(number): calendar.month_name[number] for number in range(2, 13)}
    fields = [
        margin_field(counted),
        FormField(
            ("outcome", "unit"),
            "What the results count",
            "Type money for sales. Otherwise type a plural, such as leads or sign-ups.",
            example="money",
        ),
        FormField(
            ("currency",),
            "Currency",
            "Choose the currency of your books.",
            "select",
            {"": "No currency symbol", **currencies()},
        ),
        FormField(
            ("country",),
            "Country",
            "The model allows for this country's holidays.",
            "select",
            {"": "Work it out from the currency", **_lists()["country"]},
        ),
        FormField(("fiscal_year_start",), "The financial year starts in", "", "select", {"": "January", **months}),
        FormField(
            ("locale",),
            "Style of numbers and dates",
            "This also settles dates in your files that could be read two ways, such as 03/04/2026.",
            "select",
            {"": "Not set", **_lists()["locale"]},
        ),
    ]
    return Form("money", "Money and calendar", fields, "Saved the money and calendar settings")


def currencies() -> dict[str, str]:
    return _lists()["currency"]


def _rates(own: str | None) -> Form:
    def new_entry(config: ConfigFile, typed: Typed) -> list[Change]:
        return [Change("set", ("rates", typed["other",]), typed["rates",])]

    options = {"": "Choose one"} | {code: name for code, name in currencies().items() if code != own}
    fields = [
        FormField(("other",), "The other currency", "", "select", options, is_required=True),
        FormField(("rates",), f"What 1 of it is worth in {own or 'your currency'}", example="0.85", is_required=True),
    ]
    intro = "If a platform bills you in another currency, give the rate that finance uses for it."
    return Form("rates", "Exchange rates", fields, "Saved the exchange rate", intro, "Add this rate", new_entry)


def _budget(channels: list[str], results: str) -> Form:
    def new_entry(config: ConfigFile, typed: Typed) -> list[Change]:
        period, total = typed.pop(("period",)), typed.pop(("total",), None)
        entry = nested(typed)
        if total and "spend" in entry:
            raise ConfigError(Problem("total_and_channels", Place(key=("total",))))
        if total:
            entry["spend"] = total
        if not entry:
            raise ConfigError(Problem("field_is_empty", Place(key=("total",))))
        return [Change("set", ("approved_budget", period), entry)]

    fields = [
        FormField(("period",), "Period", "Type a quarter, a month or a year.", example="2026-Q4", is_required=True),
        FormField(("outcome",), f"Target for {results}"),
        FormField(("total",), "Total spend"),
        *(FormField(("spend", label), label, group="Or the spend of each channel") for label in channels),
    ]
    intro = (
        "The brief compares the quarter with what finance approved, and plans the coming quarter's budget if there is "
        "one. If the budget is in a spreadsheet, add that on the Data screen instead."
    )
    return Form("budget", "Approved budget", fields, "Saved the budget", intro, "Add this budget", new_entry)


def _events() -> Form:
    fields = [
        FormField(("name",), "Name", "Events with one name share an effect.", example="Summer sale", is_required=True),
        FormField(("from",), "First day", kind="date", is_required=True),
        FormField(
            ("to",),
            "Last day",
            "Leave it empty for a lasting change, such as a new shop.",
            "date",
            codes=("ends_swapped",),
        ),
    ]
    intro = (
        "List the sales, launches and outages that moved your results, or will. Otherwise marketing may get the "
        "credit or the blame. Public holidays are already allowed for."
    )

    def new_entry(config: ConfigFile, typed: Typed) -> list[Change]:
        return [Change("add", ("events",), nested(typed))]

    return Form("events", "Events", fields, "Added the event", intro, "Add this event", new_entry)


def _ledger(channels: list[str], results: str) -> Form:
    fields = [
        FormField(("ledger", "outcome"), f"Total {results} in your records"),
        *(FormField(("ledger", "spend", label), label, group="Spend in the books") for label in channels),
    ]
    intro = "Type finance's totals for the reported period, and the brief shows whether your files agree with them."
    return Form("ledger", "Finance's totals", fields, "Saved finance's totals", intro)


BRAND = Form(
    "brand",
    "Title, brand and sign-off",
    [
        FormField(("title",), "Title of the brief", example="Marketing budget brief"),
        FormField(("brand", "name"), "Company name"),
        FormField(("brand", "colour"), "Colour of the headings", "Type its hex code.", example="#14395b"),
        FormField(("brand", "paper"), "Paper", "", "select", {"": "A4", "Letter": "US Letter"}),
        FormField(("sign_off", "prepared_by"), "Prepared by", group="Sign-off"),
        FormField(("sign_off", "approved_by"), "Approved by", group="Sign-off"),
        FormField(("sign_off", "date"), "Date", kind="date", group="Sign-off"),
    ],
    "Saved the title, brand and sign-off",
)


def forms(visit: Visit) -> list[Form]:
    channels, results = visit.channels, visit.results
    money, rates = _money(visit.config.counted), _rates(visit.config.value("currency"))
    return [money, rates, _budget(channels, results), _events(), _ledger(channels, results), BRAND]


def context(visit: Visit) -> dict[str, Any]:
    has_budget_file = visit.config.value("approved_budget", "file")
    return {"read": visit.workspace.files_read(visit.config) if has_budget_file else None}


def use_logo(visit: Visit) -> str:
    label = f"Set the logo to {Path(visit.said('file')).name}"
    visit.workspace.project.change(label, lambda config: [Change("set", ("brand", "logo"), visit.said("file"))])
    return label


SCREEN = Screen("business", "Business", context, forms, {"use_logo": use_logo})

"""What a brief takes from Babel's data for its locale. That data changes between releases, so the PDF carries it."""

from typing import Annotated, Any, cast

from babel import Locale
from babel.dates import parse_pattern as date_pattern
from babel.numbers import get_currency_symbol, get_decimal_symbol, get_group_symbol
from babel.numbers import parse_pattern as number_pattern
from pydantic import BaseModel, Field, StringConstraints

from reportgen.schema.figures import About, Figures
from reportgen.wording import LANGUAGE

UNSTATED = "en_US"
# These bounds leave an edited attachment no room to change an amount.
Mark = Annotated[str, StringConstraints(pattern=r"^\D$")]
Symbol = Annotated[str, StringConstraints(pattern=r"^\D{0,12}$")]
Month = Annotated[str, StringConstraints(min_length=1, max_length=30)]
Country = Annotated[str, StringConstraints(pattern=r"^\D{0,50}$")]
DayPattern = Annotated[str, StringConstraints(pattern=r"^\D{1,40}$")]
NumberPattern = Annotated[str, StringConstraints(pattern=r"^[0\W]+$", max_length=40)]


class LocaleForms(BaseModel):
    group_mark: Mark
    decimal_mark: Mark
    currency_symbol: Symbol
    number: NumberPattern
    money: NumberPattern
    day: DayPattern
    months: Annotated[list[Month], Field(min_length=12, max_length=12)]
    country: Country


def forms_of(figures: Figures) -> LocaleForms:
    about = figures.about
    locale = Locale.parse(about.locale or UNSTATED)
    months = locale.months["format"]["abbreviated"]
    return LocaleForms.model_construct(
        group_mark=get_group_symbol(locale),
        decimal_mark=get_decimal_symbol(locale),
        currency_symbol=get_currency_symbol(about.currency, locale) if about.currency else "",
        number=locale.decimal_formats[None].pattern,
        money=locale.currency_formats["standard"].pattern,
        day=locale.date_formats["medium"].pattern,
        months=[months[number] for number in range(1, 13)],
        country=Locale(LANGUAGE).territories.get(figures.model.country or "", ""),
    )


class CarriedLocale(Locale):
    """A locale that prints with the carried forms."""

    def __init__(self, about: About, forms: LocaleForms) -> None:
        named = Locale.parse(about.locale or UNSTATED)
        super().__init__(named.language, named.territory, named.script, named.variant, named.modifier)
        self._named = named
        self._forms = forms
        self._currency = about.currency

    @property
    def number_symbols(self) -> Any:
        marks = {"group": self._forms.group_mark, "decimal": self._forms.decimal_mark}
        return {"latn": {**self._named.number_symbols["latn"], **marks}}

    @property
    def currency_symbols(self) -> Any:
        return {self._currency: self._forms.currency_symbol}

    @property
    def decimal_formats(self) -> Any:
        return {None: number_pattern(self._forms.number)}

    @property
    def currency_formats(self) -> Any:
        return {"standard": number_pattern(self._forms.money)}

    @property
    def date_formats(self) -> Any:
        return {"medium": date_pattern(self._forms.day)}

    @property
    def months(self) -> Any:
        abbreviated = dict(enumerate(self._forms.months, start=1))
        return {**self._named.months, "format": {**self._named.months["format"], "abbreviated": abbreviated}}


def as_name(locale: Locale) -> str:
    """Babel takes a Locale wherever it takes the name of one."""
    return cast(str, locale)

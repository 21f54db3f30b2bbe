"""Single config values, read as people type them. YAML scalars arrive here as text."""

import re
from datetime import date
from typing import Annotated, Any, NoReturn

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema
from pydantic_core import PydanticCustomError

from reportgen.config.names import printable
from reportgen.errors import quote, suggest

LARGEST_AMOUNT = 1e18


def refuse(fix: str) -> NoReturn:
    raise PydanticCustomError("refused", "{fix}", {"fix": fix})


def _text(value: Any) -> Any:
    if isinstance(value, int | float | date) and not isinstance(value, bool):
        return str(value)
    return printable(value) if isinstance(value, str) else value


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        refuse("Write a number.")
    if not isinstance(value, str):
        return value
    text = re.sub(r"[\s_'$€£¥₹]", "", value)
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        return text.replace(",", "")
    if re.fullmatch(r"[1-9]\d{0,2}((\.\d{3}){2,}|(\.\d{3})+,\d+)|\d+,\d{1,2}|0,\d+", text):
        return text.replace(".", "").replace(",", ".")
    return text


def _amount(value: Any) -> Any:
    if isinstance(value, str):
        if re.fullmatch(r"\D?[1-9]\d{0,2}\.\d{3}\s*\D?", value):
            refuse(f"That could be thousands or decimals: write {value.replace('.', '')}, or {value}0 for decimals.")
        if re.fullmatch(r"0\d\d", value):
            refuse("Inside [ ] a comma starts a new value: write amounts without thousands commas.")
    return _number(value)


def is_percentage(value: Any) -> bool:
    return isinstance(value, str) and value.rstrip().endswith("%")


def _ratio(value: Any) -> Any:
    if not is_percentage(value):
        return _number(value)
    try:
        return float(_number(value.rstrip(" %"))) / 100
    except ValueError:
        refuse("Write a percentage such as 40%.")


def _change(value: Any) -> Any:
    if not is_percentage(value) and re.fullmatch(r"\d+(\.\d*)?", str(value)) and float(value) > 1:
        refuse(f"{value}% was probably meant: add the % sign.")
    return _ratio(value)


def _day(value: Any) -> Any:
    if not re.match(r"(19|2[01])\d\d-", str(value)):
        refuse("Write a date as YYYY-MM-DD, such as 2026-03-17.")
    return value


def _currency(code: str) -> str:
    from babel.numbers import is_currency

    if not is_currency(code.upper()):
        refuse("Use a three-letter currency code, such as USD, EUR or GBP.")
    return code.upper()


def _locale(name: str) -> str:
    from babel import Locale, UnknownLocaleError

    try:
        return str(Locale.parse(name.replace("-", "_")))
    except (UnknownLocaleError, ValueError):
        refuse("Use a language and country, such as en_US, en_GB or de_DE.")


def _country(name: str) -> str:
    """A two-letter code, from a code or an English name."""
    from babel import Locale
    from holidays.registry import COUNTRIES

    names = Locale("en").territories
    codes = {alias.casefold(): code for _, code, *aliases in COUNTRIES.values() for alias in (code, *aliases)}
    codes |= {names[code].casefold(): code for code in set(codes.values()) if code in names}
    if name.strip().casefold() not in codes:
        refuse("Use a country's two-letter code, such as US, GB or DE.")
    return codes[name.strip().casefold()]


def _colour(value: str) -> str:
    if not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", value):
        refuse('Use a hex colour in quotes, such as "#0b5394".')
    return value


def one_of(*options: str) -> BeforeValidator:
    """Accept the options in any letter case."""

    def match(value: Any) -> str:
        for option in options:
            if str(value).strip().casefold() == option.casefold():
                return option
        refuse(suggest(str(value), options, "choices"))

    return BeforeValidator(match)


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float | dict) else value


def as_labelled(value: Any) -> Any:
    """A list of names means that each is its own label."""
    if isinstance(value, dict):
        return value
    value = as_list(value)
    if not isinstance(value, list | tuple) or not all(isinstance(name, str | int | float) for name in value):
        refuse("Write a list of column names, such as [TV, Radio], or one 'label: column' to a line.")
    if repeated := [name for place, name in enumerate(value) if name in value[:place]]:
        refuse(f"{quote(repeated[0])} is listed twice: remove one.")
    return {name: name for name in value}


_NUMBER_OR_TEXT = WithJsonSchema({"type": ["number", "string"]})
Name = Annotated[str, Field(min_length=1, max_length=200), BeforeValidator(_text), _NUMBER_OR_TEXT]
FilePath = Annotated[str, Field(min_length=1), BeforeValidator(lambda v: str(v) if hasattr(v, "__fspath__") else v)]
Amount = Annotated[float, Field(ge=0, le=LARGEST_AMOUNT), BeforeValidator(_amount), _NUMBER_OR_TEXT]
Scale = Annotated[float, Field(ge=1e-12, le=1e12), BeforeValidator(_amount), _NUMBER_OR_TEXT]
Margin = Annotated[float, Field(gt=0, le=LARGEST_AMOUNT), BeforeValidator(_ratio), _NUMBER_OR_TEXT]
Change = Annotated[float, Field(ge=0, le=100), BeforeValidator(_change), _NUMBER_OR_TEXT]
Day = Annotated[date, BeforeValidator(_day)]
Currency = Annotated[str, AfterValidator(_currency)]
LocaleName = Annotated[str, AfterValidator(_locale)]
Country = Annotated[str, AfterValidator(_country)]
Colour = Annotated[str, AfterValidator(_colour)]

"""Single config values, read as people type them. YAML scalars arrive here as text."""

import re
from datetime import date
from typing import Annotated, Any, NoReturn

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, WithJsonSchema
from pydantic_core import PydanticCustomError

from reportgen.config.currencies import CODES, SIGNS
from reportgen.config.headings import says
from reportgen.config.names import printable
from reportgen.config.number_forms import LARGEST, readings
from reportgen.errors import quote, suggest

LARGEST_SCALE = 1e12
BACKSLASH_FIX = "Inside double quotes \\ is special. Put a Windows path in single quotes, or write it with / instead."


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
    return next(iter(readings(value.replace("_", "")).values()), value)


def _is_ambiguous(value: Any, mark: str) -> bool:
    """Whether this mark in it could be either a thousands separator or the decimal point."""
    return isinstance(value, str) and mark in value and len(set(readings(value).values())) > 1


def _amount(value: Any) -> Any:
    if _is_ambiguous(value, "."):
        refuse(f"That could be thousands or decimals: write {value.replace('.', '')}, or {value}0 for decimals.")
    if isinstance(value, str) and re.fullmatch(r"0\d\d", value):
        refuse("Inside [ ] a comma starts a new value: write amounts without thousands commas.")
    return _number(value)


def _rate(value: Any) -> Any:
    if _is_ambiguous(value, ","):
        refuse(f"That could be thousands or decimals: write {value.replace(',', '')} or {value.replace(',', '.')}.")
    return _number(value)


def _factor(value: float) -> float:
    if not 1 / LARGEST_SCALE <= abs(value) <= LARGEST_SCALE:
        refuse("Write what the amounts are multiplied by, such as 1000 or -1.")
    return value


def _pair(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 2:
        refuse("Write two numbers as [low, high], without thousands commas.")
    return value


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] >= ends[1]:
        refuse("Write the lower end first, and then a higher one.")
    return ends


def _month(value: Any) -> str:
    month = re.fullmatch(r"(\d{4})-(0?[1-9]|1[0-2])(-01)?", str(value))
    if not month:
        refuse("Write a month as YYYY-MM, such as 2026-07.")
    return f"{month[1]}-{int(month[2]):02}"


def _path(value: Any) -> Any:
    if isinstance(value, str) and printable(value) != value.strip():
        refuse(BACKSLASH_FIX)
    return str(value) if hasattr(value, "__fspath__") else value


def means_money(unit: str) -> bool:
    return unit in SIGNS or unit.upper() in CODES.split() or says(unit, "money")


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


def form_of_value(value: Any) -> str:
    """The tag by which a key that may be plain or nested is validated."""
    return "<nested>" if isinstance(value, dict | list | tuple | BaseModel) else "<plain>"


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
FilePath = Annotated[str, Field(min_length=1), BeforeValidator(_path)]
Amount = Annotated[float, Field(ge=0, le=LARGEST), BeforeValidator(_amount), _NUMBER_OR_TEXT]
SignedAmount = Annotated[float, Field(ge=-LARGEST, le=LARGEST), BeforeValidator(_amount), _NUMBER_OR_TEXT]
Span = Annotated[tuple[SignedAmount, SignedAmount], BeforeValidator(_pair), AfterValidator(_rising)]
Return = Annotated[float, Field(ge=0, le=LARGEST), BeforeValidator(_rate), _NUMBER_OR_TEXT]
ReturnSpan = Annotated[tuple[Return, Return], BeforeValidator(_pair), AfterValidator(_rising)]
Scale = Annotated[float, Field(ge=1 / LARGEST_SCALE, le=LARGEST_SCALE), BeforeValidator(_amount), _NUMBER_OR_TEXT]
Ratio = Annotated[float, Field(ge=-LARGEST, le=LARGEST), BeforeValidator(_ratio), _NUMBER_OR_TEXT]
Margin = Annotated[float, Field(gt=0, le=LARGEST), BeforeValidator(_ratio), _NUMBER_OR_TEXT]
Change = Annotated[float, Field(ge=0, le=100), BeforeValidator(_change), _NUMBER_OR_TEXT]
Factor = Annotated[float, AfterValidator(_factor), BeforeValidator(_amount), _NUMBER_OR_TEXT]
Fee = Annotated[float, Field(gt=-1, le=1), BeforeValidator(_change), _NUMBER_OR_TEXT]
Rate = Annotated[float, Field(gt=0, le=LARGEST_SCALE), BeforeValidator(_rate), _NUMBER_OR_TEXT]
Month = Annotated[str, BeforeValidator(_month)]
Day = Annotated[date, BeforeValidator(_day)]
Currency = Annotated[str, AfterValidator(_currency)]
LocaleName = Annotated[str, AfterValidator(_locale)]
Country = Annotated[str, AfterValidator(_country)]
Colour = Annotated[str, AfterValidator(_colour)]
Names = Annotated[list[Name], BeforeValidator(as_list, json_schema_input_type=list[Name] | Name)]

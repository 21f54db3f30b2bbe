"""Read single config values as people type them. YAML scalars arrive here as text."""

import re
from collections.abc import Iterable
from datetime import date
from typing import Annotated, Any, NoReturn

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, WithJsonSchema
from pydantic_core import PydanticCustomError

from reportgen.config.currencies import CODES, SIGNS
from reportgen.config.headings import says
from reportgen.config.mistakes import nearest
from reportgen.config.names import fold, printable
from reportgen.config.number_forms import LARGEST, readings
from reportgen.problems import suggest
from reportgen.problems.addresses import ADDRESS

LARGEST_SCALE = 1e12


def refuse(code: str, /, instead: Iterable[object] = (), **values: Any) -> NoReturn:
    """Reject the value that is being validated. Each of `instead` is offered as a value to write in its place."""
    raise PydanticCustomError("refused", "{code}", {"code": code, "instead": list(instead), "values": values})


def _text(value: Any) -> Any:
    if isinstance(value, int | float | date) and not isinstance(value, bool):
        return str(value)
    return printable(value) if isinstance(value, str) else value


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        refuse("wrong_type.number")
    if not isinstance(value, str):
        return value
    return next(iter(readings(value.replace("_", "")).values()), value)


def _is_ambiguous(value: Any, mark: str) -> bool:
    """Return whether the mark in this text could be either a thousands separator or the decimal point."""
    return isinstance(value, str) and mark in value and len(set(readings(value).values())) > 1


def _refuse_ambiguous(thousands: str, decimals: str) -> NoReturn:
    refuse("ambiguous_amount", [thousands, decimals], thousands=thousands, decimals=decimals)


def _amount(value: Any) -> Any:
    if _is_ambiguous(value, "."):
        _refuse_ambiguous(value.replace(".", ""), f"{value}0")
    if isinstance(value, str) and re.fullmatch(r"0\d\d", value):
        refuse("comma_in_list")
    return _number(value)


def _rate(value: Any) -> Any:
    if _is_ambiguous(value, ","):
        _refuse_ambiguous(value.replace(",", ""), value.replace(",", ".") + "0")
    return _number(value)


def _factor(value: float) -> float:
    if not 1 / LARGEST_SCALE <= abs(value) <= LARGEST_SCALE:
        refuse("out_of_bounds.factor")
    return value


def _pair(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 2:
        refuse("wrong_type.pair")
    return value


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] >= ends[1]:
        refuse("ends_swapped")
    return ends


def _month(value: Any) -> str:
    month = re.fullmatch(r"(\d{4})-(0?[1-9]|1[0-2])(-01)?", str(value))
    if not month:
        refuse("wrong_type.month")
    return f"{month[1]}-{int(month[2]):02}"


def _path(value: Any) -> Any:
    if isinstance(value, str) and ADDRESS.match(value):
        refuse("address_as_file")
    if isinstance(value, str) and printable(value) != value.strip():
        refuse("backslash_in_quotes")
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
        refuse("wrong_type.percentage")


def _proportion(value: Any) -> Any:
    if not is_percentage(value) and re.fullmatch(r"\d+(\.\d*)?", str(value)) and float(value) > 1:
        refuse("percent_sign_missing", [f"{value}%"])
    return _ratio(value)


def _day(value: Any) -> Any:
    if not re.match(r"(19|2[01])\d\d-", str(value)):
        refuse("wrong_type.date")
    return value


def _currency(code: str) -> str:
    from babel.numbers import is_currency

    if not is_currency(code.upper()):
        refuse("unknown_currency")
    return code.upper()


def _locale(name: str) -> str:
    from babel import Locale, UnknownLocaleError

    try:
        return str(Locale.parse(name.replace("-", "_")))
    except (UnknownLocaleError, ValueError):
        refuse("unknown_locale")


def _country(name: str) -> str:
    """Return the two-letter code of a country that is given by a code or by its English name."""
    from babel import Locale
    from holidays.registry import COUNTRIES

    names = Locale("en").territories
    codes = {alias.casefold(): code for _, code, *aliases in COUNTRIES.values() for alias in (code, *aliases)}
    codes |= {names[code].casefold(): code for code in set(codes.values()) if code in names}
    if name.strip().casefold() not in codes:
        refuse("unknown_country")
    return codes[name.strip().casefold()]


def _time_zone(name: str) -> str:
    from zoneinfo import available_timezones

    zones = {fold(zone).replace("_", ""): zone for zone in available_timezones()}
    if zone := zones.get(fold(name).replace("_", "")):
        return zone
    cities = [zone for zone in zones.values() if fold(zone.rpartition("/")[2]) == fold(name.replace(" ", "_"))]
    refuse("unknown_time_zone", sorted(cities) or nearest(name, zones.values()))


def _colour(value: str) -> str:
    digits = value.strip("\"' ").removeprefix("#")
    if not re.fullmatch(r"([0-9a-fA-F]{3}){1,2}", digits):
        refuse("wrong_type.colour")
    return f"#{digits}"


def one_of(*options: str) -> BeforeValidator:
    """Return a validator that accepts these options in any letter case."""

    def match(value: Any) -> str:
        for option in options:
            if str(value).strip().casefold() == option.casefold():
                return option
        refuse("unknown_option", nearest(str(value), options), suggestion=suggest(str(value), options, "choices"))

    return BeforeValidator(match)


def form_of_value(value: Any) -> str:
    """Return the tag by which pydantic picks the type of a key that takes either one value or a nested form."""
    return "<nested>" if isinstance(value, dict | list | tuple | BaseModel) else "<plain>"


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float | dict) else value


def as_labelled(value: Any) -> Any:
    """Return a mapping from label to column. In a plain list of columns, each is its own label."""
    if isinstance(value, dict):
        return value
    value = as_list(value)
    if not isinstance(value, list | tuple) or not all(isinstance(name, str | int | float) for name in value):
        refuse("wrong_type.columns")
    if repeated := [name for position, name in enumerate(value) if name in value[:position]]:
        refuse("listed_twice", name=repeated[0])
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
Proportion = Annotated[float, Field(ge=0, le=100), BeforeValidator(_proportion), _NUMBER_OR_TEXT]
Factor = Annotated[float, AfterValidator(_factor), BeforeValidator(_amount), _NUMBER_OR_TEXT]
Fee = Annotated[float, Field(gt=-1, le=1), BeforeValidator(_proportion), _NUMBER_OR_TEXT]
Rate = Annotated[float, Field(gt=0, le=LARGEST_SCALE), BeforeValidator(_rate), _NUMBER_OR_TEXT]
Month = Annotated[str, BeforeValidator(_month)]
Day = Annotated[date, BeforeValidator(_day)]
Currency = Annotated[str, AfterValidator(_currency)]
LocaleName = Annotated[str, AfterValidator(_locale)]
Country = Annotated[str, AfterValidator(_country)]
TimeZone = Annotated[str, AfterValidator(_time_zone)]
Colour = Annotated[str, AfterValidator(_colour)]
Names = Annotated[list[Name], BeforeValidator(as_list, json_schema_input_type=list[Name] | Name)]

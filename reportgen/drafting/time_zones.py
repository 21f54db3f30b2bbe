"""Propose `timezone` where orders or payments are stamped in UTC, so that an evening's sales keep their day."""

import re
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo, available_timezones

from babel.core import get_global

from reportgen.dataset.holidays import country_of
from reportgen.drafting.draft import Draft
from reportgen.drafting.profiles import saying
from reportgen.drafting.roles import Roles
from reportgen.problems import Change, Choice

IN_UTC = re.compile(r"(Z|UTC|GMT|[+-]00:?00)$")
# The zones in which most people live, for the currencies that are used in many.
MAIN_ZONES = {
    "USD": "America/New_York America/Chicago America/Denver America/Los_Angeles America/Phoenix",
    "CAD": "America/Toronto America/Vancouver America/Edmonton America/Winnipeg America/Halifax",
    "AUD": "Australia/Sydney Australia/Brisbane Australia/Adelaide Australia/Perth",
    "EUR": "Europe/Berlin Europe/Dublin Europe/Helsinki",
    "BRL": "America/Sao_Paulo America/Manaus",
    "MXN": "America/Mexico_City America/Tijuana",
    "NZD": "Pacific/Auckland",
    "CNY": "Asia/Shanghai",
}


def propose_time_zone(draft: Draft) -> None:
    stamped = next((file for file in draft.files if draft.key_of(file) is not None and _is_in_utc(file)), None)
    if not stamped or "timezone" in draft.settings:
        return
    zones, is_evident = _possible_zones(draft)
    if zones and is_evident:
        draft.settings["timezone"] = zones[0]
        draft.guess("guessed_time_zone", stamped, zone=zones[0])
    else:
        choices = [
            Choice.of("use_value", Change("set", ("timezone",), zone), value=zone) for zone in (*zones[:6], "UTC")
        ]
        draft.doubt("stamps_in_utc", stamped, choices=choices)


def _is_in_utc(file: Roles) -> bool:
    stamps = file.date[0].stamps if file.date else []
    has_times = len({re.sub(r"^\S+?[T ]", "", stamp) for stamp in stamps}) > 2
    return has_times and (file.date[0].says("utc") or all(map(IN_UTC.search, stamps)))


def _possible_zones(draft: Draft) -> tuple[list[str], bool]:
    """Return the zones that the books may be kept in, and whether the files or the currency leave only the first."""
    stated = {name for file in draft.files for column in saying(file.texts, "time_zone") for name in column.names}
    if named := sorted(name for name in stated & available_timezones() if "/" in name):
        return named, len(named) == 1
    currency = draft.settings.get("currency")
    zones = MAIN_ZONES.get(currency or "", "").split() or list(
        get_global("territory_zones").get(country_of(None, currency) or "", ())
    )
    local = []
    for stamp in (stamp for file in draft.files for column in file.date for stamp in column.stamps):
        with suppress(ValueError):
            local.append(datetime.fromisoformat(re.sub(r" (?=[+-])", "", stamp)))
    local = [moment for moment in local if moment.utcoffset()]
    fitting = [
        zone for zone in zones if all(each.astimezone(ZoneInfo(zone)).utcoffset() == each.utcoffset() for each in local)
    ]
    return (fitting, True) if local and fitting else (zones, len(zones) == 1)

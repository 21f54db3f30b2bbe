"""This module lists the codes and signs by which a cell, a heading or a config value states its currency."""

import re

CODES = (
    "AED ARS AUD BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW MXN MYR NGN NOK "
    "NZD PEN PHP PKR PLN RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"
)
SIGNS = {code: code for code in CODES.split()} | {
    "$": "USD ARS AUD BRL CAD CLP COP HKD MXN NZD SGD TWD",
    "¥": "JPY CNY",
    "￥": "JPY CNY",
    "kr": "DKK ISK NOK SEK",
    "kr.": "DKK ISK",
    "£": "GBP EGP",
    **{"US$": "USD", "CA$": "CAD", "C$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD", "S$": "SGD"},
    **{"R$": "BRL", "MX$": "MXN", "€": "EUR", "₹": "INR", "Rs": "INR PKR", "Rs.": "INR PKR", "₩": "KRW", "₺": "TRY"},
    **{"₽": "RUB", "₪": "ILS", "₱": "PHP", "฿": "THB", "₫": "VND", "zł": "PLN", "Kč": "CZK", "Ft": "HUF", "Fr.": "CHF"},
}
SIGN_PATTERN = "|".join(map(re.escape, sorted(SIGNS, key=len, reverse=True)))
_CODE = CODES.replace(" ", "|")
_IN_HEADING = re.compile(
    rf"[(\[ _]({_CODE})[)\]]?\s*$"  # Cost (EUR), Cost EUR
    rf"|[(\[]({SIGN_PATTERN})(?: ?'?000s?| ?[km])?[)\]]"  # Cost (€), Cost (€000)
    r"|(?:_|In)((?i:usd|eur|gbp|aud|cad|chf|jpy))$"  # cost_eur, costInUsd
    r"| ([$€£¥₹])\s*$"  # Cost €
)


def sign_in_heading(heading: str) -> str | None:
    found = _IN_HEADING.search(heading)
    return found and (found[1] or found[2] or found[4] or found[3].upper())


def meanings(sign: str) -> set[str]:
    """Return the currency codes that a sign could stand for."""
    return set(SIGNS.get(sign, sign).split())

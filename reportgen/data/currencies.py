"""The currencies that cells and headers state, and whether they agree."""

import re
from collections.abc import Mapping

from reportgen.errors import DataError, Problem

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
CURRENCY_HEADING = re.compile(r"(account ?)?(currency|währung|devise|moneda|moeda|valuta|waluta)[ _]?(s?code)?", re.I)


def code_in_heading(heading: str) -> str | None:
    found = re.search(rf"[(\[ _]({CODES.replace(' ', '|')})[)\]]?\s*$", heading)
    return found[1] if found else None


def check_one_currency(stated: Mapping[str, str]) -> None:
    """`stated` gives, for each sign or code, where it was first seen."""
    meanings = {sign: set(SIGNS.get(sign, sign).split()) for sign in stated}
    for sign, codes in meanings.items():
        for other, other_codes in meanings.items():
            if not codes & other_codes:
                found = f"The currency here is {other}, but it is {sign} in {stated[sign]}."
                fix = "Convert the amounts to one currency, and name it in `currency`."
                raise DataError(Problem(stated[other], found, fix))

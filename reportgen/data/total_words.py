"""The words that label a total, and a quick search for them down a column."""

import re

import numpy as np
import pyarrow as pa

from reportgen.arrays import Array
from reportgen.data.sheets.base import text_bytes

_ANY = (
    "total|totals|subtotal|subtotals|sub-total|grandtotal|sum|summe|gesamt|gesamtsumme|gesamtergebnis|insgesamt|"
    "zwischensumme|totale|totaal|totalt|totaux|totales|somme|suma|razem|итого|всего|合計|总计|合计|합계|average|mean|avg"
)
WORDS = _ANY.split("|")
IS_TOTAL = re.compile(rf"\s*(grand )?({_ANY})\s*([:(\-].*|of .*)?", re.I)
MENTIONS_TOTAL = re.compile(rf"\b({_ANY})\b", re.I)

# Whether a cell that opens with two given bytes could be one of the words. Setting bit 5 lowers a Latin letter's case.
_OPENINGS = np.zeros((256, 256), bool)
_OPENINGS[ord(" ")] = True
for _word in (*WORDS, *map(str.upper, WORDS), *map(str.title, WORDS), "grand"):
    _OPENINGS[_word.encode()[0] | 32, _word.encode()[1] | 32] = True


def totals_in(column: pa.Array, anywhere: bool) -> list[str]:
    """The distinct cells that are a total's label or, with `anywhere`, that so much as mention a total."""
    if anywhere:
        return [text for text in column.unique().to_pylist() if MENTIONS_TOTAL.search(text)]
    starts, data = text_bytes(column)
    if len(data) < 2:
        return []
    pairs: Array = np.ndarray(len(data) - 1, ">u2", data, strides=(1,)).take(starts[:-1], mode="clip")
    possible = _OPENINGS.ravel().take(pairs | 0x2020)
    return (
        [text for text in column.filter(possible).unique().to_pylist() if IS_TOTAL.fullmatch(text)]
        if possible.any()
        else []
    )

"""The words that label a total."""

import re

import pyarrow as pa
import pyarrow.compute as pc

_ANY = (
    "total|totals|subtotal|subtotals|sub-total|grandtotal|sum|summe|gesamt|gesamtsumme|gesamtergebnis|insgesamt|"
    "zwischensumme|totale|totaal|totalt|totaux|totales|somme|suma|razem|итого|всего|合計|总计|合计|합계|average|mean|avg|"
    "all campaigns|all channels|alle kampagnen|toutes les campagnes|todas las campañas|todas as campanhas"
)
IS_TOTAL = re.compile(rf"\s*(grand )?({_ANY})\s*([:(\-].*|of .*)?", re.I)
MENTIONS_TOTAL = re.compile(rf"\b({_ANY})\b", re.I)


def totals_in(column: pa.Array, anywhere: bool) -> list[str]:
    """The distinct cells that are a total's label or, with `anywhere`, that so much as mention a total."""
    distinct = column.unique()
    possible = distinct.filter(pc.match_substring_regex(pc.utf8_lower(distinct), _ANY)).to_pylist()
    return list(filter(MENTIONS_TOTAL.search if anywhere else IS_TOTAL.fullmatch, possible))

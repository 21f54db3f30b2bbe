"""This module lists the words that label a total."""

import re

import pyarrow as pa
import pyarrow.compute as pc

_ANY = (
    "total|totals|subtotal|subtotals|sub-total|grandtotal|sum|summe|gesamt|gesamtsumme|gesamtergebnis|insgesamt|"
    "zwischensumme|totale|totaal|totalt|totaux|totales|somme|suma|razem|итого|всего|合計|总计|合计|합계|average|mean|avg|"
    "sous-total|subtotale|subtotaal|delsumma|小計|"
    "all (?:campaigns|channels|regions|countries|markets|states|locations|geos|dmas|accounts|platforms)|"
    "(?:opening|closing) balance|bal(?:ance)? [bc]/f|(?:balance )?(?:brought|carried) forward|übertrag|"
    "alle regionen|alle länder|toutes les régions|todas las regiones|"
    "alle kampagnen|toutes les campagnes|todas las campañas|todas as campanhas"
)
IS_TOTAL = re.compile(rf"\s*(grand )?({_ANY})\s*([:(\-].*|of .*)?", re.I)
MENTIONS_TOTAL = re.compile(rf"\b({_ANY})\b", re.I)

_EVERYTHING = (
    "all|everything|overall|combined|national|nationwide|alle|tous|tout|todos|todas|todo|tutto|tutti|すべて|全体|全部"
)
_GROUP = (
    "paid|digital|online|offline|traditional|performance|media|marketing|advertising|atl|btl|"
    "spend|budget|costs?|fees|channels|agencies|group"
)
NAMES_A_GROUP = re.compile(rf"(({_EVERYTHING}) .*)|({_EVERYTHING}|{_GROUP})( ({_GROUP}))*")
NAMES_SOCIAL = re.compile("(paid )?social( media| ads)?")
SOCIAL_NETWORK = re.compile(r"\b(facebook|fb|meta|instagram|ig|tik ?tok|linked ?in|pinterest|snap|twitter|x|reddit)")
IS_AVERAGE = re.compile("average|mean|avg", re.I)


def totals_in(cells: pa.Array) -> list[str]:
    """Return the cells that mention a total, or that start with a word such as All."""
    possible = cells.filter(pc.match_substring_regex(pc.utf8_lower(cells), f"{_ANY}|^({_EVERYTHING})( |$)")).to_pylist()
    return [text for text in possible if MENTIONS_TOTAL.search(text) or re.match(f"({_EVERYTHING})( |$)", text, re.I)]

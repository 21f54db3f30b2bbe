"""This module finds formulas that were saved without a result, which calamine would read as blank cells."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from xlsxwriter.utility import xl_cell_to_rowcol


def uncalculated(path: Path, tab: str) -> Iterator[tuple[tuple[int, int], str]]:
    """Yield the row and column (from zero) and the text of each such formula, in any XML namespace."""
    if not zipfile.is_zipfile(path):  # an older workbook under a newer name
        return
    with zipfile.ZipFile(path) as archive, archive.open(_part_of(archive, tab)) as part:
        row = -1
        for _, element in ElementTree.iterparse(part):
            if element.tag.rpartition("}")[2] != "row":
                continue
            row = int(element.get("r", row + 2)) - 1
            column = -1
            for cell in element:
                column = xl_cell_to_rowcol(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
                formula = cell.findtext("{*}f")
                is_empty_text = cell.get("t") == "str" and cell.find("{*}v") is not None
                if formula is not None and not cell.findtext("{*}v") and not is_empty_text:
                    yield (row, column), formula
            element.clear()


def _part_of(archive: zipfile.ZipFile, tab: str) -> str:
    """Return the name of the archive's member that holds this sheet."""
    parts = {name.replace("\\", "/").lower(): name for name in archive.namelist()}

    def ending(suffix: str) -> str:
        return next(name for lowered, name in parts.items() if f"/{lowered}".endswith(suffix.lower()))

    sheets = ElementTree.fromstring(archive.read(ending("/workbook.xml"))).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == tab)
    link = next(value for key, value in sheet.attrib.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read(ending("/workbook.xml.rels")))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return ending("/" + target.lstrip("./"))

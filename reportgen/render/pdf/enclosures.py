"""The files that are attached to a brief's PDF."""

from dataclasses import dataclass
from typing import Literal

from reportgen.archive import attachments
from reportgen.schema.brief import Brief


@dataclass(frozen=True)
class Enclosure:
    name: str
    content: bytes
    description: str
    relationship: Literal["Data", "Source", "Supplement"]  # to the pages, in PDF/A-3's terms


def enclosures(brief: Brief, wording: bytes) -> list[Enclosure]:
    """Return the files to attach, sorted by name as the PDF format requires."""
    possible = (
        Enclosure(attachments.FIGURES, brief.json, "Every figure in this brief", "Data"),
        Enclosure(attachments.SETTINGS, brief.settings_json, "The settings that it was built with", "Source"),
        Enclosure(attachments.TABLE, brief.attached_table or b"", "The table that was modelled", "Source"),
        Enclosure(attachments.DAYS, brief.attached_days or b"", "The same amounts by day", "Source"),
        Enclosure(attachments.REGIONS, brief.attached_regions or b"", "The same amounts by region", "Source"),
        Enclosure(attachments.CAMPAIGNS, brief.attached_campaigns or b"", "The same amounts by campaign", "Source"),
        Enclosure(attachments.WORDING, wording, "The text of each page", "Supplement"),
    )
    return sorted((each for each in possible if each.content), key=lambda each: each.name)

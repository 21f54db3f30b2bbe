"""This module lists the files that are attached to a brief's PDF."""

from dataclasses import dataclass
from typing import Literal

from reportgen.archive import attachments
from reportgen.schema.brief import Brief
from reportgen.wording import say

Relationship = Literal["Data", "Source", "Supplement"]  # of a file to the pages, in PDF/A-3's terms


@dataclass(frozen=True)
class Enclosure:
    name: str
    content: bytes
    description: str
    relationship: Relationship


def enclosures(brief: Brief, wording: bytes) -> list[Enclosure]:
    """Return the files to attach, sorted by name as the PDF format requires."""
    possible: list[tuple[str, bytes | None, str, Relationship]] = [
        (attachments.FIGURES, brief.json, "figures", "Data"),
        (attachments.SETTINGS, brief.settings_json, "settings", "Source"),
        (attachments.TABLE, brief.attached_table, "table", "Source"),
        (attachments.DAYS, brief.attached_days, "days", "Source"),
        (attachments.REGIONS, brief.attached_regions, "regions", "Source"),
        (attachments.CAMPAIGNS, brief.attached_campaigns, "campaigns", "Source"),
        (attachments.WORDING, wording, "wording", "Supplement"),
    ]
    return [
        Enclosure(name, content, say(f"attachments.{key}", period=brief.figures.period.label), relationship)
        for name, content, key, relationship in sorted(possible)
        if content
    ]

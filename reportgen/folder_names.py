"""A folder name for each group that is safe on every system and stays the same from one quarter to the next."""

import hashlib
import re
import unicodedata

LONGEST = 50
RESERVED = re.compile(r"earlier|con|prn|aux|nul|com\d|lpt\d", re.I)


def folder_names(groups: list[str]) -> dict[str, str]:
    return {group: folder_name(group) for group in groups}


def folder_name(group: str) -> str:
    """Return the group's name if it is safe for a folder, or else a safe form with a digest that keeps it unique."""
    name = re.sub(r"[^\w -]+", "-", unicodedata.normalize("NFC", group))[:LONGEST].strip("- ")
    if name == group and not RESERVED.fullmatch(name):
        return name
    return f"{name or 'group'}-{hashlib.sha256(group.encode()).hexdigest()[:8]}"

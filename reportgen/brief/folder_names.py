"""A folder name for each group that is safe on every system and stays the same from one quarter to the next."""

import hashlib
import re
import unicodedata
from collections import Counter

RESERVED = re.compile(r"earlier|con|prn|aux|nul|com\d|lpt\d", re.I)


def folder_names(groups: list[str]) -> dict[str, str]:
    """A name that had to change, or that differs from another only in case, gets a digest of itself added."""
    safe = {group: re.sub(r"[^\w -]+", "-", unicodedata.normalize("NFC", group))[:50].strip("- ") for group in groups}
    namesakes = Counter(name.casefold() for name in safe.values())
    return {
        group: name
        if name == group and namesakes[name.casefold()] == 1 and not RESERVED.fullmatch(name)
        else f"{name or 'group'}-{hashlib.sha256(group.encode()).hexdigest()[:8]}"
        for group, name in safe.items()
    }

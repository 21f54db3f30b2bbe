"""Detect the encoding of a text file."""

DETECTED_BYTES = 16_000_000
STRAY_NULS = 0.02  # fewer than this share of the bytes are slips in some cells, and no sign of UTF-16


def encoding_of(sample: bytes, locale: str | None = None) -> str:
    """Return a text's encoding. Only the locale's code page is tried, since figures have too few letters to tell."""
    if sample.count(b"\0") <= 2 + STRAY_NULS * len(sample):
        sample = sample.replace(b"\0", b"")
    if sample.isascii() and b"\0" not in sample:
        return "utf-8"
    import chardet  # this takes a tenth of a second, so plain ASCII does without it
    from chardet.registry import REGISTRY

    language = (locale or "en").split("_")[0]
    usual = {name: entry.languages for name, entry in REGISTRY.items() if entry.era & chardet.EncodingEra.MODERN_WEB}
    unicode = [name for name in usual if name.startswith("utf")]
    windows = ("cp", "big5" if "Hant" in (locale or "") else "gb")
    code_pages = [name for name in usual if language in usual[name] and name.startswith(windows)] or ["cp1252"]
    found = chardet.detect(
        sample,
        max_bytes=DETECTED_BYTES,
        include_encodings=[*unicode, *code_pages],
        no_match_encoding=code_pages[0],
        prefer_superset=True,
    )
    return found["encoding"] or "utf-8"

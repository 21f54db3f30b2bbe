"""The encoding of a text file."""

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# A table of figures has too few letters to tell code pages apart, so the locale names the one to consider.
CODE_PAGES = {
    "cp1250": "cs hr hu pl ro sk sl",
    "cp1251": "bg ru sr uk",
    "cp1253": "el",
    "cp1254": "tr",
    "cp932": "ja",
    "cp949": "ko",
    "gb18030": "zh",
}


def encoding_of(sample: bytes, locale: str | None = None) -> str:
    if sample.isascii() and b"\0" not in sample:
        return "utf-8"
    import chardet  # a tenth of a second, which plain ASCII is spared

    language = (locale or "en").split("_")[0]
    code_page = next((page for page, languages in CODE_PAGES.items() if language in languages.split()), "cp1252")
    found = chardet.detect(
        sample, max_bytes=len(sample) + 1, include_encodings=[*UNICODE, code_page], no_match_encoding=code_page
    )
    return found["encoding"] or "utf-8"

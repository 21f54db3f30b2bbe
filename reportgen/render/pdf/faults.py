"""What can be wrong with a PDF's content, whichever engine prints it."""

from collections.abc import Collection

from reportgen.errors import OutputError, Problem

LONGEST_DETAIL = 200
MOST_LETTERS_NAMED = 8


def asks_for_a_file(detail: str) -> OutputError:
    found = f"A template or the logo asks for another file ({detail[:LONGEST_DETAIL]})."
    return OutputError(Problem("brief.pdf", found, "Nothing is fetched: embed it as a data URL."))


def cannot_be_drawn(detail: str) -> OutputError:
    found = f"Part of it could not be drawn ({detail[:LONGEST_DETAIL]})."
    return OutputError(Problem("brief.pdf", found, "Check the logo and templates."))


def missing_letters_notices(letters: Collection[str]) -> list[str]:
    if not letters:
        return []
    codes = ", ".join(f"U+{ord(letter):04X}" for letter in sorted(letters)[:MOST_LETTERS_NAMED])
    return [f"No font here has {codes}, so the PDF shows a box. Install a font that has, such as Noto."]

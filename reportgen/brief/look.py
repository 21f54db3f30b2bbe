"""The logo and the user's own templates, read once so that rendering opens no file of theirs."""

import base64
import io
from pathlib import Path
from xml.etree import ElementTree

from reportgen.brief.brief import Look
from reportgen.config.load import Settings
from reportgen.errors import ConfigError, Problem, quote, suggest
from reportgen.resources import shipped

MOST_BYTES = 5_000_000
TEMPLATE_SUFFIXES = (".html", ".css")


def load_look(settings: Settings) -> Look:
    config = settings.config
    logo = config.brand.logo and _logo(settings.path(config.brand.logo), settings.where("brand", "logo"))
    templates = _templates(settings.path(config.templates), settings.where("templates")) if config.templates else {}
    return Look(logo or None, templates)


def _logo(path: Path, where: str) -> str:
    from PIL import Image

    content = _read(path, where)
    try:
        if path.suffix.lower() == ".svg":
            kind = "image/svg+xml" if ElementTree.fromstring(content).tag.endswith("svg") else None
        else:
            with Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]) as image:
                image.load()
                kind = image.get_format_mimetype()
    except (OSError, SyntaxError, Image.DecompressionBombError):
        kind = None
    if not kind:
        raise ConfigError(Problem(where, f"{quote(path.name)} cannot be drawn.", "Use a PNG, JPEG or SVG file."))
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _templates(folder: Path, where: str) -> dict[str, str]:
    files = sorted(file for file in folder.iterdir() if file.suffix in TEMPLATE_SUFFIXES and file.is_file())
    built_in = sorted(file.name for file in shipped("templates").iterdir() if file.suffix in TEMPLATE_SUFFIXES)
    if not any(file.name in built_in for file in files):
        fix = suggest(files[0].name if files else "", built_in, "built-in templates")
        raise ConfigError(Problem(where, "No file in that folder has the name of a built-in template.", fix))
    return {file.name: _read(file, where).decode("utf-8-sig", errors="replace") for file in files}


def _read(path: Path, where: str) -> bytes:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ConfigError(
                Problem(where, f"{quote(path.name)} is over {MOST_BYTES // 10**6} MB.", "Use a smaller file.")
            )
        return path.read_bytes()
    except OSError as error:
        raise ConfigError(Problem(where, f"{quote(path.name)} cannot be opened ({error.strerror}).", "")) from None

"""Read the team's logo, templates and commentary, so that rendering opens no file of theirs."""

import base64
import codecs
import io
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from reportgen.config.commentary import MOST_LETTERS, SUMMARY, names_a_file
from reportgen.config.load import Settings
from reportgen.problems import ConfigError, Place, Problem, suggest
from reportgen.resources import shipped
from reportgen.schema.brief import Look
from reportgen.schema.figures import Commentary

if TYPE_CHECKING:
    from PIL import Image

MOST_BYTES = 5_000_000
TEMPLATE_SUFFIXES = (".html", ".css")
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")  # XML forbids these


def load_look(settings: Settings) -> Look:
    config = settings.config
    logo = config.brand.logo and _logo(settings.path(config.brand.logo), settings.where("brand", "logo"))
    templates = _templates(settings.path(config.templates), settings.where("templates")) if config.templates else {}
    return Look(logo or None, templates, load_commentary(settings))


def load_commentary(settings: Settings) -> Commentary:
    texts = {key: _markdown(settings, key) for key in settings.config.commentary}
    summary = texts.pop(SUMMARY, "")
    return Commentary(summary or None, {label: text for label, text in texts.items() if text})


def _markdown(settings: Settings, key: str) -> str:
    text = settings.config.commentary[key]
    where = settings.where("commentary", key)
    if names_a_file(text):
        path = settings.path(text.strip())
        if not os.path.isfile(path):
            raise ConfigError(Problem("no_commentary_file", where, name=text))
        text = _decoded(_read(path, where), path.name, where)
    if len(text) > MOST_LETTERS:
        raise ConfigError(Problem("commentary_too_long", where, key=key, length=len(text), limit=MOST_LETTERS))
    return UNPRINTABLE.sub("", "\n".join(text.splitlines())).strip()


def _decoded(content: bytes, name: str, where: Place) -> str:
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return content.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        raise ConfigError(Problem("commentary_not_utf8", where, name=name)) from None


def _logo(path: Path, where: Place) -> str:
    from PIL import Image

    content = _read(path, where)
    try:
        if path.suffix.lower() == ".svg":
            kind = "image/svg+xml" if ElementTree.fromstring(content).tag.endswith("svg") else None
        else:
            with Image.open(io.BytesIO(content), formats=["PNG", "JPEG"]) as image:
                image.load()
                kind = image.get_format_mimetype()
                if image.mode == "CMYK" or image.format == "MPO":  # a camera's JPEG, which holds several pictures
                    kind = "image/png"
                    content = _in_rgb(image)
    except (OSError, SyntaxError, Image.DecompressionBombError):
        kind = None
    if not kind:
        raise ConfigError(Problem("logo_not_drawable", where, name=path.name))
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _in_rgb(image: "Image.Image") -> bytes:
    """Return the image as an sRGB PNG, which both PDF/A and PowerPoint accept."""
    from PIL import ImageCms, ImageOps

    upright = ImageOps.exif_transpose(image)
    try:
        inks = io.BytesIO(image.info["icc_profile"])
        converted = ImageCms.profileToProfile(upright, inks, ImageCms.createProfile("sRGB"), outputMode="RGB")
    except (KeyError, ImageCms.PyCMSError):
        converted = None
    file = io.BytesIO()
    (converted or upright.convert("RGB")).save(file, "PNG", icc_profile=None)
    return file.getvalue()


def _templates(folder: Path, where: Place) -> dict[str, str]:
    files = sorted(file for file in folder.iterdir() if file.suffix in TEMPLATE_SUFFIXES and file.is_file())
    built_in = sorted(file.name for file in shipped("templates").iterdir() if file.suffix in TEMPLATE_SUFFIXES)
    if not any(file.name in built_in for file in files):
        suggestion = suggest(files[0].name if files else "", built_in, "built-in templates")
        raise ConfigError(Problem("no_known_template", where, suggestion=suggestion))
    return {file.name: _read(file, where).decode("utf-8-sig", errors="replace") for file in files}


def _read(path: Path, where: Place) -> bytes:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ConfigError(Problem("asset_too_large", where, name=path.name, megabytes=MOST_BYTES // 10**6))
        return path.read_bytes()
    except OSError as error:
        raise ConfigError(Problem("asset_unreadable", where, name=path.name, reason=error.strerror)) from None

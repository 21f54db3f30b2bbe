"""Remake the config's JSON Schema and the README's picture. Usage: python docs/regenerate.py"""

import json
import tempfile
from pathlib import Path

import pypdfium2

import reportgen
from reportgen.config.models import Config

ROOT = Path(__file__).parents[1]
SCHEMA = ROOT / "configs" / "config.schema.json"


def schema():
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Config.model_json_schema()}


def picture():
    with tempfile.TemporaryDirectory() as folder:
        (file,) = reportgen.build(ROOT / "configs" / "quarterly.yaml").save(folder, "pdf")
        with pypdfium2.PdfDocument(file) as pdf:
            return pdf[0].render(scale=1.6, crop=(0, 36, 0, 10)).to_pil()


if __name__ == "__main__":
    SCHEMA.write_text(json.dumps(schema(), indent=2) + "\n", "utf-8")
    picture().save(ROOT / "docs" / "page-1.png", optimize=True)

import json

import pytest

from helpers import QUARTERLY, ROOT, codes, write
from reportgen.archive.previous import load_previous
from reportgen.config.load import load_settings
from reportgen.schema.stored import dump_figures, load_figures

STORED = ROOT / "tests" / "stored"


def leaves(value, path=()):
    """Every stored value, by its path. A later format may add to them."""
    if not value or not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {found: leaf for key, item in items for found, leaf in leaves(item, (*path, key)).items()}


@pytest.mark.parametrize("file", sorted(STORED.glob("brief-format-*.json")), ids=lambda file: file.name)
def test_every_released_format_opens_whole(file):
    stored = leaves(json.loads(file.read_bytes()))
    opened = leaves(json.loads(dump_figures(load_figures(file.read_bytes(), file.name))))
    assert {path: opened[path] for path in stored} == stored


@pytest.mark.parametrize("file", sorted(STORED.glob("settings-format-*.json")), ids=lambda file: file.name)
def test_stored_settings_are_a_config(file):
    stored = json.loads(file.read_bytes()) | {"previous": None}
    assert load_settings(stored).config.channels == load_settings(QUARTERLY).config.channels


@pytest.mark.parametrize(
    ("content", "expected"),
    [({"format": 99}, "brief_from_later_version"), ({"format": 1}, "not_a_brief"), ("[", "not_a_brief")],
)
def test_other_files_are_refused(content, expected):
    assert codes("", date="day", previous=write("old.json", content)) == [expected]


@pytest.mark.parametrize("file", sorted(STORED.glob("brief-format-*.json")), ids=lambda file: file.name)
def test_every_released_format_serves_as_the_previous_brief(file):
    stored = json.loads(file.read_bytes())
    config = {"outcome": "sales", "channels": list(stored["channels"]), "date": "day", "previous": str(file)}
    published = load_previous(load_settings(config, has_table=True))
    assert (published.label, list(published.forecast.spends)) == ("2026-Q3", config["channels"])
    assert sum(published.forecast.spends.values()) == pytest.approx(published.forecast.spend)

import json

import pytest

from helpers import QUARTERLY, ROOT, refusal, write
from reportgen.brief.stored import dump_figures, load_figures
from reportgen.config.load import load_settings

STORED = ROOT / "tests" / "stored"


@pytest.mark.parametrize("file", sorted(STORED.glob("brief-format-*.json")), ids=lambda file: file.name)
def test_every_released_format_opens_whole(file):
    assert json.loads(dump_figures(load_figures(file.read_bytes(), file.name))) == json.loads(file.read_bytes())


@pytest.mark.parametrize("file", sorted(STORED.glob("settings-format-*.json")), ids=lambda file: file.name)
def test_stored_settings_are_a_config(file):
    stored = json.loads(file.read_bytes()) | {"previous": None}
    assert load_settings(stored).config.channels == load_settings(QUARTERLY).config.channels


@pytest.mark.parametrize(
    ("content", "expected"),
    [({"format": 99}, "later reportgen"), ({"format": 1}, "does not hold"), ("[", "does not hold")],
)
def test_other_files_are_refused(content, expected):
    assert expected in refusal("", date="day", previous=write("old.json", content))

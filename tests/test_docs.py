import json
import re
import shlex
import shutil
from dataclasses import fields
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

import regenerate
from helpers import QUARTERLY, ROOT, SHOP, run, write
from reportgen.config.load import load_settings
from reportgen.config.models import Config
from reportgen.schema.figures import Figures

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


def test_the_committed_schema_is_current():
    assert json.loads(regenerate.SCHEMA.read_text("utf-8")) == regenerate.schema(), "run docs/regenerate.py"


@pytest.mark.parametrize(
    "text", [*(b for page in PAGES for b in blocks(page, "yaml")), QUARTERLY.read_text("utf-8")], ids=len
)
def test_config_examples_load_and_match_the_schema(text):
    write("logo.png", "")
    write("my-templates/style.css", "")
    write("output/brief/2026-Q2/brief.pdf", "")
    example = {"data": "d.csv", "outcome": "sales", "channels": ["TV", "google"], "date": "week"}
    example |= YAML(typ="safe").load(text)
    example = json.loads(json.dumps(example, default=str))
    assert load_settings(example).config.channels
    jsonschema.validate(example, regenerate.schema())


def test_the_guide_runs_from_start_to_finish():
    for file in SHOP.iterdir():
        shutil.copy(file, ".")
    for language, block in re.findall(r"```(sh|yaml)\n(.*?)```", (DOCS / "guide.md").read_text("utf-8"), re.S):
        if language == "yaml":
            write("brief.yaml", Path("brief.yaml").read_text("utf-8") + block)
        for line in block.splitlines() if language == "sh" else ():
            done = run(*shlex.split(line)[1:])
            assert done.returncode == 0, (line, done.stderr, done.stdout)
    first, second = (json.loads(Path(f"output/brief/2026-Q{n}/brief.json").read_bytes()) for n in (2, 3))
    assert second["previous"]["score"]
    (study,) = second["experiments"]
    tested = second["channels"][first["next_test"]["channel"]]
    assert tested["tested"]
    assert tested["return"] == pytest.approx(study["lift"] / study["spend"], rel=0.25)
    assert "test_disagrees" not in [finding["code"] for finding in second["findings"]]


def test_the_python_examples_run():
    shutil.copytree(ROOT / "configs", "configs")
    names = {}
    for block in blocks(DOCS / "python.md", "python"):
        exec(block, names)
    assert Path("out/brief.pdf").exists()
    assert list(names["briefs"]) == ["North", "South"]


def test_the_references_name_every_key():
    config, figures = ((DOCS / name).read_text("utf-8") for name in ("config.md", "python.md"))
    assert [key for key, field in Config.model_fields.items() if f"`{field.alias or key}" not in config] == []
    assert [field.name for field in fields(Figures) if f"`{field.name}`" not in figures] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

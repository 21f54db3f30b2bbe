import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from helpers import AWKWARD_NAMES, write
from reportgen import Change
from reportgen.config.edit import edited, edited_text
from reportgen.config.yaml_file import YamlFile
from reportgen.config.yaml_text import as_text

CONFIG = """# Our brief
data:
  - file: shop.csv   # from the till
    date: Day
    columns: {revenue: Total}
  # the agency's
  - {file: ads.csv, date: Day}

# What to explain
outcome: revenue
channels:
  - tv      # national
  - radio

# Money
margin: 40%   # from finance
plan:
  total: 100.000
commentary:
  summary: |
    A good # quarter.
# The end
"""


def after(*changes, text=CONFIG):
    reportgen.edit_config(write("c.yaml", text), changes)
    return Path("c.yaml").read_bytes().decode()


@pytest.mark.parametrize(
    ("change", "old", "new"),
    [
        (Change("set", ("margin",), "35%"), "margin: 40% ", "margin: 35% "),
        (Change("set", ("outcome", "unit"), "money"), "outcome: revenue", "outcome: {column: revenue, unit: money}"),
        (Change("add", ("data", 0, "unless", "Status"), "void"), "Total}\n", "Total}\n    unless: {Status: [void]}\n"),
        (Change("set", ("data", 1, "scale"), 1e-6), "ads.csv, date: Day}", "ads.csv, date: Day, scale: 0.000001}"),
        (Change("add", ("channels",), "NO"), "  - radio\n", "  - radio\n  - NO\n"),
        (Change("remove", ("channels",), "radio"), "  - radio\n", ""),
        (Change("remove", ("plan", "total")), "plan:\n  total: 100.000\n", ""),
        (Change("remove", ("ledger", "outcome")), "", ""),
        (Change("set", ("plan", "target"), 1.125), "100.000\n", "100.000\n  target: 1.1250\n"),
        (Change("set", ("attach_data",), True), "# The end", "attach_data: true\n# The end"),
        (
            Change("rename", ("channels", "tv"), "TV"),
            "channels:\n  - tv      # national\n  - radio",
            "# national\nchannels: {TV: tv, radio: radio}",
        ),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_entry_in_question_changes(change, old, new, newline):
    assert after(change, text=CONFIG.replace("\n", newline)) == CONFIG.replace(old, new).replace("\n", newline)


def test_an_empty_file_can_be_filled():
    assert after(Change("set", ("plan", "total"), 5), text="") == "plan: {total: 5}\n"


@pytest.mark.parametrize(
    ("text", "change", "code"),
    [
        (CONFIG, Change("set", ("data", 7, "scale"), 2), "no_such_entry"),
        (CONFIG, Change("rename", ("channels", "tv"), "radio"), "name_taken"),
        ("data:\n- &a\n  file: a.csv\n- *a\n", Change("set", ("data", 0, "scale"), 2), "edit_by_hand"),
    ],
)
def test_an_edit_that_cannot_be_made_leaves_the_file_alone(text, change, code):
    with pytest.raises(reportgen.ConfigError) as caught:
        after(change, text=text)
    assert [problem.code for problem in caught.value.problems] == [code]
    assert Path("c.yaml").read_text() == text


TEXTS = st.sampled_from([*AWKWARD_NAMES, "null", "a: b", "two\nlines", "x, y", "C:\\new", " - "]) | st.text(max_size=5)
VALUES = st.recursive(TEXTS, lambda inner: st.lists(inner, max_size=9) | st.dictionaries(TEXTS, inner), max_leaves=12)
KEYS = st.sampled_from(
    [("title",), ("margin",), ("channels",), ("plan",), ("plan", "total"), ("data", 0), ("data", 0, "file")]
) | st.tuples(st.just("commentary"), TEXTS)


@settings(max_examples=60)
@given(KEYS, st.sampled_from(["set", "remove"]), VALUES)
def test_any_edit_reads_back_and_keeps_every_comment(key, action, value):
    file, edit = YamlFile(Path("c.yaml"), CONFIG), [Change(action, key, value if action == "set" else None)]
    text = edited_text(file, edit)
    assert YamlFile(file.path, text).content == as_text(edited(file.content, edit))
    assert all(comment in text for comment in re.findall(r"#.*", CONFIG) if comment != "# quarter.")

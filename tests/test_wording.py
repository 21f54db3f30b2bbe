import ast
import string
from typing import get_args

import pytest

from helpers import ROOT
from reportgen.plan.planner import HoldReason
from reportgen.schema.plan import GoalStatus, SpendChange, Stop
from reportgen.wording import entry, say

CATALOGUES = sorted(file.stem for file in (ROOT / "reportgen" / "wording" / "en").glob("*.toml"))


def sentences(key):
    found = entry(key)
    return [found] if isinstance(found, str) else [each for name in found for each in sentences(f"{key}.{name}")]


def literals(node):
    """The keys that an expression can give, where they are spelled out."""
    if isinstance(node, ast.IfExp):
        return literals(node.body) + literals(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) else []


def keys_used(function):
    calls = [node for node in ast.walk(function) if isinstance(node, ast.Call) and node.args]
    groups = [literals(call.args[0]) for call in calls if ast.unparse(call.func).endswith(".words")]
    if not all(groups):  # the function works its prefix out
        return
    prefixes = [key for group in groups for key in group]
    for call in calls:
        known = {"say": [f"{prefix}." for prefix in prefixes] or [""], "context.common": ["common."]}
        for key in literals(call.args[0]) if ast.unparse(call.func) in known else ():
            yield [prefix + key for prefix in known[ast.unparse(call.func)]]


def test_every_key_in_the_code_has_a_sentence():
    trees = [
        ast.parse(file.read_text("utf-8")) for file in (ROOT / "reportgen").rglob("*.py") if "cli" not in file.parts
    ]
    classes = [node for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    outermost = [node for holder in (*trees, *classes) for node in holder.body if isinstance(node, ast.FunctionDef)]
    used = [choices for node in outermost for choices in keys_used(node)]
    assert len(used) > 200
    assert [choices for choices in used if all(entry(key) is None for key in choices)] == []


@pytest.mark.parametrize("name", CATALOGUES)
def test_a_sentence_takes_only_named_values(name):
    fields = [
        field for text in sentences(name) for _, field, _, _ in string.Formatter().parse(text) if field is not None
    ]
    assert fields
    assert all(field.isidentifier() for field in fields)


@pytest.mark.parametrize(
    ("table", "values"),
    [
        ("actions.why_hold", HoldReason),
        ("plan.limit", Stop),
        ("plan.usual", SpendChange),
        ("decision.basis.min_return", GoalStatus),
    ],
)
def test_every_state_of_a_plan_has_a_sentence(table, values):
    assert set(get_args(values)) <= set(entry(table))


def test_the_kind_of_outcome_chooses_the_form():
    forms = [say("common.roas", kind=kind, noun="leads", per="$100") for kind in ("money", "counts")]
    assert forms == ["ROAS", "leads per $100"]


def test_a_count_chooses_the_form_and_a_value_is_never_read_as_a_pattern():
    assert [say("common.count.week", count=count) for count in (1, 1200)] == ["1 week", "1,200 weeks"]
    assert say("common.range", low="{high}", high="b") == "{high} to b"

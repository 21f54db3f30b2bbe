import ast
import pickle
import string
import tomllib
from collections import Counter

from helpers import ROOT
from reportgen import Place, Problem
from reportgen.problems.sentences import catalogue

SOURCE = ROOT / "reportgen"
NODES = [node for file in SOURCE.rglob("*.py") for node in ast.walk(ast.parse(file.read_text("utf-8")))]


def test_no_code_has_two_sentences():
    files = (SOURCE / "problems" / "messages").iterdir()
    counts = Counter(code for file in files for code in tomllib.loads(file.read_text("utf-8")))
    assert [code for code, count in counts.items() if count > 1] == []


def test_every_problem_and_choice_is_given_the_values_that_its_sentence_needs():
    calls = [
        node for node in NODES if isinstance(node, ast.Call) and ast.unparse(node.func) in ("Problem", "Choice.of")
    ]
    spelled_out = [call for call in calls if isinstance(call.args[0], ast.Constant)]
    assert len(spelled_out) > 100
    for call in spelled_out:
        fields = {field for _, field, _, _ in string.Formatter().parse(catalogue()[call.args[0].value]) if field}
        given = {keyword.arg for keyword in call.keywords}
        assert None in given or {field.split(".")[0].split("[")[0] for field in fields} <= given, ast.unparse(call)


def test_no_two_classes_share_a_name():
    counts = Counter(node.name for node in NODES if isinstance(node, ast.ClassDef))
    assert [name for name, count in counts.items() if count > 1] == []


def test_a_problem_crosses_to_another_process_and_its_values_stay_text():
    problem = Problem("name_taken", Place("c.yaml", 3, ("channels",)), name="{x}\x1b[2J")
    copy = pickle.loads(pickle.dumps(problem))
    assert (copy, copy.values) == (problem, problem.values)
    assert str(copy).startswith("c.yaml, line 3: The name '{x} [2J'")

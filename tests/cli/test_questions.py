import io
from pathlib import Path

import pytest

import reportgen
from helpers import D_CONFIG, D, write
from reportgen.cli.questions import settle


@pytest.fixture
def question():
    outcome = {"column": "sales", "unit": "money"}
    config = write("c.yaml", D_CONFIG | {"data": write("d.csv", D), "outcome": outcome, "margin": 40})
    with pytest.raises(reportgen.ConfigError) as caught:
        reportgen.check(config)
    return caught.value


def test_an_answer_is_saved_and_a_slip_is_asked_again(question, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("7\n1\n"))
    assert settle(Path("c.yaml"), question.problems) == ()
    assert reportgen.ConfigFile("c.yaml").value("margin") == "40%"


def test_a_question_can_be_put_off_and_then_prints_its_choices_as_edits(question, monkeypatch):
    before = Path("c.yaml").read_text()
    monkeypatch.setattr("sys.stdin", io.StringIO("\n"))
    assert settle(Path("c.yaml"), question.problems) == question.problems
    assert Path("c.yaml").read_text() == before
    assert str(question).endswith('[set margin to "40%"]')

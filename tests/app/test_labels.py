from string import Formatter

from reportgen import Place, Problem
from reportgen.app.forms import Form, FormField
from reportgen.app.wording import on_screen
from reportgen.problems.sentences import catalogue


def values_in(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_each_sentence_for_the_screen_stands_for_a_message_and_needs_no_other_value():
    own = {name.removeprefix("on_screen."): text for name, text in catalogue().items() if name.startswith("on_screen.")}
    assert [name for name, text in own.items() if not values_in(text) <= values_in(catalogue()[name])] == []


def test_a_key_is_called_by_its_label():
    form = Form("plan", "Plan", [FormField(("plan", "total"), "Total budget")], "Saved")
    problem = Problem("set_aside_over_total", Place(key=("plan", "set_aside")), set_aside=9, total=5)
    assert "Raise “Total budget”" in on_screen(problem, [form])

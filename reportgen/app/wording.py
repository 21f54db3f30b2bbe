"""Say a problem in the screens' own terms, where its usual message speaks of config keys or the command line."""

import re
from collections.abc import Iterable

from reportgen import Problem
from reportgen.app.forms import Form
from reportgen.problems.sentences import catalogue, sentence

KEY = re.compile(r"`([\w.]+)`")


def on_screen(problem: Problem, forms: Iterable[Form], text: str = "") -> str:
    """Return the problem's message, or the text of one of its choices, with each field called by its label."""
    own_name = f"on_screen.{problem.name}"
    text = text or (sentence(own_name, problem.values) if own_name in catalogue() else problem.message)
    labels: dict[str, str] = {}
    for form in forms:
        if not form.new_entry:
            labels |= {".".join(map(str, each.key)): each.label for each in form.fields}
        if "key" in problem.values and (own := form.field_of(problem)):
            labels.setdefault(problem.values["key"], own.label)
    return KEY.sub(lambda key: f"“{labels[key[1]]}”" if key[1] in labels else key[0], text)

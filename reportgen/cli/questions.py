"""Ask the questions that `init` could not settle, in a terminal, and save each answer in the config."""

from collections.abc import Sequence
from pathlib import Path

import typer

import reportgen
from reportgen.cli import screen
from reportgen.problems import Choice, Problem, ReportError


def settle(config: Path, problems: Sequence[Problem]) -> Sequence[Problem]:
    """Ask until no question is left or the user puts one off, and return the problems that remain."""
    while question := next((problem for problem in problems if problem.choices), None):
        choice = _ask(question)
        if not choice:
            break
        reportgen.edit_config(config, choice.edit)
        try:
            with screen.progress() as progress:
                problems = reportgen.check(config, progress=progress).problems
        except ReportError as error:
            problems = error.problems
    return problems


def _ask(question: Problem) -> Choice | None:
    choices = {str(number): choice for number, choice in enumerate(question.choices, 1)}
    screen.say()
    screen.say(str(question))
    for number, choice in choices.items():
        screen.say(f"{number}. {choice.label}", 2)
    while True:
        answer = typer.prompt("Type a number, or press Enter to decide later", "", show_default=False).strip()
        if not answer or answer in choices:
            return choices.get(answer)

"""Write a draft as a commented YAML file."""

import io
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from reportgen.config.models import Config
from reportgen.config.names import printable
from reportgen.config.section import key_help
from reportgen.problems import Problem

ONE_LINE = 90  # letters; a longer list gets a line for each entry
OPENING = "Written by `reportgen init`. These are guesses: read them, then run `reportgen check` on this file."
OUTCOME_HELP = "unit is money, or a plural noun such as sign-ups. Add scale: 1000 if the file is in thousands."
OPTIONAL = {
    "margin": "40%               # profit per unit of outcome: a share of revenue, or 12.50 a unit",
    "currency": "USD",
    "locale": "en_GB             # how figures and dates are printed",
    "blank_spend": "zero         # or skip, if some spend cells are blank",
    "sign_off": "{prepared_by: Marketing, approved_by: Finance}",
    "approved_budget": "{2026-Q4: {outcome: 2500000, spend: 500000}}",
    "plan": "{total: 500000, max_change: 30%}",
    "ledger": "{outcome: 2400000}",
    "organic": "{Email: emails_sent}",
    "experiments": "[{channel: Social, from: 2026-03-02, to: 2026-04-26,"
    " platform_spend: 800, lift: 1500, range: [900, 2100]}]",
    "previous": "output/brief/2026-Q2/brief.pdf",
}


def config_text(settings: dict[str, Any], doubts: list[Problem]) -> str:
    document = CommentedMap()
    helps = key_help(Config)
    for key, value in settings.items():
        is_long = isinstance(value, list) and (key == "data" or len(str(value)) > ONE_LINE)
        document[key] = CommentedSeq(map(_on_one_line, value)) if is_long else _on_one_line(value)
        if key == "questions":
            document[key] = {
                name: {**each, "choices": {label: _on_one_line(edit) for label, edit in each["choices"].items()}}
                for name, each in value.items()
            }
        if key == "channels" and isinstance(value, dict):
            document[key] = CommentedMap({label: _on_one_line(keys) for label, keys in value.items()})
        comment = f"\n{helps.get(key, '')}" + (f"\n{OUTCOME_HELP}" if key == "outcome" else "")
        document.yaml_set_comment_before_after_key(key, before=comment)
    yaml = YAML()
    yaml.width = 10_000
    yaml.indent(sequence=4, offset=2)
    text = io.StringIO()
    yaml.dump(document, text)
    opening = [OPENING, *(printable(line) for each in doubts for line in f"Doubt: {each.with_choices()}".splitlines())]
    closing = ["Worth adding:", *(f"{key}: {example}" for key, example in OPTIONAL.items() if key not in settings)]
    return f"{_comments(opening)}{text.getvalue()}\n{_comments(closing)}"


def _comments(lines: list[str]) -> str:
    return "".join(f"# {' '.join(line.splitlines())}\n" for line in lines)


def _on_one_line(value: Any) -> Any:
    if not isinstance(value, dict | list):
        return value
    flow = CommentedMap(value) if isinstance(value, dict) else CommentedSeq(value)
    flow.fa.set_flow_style()
    return flow

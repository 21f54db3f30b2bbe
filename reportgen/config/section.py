"""This module defines the base class of every section of the config, and reads the help that is written under keys."""

import ast
import inspect
from itertools import pairwise
from typing import Any

from pydantic import BaseModel, ConfigDict


def key_help(section: type[BaseModel]) -> dict[str, str]:
    """Return the docstring under each key, by the name that a config uses.

    pydantic can do this itself, but only on import, where it would slow down every run.
    """
    written: dict[str, str] = {}
    for each in reversed(section.__mro__[: section.__mro__.index(BaseModel)]):
        (definition,) = ast.parse(inspect.getsource(each)).body
        for statements in pairwise(ast.iter_child_nodes(definition)):
            match statements:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    written[name] = text
    return {field.alias or name: written[name] for name, field in section.model_fields.items() if name in written}


def _add_help(schema: dict[str, Any], section: type[BaseModel]) -> None:
    for key, text in key_help(section).items():
        schema["properties"][key]["description"] = text


class ConfigSection(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True, json_schema_extra=_add_help
    )

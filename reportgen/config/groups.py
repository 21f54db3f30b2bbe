"""This module defines the keys that each group of `by` may set for itself, and those under `ledger`."""

from typing import Annotated

from pydantic import Field

from reportgen.config.approved_budget import ApprovedBudget
from reportgen.config.commentary import Comments
from reportgen.config.experiments import Experiments
from reportgen.config.plan import PlanSettings
from reportgen.config.section import ConfigSection
from reportgen.config.values import (
    Amount,
    Name,
)


class LedgerTotals(ConfigSection):
    outcome: Amount | None = None
    spend: dict[Name, Amount] = {}


class Group(ConfigSection):
    plan: PlanSettings = Field(default_factory=PlanSettings)
    ledger: LedgerTotals | None = None
    approved_budget: ApprovedBudget | None = None
    budgets: Annotated[list[Amount], Field(min_length=1, max_length=8)] | None = None
    commentary: Comments = {}
    experiments: Experiments = []

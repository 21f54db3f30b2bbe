"""Read from the config which period is planned and what the team knows of it."""

from reportgen.analysis.analyse import Analysis
from reportgen.config.dates import as_period
from reportgen.config.load import Settings
from reportgen.config.names import fold
from reportgen.model.interface import Model
from reportgen.periods import Period
from reportgen.plan.approved import ApprovedPeriod
from reportgen.plan.outlook import Outlook, PlannedPeriod, Repeat
from reportgen.problems import ConfigError, Place, Problem, suggest
from reportgen.schema.budget import Approvals

MOST_DAYS = 371  # 53 weeks
MOST_DAYS_AHEAD = 731
# A stated control is taken to be in another unit if it is both this many observed ranges away and this many times off.
FAR_RANGES = 2
FAR_TIMES = 2


def outlook_for(analysis: Analysis, settings: Settings, approvals: Approvals) -> Outlook:
    model = analysis.model
    period = _planned_period(model, settings)
    if not period:
        return analysis.kept("outlook", lambda: Repeat(model))
    inputs = period, stated_controls(model, settings), ApprovedPeriod.of(approvals, period)
    return analysis.kept("outlook", lambda: PlannedPeriod(model, *inputs), inputs)


def _planned_period(model: Model, settings: Settings) -> Period | None:
    config, dataset = settings.config, model.dataset
    if config.plan.period is None:
        following = dataset.period and dataset.period.shifted(1)
        return following if following and len(dataset.span(following)[0]) else None
    period = as_period(config.plan.period, config.fiscal_year_start)

    end = dataset.reported.end
    rows, _, start, _ = dataset.span(period)
    assert end, "the config has checked that there are dates"
    faults = {
        "plan_period_too_long": period.days > MOST_DAYS,
        "plan_period_has_no_rows": not len(rows),
        "plan_period_too_early": start <= end,
        "plan_period_too_late": (period.last - end).days > MOST_DAYS_AHEAD,
    }
    if code := next(filter(faults.get, faults), None):
        raise ConfigError(Problem(code, settings.where("plan", "period"), period=period.label, end=end))
    return period


def stated_controls(model: Model, settings: Settings) -> dict[str, float | str]:
    """Return the values under `plan.controls`, checked against the history and spelled as the data spells them."""
    config, stated = settings.config, {}
    for typed, value in config.plan.controls.items():
        column = config.control_named(typed) or typed
        name = config.control_labels.get(column, column)
        stated[name] = _checked(model, name, value, settings.where("plan", "controls", typed))
    return stated


def _checked(model: Model, name: str, value: float | str, place: Place) -> float | str:
    seen = model.dataset.controls[name][model.dataset.fitted]
    if seen.dtype.kind != "f":
        categories = {fold(category): category for category in seen}
        typed = f"{value:g}" if isinstance(value, float) else value
        if fold(typed) not in categories:
            hint = suggest(typed, categories.values(), "categories")
            raise ConfigError(Problem("control_category_unseen", place, name=name, value=typed, suggestion=hint))
        return str(categories[fold(typed)])
    if isinstance(value, str):
        raise ConfigError(Problem("control_not_a_number", place, name=name, value=value))
    low, high = float(seen.min()), float(seen.max())
    is_near = low - FAR_RANGES * (high - low) <= value <= high + FAR_RANGES * (high - low)
    if not (
        low / FAR_TIMES <= value <= high * FAR_TIMES
        or (is_near and (value > 0 or name not in model.base.logged_controls))
    ):
        raise ConfigError(Problem("control_out_of_range", place, name=name, value=value, low=low, high=high))
    return value

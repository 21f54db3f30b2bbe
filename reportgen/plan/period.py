"""Which period is planned and what is known of it, from the config."""

from reportgen.config.dates import as_period
from reportgen.config.load import Settings
from reportgen.config.names import fold
from reportgen.errors import ConfigError, Problem, quote, suggest
from reportgen.model.controls import Control
from reportgen.model.effect import Model
from reportgen.periods import Period
from reportgen.plan.outlook import Outlook, PlannedPeriod, Repeat

MOST_DAYS = 371  # 53 weeks
MOST_DAYS_AHEAD = 731
FAR_RANGES = 2  # a stated control this many observed ranges away, and
FAR_TIMES = 2  # this many times too large or small, is more likely in another unit


def outlook_for(model: Model, settings: Settings) -> Outlook:
    period = _planned_period(model, settings)
    return PlannedPeriod(model, period, stated_controls(model, settings)) if period else Repeat(model)


def _planned_period(model: Model, settings: Settings) -> Period | None:
    config, dataset = settings.config, model.dataset
    if config.plan.period is None:
        following = dataset.period and dataset.period.shifted(1)
        return following if following and len(dataset.span(following)[0]) else None
    period = as_period(config.plan.period, config.fiscal_year_start)

    where, end = settings.where("plan", "period"), dataset.reported.end
    rows, _, start, _ = dataset.span(period)
    assert end, "the config has checked that there are dates"
    if (period.last - period.first).days >= MOST_DAYS:
        raise ConfigError(Problem(where, f"{period.label} is longer than a year.", "Plan a year at most."))
    if not len(rows):
        raise ConfigError(Problem(where, f"No row would be dated in {period.label}.", "Plan a longer period."))
    if start <= end:
        found = f"{period.label} starts before the reported period ends, on {end}."
        raise ConfigError(Problem(where, found, "Plan a later period, or report an earlier one with `period`."))
    if (period.last - end).days > MOST_DAYS_AHEAD:
        found = f"{period.label} ends over two years after the reported period."
        raise ConfigError(Problem(where, found, "Plan a nearer period."))
    return period


def stated_controls(model: Model, settings: Settings) -> dict[str, float | str]:
    controls = {fold(control.name): control for control in model.baseline.controls}
    stated = {}
    for name, value in settings.config.plan.controls.items():
        control = controls[fold(name)]
        stated[control.name] = _checked(control, value, settings.where("plan", "controls", name))
    return stated


def _checked(control: Control, value: float | str, where: str) -> float | str:
    seen = control.dataset.controls[control.name][control.dataset.fitted]
    if seen.dtype.kind != "f":
        categories = {fold(category): category for category in seen}
        typed = f"{value:g}" if isinstance(value, float) else value
        if fold(typed) not in categories:
            found = f"{quote(control.name)} has never been {quote(typed)}, so its effect is unknown."
            raise ConfigError(Problem(where, found, suggest(typed, categories.values(), "categories")))
        return str(categories[fold(typed)])
    if isinstance(value, str):
        raise ConfigError(Problem(where, f"{quote(control.name)} is {quote(value)}.", "Write a number."))
    low, high = float(seen.min()), float(seen.max())
    is_near = low - FAR_RANGES * (high - low) <= value <= high + FAR_RANGES * (high - low)
    if not (low / FAR_TIMES <= value <= high * FAR_TIMES or (is_near and (value > 0 or not control.in_logs))):
        found = f"{quote(control.name)} is {value:g}, but has only been between {low:g} and {high:g}."
        raise ConfigError(Problem(where, found, "Give it in the data's own unit, as its average for one row."))
    return value

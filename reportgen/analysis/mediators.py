"""Questions about controls that the ads move, and that would therefore hide the ads' effect."""

from collections.abc import Iterator

from reportgen.analysis.confirmed import is_confirmed
from reportgen.analysis.spend_regression import SURE, regress_on_spend
from reportgen.arrays import Array
from reportgen.config.headings import says
from reportgen.config.load import Settings
from reportgen.dataset.dataset import Dataset
from reportgen.ingest.questions import confirmation
from reportgen.ingest.table import CleanTable
from reportgen.problems import Change, Choice, Problem

FEWEST_LEVELS = 10  # a control with fewer values is a flag or a setting, which ads cannot move
LEAST_EXPLAINED = 0.3  # of a control's variation, by spend
LEAST_HIDDEN = 0.6  # of the effect of spend, once the control is held fixed


def mediator_questions(table: CleanTable, dataset: Dataset, settings: Settings) -> Iterator[Problem]:
    """Yield a question for each control that the ads seem to move. Holding such a mediator fixed hides their effect."""
    config = settings.config
    for label, column in config.labelled_controls.items():
        values = table.frame[column].to_numpy()
        if is_confirmed(config, label, column) or values.dtype.kind != "f":
            continue
        names = [label, column, config.heading_of(column)]
        if any(says(name, "independent") for name in names) or len(set(values[dataset.fitted])) < FEWEST_LEVELS:
            continue
        is_named = any(says(name, "moved_by_ads") and not says(name, "ratio") for name in names)
        if is_named or (not any(says(name, "level", "discount") for name in names) and _mediates(dataset, values)):
            remove = Choice.of("control_moved_by_ads.remove", Change("remove", ("controls",), label))
            code = "control_moved_by_ads" if is_named else "control_moved_by_ads.data"
            choices = [remove, confirmation("control_moved_by_ads.keep", label)]
            yield Problem(code, settings.where("controls", label), choices, control=label)


def _mediates(dataset: Dataset, control: Array) -> bool:
    """Return whether spend raises both the control and the outcome, and loses its effect once the control is fixed.

    These are the steps of Baron and Kenny (1986). A common cause of spend and sales passes too, so the user is asked.
    """
    on_control, total = regress_on_spend(dataset, control), regress_on_spend(dataset, dataset.outcome)
    direct = regress_on_spend(dataset, dataset.outcome, held_fixed=control)
    if not (on_control and total and direct):
        return False
    is_raised = all(each.effect > SURE * each.effect_error for each in (on_control, total))
    return is_raised and on_control.explained > LEAST_EXPLAINED and direct.effect < (1 - LEAST_HIDDEN) * total.effect

"""What one entry says on its own, without a fit, so that a slip can be seen before the entry is saved."""

from dataclasses import dataclass, replace

from reportgen.arrays import Interval
from reportgen.config.experiments import ExperimentEntry
from reportgen.config.load import Settings
from reportgen.dataset.prepare import make_dataset
from reportgen.experiments.entries.read import read_experiment
from reportgen.experiments.measure import measure_lift
from reportgen.ingest.table import CleanTable


@dataclass(frozen=True)
class ImpliedReturn:
    """This class holds one entry's spend, lift and return, in the brief's own units and with 95% ranges."""

    spend: float
    lift: float
    lift_interval: Interval
    estimate: float | None  # the lift over the spend; None if no spend was changed
    interval: Interval | None


def implied_return(settings: Settings, table: CleanTable, entry: ExperimentEntry) -> ImpliedReturn:
    """Return the spend that the entry stands for and the return that it implies, or raise the entry's problems.

    The entry should be among the settings' experiments, which were checked on loading. If not, it counts as their last.
    """
    entries = settings.config.experiments
    entries = entries if entry in entries else [*entries, entry]
    settings = replace(settings, config=settings.config.model_copy(update={"experiments": entries, "period": "all"}))
    dataset = make_dataset(table, settings)
    experiment = read_experiment(entries.index(entry), dataset, table, settings)
    lift, _ = measure_lift(experiment, dataset)
    spend = float(experiment.spend.sum())
    if not spend:
        return ImpliedReturn(spend, lift.estimate, lift.interval, None, None)
    low, high = lift.interval
    return ImpliedReturn(spend, lift.estimate, lift.interval, lift.estimate / spend, (low / spend, high / spend))

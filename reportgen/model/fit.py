"""The one place where an engine is chosen."""

from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.dataset import Dataset
from reportgen.model.engine.fit import fit_national
from reportgen.model.interface import Model
from reportgen.model.spec import ModelSpec


def fit_model(
    dataset: Dataset, groups: tuple[ChannelGroup, ...], spec: ModelSpec, experiment_only: tuple[ChannelGroup, ...] = ()
) -> Model:
    """Return a model with one effect for each group. The rows do not inform those that are `experiment_only`."""
    if len(dataset.panel.regions) <= 1:
        return fit_national(dataset, groups, spec, experiment_only)
    from reportgen.model.engine.regional.fit import fit_pooled  # most briefs need not wait for it to load

    return fit_pooled(dataset, groups, spec, experiment_only)

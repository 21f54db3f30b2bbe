"""Show what an experiment implies before it is relied on."""

from reportgen.api.inputs import ConfigSource, settings_and_table
from reportgen.experiments import implied_return as arithmetic
from reportgen.experiments.implied_return import ImpliedReturn
from reportgen.ingest.read import SourceSet


def implied_return(config: ConfigSource, position: int, group: str | None = None) -> ImpliedReturn:
    """Return the spend and the return of the config's experiment at this position, without a fit."""
    settings, _ = settings_and_table(config, None)
    table = SourceSet(settings).table(group)
    own = settings.for_group(group) if group else settings
    return arithmetic.implied_return(own, table, own.config.experiments[position])

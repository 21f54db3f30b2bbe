"""Read the config's experiments, and check them against the data. Start at `read.py`."""

from reportgen.experiments.entries.platform_money import with_converted_spend
from reportgen.experiments.entries.read import with_experiments

__all__ = ["with_converted_spend", "with_experiments"]

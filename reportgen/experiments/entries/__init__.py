from reportgen.experiments.entries.read import with_experiments

__all__ = ["with_experiments"]

from reportgen.model.interface import MediaEffect, Model  # noqa: F401 OLD
from reportgen.model.intervals import highest_density_interval  # noqa: F401

"""Short names for the arrays and ranges that are passed around."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Interval = tuple[float, float]

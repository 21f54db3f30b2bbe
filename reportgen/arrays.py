"""A short name for the arrays that are passed around."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

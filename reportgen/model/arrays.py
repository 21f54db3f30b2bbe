"""Names for the array types that the model passes around."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

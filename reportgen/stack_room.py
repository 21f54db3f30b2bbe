"""Give deeply nested work, such as page layout and imports, one large block for its calls.

CPython keeps calls in blocks of 16 kB. A loop at the edge of one maps and unmaps the next on every turn, which made
a brief up to 30% slower by the mere depth of its caller.
"""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# A call of just over half a megabyte gets a block of a whole one, and the calls below it use the rest.
SLOTS = 70_000


def with_stack_room(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    def roomy(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return work(*args, **kwargs)

    roomy.__code__ = roomy.__code__.replace(co_stacksize=SLOTS)
    return wraps(work)(roomy)

"""Load the libraries ahead of the first build, for a process that stays running."""

import gc
from collections.abc import Iterable
from importlib import import_module

from reportgen.render.outputs import prepare
from reportgen.runtime.garbage_collection import rare_garbage_collection


def warm_up(formats: Iterable[str] | None = None) -> None:
    """Load what reading needs and, if formats are named, what fitting and writing them needs."""
    with rare_garbage_collection():
        import_module("reportgen.analysis.readiness")
        if formats:
            import_module("reportgen.figures.assemble")
            prepare(list(formats))
        gc.freeze()  # or every full collection would walk through the libraries' objects again

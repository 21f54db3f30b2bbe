from reportgen.model.engine.controls import Control  # noqa: F401 OLD

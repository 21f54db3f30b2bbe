from reportgen.dataset.experiment import LiftObservation
from reportgen.model.engine.calibration import LiftLikelihood, response_to

__all__ = ["LiftLikelihood", "LiftObservation", "response_to"]

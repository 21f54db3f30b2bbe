from reportgen.experiments.measure import GeoComparison

__all__ = ["GeoComparison"]

"""The planning model: `fit.py` fits it, `interface.py` says what it can answer, and `spec.py` holds its priors."""

"""The Bayesian regression behind `model/interface.py`. Start at `fit.py`, which calls the rest in order."""

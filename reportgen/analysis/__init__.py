"""Everything that is learned from a fitted model, and the checks before a fit. Start at `analyse.py`."""

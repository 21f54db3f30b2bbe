"""Lift studies and geo experiments: read their `entries`, `measure` lifts, `calibrate` the model, `design` the next."""

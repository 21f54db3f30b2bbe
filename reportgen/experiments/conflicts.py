"""Ask the team about an experiment that is too far from what past spend shows for chance to explain it."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from reportgen.arrays import Array
from reportgen.dataset.experiment import Experiment, Lift, LiftObservation
from reportgen.experiments.entries.slips import verdict_choice
from reportgen.model.interface import MediaEffect, Model
from reportgen.problems import ConfigError, Problem

CONFLICT = 0.001  # a lift conflicts with the rows if they give a result so far out less than this chance


def tested_effects(experiment: Experiment, model: Model) -> list[MediaEffect]:
    return [effect for effect in model.effects if not set(effect.group.indices).isdisjoint(experiment.channels)]


def modelled_draws(experiment: Experiment, model: Model) -> Array:
    """Return posterior draws of the lift that the experiment should have found, summed over its channels."""
    return np.sum([each.draws(each.lift_by_shape(experiment)) for each in tested_effects(experiment, model)], axis=0)


def check_conflicts(observations: list[LiftObservation], model: Model) -> None:
    """Raise a question for each conflict that has no answer yet. `model` must be fitted without the experiments."""
    unanswered = [each for each in observations if each.experiment.decides is None]
    if questions := [_question(each, model) for each in unanswered if _conflicts(each.experiment, each.lift, model)]:
        raise ConfigError(*questions)


def _conflicts(experiment: Experiment, lift: Lift, model: Model) -> bool:
    return tail_chance(lift, modelled_draws(experiment, model), model.spec.media.transfer) < CONFLICT


def tail_chance(lift: Lift, draws: Array, transfer: float) -> float:
    """Return the one-sided posterior predictive p-value of the lift, given its own error and that of the transfer."""
    errors = np.hypot(lift.standard_error, transfer * draws)
    below = float(ndtr((lift.estimate - draws) / errors).mean())
    return min(below, 1 - below)


def _question(observation: LiftObservation, model: Model) -> Problem:
    """Return the question, whose first choices are those corrections of the entry that would end the conflict."""
    experiment, lift = observation.experiment, observation.lift
    spend = experiment.spend.sum()
    choices = [
        slip.correction
        for slip in experiment.possible_slips
        if not _conflicts(
            replace(experiment, spend_by_channel=experiment.spend_by_channel * slip.spend / spend), lift, model
        )
    ]
    choices.append(verdict_choice(experiment.place, "experiment_conflicts.decides", True))
    choices.append(verdict_choice(experiment.place, "set_experiment_aside", False))
    low, high = np.quantile(modelled_draws(experiment, model), [0.025, 0.975]).tolist()
    kind = "regional" if experiment.regions else "above" if lift.estimate > high else "below"
    channel = model.dataset.panel.group(experiment.channels).name
    values = {"channel": channel, "lift": lift.estimate, "spend": float(spend), "low": low, "high": high}
    return Problem(f"experiment_conflicts.{kind}", experiment.place, choices, **values)

"""Ask the team about an experiment that is too far from what past spend shows for chance to explain it."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from reportgen.arrays import Array
from reportgen.dataset.experiment import Experiment, Lift, LiftObservation, PossibleSlip
from reportgen.experiments.entries.slips import verdict_choice
from reportgen.model.interface import MediaEffect, Model
from reportgen.problems import ConfigError, Problem

# A lift conflicts with the rows if they leave it less than this chance. Most slips make a lift too large. A sound
# experiment often finds less than the rows do, since spend follows demand, so a small lift must be further out.
UNLIKELY = 1e-3
UNLIKELY_IF_SMALLER = 1e-4


def tested_effects(experiment: Experiment, model: Model) -> list[MediaEffect]:
    """Return the effects that include a channel whose spend the experiment changed."""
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
    """Return whether the lift is far out in the posterior predictive distribution, which includes its own error."""
    draws = modelled_draws(experiment, model)
    errors = np.hypot(lift.standard_error, model.spec.media.transfer * draws)
    chance_below = float(ndtr((lift.estimate - draws) / errors).mean())
    return 1 - chance_below < UNLIKELY or chance_below < UNLIKELY_IF_SMALLER


def _corrected(experiment: Experiment, lift: Lift, slip: PossibleSlip) -> tuple[Experiment, Lift]:
    if slip.flips_sign:
        lift = Lift(-lift.estimate, (-lift.interval[1], -lift.interval[0]))
    return replace(experiment, spend_by_channel=experiment.spend_by_channel * slip.spend_factor), lift


def _question(observation: LiftObservation, model: Model) -> Problem:
    """Return the question, whose first choices are those corrections of the entry that would end the conflict."""
    experiment, lift = observation.experiment, observation.lift
    spend = experiment.spend.sum()
    slips = (slip for slip in experiment.possible_slips if not _conflicts(*_corrected(experiment, lift, slip), model))
    choices = [slip.correction for slip in slips]
    choices.append(verdict_choice(experiment.place, "experiment_conflicts.decides", True))
    choices.append(verdict_choice(experiment.place, "set_experiment_aside", False))
    low, high = np.quantile(modelled_draws(experiment, model), [0.025, 0.975]).tolist()
    kind = "regional" if experiment.regions else "above" if lift.estimate > high else "below"
    channel = model.dataset.panel.group(experiment.channels).name
    values = {"channel": channel, "lift": lift.estimate, "spend": float(spend), "low": low, "high": high}
    return Problem(f"experiment_conflicts.{kind}", experiment.place, choices, **values)

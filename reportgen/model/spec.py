"""Every prior of the planning model, and how hard its sampler works. docs/method.md explains them.

The priors that only concern regions are in `regional.py`, and `ModelSpec.regions` holds them.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
import scipy  # its parts load on first use, which spares `check` their time

from reportgen.model.regional import RegionalPrior

LONGEST_DAYS = 182  # no effect lasts longer
LONGEST_RECURRING_DAYS = 364
FASTEST_GROWTH = 1.1  # in logs a year, which is a tripling
LAUNCH_RISE = 3  # after a launch, a quarter sells at least this many times what the first one did
UNSTEADY = 0.7  # a launch also strays from a steady growth by this range, in logs
DEMAND_LIMITS = (0.2, 5)  # the least and the most that demand may multiply an effect by
NOISE_FLOOR = 0.4  # errors follow the base, or this share of the outcome if that is more
# While the noise is learned, a return is normal, with a spread of this many times the common level or its floor.
ROUGH_RETURN_SPREAD = 1.5
ROUGH_LEAST_LEVEL = 0.1
# A synthetic control's error is a weekly AR(1) process, which has this share of the variance, plus white noise.
GEO_AUTOCORRELATION = 0.85
GEO_PERSISTENT_SHARE = 0.5
QUANTILE_STEPS = 200


class Kernel(NamedTuple):
    """One candidate for how a day's exposure goes on working. `engine/adstock.py` has each family's formula."""

    weight: float  # in the prior, beside the other kernels
    family: Literal["geometric", "delayed", "power"]
    days: float  # the time constant or, for a delayed kernel, the day of its peak
    form: float = 0  # by family: the share that works at once, the peak's spread in days, or the exponent


class Curve(NamedTuple):
    """One candidate saturation curve. `engine/saturation.py` has each family's formula."""

    weight: float  # in the prior, beside the other curves
    family: Literal["power", "hill", "exponential"]
    knee: float = 1  # in multiples of the channel's typical exposure
    exponent: float = 1


KERNELS = (
    Kernel(0.7, "geometric", 1, 1),
    Kernel(0.9, "geometric", 1.5),
    Kernel(1.0, "geometric", 3.5),
    Kernel(1.0, "geometric", 6.5),
    Kernel(1.0, "geometric", 11),
    Kernel(0.7, "geometric", 18),
    Kernel(0.12, "geometric", 36),
    Kernel(0.6, "geometric", 6, 0.55),
    Kernel(0.6, "geometric", 8, 0.35),
    Kernel(0.6, "geometric", 18, 0.2),
    Kernel(0.3, "delayed", 7, 2.5),
    Kernel(0.5, "delayed", 6, 7),
    Kernel(0.12, "delayed", 16, 16),
    Kernel(0.2, "power", 7, 1.6),
    Kernel(0.3, "geometric", 12, 0.27),
    Kernel(0.15, "geometric", 33, 0.11),
    Kernel(0.05, "geometric", 66, 0.05),
)
ORGANIC_KERNELS = (KERNELS[0], KERNELS[3], KERNELS[5])  # an organic line is a mix of these
# Where the outcome recurs, as subscriptions do, what an ad buys fades only as fast as customers leave.
# It is taken to recur if its mean second difference is under both a share of its level (by week) and a share of the
# same difference over four weeks. For noise alone, the two differences would be equal.
RECURRING_ROUGHNESS = 0.025
RECURRING_SMOOTHNESS = 0.75
RECURRING_KERNELS = (
    *(kernel._replace(weight=kernel.weight / 8) for kernel in KERNELS),
    *(Kernel(1, "geometric", days) for days in (45, 70, 110, 170, 270)),
)
CURVES = (
    Curve(2.4, "power"),  # the straight line, which must come first
    Curve(0.6, "power", exponent=0.8),
    Curve(1.6, "power", exponent=0.62),
    Curve(0.25, "power", exponent=0.45),
    Curve(0.1, "hill", 0.35),
    Curve(0.8, "hill", 0.8),
    Curve(1.6, "hill", 1.8),
    Curve(0.4, "exponential", 0.65),
    Curve(1.0, "exponential", 1.2),
    Curve(1.2, "exponential", 2.3),
    Curve(0.4, "hill", 0.65, 2),
    Curve(0.9, "hill", 1.15, 2),
    Curve(1.0, "hill", 2.0, 2),
    Curve(0.25, "hill", 1.3, 3),
)

# A control is projected by one of four rules: its recent value, its value a year before, that value plus the change
# since, or its average. The rule with the least past squared error wins, after that is multiplied by its handicap.
LEVEL_HANDICAPS = np.array([1, np.inf, 1.5, np.inf])
FLAG_HANDICAPS = np.array([1.3, 1, np.inf, 1.3])


@dataclass(frozen=True)
class ReturnPrior:
    """The log return of each channel that works is Student-t around a common level, whose log is Student-t too."""

    typical_return: float = 2.0  # the level's median, where the outcome is money
    return_spread: float = 0.33
    typical_share: float = 0.2  # otherwise, the median share of the outcome that all marketing buys
    share_spread: float = 1.1
    level_tails: float = 4  # the degrees of freedom are few, so that clear data overrules the level
    channel_spread: float = 0.6
    channel_tails: float = 15
    no_effect: tuple[float, float] = (1, 7)  # a Beta prior on the share of channels that do nothing
    unlikely_share: float = 0.8  # marketing's total is penalised above this share of the outcome
    no_base_penalty: float = 10  # the log odds against a base of zero
    # A return is as good as zero if it is under this share of a typical one, and under its own standard error.
    negligible: float = 0.25
    most_assumed_share: float = 0.4  # while the noise is learned, marketing is expected to buy at most this share


@dataclass(frozen=True)
class BaselinePrior:
    """This class holds what is assumed about the base and the errors."""

    # For each group of columns, this is the first guess at a coefficient's variance over a week's noise variance.
    variances: dict[str, float] = field(
        default_factory=lambda: {
            "drift": 0.5,  # a random walk in the level
            "turn": 0.1,  # a change in the trend's slope
            "broad season": 2.0,
            "sharp season": 0.03,
            "major holiday": 2.0,
            "holiday": 0.1,
            "holiday day": 0.3,
            "control": 0.1,
            "shape": 0.3,
        }
    )
    guess_weight: float = 0.6  # each guess counts as this many observations
    tails: float = 4  # the degrees of freedom are few, so that one large holiday or control is not shrunk like the rest
    holiday_variation: float = 0.25  # the share by which a holiday's effect differs from year to year
    event_spread: float = 0.5  # as a share of the level, which is so wide that the data decides an event or a step
    step_threshold: float = 3.6  # in standard errors
    most_steps: int = 3
    outlier_threshold: float = 2.5  # a row that is more standard errors out than this counts for less
    far_out_threshold: float = 4.5  # beyond this it counts for next to nothing, and the brief names it
    weekly_autocorrelations: tuple[float, ...] = (0.2, 0.45, 0.65, 0.82)  # equally likely, for the errors' AR(1) part
    persistent_shares: tuple[float, ...] = (0.05, 0.3, 0.6, 0.9)  # equally likely, for that part's share of variance
    local_swing: float = 0.25  # the share of that part which differs between regions, where no regional rows show it
    endogeneity: float = 0.3  # the mean elasticity of spend to demand that nothing in the model explains
    endogeneity_spread: float = 0.8
    forecast_widening: float = 1.2  # with hyperparameters taken as known, simulated ranges were this much too narrow


@dataclass(frozen=True)
class MediaPrior:
    """This class holds what is assumed about how a channel's effect varies, and about how wrong its shape may be."""

    growth_share: float = 0.5  # a channel's curve grows with this power of the business's size
    launch_share: float = 0.75  # that power during a launch, when the business also reaches new markets
    yearly_change: float = 0.35  # in log effectiveness, for a channel that is getting better or worse
    change_chance: float = 0.2
    demand_chance: float = 0.4  # that an effect is in proportion to demand: the season, holidays and controls
    weekday_chance: float = 0.8  # that it is in proportion to a marked weekday pattern
    saturation_first_chance: float = 0.3  # that saturation comes before carry-over
    misfits: tuple[float, ...] = (0.25, 0.35, 0.5, 0.7, 1)  # equally likely; see `engine/misfit.py`
    years_for_change: float = 1.5  # the history that is needed before effectiveness may change
    shape_error: float = 0.055  # the relative error added to every return, since no candidate is the true shape
    transfer: float = 0.1  # the relative error of carrying an experiment's result to other dates


@dataclass(frozen=True)
class SamplerSettings:
    """This class sets the length of a run. `warm_up` and `kept` count the sweeps of each chain."""

    chains: int = 16
    warm_up: int = 10
    kept: int = 66
    most_extensions: int = 3  # how often the run may double while its chains disagree
    most_r_hat: float = 1.05


@dataclass(frozen=True)
class ModelSpec:
    """This class holds everything that a fit depends on, apart from the data."""

    returns: ReturnPrior = ReturnPrior()
    baseline: BaselinePrior = field(default_factory=BaselinePrior)
    media: MediaPrior = MediaPrior()
    regions: RegionalPrior = field(default_factory=RegionalPrior)
    effort: SamplerSettings = SamplerSettings()
    seed: int = 0


PILOT = SamplerSettings(chains=8, warm_up=3, kept=4, most_extensions=0)
QUICK = SamplerSettings(chains=8, warm_up=6, kept=8, most_extensions=0)


@cache
def prior_range(spec: ReturnPrior, is_money: bool) -> tuple[float, float]:
    """Return the prior's middle 95% for a working channel's return or, if that is not money, for marketing's share."""
    steps = (np.arange(QUANTILE_STEPS) + 0.5) / QUANTILE_STEPS
    levels = scipy.special.stdtrit(spec.level_tails, steps)
    if is_money:
        channels = spec.channel_spread * scipy.special.stdtrit(spec.channel_tails, steps)
        values = spec.typical_return * np.exp(np.add.outer(spec.return_spread * levels, channels))
    else:
        values = spec.typical_share * np.exp(spec.share_spread * levels)
        values = values[values < 1]
    low, high = np.quantile(values, [0.025, 0.975]).tolist()
    return low, high

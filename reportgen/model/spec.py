"""What the planning model assumes, and how hard its sampler works. docs/method.md gives the reasons."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReturnPrior:
    """Working channels' log returns are Student-t around a common level, whose log is Student-t too."""

    typical_return: float = 2.0  # the level's median where the outcome is money
    return_spread: float = 0.33
    typical_share: float = 0.2  # otherwise, the median share of the outcome that all marketing buys
    share_spread: float = 1.1
    level_tails: float = 4  # degrees of freedom: few, so that clear data overrules the level
    channel_spread: float = 0.6
    channel_tails: float = 15
    no_effect: tuple[float, float] = (1, 7)  # Beta prior on the share of channels that do nothing
    unlikely_share: float = 0.8  # of the outcome, above which marketing's total is penalised
    no_base_penalty: float = 10  # log odds against a base of zero


@dataclass(frozen=True)
class BaselinePrior:
    # By group of columns, the first guess at a coefficient's variance over a week's noise variance.
    variances: dict[str, float] = field(
        default_factory=lambda: {
            "drift": 0.5,
            "turn": 0.1,
            "broad season": 2.0,
            "sharp season": 0.03,
            "major holiday": 2.0,
            "holiday": 0.1,
            "holiday day": 0.3,
            "control": 0.1,
            "shape": 0.3,
        }
    )
    guess_weight: float = 0.6  # in observations
    tails: float = 4  # degrees of freedom, so that one large holiday or control is not shrunk like the rest
    holiday_variation: float = 0.25  # of a holiday's effect, from one year to the next
    event_spread: float = 0.5  # of the level: so wide that the data decides an event or a step
    step_threshold: float = 3.6  # in standard errors
    most_steps: int = 3
    outlier_threshold: float = 2.5  # in standard errors; rows further out count for less
    endogeneity: float = 0.3  # mean elasticity of spend to demand that nothing in the model explains
    endogeneity_spread: float = 0.8
    forecast_widening: float = 1.2  # taking hyperparameters as known left simulated forecasts this much too sure


@dataclass(frozen=True)
class MediaPrior:
    growth_share: float = 0.5  # the power of the business's size that a channel's curve grows with
    yearly_change: float = 0.35  # in log effectiveness, for a channel that is getting better or worse
    change_chance: float = 0.2
    years_for_change: float = 1.5  # the history that is needed before effectiveness may change
    negligible: float = 0.25  # of the typical return: the widest spread of one that counts as no effect
    shape_error: float = 0.055  # relative doubt added to every return, since no candidate is the true shape
    transfer: float = 0.1  # relative doubt in carrying a test's result to other dates


@dataclass(frozen=True)
class SamplerSettings:
    chains: int = 24
    warm_up: int = 12
    kept: int = 44
    most_extensions: int = 2  # times that the run may double while its chains disagree
    most_r_hat: float = 1.1


@dataclass(frozen=True)
class ModelSpec:
    returns: ReturnPrior = ReturnPrior()
    baseline: BaselinePrior = field(default_factory=BaselinePrior)
    media: MediaPrior = MediaPrior()
    effort: SamplerSettings = SamplerSettings()
    seed: int = 0


QUICK = SamplerSettings(chains=8, warm_up=6, kept=8, most_extensions=0)

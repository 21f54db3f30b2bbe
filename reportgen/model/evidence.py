"""Decide which effects are clear: those that the data or an experiment shows, with no help from the prior."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Array
from reportgen.dataset.axes import ChannelGroup
from reportgen.model.data_alone import DataAloneFit, fit_data_alone, interval_on
from reportgen.model.interface import MediaEffect, Model
from reportgen.model.intervals import highest_density_interval, interval_from_zero

BURST = 6  # a burst is a row that is this many median deviations above a channel's median exposure
BURSTS_HOLD = 0.5  # an effect may rest on its bursts if they hold this share of the squared deviations
FEW_DAYS = 56
FEW_ROWS = (3, 8)  # what counts as few for monthly rows, and for undated rows
MOST_BURST_SHARE = 0.12  # bursts in more of the rows than this are the channel's ordinary flights


@dataclass(frozen=True)
class Burst:
    """This class holds a few rows of very high exposure, without which an effect cannot be told from zero."""

    rows: Array
    with_carry_over: Array  # also the week after each, which holds its carry-over and any sales that it borrowed
    contradicted: bool  # the other rows rule out so large a return


@dataclass(frozen=True)
class Evidence:
    """This class says which effects are clear, and holds the fit with no prior that decided it."""

    data_alone: DataAloneFit | None
    clear: dict[ChannelGroup, bool]
    bursts: dict[ChannelGroup, Burst]
    whole_is_clear: bool
    proven: tuple[ChannelGroup, ...] = ()  # the effects that experiments have shown to be above zero

    def interval(self, effect: MediaEffect, by_shape: Array) -> tuple[float, float]:
        """Return the 95% range of an amount given by shape. The range starts at zero unless the effect is clear."""
        estimate = float(effect.estimate(by_shape))
        if effect.exact_margin is not None:
            margin = effect.exact_margin * abs(float(by_shape[0]))
            return estimate - margin, estimate + margin
        draws = effect.draws(by_shape)
        if self.clear[effect.group] and effect.coefficient > 0:
            return highest_density_interval(draws, estimate)
        return interval_from_zero(draws, estimate)


def weigh_evidence(model: Model, known_bursts: dict[ChannelGroup, Burst] | None = None) -> Evidence:
    """Return which effects the rows show. `known_bursts` come from an earlier fit, whose rows this one may lack."""
    if not model.effects:
        return Evidence(None, {}, {}, whole_is_clear=False)
    alone = fit_data_alone(model)
    bursts, clear = dict(known_bursts or {}), {}
    for at, effect in enumerate(model.effects):
        if effect.group not in bursts and model.sampling and (burst := _burst(model, at, alone)):
            bursts[effect.group] = burst
        low, high = alone.intervals[at]
        # Only a plain line can slope down.
        excludes_zero = low > 0 and effect.coefficient > 0 if model.sampling else low > 0 or high < 0
        clear[effect.group] = bool(excludes_zero) and effect.group not in (*bursts, *model.experiment_only)
    return Evidence(alone, clear, bursts, _whole_is_clear(model, alone, clear, is_in_doubt=bool(bursts)))


def with_verdicts(evidence: Evidence, model: Model, verdicts: dict[ChannelGroup, bool]) -> Evidence:
    """Return the evidence after experiments. `verdicts` says whether each effect that they settle is clear."""
    assert evidence.data_alone
    idle = [effect.group for effect in model.effects if effect.coefficient <= 0]
    verdicts = {group: is_clear and group not in idle for group, is_clear in verdicts.items()}
    clear = evidence.clear | verdicts
    proven = tuple(group for group, is_clear in verdicts.items() if is_clear)
    bursts = {group: burst for group, burst in evidence.bursts.items() if group not in proven or burst.contradicted}
    is_in_doubt = bool(bursts) or not all(verdicts.values())
    whole_is_clear = _whole_is_clear(model, evidence.data_alone, clear, is_in_doubt)
    return replace(evidence, clear=clear, bursts=bursts, whole_is_clear=whole_is_clear, proven=proven)


def _whole_is_clear(model: Model, alone: DataAloneFit, clear: dict[ChannelGroup, bool], is_in_doubt: bool) -> bool:
    """Return whether marketing as a whole is shown to work, by one channel or by one return for all of them."""
    if not model.sampling and len(model.effects) > 1:  # one line may slope down by more than another slopes up
        totals = np.sum(
            [effect.drawn_returns * effect.exposure[model.dataset.fitted].clip(0).sum() for effect in model.effects],
            axis=0,
        )
        return bool(np.quantile(totals, 0.025) > 0)
    helping = [effect for effect in model.effects if effect.coefficient > 0]
    if any(clear[effect.group] for effect in helping):
        return True
    return bool(helping) and alone.pooled_interval[0] > 0 and not is_in_doubt


def _burst(model: Model, at: int, alone: DataAloneFit) -> Burst | None:
    """Return the bursts of the effect at position `at`, if it looks clear only because of them."""
    dataset, rows = model.dataset, model.training_rows
    exposure = model.effects[at].exposure[rows] / np.exp(model.base.yearly_growth * dataset.years(rows))
    deviations = exposure - np.median(exposure)
    is_burst = deviations > BURST * np.median(np.abs(deviations))
    if not 0 < is_burst.sum() <= max(MOST_BURST_SHARE * len(rows), FEW_ROWS[0]):
        return None
    if np.sum(deviations[is_burst] ** 2) < BURSTS_HOLD * np.sum(deviations**2):
        return None

    few = dataset.rows_in(FEW_DAYS) if dataset.calendar else FEW_ROWS[1]
    are_few = is_burst.sum() <= max(few, FEW_ROWS[0])
    lags = np.arange(dataset.rows_in(7) + 1 if dataset.days_per_row in (1, 7) else 1)
    with_carry_over = np.unique(rows[is_burst, None] + lags)
    others = ~np.isin(rows, with_carry_over)
    low, high = -np.inf, np.inf
    if others.sum() > len(model.effects) and np.ptp(exposure[others]) > 0:
        low, high = interval_on(model, at, rows[others], alone.miss_rate)
    contradicted = high < alone.returns[at]
    if low > 0 or not (contradicted or (are_few and alone.intervals[at, 0] > 0)):
        return None
    return Burst(rows[is_burst], with_carry_over, bool(contradicted))

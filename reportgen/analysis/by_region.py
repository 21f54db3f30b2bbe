"""Divide each effect's incremental outcome in the reported period between the regions."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.attribution import Attribution
from reportgen.arrays import Array
from reportgen.dataset.axes import ChannelGroup
from reportgen.dataset.regional import RegionalMarket
from reportgen.model.interface import Model
from reportgen.model.regional import RegionalEffect


@dataclass(frozen=True)
class RegionalCredit:
    """Over the regions, the estimates add up to the whole market's estimate, and each draw to the market's draw."""

    estimates: Array  # (region,)
    draws: Array  # (draw, region)


def attribute_by_region(model: Model, attribution: Attribution) -> dict[ChannelGroup, RegionalCredit]:
    market, window = RegionalMarket(model.dataset), attribution.window
    rng, credits = np.random.default_rng(model.spec.seed), {}
    for effect in model.effects:
        regional = model.regional_effects.get(effect.group) or _assumed(model, market, effect.group)
        whole = attribution.cap * effect.draws(effect.by_shape(window.rows, window.shares))
        shares = regional.shares * regional.effectiveness
        drawn_shares = regional.shares * regional.draws(len(whole), rng)
        credits[effect.group] = RegionalCredit(
            attribution.credits[effect.group].estimate * shares / shares.sum(),
            whole[:, None] * drawn_shares / drawn_shares.sum(axis=1, keepdims=True),
        )
    return credits


def _assumed(model: Model, market: RegionalMarket, group: ChannelGroup) -> RegionalEffect:
    """Return an effect that the regions say nothing of. It follows the exposure, and differs as the prior allows."""
    window, ones = model.dataset.reported, np.ones(len(market.sizes))
    exposure = market.exposure(group)
    in_window = exposure[:, window.rows] @ window.shares
    amounts = in_window if in_window.any() else exposure.sum(axis=1)  # only carry-over is left
    return RegionalEffect(amounts / amounts.sum(), ones, model.spec.regions.spread * ones)

"""Record what the planning model allowed for, what it assumed, and how its sampler fared."""

import numpy as np

from reportgen.analysis.analyse import Analysis
from reportgen.analysis.diagnostics import SIGNIFICANT
from reportgen.model.interface import Model
from reportgen.model.recurring import longest_days
from reportgen.model.spec import prior_range
from reportgen.schema.model import Assumptions, ModelTerms
from reportgen.schema.regions import Pooling

NAMED_TERMS = ("trend", "drift", "season", "holidays", "weekday")


def terms(analysis: Analysis, pooling: Pooling | None) -> ModelTerms:
    model, dataset = analysis.model, analysis.dataset
    base, calendar = model.base, dataset.calendar
    allowed_for = [kind for kind in NAMED_TERMS if base.has(kind)]
    if model.sampling:
        allowed_for += ["carry-over", "bends"] if calendar else ["bends"]
    return ModelTerms(
        start=calendar.days_of(0)[0] if calendar else None,
        allowed_for=tuple(allowed_for),
        bend_level=SIGNIFICANT,
        left_out=base.left_out + base.controls_left_out,
        controls=tuple(name for name in dataset.controls if name not in base.controls_left_out),
        country=dataset.country,
        events=tuple(term.name for term in base.terms if term.kind == "event"),
        steps=tuple(calendar.days_of(row)[0] for row in sorted(base.steps) if calendar),
        sampling=model.sampling,
        pooled=bool(model.regional_effects),
        pooling=pooling,
    )


def assumptions(model: Model) -> Assumptions | None:
    if not model.sampling:
        return None
    spec, dataset = model.spec, model.dataset
    idle, working = spec.returns.no_effect
    may_change = np.ptp(dataset.years(dataset.fitted)) >= spec.media.years_for_change
    return Assumptions(
        basis="return" if dataset.is_money else "share",
        typical=spec.returns.typical_return if dataset.is_money else spec.returns.typical_share,
        interval=prior_range(spec.returns, dataset.is_money),
        channel_spread=spec.returns.channel_spread,
        no_effect_chance=idle / (idle + working),
        unlikely_share=spec.returns.unlikely_share,
        longest_carry_over_days=longest_days(dataset) if dataset.calendar else None,
        change_chance=spec.media.change_chance if may_change else None,
        yearly_change=spec.media.yearly_change if may_change else None,
        chasing=spec.baseline.endogeneity if model.base.has("endogeneity") else None,
        expected={dataset.labels[at]: ends for at, ends in dataset.expected_returns.items()},
        transfer=spec.media.transfer if dataset.experiments else None,
    )

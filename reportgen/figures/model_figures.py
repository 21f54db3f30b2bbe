"""What the planning model allowed for, what it assumed, and how its sampler fared."""

from reportgen.analysis.analyse import Analysis
from reportgen.analysis.diagnostics import SIGNIFICANT
from reportgen.model.adstock import LONGEST_DAYS
from reportgen.model.effect import Model
from reportgen.model.prior import prior_range
from reportgen.schema.figures import Assumptions, ModelTerms, Sampling

NAMED_TERMS = ("trend", "drift", "season", "holidays", "weekday")


def terms(analysis: Analysis) -> ModelTerms:
    model, dataset = analysis.model, analysis.dataset
    baseline, calendar = model.baseline, dataset.calendar
    allowed_for = [kind for kind in NAMED_TERMS if baseline.has(kind)]
    sampling = None
    if model.prior:
        allowed_for += ["carry-over", "bends"] if calendar else ["bends"]
        r_hat = max(effect.r_hat for effect in model.effects)
        draws = len(model.effects[0].drawn_returns)
        sampling = Sampling(model.spec.effort.chains, draws, r_hat, r_hat <= model.spec.effort.most_r_hat)
    return ModelTerms(
        start=calendar.days_of(0)[0] if calendar else None,
        allowed_for=tuple(allowed_for),
        bend_level=SIGNIFICANT,
        left_out=baseline.left_out + baseline.controls_left_out,
        controls=tuple(name for name in dataset.controls if name not in baseline.controls_left_out),
        country=dataset.country,
        events=tuple(term.name for term in baseline.terms if term.kind == "event"),
        steps=tuple(calendar.days_of(row)[0] for row in sorted(baseline.steps) if calendar),
        sampling=sampling,
    )


def assumptions(model: Model) -> Assumptions | None:
    if not model.prior:
        return None
    spec, dataset = model.spec, model.dataset
    idle, working = spec.returns.no_effect
    may_change = len(model.effects[0].transform.shapes.changes) > 1
    return Assumptions(
        basis="return" if dataset.is_money else "share",
        typical=spec.returns.typical_return if dataset.is_money else spec.returns.typical_share,
        interval=prior_range(spec.returns, dataset.is_money),
        channel_spread=spec.returns.channel_spread,
        no_effect_chance=idle / (idle + working),
        unlikely_share=spec.returns.unlikely_share,
        longest_carry_over_days=LONGEST_DAYS if dataset.calendar else None,
        change_chance=spec.media.change_chance if may_change else None,
        yearly_change=spec.media.yearly_change if may_change else None,
        chasing=spec.baseline.chasing if model.baseline.has("chasing") else None,
        expected={dataset.labels[at]: ends for at, ends in dataset.expected_returns.items()},
        transfer=spec.media.transfer if dataset.experiments else None,
    )

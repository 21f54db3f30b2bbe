// Prices a split against the proposal, from the curves and posterior draws that the plan itself was priced with.
// A split is { amounts, keepsSetAside, margin }, with one amount for each of the model's channels.

const sum = (values) => values.reduce((total, value) => total + value, 0);
const unpack = (text, Type) => new Type(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
const isSame = (first, second) => Math.abs(first - second) < 0.005;

const curves = model.channels.map(
  ({ curve }) =>
    curve && {
      ...curve,
      byShape: unpack(curve.byShape, Float32Array),
      shapes: unpack(curve.shapes, Uint16Array),
      returns: unpack(curve.returns, Float32Array),
    },
);

// Returns a function that reads values at this amount, by linear interpolation. Past the last point they stay level.
function interpolator(points, amount) {
  const within = Math.min(Math.max(amount, 0), points.at(-1));
  const after = Math.max(points.findIndex((point) => point >= within), 1);
  const share = (within - points[after - 1]) / (points[after] - points[after - 1]);
  return (values, offset = 0) => values[offset + after - 1] * (1 - share) + values[offset + after] * share;
}

// Returns the plan's own kind of 95% range: the highest-density interval, or for an unclear model one that holds zero.
function interval(draws, estimate) {
  draws.sort();
  let ends;
  if (model.isClear) {
    const inside = Math.floor(0.95 * draws.length);
    const widths = draws.subarray(inside).map((high, at) => high - draws[at]);
    const start = widths.indexOf(Math.min(...widths));
    ends = [draws[start], draws[start + inside]];
  } else {
    const quantile = (share) => interpolator([...draws.keys()], share * (draws.length - 1))(draws);
    const tails = draws[0] >= 0 ? [0, 0.95] : draws.at(-1) <= 0 ? [0.05, 1] : [0.025, 0.975];
    ends = [Math.min(quantile(tails[0]), 0), Math.max(quantile(tails[1]), 0)];
  }
  return [Math.min(ends[0], estimate), Math.max(ends[1], estimate)];
}

// Returns the gain over the proposal with its range, and the part of the gain that comes within the period.
function gainOf(amounts) {
  const draws = new Float64Array(curves.find(Boolean).returns.length);
  let gain = 0;
  let within = 0;
  curves.forEach((curve, at) => {
    if (!curve) return;
    const now = interpolator(curve.points, amounts[at]);
    const proposed = interpolator(curve.points, model.channels[at].proposed);
    gain += now(curve.bought) - proposed(curve.bought);
    within += now(curve.within) - proposed(curve.within);
    curve.shapes.forEach((shape, draw) => {
      const offset = shape * curve.points.length;
      draws[draw] += curve.returns[draw] * (now(curve.byShape, offset) - proposed(curve.byShape, offset));
    });
  });
  return { gain, within, gainRange: interval(draws, gain) };
}

// The forecast's own error and the doubt about the change are added as independent errors.
function estimated(amounts) {
  const { gain, within, gainRange } = gainOf(amounts);
  const [proposal] = model.priced;
  // An unclear channel's estimate is withheld. It could be read off any single figure that moved with it.
  const hasEstimate = model.channels.every((each, at) => each.isClear || isSame(amounts[at], each.proposed));
  const centre = hasEstimate ? gain : sum(gainRange) / 2;
  const outcome = proposal.outcome + (hasEstimate ? within : centre);
  const reach = (end) => Math.hypot(proposal.outcomeRange[end] - proposal.outcome, gainRange[end] - centre);
  const floor = proposal.outcomeRange[0] < 0 ? -Infinity : 0;
  const outcomeRange = [Math.max(outcome - reach(0), floor), outcome + reach(1)];
  return { gain, gainRange, outcome, outcomeRange, hasGain: hasEstimate && model.isClear, hasOutcome: hasEstimate };
}

// Returns a split's budget and results. A split that the brief's own table has is given the table's figures.
function price({ amounts, keepsSetAside, margin }) {
  const inTable = model.priced.find((each) => each.amounts.every((amount, at) => isSame(amount, amounts[at])));
  const result = inTable ?? estimated(amounts);
  const budget = sum(amounts) + (keepsSetAside ? model.setAside : 0);
  const extra = budget - sum(model.priced[0].amounts) - model.setAside;
  const profitOf = (gain) => margin * gain - extra;
  return { ...result, budget, extra, profit: profitOf(result.gain), profitRange: result.gainRange.map(profitOf) };
}

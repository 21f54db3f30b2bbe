// Reads the stored curves and draws. Between a curve's points it interpolates, as the workbook does.
(() => {
  const section = document.getElementById("what-if");
  const model = JSON.parse(section.dataset.model);
  const sliders = [...section.querySelectorAll("[data-channel]")];
  const marginSlider = section.querySelector("#what-if-margin");
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const unpack = (text, Type) => new Type(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
  const channels = model.channels.map((channel) => ({
    ...channel,
    byShape: unpack(channel.byShape, Float32Array),
    shapes: unpack(channel.shapes, Uint16Array),
    returns: unpack(channel.returns, Float32Array),
  }));
  let amounts;
  let margin;

  // A function that reads a curve's values, stored from an offset, at this amount.
  function reader(points, amount) {
    const after = Math.max(points.findIndex((point) => point >= Math.min(amount, points.at(-1))), 1);
    const share = (Math.max(amount, 0) - points[after - 1]) / (points[after] - points[after - 1]);
    return (values, offset = 0) => values[offset + after - 1] * (1 - share) + values[offset + after] * share;
  }

  function gains() {
    const found = { gain: 0, within: 0, draws: new Float64Array(channels[0].returns.length) };
    channels.forEach((channel, at) => {
      const now = reader(channel.points, amounts[at]);
      const usual = reader(channel.points, channel.usual);
      found.gain += now(channel.bought) - usual(channel.bought);
      found.within += now(channel.within) - usual(channel.within);
      channel.shapes.forEach((shape, draw) => {
        const offset = shape * channel.points.length;
        found.draws[draw] += channel.returns[draw] * (now(channel.byShape, offset) - usual(channel.byShape, offset));
      });
    });
    return found;
  }

  // The plan's own rule: the shortest range that holds 95% of the draws, or one that reaches zero.
  function range(draws, estimate) {
    draws.sort();
    let ends;
    if (model.isClear) {
      const inside = Math.floor(0.95 * draws.length);
      const widths = draws.subarray(inside).map((high, at) => high - draws[at]);
      const start = widths.indexOf(Math.min(...widths));
      ends = [draws[start], draws[start + inside]];
    } else {
      const quantile = (share) => reader([...draws.keys()], share * (draws.length - 1))(draws);
      const tails = draws[0] >= 0 ? [0, 0.95] : draws.at(-1) <= 0 ? [0.05, 1] : [0.025, 0.975];
      ends = [Math.min(quantile(tails[0]), 0), Math.max(quantile(tails[1]), 0)];
    }
    return [Math.min(ends[0], estimate), Math.max(ends[1], estimate)];
  }

  function written(value, isMoney, options = {}) {
    const money = isMoney && model.currency ? { style: "currency", currency: model.currency } : {};
    const digits = { minimumFractionDigits: 0, maximumFractionDigits: Math.abs(value) < 100 ? 2 : 0 };
    return new Intl.NumberFormat(model.locale, { ...money, ...digits, ...options }).format(value || 0).replace("-", "−");
  }

  // Three digits, or fewer for a value that is tiny beside its range.
  function estimate(value, isMoney, ends, signDisplay = "auto") {
    const size = Math.max(Math.abs(value), ...ends.map((end) => Math.abs(end) / 10));
    const step = 10 ** (Math.floor(Math.log10(size || 1)) - 2);
    return written(Math.round(value / step) * step, isMoney, { signDisplay });
  }

  function show(name, text, value = "") {
    const element = section.querySelector(`[data-shows=${name}]`);
    element.textContent = text;
    element.dataset.value = value;
  }

  function showEstimate(name, value, ends, isMoney, signDisplay) {
    show(name, value === null ? "unclear" : estimate(value, isMoney, ends, signDisplay), value ?? "");
    show(`${name}Range`, ends.map((end) => estimate(end, isMoney, ends)).join(" to "), ends.join());
  }

  function showBeside(slider, text, isUnseen = false) {
    const [amount, warning] = slider.nextElementSibling.children;
    amount.textContent = text;
    if (warning) warning.hidden = !isUnseen;
    slider.setAttribute("aria-valuetext", isUnseen ? `${text}, ${warning.textContent}` : text);
  }

  function update() {
    const { gain, within, draws } = gains();
    const ends = range(draws, gain);
    const budget = model.fixed + sum(amounts);
    const extra = budget - model.usual;
    show("budget", written(budget, true), budget);
    show("extra", written(Math.round(extra * 100) / 100, true, { signDisplay: "exceptZero" }), extra);
    const outcome = model.outcome + within - model.within;
    const outcomeEnds = model.outcomeRange?.map((end) => Math.max(end + outcome - model.outcome, Math.min(end, 0)));
    showEstimate("outcome", outcome, outcomeEnds ?? ends.map((end) => outcome + end - gain), model.isMoney);
    showEstimate("gain", model.isClear ? gain : null, ends, model.isMoney, "exceptZero");
    if (margin && model.isClear) {
      showEstimate("profit", margin * gain - extra, ends.map((end) => margin * end - extra), true, "exceptZero");
    } else {
      show("profit", model.isClear ? "–" : "unclear");
      show("profitRange", model.isClear ? "Set a margin below" : "");
    }
    sliders.forEach((slider, at) => showBeside(slider, written(amounts[at], true), amounts[at] > channels[at].seen));
    const percent = { style: "percent", maximumFractionDigits: 2 };
    showBeside(marginSlider, margin ? written(margin, !model.isMoney, model.isMoney ? percent : {}) : "not set");
  }

  // A round figure, or one of the marks if the slider is all but on it.
  function snapped(slider, marks) {
    const step = 10 ** Math.floor(Math.log10(slider.max / 100));
    const mark = marks.find((value) => Math.abs(value - slider.value) < slider.max / 400);
    return mark ?? Math.min(Math.round(slider.value / step) * step, slider.max);
  }

  function reset(key) {
    amounts = channels.map((channel) => channel[key]);
    margin = model.margin ?? margin ?? 0;
    sliders.forEach((slider, at) => (slider.value = amounts[at]));
    marginSlider.value = margin;
    update();
  }

  sliders.forEach((slider, at) =>
    slider.addEventListener("input", () => {
      amounts[at] = snapped(slider, [channels[at].proposed, channels[at].usual]);
      update();
    }),
  );
  marginSlider.addEventListener("input", () => {
    margin = snapped(marginSlider, [model.margin ?? 0]);
    update();
  });
  section.querySelectorAll("[data-resets]").forEach((button) => {
    button.addEventListener("click", () => reset(button.dataset.resets));
  });
  reset("proposed");
  section.hidden = false;
})();

// Reads the stored curves and draws. Between a curve's points it interpolates, as the workbook does.
(() => {
  const section = document.getElementById("what-if");
  const model = JSON.parse(section.dataset.model);
  const { units, words } = model;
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
    const found = { gain: 0, within: 0, clearLead: 0, draws: new Float64Array(channels[0].returns.length) };
    channels.forEach((channel, at) => {
      const now = reader(channel.points, amounts[at]);
      const usual = reader(channel.points, channel.usual);
      const gain = now(channel.bought) - usual(channel.bought);
      found.gain += gain;
      found.clearLead += channel.isClear ? Math.abs(gain) : -Math.abs(gain);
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

  // In the unit that the pages give this kind of amount, so that the plan reads the same here.
  function written(value, { step, power, suffix, decimals, around }, isSigned = false) {
    const rounded = Math.round(value / step) * step;
    const places = rounded ? decimals : 0;
    const options = { minimumFractionDigits: places, maximumFractionDigits: places };
    const digits = new Intl.NumberFormat(model.locale, options).format(Math.abs(rounded) / 10 ** power);
    const sign = rounded < 0 ? "−" : rounded && isSigned ? "+" : "";
    return sign + around.replace("1", digits + (rounded ? suffix : ""));
  }

  function show(name, text, value = "") {
    const element = section.querySelector(`[data-shows=${name}]`);
    element.textContent = text;
    element.dataset.value = value;
  }

  function showEstimate(name, value, ends, isSigned) {
    const [low, high] = ends.map((end) => written(end, units[name], isSigned));
    show(name, value === null ? words.unclear : written(value, units[name], isSigned), value ?? "");
    show(`${name}Range`, words.range.replace("{low}", () => low).replace("{high}", () => high), ends.join());
  }

  function showBeside(slider, text, isUnseen = false) {
    const [amount, warning] = slider.nextElementSibling.children;
    amount.textContent = text;
    if (warning) warning.hidden = !isUnseen;
    slider.setAttribute("aria-valuetext", isUnseen ? `${text}, ${warning.textContent}` : text);
  }

  function update() {
    const { gain, within, draws, clearLead } = gains();
    const ends = range(draws, gain);
    const budget = model.fixed + sum(amounts);
    const extra = budget - model.usual;
    show("budget", written(budget, units.budget), budget);
    show("extra", written(extra, units.budget, true), extra);
    const outcome = model.outcome + within - model.within;
    const outcomeEnds = model.outcomeRange?.map((end) => Math.max(end + outcome - model.outcome, Math.min(end, 0)));
    showEstimate("outcome", outcome, outcomeEnds ?? ends.map((end) => outcome + end - gain), false);
    // As on the pages, a gain that comes mostly from unclear channels gets only its range.
    const hasEstimate = model.isClear && clearLead >= 0;
    showEstimate("gain", hasEstimate ? gain : null, ends, true);
    if (margin && model.isClear) {
      showEstimate("profit", hasEstimate ? margin * gain - extra : null, ends.map((end) => margin * end - extra), true);
    } else {
      show("profit", model.isClear ? "–" : words.unclear);
      show("profitRange", model.isClear ? words.set_margin : "");
    }
    sliders.forEach((slider, at) => {
      showBeside(slider, written(amounts[at], units.budget), amounts[at] > channels[at].seen);
    });
    showBeside(marginSlider, margin ? written(margin, units.margin) : words.no_margin);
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

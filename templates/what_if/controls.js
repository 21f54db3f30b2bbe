// Connects the sliders, boxes and buttons to the split, and shows what it would bring.

const SIDEWAYS = 8; // pixels that a finger must move along a slider before it counts as a drag

const rows = [...section.querySelectorAll("[data-channel]")];
const marginRow = section.querySelector("[data-margin]");
const setAsideBox = section.querySelector("[data-set-aside]");
const copied = section.querySelector("[data-copied]");
let split = splitInAddress();

function show(name, text, value = "") {
  const element = section.querySelector(`[data-shows=${name}]`);
  element.textContent = text;
  element.dataset.value = value;
}

// Without an estimate, the range takes the place of the figure.
function showResult(name, result, hasEstimate, isSigned) {
  const ends = result[`${name}Range`];
  const range = writtenRange(ends, units[name], isSigned);
  const isExact = ends[0] === ends[1] && !result.isChanged;
  if (hasEstimate || isExact) show(name, written(result[name], units[name], isSigned), result[name]);
  else show(name, range);
  show(`${name}Range`, isExact ? "" : hasEstimate ? range : words.unclear, ends.join());
}

function showControls(row, value, typed, spoken) {
  const slider = row.querySelector("[type=range]");
  const box = row.querySelector("[type=text]");
  slider.value = value;
  slider.setAttribute("aria-valuetext", spoken);
  if (box !== document.activeElement || box.dataset.typing !== "yes") {
    box.value = typed;
    markInvalid(row, false);
  }
}

function markInvalid(row, isInvalid) {
  row.querySelector("[type=text]").setAttribute("aria-invalid", isInvalid);
  row.querySelector(".invalid").hidden = !isInvalid;
}

function cautionFor({ curve, seen, limits, proposed }, amount) {
  if (amount > curve.points.at(-1)) return words.past_curve;
  if (amount > seen[1]) return words.above_seen;
  if (amount < seen[0]) return words.below_seen;
  return !isSame(amount, proposed) && (amount < limits[0] || amount > limits[1]) ? words.outside_limits : "";
}

function showChannel(row) {
  const channel = model.channels[row.dataset.channel];
  const amount = split.amounts[row.dataset.channel];
  const change = written(amount - channel.proposed, units.budget, true);
  row.querySelector(".change").textContent = isSame(amount, channel.proposed) ? words.as_proposed : fill(words.change, { change });
  if (!channel.curve) {
    row.querySelector("output").textContent = written(amount, units.budget);
    return;
  }
  const caution = cautionFor(channel, amount);
  row.querySelector(".caution").textContent = caution;
  const printed = isSame(amount, channel.proposed) ? channel.printed : amount;
  const typed = units.budget.around.replace("1", format(printed, { maximumFractionDigits: 2 }));
  showControls(row, amount, typed, [typed, caution].filter(Boolean).join(". "));
}

function showAll() {
  const result = price(split);
  result.isChanged = model.channels.some((each, at) => !isSame(split.amounts[at], each.proposed));
  show("budget", written(result.budget, units.budget), result.budget);
  const change = written(result.extra, units.budget, true);
  show("extra", isSame(result.extra, 0) ? words.as_proposed : fill(words.change, { change }), result.extra);
  showResult("outcome", result, result.hasOutcome, false);
  showResult("gain", result, result.hasGain, true);
  if (split.margin) {
    showResult("profit", result, result.hasGain, true);
  } else {
    show("profit", "–");
    show("profitRange", words.set_margin);
  }
  const unseen = model.channels.filter(({ seen }, at) => seen && (split.amounts[at] < seen[0] || split.amounts[at] > seen[1]));
  show("outside", unseen.length ? fill(words.outside, { channels: unseen.map((each) => each.label).join(", ") }) : "");
  rows.forEach(showChannel);
  const margin = split.margin ? written(split.margin, units.margin) : "";
  showControls(marginRow, split.margin, margin, margin || words.no_margin);
  if (setAsideBox) setAsideBox.checked = split.keepsSetAside;
  copied.hidden = true;
  tellParent(split);
}

function change(parts) {
  split = { ...split, ...parts };
  showAll();
  keepInAddress(split);
}

// Returns the slider's value as a round figure, or as one of the marks if that is nearer.
function snapped(slider, marks) {
  const step = 10 ** Math.floor(Math.log10(slider.max / 100));
  const round = Math.min(Number((Math.round(slider.value / step) * step).toPrecision(12)), slider.max);
  const distance = (value) => Math.abs(value - slider.value);
  return marks.reduce((nearest, mark) => (distance(mark) <= distance(nearest) ? mark : nearest), round);
}

// A browser moves the handle as soon as a finger lands. That counts only once the touch proves not to be a scroll.
function connectSlider(slider, take) {
  let undecidedAt = null;
  const decide = () => {
    undecidedAt = null;
    take();
  };
  slider.addEventListener("input", () => undecidedAt === null && take());
  slider.addEventListener("pointerdown", (event) => {
    undecidedAt = event.pointerType === "mouse" ? null : event.clientX;
  });
  slider.addEventListener("pointermove", (event) => {
    if (undecidedAt !== null && Math.abs(event.clientX - undecidedAt) > SIDEWAYS) decide();
  });
  slider.addEventListener("pointerup", () => undecidedAt !== null && decide());
  slider.addEventListener("pointercancel", () => {
    undecidedAt = null;
    showAll();
  });
}

function connect(row, marks, read, set) {
  const slider = row.querySelector("[type=range]");
  const box = row.querySelector("[type=text]");
  connectSlider(slider, () => set(snapped(slider, marks)));
  box.addEventListener("input", () => {
    box.dataset.typing = "yes";
    if (isAmount(read(box.value))) set(read(box.value));
  });
  box.addEventListener("change", () => {
    box.dataset.typing = "no";
    if (isAmount(read(box.value))) set(read(box.value));
    else markInvalid(row, true);
  });
}

for (const row of rows) {
  const at = Number(row.dataset.channel);
  const { curve, usual, proposed } = model.channels[at];
  const set = (amount) => change({ amounts: split.amounts.with(at, amount) });
  if (curve) connect(row, [usual, proposed], (text) => typedNumber(text, units.budget), set);
}

function typedMargin(text) {
  const margin = text.trim() ? typedNumber(text, units.margin) / 10 ** -units.margin.power : 0;
  return margin > (model.largestMargin ?? Infinity) ? NaN : margin;
}

connect(marginRow, [model.margin ?? 0], typedMargin, (margin) => change({ margin }));
setAsideBox?.addEventListener("change", () => change({ keepsSetAside: setAsideBox.checked }));

const actions = {
  proposed: () => change(proposal()),
  usual: () => change({ amounts: model.channels.map((each) => each.usual), keepsSetAside: false }),
  copy: () => {
    const box = copied.querySelector("textarea");
    box.value = asScenario(split);
    copied.hidden = false;
    box.select();
    navigator.clipboard?.writeText(box.value).catch(() => {}); // if that is not allowed, the lines are there to copy
  },
};
for (const button of section.querySelectorAll("[data-does]")) button.addEventListener("click", actions[button.dataset.does]);

// A link to another part of the page has no split in it, so the present one is added.
addEventListener("hashchange", () => {
  const [anchor, query] = addressParts();
  if (query === undefined) return keepInAddress(split, anchor);
  split = splitInAddress();
  showAll();
});
addEventListener("pageshow", showAll); // after Back, a browser may have put the handles elsewhere

showAll();
section.hidden = false;
if (addressParts()[1]) document.getElementById(addressParts()[0])?.scrollIntoView();

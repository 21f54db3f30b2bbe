// Writes amounts as the brief's pages do, and reads the amounts that a reader types.

const { units, words } = model;
const fill = (sentence, values) => sentence.replace(/\{(\w+)\}/g, (_, name) => values[name]);
const format = (value, options) => new Intl.NumberFormat(model.locale, { numberingSystem: "latn", ...options }).format(value);

function written(value, { step, power, suffix, decimals, around }, isSigned = false) {
  const rounded = Math.round(value / step) * step;
  const places = rounded ? decimals : 0;
  const digits = format(Math.abs(rounded) / 10 ** power, { minimumFractionDigits: places, maximumFractionDigits: places });
  const sign = rounded < 0 ? "−" : rounded && isSigned ? "+" : "";
  return sign + around.replace("1", digits + (rounded ? suffix : ""));
}

function writtenRange(ends, unit, isSigned = false) {
  const [low, high] = ends.map((end) => written(end, unit, isSigned));
  return fill(words.range, { low, high });
}

// Returns the number in a text such as "$320,000" or "1.2m", or NaN. A mark in a doubtful place is refused.
function typedNumber(text, unit) {
  const decimalMark = format(0.5)[1];
  const symbol = unit.around.replace("1", "").trim();
  const bare = text.replace(symbol, "").replace(/[\s'’%]/g, "");
  const [, whole, fraction = "", suffix] =
    bare.match(decimalMark === "," ? /^([\d.]*)(?:,(\d*))?(\p{L}*)$/u : /^([\d,]*)(?:\.(\d*))?(\p{L}*)$/u) ?? [];
  if (!(whole || fraction) || !/^(\d*|\d{1,3}(\D\d{2,3})*\D\d{3})$/.test(whole)) return NaN;
  const power = suffix ? model.suffixes[suffix.toLowerCase()] : 0;
  return Number(`${whole.replace(/\D/g, "")}.${fraction}0e${power}`);
}

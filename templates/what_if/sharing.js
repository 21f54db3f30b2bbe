// Keeps the split in the page's address, as #what-if?spend.TV=320000&margin=0.3, and hands it to others.
// It stands after the #, so that it never reaches a server.

const LARGEST_AMOUNT = 1e15;
const WRITES_AT_ONCE = 20; // browsers ignore a page that rewrites its address too often, as a drag would
const PAUSE = 400; // milliseconds

const isAmount = (value) => value >= 0 && value < LARGEST_AMOUNT;
const rounded = (amount) => Math.round(amount * 100) / 100;
const proposal = () => ({ amounts: model.channels.map((each) => each.proposed), keepsSetAside: true });
const byLabel = (amounts) => model.channels.map(({ label }, at) => [label, rounded(amounts[at])]);
const addressParts = () => location.hash.slice(1).split("?");

// Returns the split in the address. Whatever it lacks or garbles stays as proposed.
function splitInAddress() {
  const query = new URLSearchParams(addressParts()[1]);
  const read = (key, otherwise, most = Infinity) => {
    const value = Number(query.get(key) || NaN);
    return isAmount(value) && value <= most ? value : otherwise;
  };
  return {
    amounts: model.channels.map(({ label, proposed }) => read(`spend.${label}`, proposed)),
    keepsSetAside: query.get("set_aside") !== "no",
    margin: read("margin", model.margin ?? 0, model.largestMargin ?? Infinity),
  };
}

function addressOf({ amounts, keepsSetAside, margin }, anchor) {
  const query = new URLSearchParams();
  if (model.channels.some((each, at) => !isSame(amounts[at], each.proposed))) {
    byLabel(amounts).forEach(([label, amount]) => query.set(`spend.${label}`, amount));
  }
  if (!keepsSetAside && model.setAside) query.set("set_aside", "no");
  if (margin !== (model.margin ?? 0)) query.set("margin", margin);
  return `#${anchor}${query.size ? `?${query}` : ""}`;
}

let recentWrites = 0;
let lastWrite;

function keepInAddress(split, anchor = section.id) {
  const write = () => {
    // A frame with no address of its own may not set one.
    if (location.protocol !== "about:") history.replaceState(null, "", addressOf(split, anchor));
  };
  if (recentWrites++ < WRITES_AT_ONCE) write();
  clearTimeout(lastWrite);
  lastWrite = setTimeout(() => {
    if (recentWrites > WRITES_AT_ONCE) write();
    recentWrites = 0;
  }, PAUSE);
}

// A served brief tells only a parent from its own site, so that no other site can frame it and read the budget.
function tellParent({ amounts }) {
  const message = { reportgen: "split", amounts: Object.fromEntries(byLabel(amounts)) };
  if (parent !== window) parent.postMessage(message, location.protocol.startsWith("http") ? location.origin : "*");
}

// Returns the lines for the config. A JSON string is also a YAML string, so any label is safe.
function asScenario({ amounts }) {
  const lines = byLabel(amounts).map(([label, amount]) => `      ${JSON.stringify(label)}: ${amount}`);
  return ["plan:", "  scenarios:", `    ${words.scenario_name}:`, ...lines].join("\n");
}

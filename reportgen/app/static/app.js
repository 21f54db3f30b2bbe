// Every screen is a plain form. This script adds uploads, progress, saving in place, and a memory of what has not been saved.
"use strict";

const POLL_MILLISECONDS = 40; // the server holds each poll until there is news
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
let query = new URLSearchParams(location.search);
const parse = (text) => new DOMParser().parseFromString(text, "text/html");
const showOffline = () => document.querySelector("#offline")?.removeAttribute("hidden");

// Drafts: typing is kept in the browser until it is saved, so a reload or a stopped server loses none of it.

const draftKey = (name) => `reportgen:${document.body.dataset.project}:${query.get("group") ?? ""}:${name}`;
const inputsOf = (form) => all("input[name]:not([type=hidden]), select[name], textarea[name]", form);
const nameOf = (input) => (input.type === "checkbox" ? `${input.name}=${input.value}` : input.name);
const valueOf = (input) => (input.type === "checkbox" ? input.checked : input.value);
// Typing that holds a database's address is never kept, because the address may have a password in it.
const ADDRESS = /\b(?!https?:|(sqlite|duckdb):\/\/\/[^?\s]*(\s|$))\w+:\/\/|\w:[^\s@]+@|\b(password|pwd)\s*=/i;
const storedValue = (input) => input.form.elements[`was:${input.name}`];

function shownValue(input) {
  if (input.type === "checkbox") return Boolean(storedValue(input)) && input.defaultChecked;
  if (storedValue(input)) return storedValue(input).value.replaceAll("\r\n", "\n");
  return input.type === "select-one" ? input.querySelector("[selected]")?.value : input.defaultValue;
}

function keepDraft(form) {
  const changed = inputsOf(form).filter((input) => valueOf(input) !== shownValue(input));
  const kept = changed.filter((input) => !ADDRESS.test(input.value));
  const draft = Object.fromEntries(kept.map((input) => [nameOf(input), [valueOf(input), storedValue(input)?.value]]));
  if (kept.length) localStorage.setItem(draftKey(form.dataset.draft), JSON.stringify(draft));
  else localStorage.removeItem(draftKey(form.dataset.draft));
  form.querySelector(".unsaved")?.toggleAttribute("hidden", !changed.length);
}

function restoreDraft(form) {
  const draft = JSON.parse(localStorage.getItem(draftKey(form.dataset.draft)) ?? "{}");
  const wasRefused = "refused" in document.body.dataset; // the server has then filled the form in itself
  for (const input of inputsOf(form).filter((each) => Object.hasOwn(draft, nameOf(each)))) {
    const [value, was] = draft[nameOf(input)];
    if (value === shownValue(input)) continue;
    input[input.type === "checkbox" ? "checked" : "value"] = value;
    // The server must know what the user was looking at, in case the setting has been changed since.
    if (storedValue(input) && !wasRefused) storedValue(input).value = was;
    input.closest("details")?.setAttribute("open", "");
  }
  keepDraft(form);
}

// Parts of the page that wait for a task are fetched again until it has ended.

let saves = 0; // an answer that was asked for before the last save is out of date

async function refreshBusyParts(since = saves) {
  if (since !== saves || !document.querySelector("[data-busy]")) return;
  const address = new URL(document.body.dataset.here, location.href);
  for (const name of ["kind", "at"].filter((each) => query.has(each))) address.searchParams.set(name, query.get(name));
  address.searchParams.set("wait", "");
  try {
    const response = await fetch(address);
    if (response.status === 403) return showOffline();
    const page = parse(await response.text());
    if (since !== saves) return;
    for (const part of all("[data-busy]")) replacePart(part, page.getElementById(part.id));
    replacePart(document.querySelector("#revisions"), page.querySelector("#revisions"));
  } catch {
    return showOffline();
  }
  setTimeout(refreshBusyParts, POLL_MILLISECONDS, since);
}

function replacePart(part, fresh) {
  if (!part.isConnected) return;
  if (!fresh) return location.replace(document.body.dataset.here);
  const [progress, later] = [part, fresh].map((each) => each.querySelector(".working"));
  if (progress && later && "busy" in fresh.dataset) {
    // The Cancel button stays, so that it keeps the focus and a click on it is never lost.
    for (const name of ["p", "progress"]) {
      const [shown, next] = [progress, later].map((each) => each.querySelector(name));
      if (!shown.isEqualNode(next)) shown.replaceWith(next);
    }
  } else if (!part.isEqualNode(fresh)) {
    part.replaceWith(fresh);
    prepare(fresh);
  }
}

// A form is saved without leaving the page. That keeps the user's place, and a new frame is slow to start.

// It returns true if the server took the form.
async function saveInPlace(form) {
  form.ariaBusy = "true";
  let response, text;
  try {
    response = await fetch(form.getAttribute("action"), { method: "POST", body: new URLSearchParams(new FormData(form)) });
    text = await response.text();
  } catch {
    form.ariaBusy = null;
    return showOffline();
  }
  const page = parse(text);
  if (!page.querySelector("main")) return document.body.replaceChildren(text);
  saves += 1;
  if (response.redirected) arriveAt(new URL(response.url));
  document.body.toggleAttribute("data-refused", !response.redirected);
  const card = form.closest("[data-in-place]");
  const top = card.getBoundingClientRect().top;
  const focused = document.activeElement.id;
  showParts(page);
  const sameCard = document.getElementById(card.id);
  if (sameCard) scrollBy(0, sameCard.getBoundingClientRect().top - top);
  (document.getElementById(focused) ?? sameCard?.querySelector(".primary"))?.focus({ preventScroll: true });
  document.querySelector("[autofocus]")?.focus();
  refreshBusyParts();
  return response.redirected;
}

// Unsaved typing is not in the brief, so the user is asked about it before they turn to another screen or download.
const unsavedForm = () => document.querySelector("[data-in-place] form:has(.unsaved:not([hidden]))");

async function mayGoOn() {
  for (let form = unsavedForm(); form; form = unsavedForm()) {
    const answer = await ask("#unsaved", form.closest("section").querySelector("h2").textContent);
    if (answer !== "save") return answer === "skip";
    if (!form.reportValidity() || !(await saveInPlace(form))) return false;
  }
  return true;
}

function ask(selector, subject) {
  const dialog = document.querySelector(selector);
  dialog.querySelector("span").textContent = subject;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

function showParts(page) {
  const [frame, freshFrame] = [document, page].map((each) => each.querySelector(".view iframe"));
  for (const name of frame && freshFrame ? ["#revisions", ".side", "#above-brief"] : ["#revisions", "main"]) {
    const fresh = page.querySelector(name);
    document.querySelector(name).replaceWith(fresh);
    prepare(fresh);
  }
  if (frame && freshFrame && frame.dataset.page !== freshFrame.dataset.page) {
    frame.dataset.page = freshFrame.dataset.page;
    frame.contentWindow.location.replace(freshFrame.getAttribute("src"));
  }
}

// A draft is dropped once, on arriving from its save, and not again on a reload or Back.
function arriveAt(address) {
  query = new URLSearchParams(address.search);
  if (query.has("done")) localStorage.removeItem(draftKey(query.get("draft")));
  query.delete("done");
  history.replaceState(null, "", `?${query}${address.hash}`);
}

// Uploads

function send(file, kind, namesake, line) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("PUT", `upload?${new URLSearchParams({ name: file.name, kind, namesake })}`);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => (line.textContent = `${file.name}: ${Math.round((100 * loaded) / (total || 1))}%`);
    request.onloadend = () => resolve({ status: request.status, ...request.response });
    request.send(file);
  });
}

async function upload(form, files) {
  const list = form.querySelector(".uploads");
  list.replaceChildren();
  for (const file of files) {
    const line = list.appendChild(document.createElement("li"));
    let answer = await send(file, form.dataset.upload, "", line);
    if (answer.status === 409) {
      const namesake = await ask("#namesake", file.name);
      answer = namesake ? await send(file, form.dataset.upload, namesake, line) : null;
    }
    if (answer?.status === 200) {
      line.textContent = `${answer.name} has been added to the folder.`;
      form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "file", value: answer.name }));
    } else if (answer) {
      line.className = "error";
      line.textContent = answer.message ?? `${file.name} could not be added. Check that reportgen is still running.`;
    } else line.remove();
  }
  form.querySelector("[type=file]").value = "";
  if (!form.elements.file) return;
  const goOn = () => form.submit();
  if (!list.querySelector(".error")) return goOn();
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Go on with the other files", onclick: goOn });
  list.appendChild(document.createElement("li")).append(button);
}

// The brief in its frame

function showInBrief(anchor) {
  const frame = document.querySelector(".view iframe");
  frame?.contentWindow.location.replace(`${frame.dataset.page}#${anchor}`);
}

addEventListener("message", ({ source, data }) => {
  const form = document.querySelector("form#scenario");
  if (!form || source !== document.querySelector(".view iframe")?.contentWindow || data?.reportgen !== "split") return;
  for (const input of inputsOf(form)) {
    const [part, label] = JSON.parse(input.name);
    if (part === "split" && Number.isFinite(data.amounts?.[label])) input.value = Math.round(data.amounts[label] * 100) / 100;
  }
});

// The editor's line numbers

function numberLines(editor) {
  const [gutter, text] = editor.children;
  const wrong = all("[data-line]").map((button) => Number(button.dataset.line));
  const line = (_, at) => Object.assign(document.createElement("div"), { textContent: at + 1, className: wrong.includes(at + 1) ? "wrong" : "" });
  gutter.replaceChildren(...text.value.split("\n").map(line));
  text.onscroll = () => (gutter.scrollTop = text.scrollTop);
}

function showLine(number) {
  const text = document.querySelector(".editor textarea");
  const lines = text.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((length, line) => length + line.length + 1, 0);
  text.focus();
  text.setSelectionRange(start, start + (lines[number - 1] ?? "").length);
  text.scrollTop = (number - 4) * parseFloat(getComputedStyle(text).lineHeight);
}

// Wiring

function prepare(part) {
  all("form[data-draft]", part).forEach(restoreDraft);
  all(".editor", part).forEach(numberLines);
  for (const link of all("[data-download]", part).filter((each) => !sessionStorage.getItem(each.dataset.download))) {
    sessionStorage.setItem(link.dataset.download, "started");
    link.click();
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.form?.dataset.draft) keepDraft(target.form);
  if (target.closest(".editor")) numberLines(target.closest(".editor"));
});
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-in-place] form")) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  if (!form.matches("#download form")) return saveInPlace(form);
  // A save replaces the buttons, so this one is looked up again.
  if (await mayGoOn()) saveInPlace(document.querySelector(`#download form:has([value=${form.elements.kind.value}])`));
});
document.addEventListener("click", async (event) => {
  const link = event.target.closest("nav a, .next a");
  if (!link || !unsavedForm() || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (await mayGoOn()) location.assign(link.href);
});
document.addEventListener("change", ({ target }) => target.type === "file" && upload(target.form, [...target.files]));
document.addEventListener("focusin", ({ target }) => {
  if (!target.dataset.anchor || target.type === "button") return;
  target.form.elements.at.value = target.dataset.anchor;
  showInBrief(target.dataset.anchor);
});
document.addEventListener("click", ({ target }) => {
  if (target.matches("button[data-anchor]")) showInBrief(target.dataset.anchor);
  if (target.dataset.line) showLine(Number(target.dataset.line));
  if (!target.matches("[data-together] button")) return;
  const [words, channel] = all("input", target.parentElement).map((input) => input.value.trim());
  const matching = all("[data-campaign]").filter((input) => input.dataset.campaign.toLowerCase().includes(words.toLowerCase()));
  for (const input of channel ? matching : []) input.value = channel;
  keepDraft(target.form);
});
// A file that is dropped anywhere on the page goes to its drop zone. Otherwise the browser would leave to open it.
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    const zone = document.querySelector(".drop");
    zone?.classList.toggle("over", name === "dragover");
    if (zone && name === "drop") upload(zone, [...event.dataTransfer.files]);
  });
}

if (query.has("done")) arriveAt(location);
prepare(document);
document.querySelector("#losses")?.showModal();
// A browser ignores autofocus when the address has a fragment.
addEventListener("load", () => document.querySelector("[autofocus]")?.focus());
if (query.has("line") && document.querySelector(".editor")) showLine(Number(query.get("line")));
refreshBusyParts();

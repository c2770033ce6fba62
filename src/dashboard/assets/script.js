// Refreshing, the theme, and the changes that go to the JSON API. Text is only ever set as text.
"use strict";

const REFRESH_MILLISECONDS = 3000;
const TOAST_MILLISECONDS = 8000;
const ENCODINGS = { gz: "gzip", zst: "zstd", zstd: "zstd" };
const UNREACHABLE = "The server does not answer. Check that it is running.";

const root = document.documentElement;
const byId = (id) => document.getElementById(id);
// Without any user and password in the page's own address, which fetch would refuse.
const address = (relative) => new URL(relative, location.origin + location.pathname);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

let toastTimer;
function toast(text, className = "") {
  Object.assign(byId("toast"), { textContent: text, className });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), TOAST_MILLISECONDS);
}

function failure(status, body) {
  try {
    return new Error(JSON.parse(body).detail);
  } catch {
    return new Error(status ? `The server answered with status ${status}.` : UNREACHABLE);
  }
}

async function call(url, options) {
  const response = await fetch(address(url), options).catch(() => Promise.reject(failure()));
  if (!response.ok) throw failure(response.status, await response.text());
  return response;
}

// Runs one piece of work at a time for a button, and shows why it failed.
async function busy(button, work) {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    toast(error.message, "bad");
  }
  button.ariaBusy = null;
}

// Replaces parts of the page with what the server renders now. Focus and selected text stay.
async function refresh(selector = "[data-live]") {
  const response = await call(location.search);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const parts = [...fresh.querySelectorAll(selector)];
  // The page has another shape, as when an empty server gets its first corpus.
  if (parts.length !== document.querySelectorAll(selector).length) {
    if (!uploading) location.reload();
    return;
  }
  for (const part of parts) {
    const shown = byId(part.id);
    const selected = !getSelection().isCollapsed && getSelection().containsNode(shown, true);
    if (selected || shown.isEqualNode(part)) continue;
    const controls = (within) => [...within.querySelectorAll("a, button, select")];
    const focused = controls(shown).indexOf(document.activeElement);
    shown.replaceWith(part);
    controls(part)[focused]?.focus({ preventScroll: true });
  }
}

async function keepFresh(toggle) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MILLISECONDS));
    if (document.hidden || toggle.ariaPressed !== "true") continue;
    const error = await refresh().catch((error) => error);
    toggle.textContent = error ? "Not updating" : "Live";
    toggle.classList.toggle("lost", Boolean(error));
    if (error) toast(error.message, "bad");
  }
}

async function saveLabels(form) {
  const labels = {};
  for (const [field, label] of new FormData(form)) {
    const [key, property] = field.split(".");
    if (label) labels[key] = property ? { ...labels[key], [property]: label } : label;
  }
  const any = Object.keys(labels).length > 0;
  await call(form.dataset.url, any ? { method: "PUT", body: JSON.stringify(labels) } : { method: "DELETE" });
  await refresh("#labels");
  toast(any ? "Your labels are saved." : "The labels are left to the model.");
}

// Unlike fetch, this tells how much of the file has been sent.
function post(url, file, encoding, bar) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", address(url));
    if (encoding) request.setRequestHeader("Content-Encoding", encoding);
    request.upload.onprogress = ({ loaded, total }) => (bar.value = total ? loaded / total : 1);
    request.onloadend = () => {
      const { status, responseText } = request;
      if (status === 200 || status === 201) resolve(JSON.parse(responseText));
      else reject(failure(status, responseText));
    };
    request.send(file);
  });
}

function formatOf(extensions) {
  const [last, before] = extensions.filter((part) => !ENCODINGS[part] && part !== "txt").reverse();
  const extension = before === "spacy" && last.includes("json") ? before : last;
  const options = [...byId("upload").elements.format.options];
  const known = options.find((option) => option.dataset.extensions?.split(" ").includes(extension));
  if (!known) throw new Error("Its name does not tell the format. Choose one, and drop it again.");
  return known.value;
}

// Tells the corpus that took the file, if nothing of it was refused or skipped.
async function upload(file, { corpus, ...options }) {
  const [stem, ...extensions] = file.name.toLowerCase().split(".");
  corpus ||= stem.replace(/[^\w-]+/g, "-").replace(/^-|-$/g, "").slice(0, 64) || "corpus";
  const bar = element("progress", { value: 0 });
  byId("uploads").append(element("li", {}, element("b", {}, file.name), bar));
  try {
    const name = [...file.name].slice(0, 50).join("");
    // The same file dropped twice is stored once.
    const id = `${name}-${file.size}-${file.lastModified}`;
    const format = options.format ?? formatOf(extensions);
    const query = new URLSearchParams({ ...options, format, id, name, wait: true });
    const encoding = ENCODINGS[extensions.at(-1)];
    const receipt = await post(`v1/corpora/${corpus}/batches?${query}`, file, encoding, bar);
    const link = element("a", { href: `corpus?corpus=${corpus}`, className: "more" }, corpus);
    const stored = receipt.duplicate ? "Already in " : `${receipt.accepted.toLocaleString("en")} stored in `;
    const [skip] = receipt.skips;
    const skips = skip ? `; ${receipt.skipped} skipped, the first at line ${skip.line}: ${skip.reason}` : "";
    bar.replaceWith(element("p", { className: skip ? "warn" : "good" }, stored, link, skips));
    return skip ? undefined : corpus;
  } catch (error) {
    bar.replaceWith(element("p", { className: "bad" }, error.message));
  }
}

// Stays set after an upload, so that no refresh takes its messages away.
let uploading = false;
async function uploadAll(files, options) {
  uploading = true;
  const corpora = new Set();
  for (const file of files) corpora.add(await upload(file, options));
  const [only] = corpora;
  if (corpora.size === 1 && only) location.assign(address(`corpus?corpus=${only}`));
}

function takeFiles(form) {
  const send = (files) => {
    const given = [...new FormData(form)].filter(([, value]) => value);
    if (form.reportValidity()) uploadAll([...files], Object.fromEntries(given));
  };
  const picker = form.querySelector("[type=file]");
  picker.addEventListener("change", () => {
    send(picker.files);
    picker.value = "";
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      root.classList.toggle("dragging", type === "dragover");
      if (type === "drop") send(event.dataTransfer.files);
    });
  }
}

async function loadSample({ sample, corpus }) {
  const body = await (await call(sample)).blob();
  await uploadAll([new File([body], `${corpus}.conllu.zst`, { lastModified: 0 })], { corpus });
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = localStorage.kankeiTheme = next === system ? "" : next;
}

function openTarget() {
  const target = byId(location.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const { method, url, sample } = button?.dataset ?? {};
  if (method) busy(button, () => call(url, { method }).then(() => refresh()));
  if (sample) busy(button, () => loadSample(button.dataset));
  if (button?.id === "theme") switchTheme();
  if (button?.id === "live") button.ariaPressed = String(button.ariaPressed !== "true");
});

document.addEventListener("submit", (event) => {
  if (!event.target.matches(".labels")) return;
  event.preventDefault();
  busy(event.target.querySelector("button"), () => saveLabels(event.target));
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select") || !byId("search")) return;
  event.preventDefault();
  byId("search").select();
  byId("search").focus();
});

document.addEventListener("DOMContentLoaded", () => {
  if (byId("live")) keepFresh(byId("live"));
  if (byId("upload")) takeFiles(byId("upload"));
  openTarget();
});
addEventListener("hashchange", openTarget);

root.classList.add("scripted");
// Last, because a browser that refuses storage throws here.
root.dataset.theme = localStorage.kankeiTheme ?? "";

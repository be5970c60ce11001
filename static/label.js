import "./choices.js";
import "./keys.js";
import { Outbox, RETRY_MS, fill, request } from "./outbox.js";

const $ = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const isPressed = (id) => $(id)?.getAttribute("aria-pressed") === "true";
const press = (button, on) => button?.setAttribute("aria-pressed", Boolean(on));
const turnOf = (item, round) => `${item}:${round}`;

const POLL_MS = 15_000;
// For this long after a judge last touched the page, it tells the server that they are at work.
const AT_WORK_MS = 180_000;
// The second half of a double tap comes sooner than this, and nobody reads that fast.
const TOO_SOON_MS = 400;
// Long enough to draw a frame. A request that starts sooner competes with it for the processor.
const DRAWING_MS = 25;
const ENDED = ["finished", "failed", "stopped", "closed"];

const setup = JSON.parse($("setup").textContent);
const outbox = new Outbox({
  prefix: $("work").dataset.outbox,
  url: new URL("sync", location).pathname,
  judge: setup.judge,
  owner: document.body.dataset.owner,
});
// What was answered while this page was open. A reply that was already on its way may still list it.
const answered = new Set();
let past = [];
let upcoming = [];
let current = null;
let shownAt = 0;
let shownNotes = "";
let buttonsChangedAt = 0;
let touchedAt = 0;
let practising = null;
let server = { state: "loading", done: 0, left: 0 };
let trouble = "";
let isSending = false;
let isLeaving = false;
let timer;

function show(item, given = {}) {
  current = item ?? null;
  practising = null;
  shownAt = performance.now();
  $("work").hidden = $("asking").hidden = $("extras").hidden = !item;
  $("feedback").hidden = true;
  for (const notice of all("[data-context]")) notice.hidden = true;
  showDetails(null);
  if (item) {
    const isMarked = item.marked !== "";
    $("previous").textContent = item.previous;
    showText($("before"), item.before, item.dependent, 0);
    $("marked").textContent = isMarked ? item.marked : item.lemmas;
    const after = isMarked || !item.after ? item.after : ` · ${item.after}`;
    showText($("after"), after, item.dependent, [...item.before, ...item.marked].length);
    $("target").textContent = ` — ${item.lemmas}`;
    $("next").textContent = item.next;
    $("more").disabled = false;
    for (const button of all("[data-label]")) button.classList.toggle("chosen", button.dataset.label === given.label);
    press($("unsure"), given.unsure);
    press($("flag"), given.detail && document.querySelector(`[data-flag="${CSS.escape(given.detail)}"]`));
    $("comment").value = given.comment ?? "";
    $("verb").value = given.verb || item.verb;
    $("notes").hidden = !given.comment && $("verb").value === item.verb;
    shownNotes = JSON.stringify(notes());
    showReadings(item.readings);
    if (given.verb) rewordReadings();
    requestAnimationFrame(scrollToMarked);
  }
  showStatus();
}

// Marks the dependent if it lies in this part of the sentence. Offsets count code points.
function showText(element, text, dependent, offset) {
  const letters = [...text];
  const [start, end] = dependent.map((at) => Math.max(at - offset, 0));
  const [before, marked, after] = [[0, start], [start, end], [end]].map((span) => letters.slice(...span).join(""));
  const mark = Object.assign(document.createElement("mark"), { className: "dependent", textContent: marked });
  element.replaceChildren(...(marked ? [before, mark, after] : [text]));
}

// As much of the sentence as fits, and the marked words in any case.
function scrollToMarked() {
  for (const id of ["sentence", "marked"]) $(id).scrollIntoView({ block: "nearest" });
}

// The status above and the choices below cover part of the screen, and change in height.
function scrollClearOfBars() {
  document.documentElement.style.scrollPaddingBlock = `${$("top").offsetHeight}px ${$("bottom").offsetHeight}px`;
  if (!document.activeElement.matches("input")) scrollToMarked();
}

function showReadings(readings) {
  for (const button of all("[data-label]")) {
    button.querySelector(".reading").textContent = readings[button.dataset.label] ?? "";
  }
  $("choices").classList.remove("rewording");
}

// For a corrected verb. Until the server replies, no readings are better than the wrong verb's.
async function rewordReadings() {
  const item = current;
  const { verb } = notes();
  if (!verb) return showReadings(item.readings);
  $("choices").classList.add("rewording");
  const readings = await request(`readings/${item.id}?${new URLSearchParams({ verb })}`);
  if (item === current && verb === notes().verb && !readings.trouble) showReadings(readings);
}

function showDetails(label) {
  buttonsChangedAt = performance.now();
  for (const part of all("#choices, .finder")) part.hidden = label !== null;
  for (const group of all("[data-details]")) group.hidden = group.dataset.details !== label;
}

function showStatus() {
  const count = outbox.waiting().length;
  const saving = count && trouble ? "unsent" : isEdited() ? "edited" : count ? "saving" : "saved";
  $("saving").textContent = fill($("saving").dataset[saving], { count });
  $("count").textContent = fill($("count").dataset.text, server);
  $("progress").value = server.done / (server.done + server.left) || 0;
  $("practice").hidden = !current?.isPractice;
  $("undo").disabled = !past.length || practising !== null || server.state === "closed";
  $("last").textContent = past.length ? inWords(past.at(-1)) : "";
  for (const button of all("[data-action]")) button.disabled = !current || current.isPractice;
  for (const notice of all("[data-trouble]")) notice.hidden = notice.dataset.trouble !== trouble;
  const isFetching = count || ["labelling", "practice"].includes(server.state);
  const state = current ? "" : isFetching ? "loading" : server.state;
  for (const panel of all("[data-state]")) panel.hidden = panel.dataset.state !== state;
  if (setup.lastPage && ENDED.includes(state)) leave();
}

// A crowd worker's last page has their code. Going there twice would cancel the first attempt.
function leave() {
  if (!isLeaving) location.replace(setup.lastPage);
  isLeaving = true;
}

const wordsOf = (item) => (item.dependent[1] ? item.lemmas : item.marked || item.lemmas);
const titleOf = (selector) => document.querySelector(selector)?.dataset.title;
const titleOfLabel = (label) => titleOf(`[data-label="${CSS.escape(label)}"]`);

function inWords({ item, given }) {
  const title = given.label ? titleOfLabel(given.label) : titleOf(`[data-action="${given.action}"]`) ?? "…";
  const detail = given.detail && titleOf(`[data-detail="${CSS.escape(given.detail)}"]`);
  return `${detail ? `${title} (${detail})` : title} · ${wordsOf(item)}`;
}

// What is saved together with a label.
const notes = () => ({
  unsure: isPressed("unsure"),
  flagged: isPressed("flag"),
  comment: $("comment").value.toWellFormed(),
  verb: $("verb").value === current.verb ? "" : $("verb").value.toWellFormed(),
});
const isEdited = () => Boolean(current) && !practising && JSON.stringify(notes()) !== shownNotes;

function answer({ action = "label", label = "", detail = "" }) {
  const item = current;
  const { flagged, ...noted } = notes();
  const flag = document.querySelector(`[data-label="${CSS.escape(label)}"]`)?.dataset.flag;
  const given = {
    item: item.id,
    fingerprint: item.fingerprint,
    round: item.round,
    words: wordsOf(item),
    guidelines: setup.guidelines,
    scheme: setup.scheme,
    milliseconds: Math.round(performance.now() - shownAt),
    action,
    label,
    detail: flag ? (flagged ? flag : "") : detail,
    ...noted,
  };
  const key = outbox.add(given);
  answered.add(turnOf(item.id, item.round));
  $("surplus").hidden = $("withdrawn").hidden = true;
  if (item.isPractice) {
    practising = key;
    $("asking").hidden = $("extras").hidden = true;
    showStatus();
  } else if (setup.change) {
    show(null);
  } else {
    past.push({ item, given });
    show(upcoming.shift());
  }
  // The next item is drawn first. The answer is already safe in the outbox.
  setTimeout(send, DRAWING_MS);
}

function undo() {
  const { item, given } = past.pop();
  outbox.add({ item: item.id, fingerprint: item.fingerprint, round: item.round, action: "undo" });
  answered.delete(turnOf(item.id, item.round));
  if (current) upcoming.unshift(current);
  show(item, given);
  send();
}

function showVerdict(given, reference) {
  const isRight = given.label === reference;
  const text = fill($("verdict").dataset[isRight ? "right" : "wrong"], { label: titleOfLabel(reference) });
  buttonsChangedAt = performance.now();
  $("feedback").hidden = false;
  const reading = current.readings[reference];
  $("verdict").textContent = reading ? `${text} (${reading})` : text;
  $("verdict").classList.toggle("warning", !isRight);
}

async function send() {
  if (isSending) return;
  isSending = true;
  clearTimeout(timer);
  const inHand = [current, ...upcoming].filter((item) => item && !isAnswered(item));
  const have = inHand.map((item) => item.id);
  const reply = await outbox.send({ have, past: server.state === "loading" && !setup.change });
  isSending = false;
  trouble = reply.trouble ?? "";
  if (!trouble) receive(reply, inHand);
  showStatus();

  if (trouble) timer = setTimeout(send, RETRY_MS);
  else if (outbox.waiting().length) send();
  else if (!current && reply.queue.length) timer = setTimeout(send, RETRY_MS);
}

// An empty page asks whether there is work. One with an item keeps it from going to another judge.
function keepInTouch() {
  if (!document.hidden && (!current || performance.now() - touchedAt < AT_WORK_MS)) send();
}

function noteTouch() {
  const wasAway = performance.now() - touchedAt >= AT_WORK_MS;
  touchedAt = performance.now();
  if (wasAway) send();
}

const isAnswered = (item) => answered.has(turnOf(item.id, item.round));

function receive(reply, inHand) {
  server = reply;
  reply.answers.forEach((given, at) => {
    const { error, reference } = reply.results[at];
    if (error) {
      answered.delete(turnOf(given.item, given.round));
      past = past.filter(({ item }) => item.id !== given.item);
    }
    if (given.key === practising && reference) showVerdict(given, reference);
  });
  $("revised").hidden = reply.guidelines === setup.guidelines;

  const unsent = outbox.waiting();
  // The labels have changed. What was answered under the old ones is stored as such.
  if (reply.scheme !== setup.scheme && !setup.change && !isEdited()) location.reload();
  if (reply.past && !unsent.length) past = reply.past;
  // No verdict comes for a practice answer that was refused, or that another tab sent.
  const isAwaited = unsent.some((given) => given.key === practising);
  if (practising && !isAwaited && $("feedback").hidden) show(null);
  // An item whose undo is still on its way is not in the server's queue yet, and keeps its place.
  const undone = upcoming.filter((item) => unsent.some((given) => given.item === item.id));
  const known = new Map([...inHand, ...reply.items, ...undone].map((item) => [item.id, item]));
  const ids = new Set([...undone.map((item) => item.id), ...reply.queue]);
  ids.delete(current?.id);
  upcoming = [...ids].map((id) => known.get(id)).filter((item) => !isAnswered(item));
  if (setup.change) {
    if (!current && !unsent.length && $("refused").hidden) location.replace($("cancel").href);
    else if (!current && !unsent.length) show(setup.change.item, setup.change.given);
  } else if (!current) {
    show(upcoming.shift());
  } else if (inHand.includes(current) && !practising && !reply.queue.includes(current.id)) {
    if (unsent.some((given) => given.item === current.id)) return;
    // It is no longer held for them, so a label would be wasted.
    $("withdrawn").hidden = false;
    show(upcoming.shift());
  }
}

function noteAnswered(given) {
  const turn = turnOf(given.item, given.round);
  if (given.action === "undo") answered.delete(turn);
  else answered.add(turn);
}

function openNotes(id) {
  $("notes").hidden = false;
  $(id).focus();
  $(id).select();
  $(id).scrollIntoView({ block: "nearest" });
}

async function showMoreContext() {
  const item = current;
  const more = await request(`context/${item.id}`);
  if (item !== current) return;
  const isSame = more.previous === item.previous && more.next === item.next;
  const outcome = more.trouble ? "failed" : isSame ? "none" : "";
  for (const notice of all("[data-context]")) notice.hidden = notice.dataset.context !== outcome;
  if (more.trouble) return;
  $("previous").textContent = more.previous;
  $("next").textContent = more.next;
  $("more").disabled = true;
  scrollToMarked();
}

// For a button that changes what lies under the finger. A key's click has no detail, and never waits.
function onDeliberateClick(button, act) {
  button.onclick = (event) => {
    if (!event.detail || event.timeStamp - buttonsChangedAt >= TOO_SOON_MS) act();
  };
}

for (const button of all("[data-label]")) {
  const { label } = button.dataset;
  const details = document.querySelector(`[data-details="${CSS.escape(label)}"]`);
  onDeliberateClick(button, () => (details ? showDetails(label) : answer({ label })));
  for (const option of details ? all("button", details) : []) {
    const { detail } = option.dataset;
    onDeliberateClick(option, () => (detail ? answer({ label, detail }) : showDetails(null)));
  }
}
for (const button of all("[data-action]")) onDeliberateClick(button, () => answer(button.dataset));
for (const button of all("[aria-pressed]")) {
  button.onclick = () => {
    press(button, !isPressed(button.id));
    showStatus();
  };
}
onDeliberateClick($("undo"), undo);
$("more").onclick = showMoreContext;
$("notes").oninput = showStatus;
$("verb").oninput = rewordReadings;
$("open-comment").onclick = () => openNotes("comment");
$("open-verb").onclick = () => openNotes("verb");
$("open-guidelines").onclick = () => $("guidelines").showModal();
onDeliberateClick($("go-on"), () => {
  show(upcoming.shift());
  if (!current) send();
});
addEventListener("online", send);
addEventListener("beforeunload", (event) => {
  if (isEdited() || (trouble === "offline" && outbox.waiting().length)) event.preventDefault();
});
for (const type of ["keydown", "pointerdown", "pointermove", "wheel"]) addEventListener(type, noteTouch, { passive: true });
document.addEventListener("visibilitychange", keepInTouch);
setInterval(keepInTouch, POLL_MS);
const bars = new ResizeObserver(scrollClearOfBars);
bars.observe($("top"));
bars.observe($("bottom"));

outbox.onChangeElsewhere((given) => {
  if (setup.change) return;
  if (given) noteAnswered(given);
  upcoming = upcoming.filter((item) => !isAnswered(item));
  if (current && !practising && isAnswered(current)) show(upcoming.shift());
  if (!given && !current) send();
  showStatus();
});

outbox.waiting().forEach(noteAnswered);
if (new URLSearchParams(location.search).has("guidelines")) $("guidelines").showModal();
if (setup.change) {
  show(setup.change.item, setup.change.given);
  $("save").hidden = setup.change.given.action === "label" && !setup.change.given.label;
  $("save").onclick = () => answer(setup.change.given);
  $("cancel").onclick = () => (current = null);
}
send();

// Steps through a match. The frames come ready-made, so no rule of the game is repeated here.
const packedMatches = JSON.parse(find("#matches").textContent);
const viewer = find("#viewer"), report = find("#report");
const SWIPE_PIXELS = 40;
const inNotebook = location.protocol === "about:"; // there it has no address, and must not take the keyboard
let match, matchKey, at = 0, reportScroll = null;

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), letter => letter.charCodeAt(0));
  const packed = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  const frameAt = index => Object.fromEntries(Object.entries(packed.frames).map(([key, list]) => [key, list[index]]));
  return { ...packed, frames: packed.frames.round.map((_, index) => frameAt(index)) };
}

const nameOf = seat => element("bdi", { className: `by-${seat}`, title: match.names[seat] }, match.names[seat]);
const sentence = ({ seat, text }) => (seat === null ? [`${text}.`] : [nameOf(seat), ` ${text}.`]);
const luckOf = ({ luck }) => (luck.length ? [" Luck, as a chance to win: ", nameOf(0), ` ${luck[0]}, `, nameOf(1), ` ${luck[1]}.`] : []);

function jumpButton(frame, ...children) {
  return element("li", {}, element("button", { type: "button", onclick: () => jump(frame) }, ...children));
}

function roundButton({ start, winner, points, summary }, round) {
  const scored = element("span", { className: winner === null ? "" : `by-${winner}` }, points);
  return Object.assign(jumpButton(start, element("small", {}, round + 1), scored), { title: summary });
}

function mistakeButton(index) {
  const frame = match.frames[index], made = frame.chances.find(candidate => candidate.made), [best] = frame.chances;
  const words = `round ${frame.round + 1}: ${made.action}; best ${best.card ?? best.action}`;
  return jumpButton(index, nameOf(frame.seat), element("span", {}, words), element("b", {}, `−${percent(frame.loss)}`));
}

function chanceRow({ action, chance, made }, { values }) {
  const cells = [element("span", {}, made ? `▸ ${action}` : action), element("span", {}, percent(chance))];
  if (match.hasValues) cells.push(element("span", {}, values[action] ?? ""));
  const row = element("li", { className: made ? "made" : "" }, ...cells);
  row.style.setProperty("--chance", percent(chance));
  return row;
}

// A note is under its player's name, unless the one above has said whose they are.
function noteRow({ seat, text, printed }, index, notes) {
  const name = seat === notes[index - 1]?.seat ? [] : [nameOf(seat)];
  return element("li", {}, ...name, element(printed ? "samp" : "div", {}, text));
}

function showDecision(frame) {
  find("#chances ol").replaceChildren(...frame.chances.map(candidate => chanceRow(candidate, frame)));
  find("#chances ol").dataset.empty = frame.position ? "This decision was not analysed." : "No decision here.";
  find("#chances small").hidden = !Object.keys(frame.values).length;
  if (frame.seat !== null) find("#chances small").replaceChildren(nameOf(frame.seat), "’s values");
  find("#notes ol").replaceChildren(...frame.notes.map(noteRow));
  find("#position code").textContent = frame.position ?? "No decision here.";
  Object.assign(find("#position button"), { textContent: "Copy", hidden: !frame.position });
}

// A page that is served without HTTPS has no clipboard, so the text is also selected.
async function copyPosition({ target }) {
  getSelection().selectAllChildren(find("#position code"));
  try {
    await navigator.clipboard.writeText(match.frames[at].position);
    target.textContent = "Copied";
  } catch {
    target.textContent = "Selected";
  }
}

function verdict(frame) {
  const made = frame.chances.find(candidate => candidate.made), [best] = frame.chances;
  if (!made) return [];
  const better = frame.mistake ? [element("em", {}, ` Best: ${best.action}, ${percent(best.chance)}.`)] : [];
  return [` Chance ${percent(made.chance)}.`, ...better];
}

function markCurrent(list, current) {
  viewer.querySelectorAll(`${list} button`).forEach((button, n) => button.setAttribute("aria-current", n === current));
}

function show(index) {
  const from = at;
  at = Math.max(0, Math.min(match.frames.length - 1, index));
  const frame = match.frames[at], last = at === match.frames.length - 1;
  layTable(frame, Math.abs(at - from) === 1 && frame.round === match.frames[from].round);
  find("#where").textContent = frame.where;
  find("#caption").replaceChildren(...sentence(frame), ...verdict(frame), ...luckOf(frame));
  find("#scrub").value = at;
  showDecision(frame);
  markCurrent("#sheet", frame.round);
  markCurrent("#mistakes", match.mistakes.indexOf(at));
  viewer.querySelectorAll("[data-move]").forEach((button, n) => button.setAttribute("aria-disabled", n < 2 ? !at : last));
}

function jump(index) {
  show(index);
  find("#table").scrollIntoView({ block: "nearest" });
}

const moves = {
  back: () => at - 1,
  forward: () => at + 1,
  "previous-round": () => match.rounds.findLast(round => round.start < at)?.start ?? 0,
  "next-round": () => match.rounds.find(round => round.start > at)?.start ?? Infinity,
  first: () => 0,
  last: () => Infinity,
  mistake: () => match.mistakes[(match.mistakes.indexOf(at) + 1) % match.mistakes.length] ?? at,
};
const keys = {
  ArrowLeft: "back", ArrowRight: "forward", " ": "forward", ArrowUp: "previous-round", ArrowDown: "next-round",
  Home: "first", End: "last", m: "mistake", M: "mistake",
};

async function open(key, frame) {
  match = await unpack(packedMatches[key]);
  matchKey = key;
  match.frames.forEach(nameCards);
  assignSlots(match.frames);
  find("#match-title").replaceChildren(match.title);
  find("#match-rules").textContent = find("#match-rules").title = `Rules: ${match.rules}`;
  match.names.forEach((name, seat) => Object.assign(find(`.seat-${seat} .name`), { textContent: name, title: name }));
  find("#result").replaceChildren(...sentence(match.frames.at(-1)), ...luckOf(match.frames.at(-1)));
  find("#sheet ol").replaceChildren(...match.rounds.map(roundButton));
  find("#mistakes ol").replaceChildren(...match.mistakes.map(mistakeButton));
  find("#mistakes").hidden = find("#mistake-key").hidden = !match.mistakes.length;
  find("#chances").hidden = !match.frames.some(frame => frame.chances.length);
  match.hasValues = match.frames.some(frame => Object.keys(frame.values).length);
  find("#chances").classList.toggle("with-values", match.hasValues);
  find("#notes").hidden = !match.frames.some(frame => frame.notes.length);
  find("#scrub").max = match.frames.length - 1;
  at = 0;
  show(Number.isNaN(frame) ? match.start : frame);
}

// The address names the open match and its frame, as in #match-12/40, so links, reloading and Back all work.
async function route(event) {
  const [name, frame] = location.hash.slice(1).split("/");
  const wanted = report || /^match-/.test(name) ? name : Object.keys(packedMatches)[0];
  const carried = Object.hasOwn(packedMatches, wanted), absent = carried ? null : /^match-(\d+)$/.exec(wanted);
  const opening = carried || !report, closing = !opening && !viewer.hidden;
  if (opening) await open(carried ? wanted : Object.keys(packedMatches)[0], parseInt(carried ? frame : NaN));
  if (opening && viewer.hidden && event) reportScroll = scrollY;
  viewer.hidden = !opening;
  if (report) report.hidden = opening;
  find("#absent").hidden = !absent;
  for (const number of document.querySelectorAll("#absent span")) number.textContent = absent?.[1];
  if (opening && !inNotebook) viewer.focus({ preventScroll: true });
  if (opening || absent) scrollTo(0, 0);
  else if (closing && reportScroll !== null) scrollTo(0, reportScroll);
  else if (closing) document.getElementById(name)?.scrollIntoView();
}

addEventListener("hashchange", route);
// Once a key or a finger is lifted, and not at every frame: browsers limit how often an address may change.
for (const kind of inNotebook ? [] : ["keyup", "click", "pointerup", "change"]) {
  viewer.addEventListener(kind, event => {
    if (!event.target.closest("a") && event.key !== "Escape") history.replaceState(null, "", `#${matchKey}/${at}`);
  });
}
// A clicked button would keep the focus, and Space would then press it again instead of stepping.
viewer.addEventListener("click", event => event.detail && viewer.focus({ preventScroll: true }));
addEventListener("keydown", event => {
  if (viewer.hidden || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") find("#leave")?.click();
  if (!keys[event.key] || (event.key === " " && event.target.closest("button"))) return;
  event.preventDefault();
  show(moves[keys[event.key]]());
});
for (const button of viewer.querySelectorAll("[data-move]")) button.onclick = () => show(moves[button.dataset.move]());
find("#position button").onclick = copyPosition;
find("#scrub").oninput = event => show(event.target.valueAsNumber);

let swipeStart = null;
find("#table").onpointerdown = event => (swipeStart = event.clientX);
find("#table").onpointerup = event => {
  const distance = event.clientX - (swipeStart ?? event.clientX);
  swipeStart = null;
  if (Math.abs(distance) >= SWIPE_PIXELS) show(at - Math.sign(distance));
};
route();

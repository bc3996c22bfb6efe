// Plays a match. The server says what is on the table and what may be done, so no rule of the game is repeated here.
const game = find("#game");
let state = null;  // as the server last told it
let shown = 0;  // the frame of its round that is on the table
let selected = null;  // the choice of a card that has been tapped once
let busy = false, sending = null, queued = false, hurried = false, wake = () => {};

const nameOf = seat => classed("bdi", `by-${seat}`, state.names[seat]);
const choiceOf = name => name && state.choices.find(choice => choice.card === name);

// One at a time: a tap that comes while a request is being shown is dropped, so nothing is played twice.
function send(...request) {
  if (!busy) sending = exchange(...request);
}

// For a change of settings, which must not be dropped, nor wait for a slow bot.
async function sendNext(...request) {
  queued = true;
  hurry();
  await sending;
  queued = false;
  send(...request);
}

// Makes a request, and shows all that follows until it is the person's turn again. `picked` is the card to take of two.
async function exchange(request, form = {}, picked = null) {
  game.ariaBusy = busy = true;
  hurried = false;
  let fault = await ask(request, form);
  const pick = choiceOf(picked);
  if (!fault && pick && state.frames.at(-2)?.action === "play") fault = await ask("play", { action: pick.action });
  while (!fault && !queued && state.stage === "their move") {
    find("#prompt").textContent = state.prompt;
    await pause(0.5);  // while the drawn card comes to rest
    const { moment } = state;
    do fault = await ask("opponent");  // a bot that still thinks leaves all as it was
    while (!fault && !queued && state.moment === moment);
  }
  game.ariaBusy = busy = false;
  if (queued) return;
  offer(fault);
  // On a phone, a long answer lies below the table.
  if (request !== "state" && find("#details").firstChild) find("#dock").scrollIntoView({ block: "nearest" });
}

// Shows the server's answer, and returns its complaint if it has one.
async function ask(request, form = {}) {
  const options = request === "state" ? {} : { method: "POST", body: new URLSearchParams({ ...form, moment: state.moment }) };
  const response = await fetch(request, options).catch(() => null);
  if (!response) return "the server has stopped. The match is saved, and its terminal shows the command that goes on";
  const answer = await response.json(), isStale = response.status === 409;  // another tab has moved: just catch up
  const isNews = answer.state && (request !== "opponent" || answer.state.moment !== state.moment);
  if (isNews) await advanceTo(answer.state, request !== "state" && !isStale);
  return isStale ? null : answer.error;
}

async function advanceTo(next, animated) {
  const sameRound = state?.file === next.file && state.rounds.length === next.rounds.length;
  const start = sameRound ? shown : 0, last = next.frames.length - 1;
  state = next;
  state.frames.forEach(nameCards);
  assignSlots(state.frames);
  state.names.forEach((name, seat) => Object.assign(find(`.seat-${seat} .name`), { textContent: name, title: name }));
  if (animated && (start < last || !sameRound)) {
    clearOffer();
    scrollTo(0, 0);
    for (let index = start; index < last; index++) {
      showFrame(index, true);
      const { seat, action } = state.frames[index];
      if (seat === 1 || !action || action === "koikoi") await pause();  // the person knows their own move
    }
  }
  showFrame(last, animated);
  showYaku(state.yaku, state.frames[last].piles);
  showSheet(state.rounds);
  if (!sameRound) showRules(state);
  find("#tutor").checked = state.tutor;
  find("#file").textContent = state.file;
}

function pause(share = 1) {
  return new Promise(resolve => setTimeout((wake = resolve), hurried ? 0 : share * find("#pace").value));
}

function hurry() {
  hurried = true;
  wake();
}

function showFrame(index, animated) {
  const frame = state.frames[(shown = index)];
  layTable(frame, animated, Math.min(find("#pace").value / 2, 420));
  find("#table").dataset.banner = frame.action === "koikoi" ? "Koi-koi!" : frame.text ? "" : state.banner;
  find("#where").textContent = frame.where;
  // The latest turn, as one sentence.
  const told = state.frames.slice(0, index + 1).filter(each => each.text);
  const opening = frame.round ? "" : Object.values(state.explanation)[0];  // the aim of the game
  const turn = told.slice(told.findLastIndex(each => each.action === "play"));
  find("#log").replaceChildren(...(turn.length ? [nameOf(turn[0].seat), ` ${turn.map(each => each.text).join(", then ")}.`] : [opening]));
}

function clearOffer() {
  if (game.contains(document.activeElement)) find("#dock").focus({ preventScroll: true });
  for (const part of ["#prompt", "#details", "#actions"]) find(part).replaceChildren();
  find("#fault").hidden = true;
  for (const card of deck.values()) {
    card.classList.remove("choice", "captures", "selected", "target");
    card.role = "img";
    card.removeAttribute("tabindex");
  }
}

function button(label, key, act, className = "") {
  // The second click of a double one must not press the button that has taken the first one's place.
  const made = element("button", { type: "button", className, onclick: event => event.detail > 1 || act() }, label);
  made.dataset.key = key;
  return made;
}

// Shows what the person can do now.
function offer(fault) {
  clearOffer();
  selected = null;
  const details = find("#details"), actions = find("#actions");
  if (fault) Object.assign(find("#fault"), { hidden: false, textContent: `${capital(fault)}.` });
  if (fault && state?.stage !== "round over" && state?.stage !== "match over") {
    return actions.append(button("Try again", "enter", () => send("state"), "main"));
  }
  if (state.objection) return offerTakeback(state.objection);
  find("#prompt").textContent = state.prompt;
  if (state.payout.length) details.append(payoutList(state.payout));
  if (state.stakes && !state.hint) details.append(stakesList(state.stakes));
  if (state.stage === "round over") actions.append(button("Next round", "enter", () => send("next-round"), "main"));
  else if (state.stage === "match over") {
    actions.append(button("New match", "n", () => openDialog("options")), button("See your mistakes", "enter", openAnalysis, "main"));
  } else offerChoices();
}

function offerTakeback({ action, text }) {
  highlight(state.choices.find(choice => choice.action === action));
  find("#prompt").append(classed("span", "tutor", element("b", {}, "Tutor"), ` ${text}`));
  find("#actions").append(
    button("Play it anyway", "p", () => send("play", { action })), button("Hint", "h", () => send("hint")),
    button("Take it back", "enter", () => send("take-back"), "main"));
}

function offerChoices() {
  const actions = find("#actions");
  if (!state.hint) actions.append(button("Hint", "h", () => send("hint")));
  for (const { action, card, label, takes } of state.choices) {
    if (card) {
      Object.assign(deck.get(card), { role: "button", tabIndex: 0 }).classList.add("choice");
      deck.get(card).classList.toggle("captures", takes.length > 0);
    } else actions.append(button(label, action[0], () => send("play", { action }), "main"));
  }
  if (state.choices[0].card) actions.append(Object.assign(button("Play", "enter", () => play(selected), "main"), { id: "play", disabled: true }));
  if (state.hint) showHint(state.hint);
}

function showHint(advice) {
  const choices = advice.map(({ action }) => state.choices.find(choice => choice.action === action));
  const rows = advice.map((each, n) => adviceRow(each, choices[n], () => select(choices[n])));
  find("#details").append(
    element("ol", { id: "hint" }, ...rows),
    classed("p", "faint", `The first is ${state.adviser}'s choice. Figures are your chance to win the match. ${state.warning}`));
  markCards({ ...state.frames.at(-1), chances: advice.map(({ chance }, n) => ({ card: choices[n].card, chance })) });
  if (choices[0].card) select(choices[0]);
}

function highlight(choice) {
  for (const [name, card] of deck) {
    card.classList.toggle("selected", name === choice.card);
    card.classList.toggle("target", choice.takes?.includes(name) ?? false);
  }
}

function select(choice) {
  highlight((selected = choice));
  find("#prompt").textContent = choice.text;
  Object.assign(find("#play"), { disabled: false, textContent: choice.label });
}

function play(choice, picked = null) {
  send("play", { action: choice.action }, picked);
}

// A first tap on a card shows what it can capture. A second, on it or on one of those, plays it.
function tap(card) {
  const name = card.dataset.card, choice = choiceOf(name);
  if (selected && (choice === selected || selected.takes.includes(name))) play(selected, name);
  else if (card.matches("#field .choice")) play(choice);  // a pick has nothing more to show
  else if (card.matches(".choice")) select(choice);
}

function step(by) {
  const cards = [...game.querySelectorAll(".choice")], at = cards.indexOf(deck.get(selected?.card));
  const card = cards.at(at < 0 ? Math.min(by, 0) : (at + by) % cards.length);
  if (!card) return;
  card.focus();
  select(choiceOf(card.dataset.card));
}

function openDialog(name) {
  find(`#${name}`).showModal();
  if (state) showYaku(state.yaku, state.frames.at(-1).piles);
}

function openAnalysis() {
  find("#prompt").textContent = "Going over your moves…";
  location.href = "analysis";
}

find("#table").onclick = event => {
  const card = event.target.closest("[data-card]");
  if (busy) event.detail > 1 || hurry();
  else if (card) tap(card);
};
find("#table").addEventListener("focusin", ({ target }) => {
  if (target.matches(".choice:focus-visible")) select(choiceOf(target.dataset.card));
});
addEventListener("keydown", event => {
  if (find("dialog[open]") || event.altKey || event.ctrlKey || event.metaKey) return;
  const key = event.key.toLowerCase().replace(" ", "enter"), by = { arrowleft: -1, arrowright: 1 }[key];
  const pressed = key === "enter" && event.target.closest("button") || [...game.querySelectorAll("[data-key]")].find(each => each.dataset.key === key);
  if (by) step(by);
  else if (key === "escape") hurry();
  else if (!pressed) return;
  else if (!event.repeat) pressed.click();
  event.preventDefault();
});
for (const opener of game.querySelectorAll("[data-opens]")) opener.onclick = () => openDialog(opener.dataset.opens);
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.onclose = () => find("#dock").focus({ preventScroll: true });  // or Enter would open it again
}
find("#tutor").onchange = ({ target }) => sendNext(target.checked ? "tutor-on" : "tutor-off");
find("#pace").value = localStorage.pace ?? find("#pace").value;
find("#pace").onchange = ({ target }) => (localStorage.pace = target.value);
find("#new-match").onsubmit = event => {
  event.preventDefault();
  find("#options").close();
  sendNext("new-match", Object.fromEntries(new FormData(event.target)));
};
// Another tab may have played on meanwhile.
document.onvisibilitychange = () => document.hidden || send("state");
addEventListener("pageshow", () => send("state"));

// Lays one frame's cards on the table. Each card is one element, which glides from place to place.
const find = (selector, within = document) => within.querySelector(selector);
const deck = new Map([...find("#deck").content.cloneNode(true).children].map(card => [card.dataset.card, card]));
const backs = Array.from(deck, () => element("div", { className: "card back" }));
const calm = matchMedia("(prefers-reduced-motion: reduce)");

// Strings become text nodes, so a player's name is never read as HTML.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const percent = chance => `${(100 * chance).toFixed(1)}%`;

// Python packs a set of cards as 48 bits, in the deck's order. That is too many for JavaScript's shifts.
function nameCards(frame) {
  const namesOf = bits => [...deck.keys()].filter((_, index) => Math.floor(bits / 2 ** index) % 2);
  for (const key of ["hands", "piles"]) frame[key] = frame[key].map(namesOf);
  for (const key of ["field", "marked"]) frame[key] = namesOf(frame[key]);
}

// A field card keeps its slot until it is taken, as on a real table.
function assignSlots(frames) {
  let slots = [], round = -1;
  for (const frame of frames) {
    slots = frame.round === round ? slots.map(name => (frame.field.includes(name) ? name : null)) : [];
    for (const name of frame.field.filter(name => !slots.includes(name))) {
      slots[slots.includes(null) ? slots.indexOf(null) : slots.length] = name;
    }
    frame.slots = slots;
    round = frame.round;
  }
}

// Cards that stay are not touched: a browser builds a picture afresh each time that it is inserted.
function dealTo(place, names, faceDown = 0) {
  const cards = [...backs.slice(0, faceDown), ...names.map(name => deck.get(name))];
  for (const card of [...place.children]) if (!cards.includes(card)) card.remove();
  cards.forEach((card, index) => card === place.children[index] || place.insertBefore(card, place.children[index] ?? null));
}

function laySeat(frame, seat) {
  const side = find(`.seat-${seat}`), calls = frame.calls[seat];
  side.classList.toggle("moving", frame.seat === seat);
  find(".dealer", side).hidden = frame.dealer !== seat;
  find(".calls", side).hidden = !calls;
  find(".calls", side).textContent = calls > 1 ? `koi-koi ×${calls}` : "koi-koi";
  find(".yaku", side).textContent = find(".yaku", side).title = frame.yaku[seat];
  find(".score", side).textContent = frame.score[seat];
  dealTo(find(".hand", side), frame.hands[seat], seat && frame.backs);
  for (const group of find(".pile", side).children) {
    dealTo(group, frame.piles[seat].filter(name => deck.get(name).dataset.kind === group.dataset.kind));
  }
}

function markCards(frame) {
  for (const [name, card] of deck) {
    const slot = frame.slots.indexOf(name), candidate = frame.chances?.find(each => each.card === name);
    card.style.gridArea = slot < 0 ? "" : `${(slot % 2) + 1} / ${(slot >> 1) + 1}`;
    card.classList.toggle("marked", frame.marked.includes(name));
    card.classList.toggle("best", candidate !== undefined && candidate === frame.chances[0]);
    if (candidate) card.dataset.chance = `${Math.round(100 * candidate.chance)}%`;
    else delete card.dataset.chance;
  }
}

function glide(card, from, duration) {
  const to = card.getBoundingClientRect();
  if (!card.isConnected || (from.x === to.x && from.y === to.y)) return;
  const transform = `translate(${from.x - to.x}px, ${from.y - to.y}px) scale(${from.width / to.width})`;
  const above = { transformOrigin: "0 0", zIndex: 3 };
  card.animate([{ transform, ...above }, { transform: "none", ...above }], { duration, easing: "ease-out" });
}

function layTable(frame, animated, duration = 240) {
  const cards = [...deck.values()];
  const origin = card => (frame.hands[1].includes(card.dataset.card) && find(".back:last-of-type")) || find("#stock");
  const before = cards.map(card => (card.isConnected ? card : origin(card)).getBoundingClientRect());
  for (const card of cards) card.getAnimations().forEach(animation => animation.cancel());
  laySeat(frame, 0);
  laySeat(frame, 1);
  dealTo(find("#field"), frame.field);
  dealTo(find("#pending"), frame.pending);
  find("#stock").textContent = frame.stock;
  markCards(frame);
  if (animated && !calm.matches) cards.forEach((card, index) => glide(card, before[index], duration));
}

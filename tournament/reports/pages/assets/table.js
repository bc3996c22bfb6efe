// Lays one step's cards on the table. Each card is one element, which glides from place to place.
const find = (selector, within = document) => within.querySelector(selector);
const deck = new Map([...find("#deck").content.cloneNode(true).children].map(card => [card.dataset.card, card]));
const calm = matchMedia("(prefers-reduced-motion: reduce)");

// Python packs a set of cards as 48 bits, in the deck's order. That is too many for JavaScript's shifts.
function nameCards(step) {
  const namesOf = bits => [...deck.keys()].filter((_, index) => Math.floor(bits / 2 ** index) % 2);
  for (const key of ["hands", "piles"]) step[key] = step[key].map(namesOf);
  for (const key of ["field", "marked"]) step[key] = namesOf(step[key]);
}

// A field card keeps its slot until it is taken, as on a real table.
function assignSlots(steps) {
  let slots = [], round = -1;
  for (const step of steps) {
    slots = step.round === round ? slots.map(name => (step.field.includes(name) ? name : null)) : [];
    for (const name of step.field.filter(name => !slots.includes(name))) {
      slots[slots.includes(null) ? slots.indexOf(null) : slots.length] = name;
    }
    step.slots = slots;
    round = step.round;
  }
}

// Cards that stay are not touched: a browser builds a picture afresh each time that it is inserted.
function dealTo(place, names) {
  const cards = names.map(name => deck.get(name));
  for (const card of [...place.children]) if (!cards.includes(card)) card.remove();
  cards.forEach((card, index) => card === place.children[index] || place.insertBefore(card, place.children[index] ?? null));
}

function laySeat(step, seat) {
  const side = find(`.seat-${seat}`), calls = step.calls[seat];
  side.classList.toggle("moving", step.seat === seat);
  find(".dealer", side).hidden = step.dealer !== seat;
  find(".calls", side).hidden = !calls;
  find(".calls", side).textContent = calls > 1 ? `koi-koi ×${calls}` : "koi-koi";
  find(".yaku", side).textContent = find(".yaku", side).title = step.yaku[seat];
  find(".score", side).textContent = step.score[seat];
  dealTo(find(".hand", side), step.hands[seat]);
  for (const group of find(".pile", side).children) {
    dealTo(group, step.piles[seat].filter(name => deck.get(name).dataset.kind === group.dataset.kind));
  }
}

function markCards(step) {
  for (const [name, card] of deck) {
    const slot = step.slots.indexOf(name), choice = step.chances.find(each => each.card === name);
    card.style.gridArea = slot < 0 ? "" : `${(slot % 2) + 1} / ${(slot >> 1) + 1}`;
    card.classList.toggle("marked", step.marked.includes(name));
    card.classList.toggle("best", choice !== undefined && choice === step.chances[0]);
    if (choice) card.dataset.chance = `${Math.round(100 * choice.chance)}%`;
    else delete card.dataset.chance;
  }
}

function glide(card, from) {
  const to = card.getBoundingClientRect();
  if (!card.isConnected || (from.x === to.x && from.y === to.y)) return;
  const transform = `translate(${from.x - to.x}px, ${from.y - to.y}px) scale(${from.width / to.width})`;
  const above = { transformOrigin: "0 0", zIndex: 3 };
  card.animate([{ transform, ...above }, { transform: "none", ...above }], { duration: 240, easing: "ease-out" });
}

function layTable(step, animated) {
  const cards = [...deck.values()];
  const before = cards.map(card => (card.isConnected ? card : find("#stock")).getBoundingClientRect());
  for (const card of cards) card.getAnimations().forEach(animation => animation.cancel());
  laySeat(step, 0);
  laySeat(step, 1);
  dealTo(find("#field"), step.field);
  dealTo(find("#pending"), step.pending);
  find("#stock").textContent = step.stock;
  markCards(step);
  if (animated && !calm.matches) cards.forEach((card, index) => glide(card, before[index]));
}

// The parts of the game's page that stand beside the table. Each is built from what the server has said.
const NEAREST_SHOWN = 4, MOST_PICTURES = 10;
const classed = (tag, className, ...children) => element(tag, { className }, ...children);
const capital = text => text[0].toUpperCase() + text.slice(1);

// Small copies of cards. With `piles`, each shows who has captured it.
function pictures(names, piles = [[], []]) {
  return classed("span", "pictures", ...names.map(name => {
    const card = find(`[data-card="${name}"]`, find("#deck").content).cloneNode(true);
    card.classList.toggle("mine", piles[0].includes(name));
    card.classList.toggle("theirs", piles[1].includes(name));
    return card;
  }));
}

function yakuRow({ name, english, points, cards, takes, near }, piles) {
  const rank = card => (piles[0].includes(card) ? 0 : piles[1].includes(card) ? 2 : 1);
  const shown = cards.length > MOST_PICTURES ? cards.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_PICTURES) : cards;
  const nearness = near.map(({ missing, text }, seat) =>
    classed("span", `near by-${seat} missing-${missing}`, `${seat ? "they" : "you"}: ${text}`));
  return element("li", {},
    classed("span", "title", element("b", {}, capital(english)), " ", element("i", {}, english === name ? "" : name)),
    classed("b", "points", points), pictures(shown, piles), classed("span", "nearness", ...nearness),
    classed("span", "takes faint", takes));
}

function showYaku(yaku, piles) {
  // What one player has begun comes before what both are equally far from.
  const distance = ({ near, cards }) => Math.min(...near.map(({ missing }, seat) =>
    (missing ?? Infinity) + (cards.some(card => piles[seat].includes(card)) ? 0 : 1.5)));
  const nearest = yaku.filter(each => distance(each) < Infinity).sort((a, b) => distance(a) - distance(b));
  find("#nearest ol").replaceChildren(...nearest.slice(0, NEAREST_SHOWN).map(each => yakuRow(each, piles)));
  if (find("#all-yaku").open) find("#all-yaku ol").replaceChildren(...yaku.map(each => yakuRow(each, piles)));
}

function showRules({ explanation, rules }) {
  const topics = Object.entries(explanation).flatMap(([topic, text]) => [element("dt", {}, topic), element("dd", {}, text)]);
  find("#rules dl").replaceChildren(...topics);
  find("#rule-set").textContent = rules;
}

function showSheet(rounds) {
  find("#sheet ol").replaceChildren(...rounds.map(({ winner, points, summary }, round) =>
    element("li", { title: summary }, element("small", {}, round + 1), classed("span", `by-${winner}`, points))));
}

function payoutList(steps) {
  const rows = steps.map(([words, points]) => element("li", {}, `${capital(words)}: `, element("b", {}, points)));
  return element("ol", { id: "payout" }, ...rows);
}

function stakesList(stakes) {
  const row = (seat, text, cards) => element("li", {},
    element("span", {}, classed("span", `by-${seat}`, seat ? "They" : "You"), ` ${text}`), pictures(cards.length > 4 ? [] : cards));
  const side = seat => (stakes[seat].length
    ? stakes[seat].map(({ text, cards }) => row(seat, `are ${text}`, cards)) : [row(seat, "can make nothing more", [])]);
  return element("ul", { id: "stakes" }, ...side(1), ...side(0));
}

function adviceRow({ chance, reason }, { card, label }, onclick) {
  const cells = [element("span", {}, capital(reason)), element("b", {}, percent(chance))];
  return element("li", {}, card
    ? element("button", { type: "button", onclick }, pictures([card]), ...cells) : element("div", {}, element("b", {}, label), ...cells));
}

for (const month of find("#months").children) month.prepend(pictures(month.dataset.cards.split(" ")));

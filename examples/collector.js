// A bot in JavaScript: koikoi tournament "cmd:node examples/collector.js" greedy
// It answers each line of standard input with one line of JSON, as docs/protocol.md describes.
"use strict";

const readline = require("node:readline");

const WORTH = { bright: 8, animal: 3, ribbon: 3, plain: 1 };

let cards; // each card's month and kind, by name
let state; // of the random numbers

// Math.random cannot be seeded, and a match must replay from its seed.
function random() {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state / 2 ** 32;
}

function choose(observation) {
  if (observation.phase === "stop-or-call") return "stop";
  const worth = (names) => names.reduce((sum, name) => sum + WORTH[cards[name].kind], 0);
  const values = observation.legal_actions.map((action) => worth(observation.captures[action]) + random());
  return observation.legal_actions[values.indexOf(Math.max(...values))];
}

function answer(message) {
  switch (message.type) {
    case "hello":
      cards = message.cards;
      return { protocol: 1, brief: true }; // it reads neither progress nor history
    case "start_match":
      state = message.seed;
      return {};
    case "act":
      return { action: choose(message.observation) };
    default:
      return {};
  }
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  console.log(JSON.stringify(answer(JSON.parse(line))));
});

// Thinks for the page, so that the page never freezes. Each request gets one answer.

import { Expert, Game, loadPlayer } from "./doublecross.js";

const MILLISECONDS = 700;
const players = new Map();
let expert;

async function playerOf(level) {
  if (!players.has(level)) players.set(level, await loadPlayer("hard.safetensors", { level }));
  return players.get(level);
}

async function answer({ wanted, record, opponent }) {
  if (wanted === "header") return (await playerOf("hard")).header;
  const game = Game.fromJSON(record);
  if (wanted === "line" && opponent !== "expert") return (await playerOf(opponent)).choose(game);
  expert ??= new Expert(await playerOf("hard"));
  return expert[wanted === "hint" ? "analyse" : "choose"](game, { milliseconds: MILLISECONDS });
}

onmessage = ({ data, ports: [port] }) =>
  answer(data).then(found => port.postMessage({ found }), error => port.postMessage({ error: error.message }));

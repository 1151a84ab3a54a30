// The JavaScript expert as a `program:` player, for benchmarks/javascript.py. It takes 500 ms a move.

import { createInterface } from "node:readline";
import { Expert, Game, loadPlayer } from "../web/static/doublecross.mjs";

const expert = new Expert(await loadPlayer(process.argv[2]));
let game;
for await (const text of createInterface({ input: process.stdin })) {
  const { board, drawn, owners, to_play: toPlay } = JSON.parse(text);
  if (board) game = new Game(board);
  else Object.assign(game, { drawn: [...drawn].map(bit => bit === "1"), owners, toPlay });
  console.log(board ? "ready" : expert.choose(game, { milliseconds: 500 }));
}

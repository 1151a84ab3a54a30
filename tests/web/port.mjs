// Answers questions about the JavaScript player, for test_javascript.py. JSON in, JSON out.

import { readFileSync } from "node:fs";
import { Expert, Game, loadPlayer } from "../../web/static/doublecross.mjs";

const players = new Map();
let expert;

// `code` is the body of an async function, for what is more easily asked in JavaScript.
async function answer({ file, board, rules, moves = [], seed, play, milliseconds, code }) {
  if (code) return { value: await new answer.constructor("Game", "Expert", "loadPlayer", "file", code)(Game, Expert, loadPlayer, file) };
  const game = new Game(board, rules);
  const closed = moves.map(line => game.draw(line));
  if (file && !players.has(file)) players.set(file, await loadPlayer(file));
  if (milliseconds) return (expert ??= new Expert(players.get(file))).analyse(game, { milliseconds });
  if (play) {
    const player = await loadPlayer(file, { seed });
    while (game.moves.length < play && !game.over) game.draw(player.choose(game));
  }
  const { score, toPlay, legal, owners, over, winner } = game;
  const state = { closed, score, toPlay, legal, owners, over, winner, moves: game.moves };
  if (!file) return { ...state, board: game.board };
  const player = players.get(file);
  return over ? state : { ...state, ...player.evaluate(game), chances: player.chances(game) };
}

const answers = [];
for (const question of JSON.parse(readFileSync(0, "utf8"))) {
  answers.push(await answer(question).catch(error => ({ error: error.message, kind: error.name })));
}
console.log(JSON.stringify(answers));

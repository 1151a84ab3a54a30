// The time that the JavaScript player takes for a move, over whole games, and how well the expert keeps to its own.
//
//   doublecross export hard --web --out site && node benchmarks/web_speed.mjs site/hard.safetensors

import { Expert, Game, loadPlayer } from "../web/static/doublecross.mjs";

const tiny = process.env.DOUBLECROSS_TINY; // as in size.py
const player = await loadPlayer(process.argv[2], { seed: 1 });
const master = await loadPlayer(process.argv[2], { seed: 1, visits: 64 });
for (const [name, mover, board] of [["5x5", player, "5x5"], ["9x9", player, "9x9"], ["5x5 with 64 visits", master, "5x5"]]) {
  const times = [];
  while (times.length < (tiny ? 1 : 600)) {
    for (const game = new Game(board); !game.over; ) {
      const start = performance.now();
      game.draw(mover.choose(game));
      times.push(performance.now() - start);
    }
  }
  times.sort((a, b) => a - b);
  const [median, slow] = [0.5, 0.99].map(share => times[Math.floor(share * times.length)].toFixed(1));
  console.log(`${name}: a median of ${median} ms, and 99% within ${slow} ms`);
}

const expert = new Expert(player), milliseconds = tiny ? 1 : 500;
for (const [board, every] of [["4x4", 1], ["5x5", 1], ["9x9", 5], ["12x12", 5]]) {
  const times = [];
  for (const game = new Game(board); !game.over; game.draw(player.choose(game))) {
    if (game.moves.length % every) continue;
    const start = performance.now();
    expert.analyse(game, { milliseconds });
    times.push(performance.now() - start);
  }
  console.log(`${board}: the longest of the expert's ${times.length} moves took ${Math.max(...times).toFixed(0)} ms`);
}

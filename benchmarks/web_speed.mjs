// The time that the JavaScript player takes for a move, over whole games.
//
//   doublecross export hard --web --out site && node benchmarks/web_speed.mjs site/hard.safetensors

import { Game, loadPlayer } from "../web/static/doublecross.mjs";

const player = await loadPlayer(process.argv[2], { seed: 1 });
for (const board of ["5x5", "9x9"]) {
  const times = [];
  while (times.length < 600) {
    for (const game = new Game(board); !game.over; ) {
      const start = performance.now();
      game.draw(player.choose(game));
      times.push(performance.now() - start);
    }
  }
  times.sort((a, b) => a - b);
  const [median, slow] = [0.5, 0.99].map(share => times[Math.floor(share * times.length)].toFixed(1));
  console.log(`${board}: a median of ${median} ms, and 99% within ${slow} ms`);
}

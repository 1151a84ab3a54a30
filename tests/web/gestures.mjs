// Property tests of what a finger and the arrow keys mean, on every board that the menu offers.

import assert from "node:assert/strict";
import test from "node:test";
import { seeded } from "../../web/src/player.js";
import { Game } from "../../web/static/doublecross.mjs";
import { Gestures, UNIT } from "../../web/static/gestures.js";

const random = seeded(1);
const BOARDS = [2, 3, 4, 5, 6, 7, 8, 9, 12].map(n => `${n}x${n}`).concat("1x12", [3, 4, 5, 6, 7, 8].map(n => `tri${n}`), "shape-0110-1011-1110");
const AIM = 8; // pixels, as a standard deviation on each axis
const COUNT = Number(process.env.GESTURES ?? 300);
const gauss = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

function onPhone(name) {
  const { board } = new Game(name), gestures = new Gestures(board);
  gestures.open = [...board.lines.keys()];
  return { gestures, pixel: (Math.max(...gestures.dots.flat()) + 1.16 * UNIT) / 352 };
}

test("a finger taps until its line is drawn or selected, and next to never draws another", () => {
  for (const name of BOARDS) {
    const { gestures, pixel } = onPhone(name);
    let touches = 0, wrong = 0;
    for (let k = 0; k < COUNT; k++) {
      const meant = gestures.open[k % gestures.open.length];
      let found = { line: null, clear: false };
      for (; found.line !== meant && !found.clear; touches++) {
        const point = gestures.middles[meant].map(value => value + AIM * pixel * gauss());
        found = gestures.touched(point, point, pixel);
      }
      touches += !found.clear; // on the button
      wrong += found.line !== meant;
    }
    if (process.env.GESTURES) console.log(name, `${(touches / COUNT).toFixed(2)} touches, ${wrong} wrong`);
    assert.ok(wrong <= COUNT / 1000 && touches / COUNT < (/12|tri[78]/.test(name) ? 5 : 3), name);
  }
});

test("a short scroll from anywhere draws nothing", () => {
  for (const name of BOARDS) {
    const { gestures, pixel } = onPhone(name);
    for (const [x, y] of [...gestures.dots, ...gestures.middles]) {
      assert.ok(!gestures.touched([x, y], [x, y + 40 * pixel], pixel).clear, name);
    }
  }
});

test("the arrow keys reach every open line", () => {
  for (const name of BOARDS) {
    const { gestures } = onPhone(name), reached = new Set([gestures.step(null, [1, 0])]);
    for (const line of reached) for (const way of [[1, 0], [0, 1], [0, -1]]) reached.add(gestures.step(line, way));
    assert.deepEqual([...reached].sort((a, b) => a - b), gestures.open, name);
  }
});

// Property tests of what a finger and the arrow keys mean, on every board that the menu offers.

import assert from "node:assert/strict";
import test from "node:test";
import { seeded } from "../../web/src/player.js";
import { Game } from "../../web/static/doublecross.mjs";
import { Gestures, UNIT } from "../../web/static/gestures.js";

const random = seeded(1);
const pick = items => items[Math.floor(random() * items.length)];
const BOARDS = [2, 3, 4, 5, 6, 7, 8, 9, 12].map(n => `${n}x${n}`).concat("1x12", [3, 4, 5, 6, 7, 8].map(n => `tri${n}`), "shape-0110-1011-1110");

// A half-played board, 358 pixels wide with its labels, and a finger that misses by up to 9 of them.
function onPhone(name) {
  const { board } = new Game(name), gestures = new Gestures(board);
  const pixel = (Math.max(...gestures.dots.map(dot => dot[0])) + 1.16 * UNIT) / 358;
  gestures.error = 10 * pixel;
  gestures.open = [...board.lines.keys()].filter(line => !line || random() < 0.6);
  const near = ([x, y]) => {
    const angle = 2 * Math.PI * random(), miss = 9 * pixel * Math.min(1, 1.5 * random());
    return [x + miss * Math.cos(angle), y + miss * Math.sin(angle)];
  };
  const does = (...strokes) => {
    gestures.forget();
    return strokes.map(stroke => stroke.map(near)).flatMap(stroke => gestures.finish(stroke[0], stroke.at(-1)) ?? []);
  };
  return { board, gestures, does };
}

test("a gesture draws the line that was meant, or nothing", () => {
  for (const name of BOARDS) {
    const { board, gestures, does } = onPhone(name);
    let tapped = 0;
    for (let k = 0; k < 100; k++) {
      const line = pick(gestures.open), middle = gestures.middles[line];
      const [a, b] = board.lines[line].map(dot => gestures.dots[dot]);
      assert.deepEqual([does([a]), does([a], [b]), does([b, a])], [[], [line], [line]], name);
      const drawn = gestures.cramped ? does([middle], [middle]) : does([middle]);
      assert.deepEqual(drawn.filter(other => other !== line), [], name);
      tapped += drawn.length;
      if (gestures.cramped) assert.deepEqual(does([middle]), []);
    }
    assert.ok(tapped > (gestures.cramped ? 50 : 99), `${name}: ${tapped}`);
  }
});

test("a tap on a drawn line arms no dot", () => {
  const { board, gestures } = onPhone("4x4");
  gestures.open = [...board.lines.keys()].filter(line => board.names[line] !== "b3-c3");
  for (const share of [15, 20, 30]) {
    const drawn = [[200 - share, 200], [200 + share, 100]].flatMap(point => gestures.finish(point, point) ?? []);
    assert.ok(drawn.every(line => board.names[line] === "c2-d2"));
    gestures.forget();
  }
});

test("the arrow keys reach every open line", () => {
  for (const name of BOARDS) {
    const { gestures } = onPhone(name), reached = new Set([gestures.step(null, [1, 0])]);
    for (const line of reached) for (const way of [[1, 0], [0, 1], [0, -1]]) reached.add(gestures.step(line, way));
    assert.deepEqual([...reached].sort((a, b) => a - b), gestures.open, name);
  }
});

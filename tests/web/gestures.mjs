// Property tests of what a finger and the arrow keys mean, on every board that the menu offers.

import assert from "node:assert/strict";
import test from "node:test";
import { seeded } from "../../web/src/player.js";
import { Game } from "../../web/static/doublecross.mjs";
import { Gestures, UNIT } from "../../web/static/gestures.js";

const random = seeded(1);
const pick = items => items[Math.floor(random() * items.length)];
const BOARDS = [2, 3, 4, 5, 6, 7, 8, 9, 12].map(n => `${n}x${n}`).concat("1x12", [3, 4, 5, 6, 7, 8].map(n => `tri${n}`), "shape-0110-1011-1110");

const WIDTHS = [360, 390, 440];
const AIM = 5; // pixels, as a standard deviation on each axis
const gauss = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

// A board as a phone shows it, and a finger whose strokes are in pixels.
function onPhone(name, width = 390, drawnShare = 0) {
  const { board } = new Game(name), gestures = new Gestures(board);
  const extent = Math.max(...gestures.dots.flat()) + 1.16 * UNIT, pixel = extent / (width - 8);
  gestures.error = AIM * pixel;
  gestures.open = [...board.lines.keys()].filter(line => !line || random() >= drawnShare);
  const moved = ([x, y], right, down) => [x + right * pixel, y + down * pixel];
  const dot = name => gestures.dots[(Number(name.slice(1)) - 1) * (Math.sqrt(board.dots.length)) + name.charCodeAt(0) - 97];
  const does = (...strokes) => strokes.flatMap(stroke => gestures.finish(stroke[0], stroke.at(-1)) ?? []).map(line => board.names[line]);
  return { board, gestures, pixel, moved, dot, does };
}

// Each way to ask for a line, as strokes with errors of aim, skids and overshoots.
function waysOf({ board, gestures, pixel, moved }, line) {
  const ends = board.lines[line].map(dot => gestures.dots[dot]), [a, b] = random() < 0.5 ? ends : ends.reverse();
  const aimed = point => moved(point, AIM * gauss(), AIM * gauss());
  const tap = point => {
    const start = aimed(point), angle = 2 * Math.PI * random(), skid = random() < 0.2 ? 12 * random() : 0;
    return [start, moved(start, skid * Math.cos(angle), skid * Math.sin(angle))];
  };
  const past = pixels => b.map((value, axis) => value + (value - a[axis]) * pixels * pixel / UNIT);
  return {
    tap: () => [tap(gestures.middles[line])],
    dots: () => [tap(a), tap(b)],
    slide: () => [[aimed(a), aimed(past(15 * random()))]],
  };
}

// Asks for lines as a person would: one way first, and then by tapping the line until something is drawn.
function trial(name, width, way, count) {
  const phone = onPhone(name, width, 0.3), found = { wrong: 0, atOnce: 0, taps: 0 };
  for (let k = 0; k < count; k++) {
    const line = pick(phone.gestures.open), ways = waysOf(phone, line);
    phone.gestures.forget();
    let drawn = phone.does(...ways[way]());
    found.atOnce += drawn.length / count;
    for (; !drawn.length; found.taps += 1 / count) drawn = phone.does(...ways.tap());
    found.wrong += drawn.some(name => name !== phone.board.names[line]);
  }
  return found;
}

const COUNT = Number(process.env.GESTURES ?? 150);

test("under one gesture in a thousand draws a line that was not meant", () => {
  let wrong = 0, made = 0;
  for (const name of BOARDS) {
    const found = WIDTHS.flatMap(width => ["tap", "dots", "slide"].map(way => trial(name, width, way, COUNT)));
    const here = found.reduce((sum, each) => sum + each.wrong, 0), count = found.length * COUNT;
    if (process.env.GESTURES) console.log(name, `${here} of ${count}`, found.map(each => `${each.atOnce.toFixed(2)}+${each.taps.toFixed(1)}`).join(" "));
    assert.ok(here <= count / 1000 + 2, `${name}: ${here}`);
    assert.ok(found.every(({ taps }) => taps < 4), name);
    [wrong, made] = [wrong + here, made + count];
  }
  assert.ok(wrong < made / 1000, `${wrong} of ${made}`);
});

test("on 4x4, nine in ten need no second tap", () => {
  for (const width of WIDTHS) {
    for (const way of ["tap", "dots", "slide"]) assert.ok(trial("4x4", width, way, 1000).atOnce > 0.9, `${way} at ${width}`);
  }
});

test("a low tap, an overshoot, a skid, a swipe and a scroll draw no wrong line", () => {
  const cases = [
    ["7x7", ({ dot, moved }) => [[dot("d5")], [moved(dot("e5"), 0, 11)]], "d5-e5"],
    ["9x9", ({ dot, moved }) => [[dot("d5"), moved(dot("e5"), 15, 0)]], "d5-e5"],
    ["9x9", ({ dot, moved }) => [[dot("d5"), moved(dot("d5"), 11, 0)]]],
    ["9x9", ({ dot, moved }) => [[moved(dot("b5"), 9, 2), moved(dot("h5"), 18, 0)]]],
    ...Array.from({ length: 16 }, (_, k) => ["4x4", ({ dot, moved }) => {
      const start = moved(dot("c3"), 20 * Math.cos(k * Math.PI / 8), 20 * Math.sin(k * Math.PI / 8));
      return [[start, moved(start, 0, k % 2 ? 45 : -45)]];
    }]),
  ];
  for (const [name, strokes, meant] of cases) {
    const phone = onPhone(name);
    assert.deepEqual(phone.does(...strokes(phone)).filter(line => line !== meant), [], String(strokes));
  }
});

test("a tap on a drawn line begins nothing", () => {
  const { board, gestures, dot, does } = onPhone("4x4");
  gestures.open = gestures.open.filter(line => board.names[line] !== "b3-c3");
  assert.deepEqual(does([gestures.middles[board.names.indexOf("b3-c3")]], [dot("c2")]), []);
});

test("the arrow keys reach every open line", () => {
  for (const name of BOARDS) {
    const { gestures } = onPhone(name), reached = new Set([gestures.step(null, [1, 0])]);
    for (const line of reached) for (const way of [[1, 0], [0, 1], [0, -1]]) reached.add(gestures.step(line, way));
    assert.deepEqual([...reached].sort((a, b) => a - b), gestures.open, name);
  }
});

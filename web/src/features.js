// What the network sees of a position.

import { BORDER, CAPTURABLE, CHAIN_PRICE, LONG, LOOP, LOOP_PRICE } from "./chains.js";
/** @import { Chains } from "./chains.js" */
import { range, sum } from "./lists.js";

const MAX_LENGTH = 10; // longer strings share a token
export const TOKENS = 5 * 5 * (MAX_LENGTH + 1);
export const ROLES = 4; // a line is first, second, third or later in its string
export const SUMMARY = 32;
export const LONGEST_CYCLE = 4;

/**
 * @param {Chains} chains
 * @param {number} lead The mover's boxes less the opponent's.
 */
function summarise({ strings, sides, drawn, offer }, lead) {
  const loops = strings.filter(({ kinds }) => kinds[0] === LOOP);
  const unopened = strings.filter(({ kinds }) => kinds[0] !== LOOP && kinds[0] !== CAPTURABLE);
  const long = unopened.filter(({ length }) => length >= LONG);
  const [safe, ones, twos] = range(LONG).map(length => sum(unopened, string => string.length === length));
  const separate = sum(long, ({ kinds }) => kinds[1] === BORDER);
  const control = sum(loops, ({ length }) => length - 2 * LOOP_PRICE) + sum(long, ({ length }) => length - 2 * CHAIN_PRICE);
  const cells = sum(sides, open => open > 0);
  const open = sum(drawn, isDrawn => !isDrawn);
  const turns = open + cells;
  const counts = [cells, open, safe, ones, twos, long.length, loops.length, separate, ones + twos, offer.boxes, turns, turns + long.length];
  return [
    ...counts.map(count => Math.log2(1 + count) / 2 - 1),
    ...counts.map(count => 1 - 2 * (count % 2)),
    ...[lead / 8, lead / 2, control / 8, (lead + offer.boxes) / 4].map(Math.tanh),
    ...[offer.price === CHAIN_PRICE, offer.price === LOOP_PRICE, safe === 0].map(Number),
    lead / (cells + Math.abs(lead) + 1),
  ];
}

/**
 * @param {Chains} chains
 * @param {number} lead
 */
export function encode(chains, lead) {
  const { strings, sides, drawn } = chains;
  const junctions = [0];
  const numbers = sides.map(open => (open > 2 ? junctions.push(open) - 1 : 0));
  const slots = drawn.map(() => 0);
  strings.forEach(({ lines, kinds, length }, k) => {
    lines.forEach((line, place) => {
      const role = kinds[0] === LOOP ? 0 : kinds[0] === kinds[1] ? Math.min(place, length - place) : place;
      slots[line] = k * ROLES + Math.min(role, ROLES - 1);
    });
  });
  return {
    tokens: strings.map(({ kinds, length }) => (5 * kinds[0] + kinds[1]) * (MAX_LENGTH + 1) + Math.min(length, MAX_LENGTH)),
    lengths: strings.map(({ length }) => length),
    ends: strings.map(({ ends }) => ends.map(cell => numbers[cell])),
    junctions,
    slots,
    summary: summarise(chains, lead),
  };
}

/**
 * For each string, how many cycles of one, two, three and four strings pass through it.
 * @param {number[][]} ends
 * @param {number} junctionCount
 */
export function countCycles(ends, junctionCount) {
  /** @type {number[][]} */
  const neighbours = range(junctionCount).map(() => []);
  for (const [a, b] of ends.filter(([a, b]) => a && b && a !== b)) {
    neighbours[a].push(b);
    neighbours[b].push(a);
  }
  return ends.map(([a, b]) => {
    if (!a || !b || a === b) return [Number(a > 0 && a === b), 0, 0, 0];
    const seconds = neighbours[a];
    const thirds = seconds.filter(second => second !== b).flatMap(second => neighbours[second]);
    const fourths = thirds.filter(third => third !== a).flatMap(third => neighbours[third]);
    const [two, three, four] = [seconds, thirds, fourths].map(reached => sum(reached, junction => junction === b));
    return [0, two - 1, three, four]; // the string itself is no cycle
  });
}

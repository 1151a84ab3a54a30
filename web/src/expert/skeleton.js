// A position with no box on offer, reduced to its strings: only their lengths and ends decide the result.
//
// A string is packed into one integer. An end is a numbered junction, or GROUND for the border. A loop has RING at both.

import { BORDER, CHAIN_PRICE, LONG, LOOP, LOOP_PRICE } from "../chains.js";
/** @import { Chains } from "../chains.js" */
import { scramble } from "./table.js";

const GROUND = 0, RING = 1, FIRST_JUNCTION = 2;
export const MAX_STRINGS = 64;

/** @type {(a: number, b: number, length: number) => number} */
const pack = (a, b, length) => Math.min(a, b) | (Math.max(a, b) << 8) | (length << 16);
const lowerEnd = (/** @type {number} */ string) => string & 0xff;
const higherEnd = (/** @type {number} */ string) => (string >> 8) & 0xff;
const lengthOf = (/** @type {number} */ string) => string >> 16;

/**
 * The margin of a player who is offered `boxes`, given the value of what is left to its mover. They take them
 * all and move, or pay `price` of them for a double-deal, and make the other player move.
 * @type {(boxes: number, price: number, value: number) => number}
 */
const gain = (boxes, price, value) => boxes - price + Math.abs(price + value);

export class Skeleton {
  strings = new Int32Array(MAX_STRINGS);
  count = 0;
  boxes = 0; // in all
  key = 0;
  check = 0;
  // Of the cut that left this skeleton: the boxes that it gave, and the price of a double-deal, or 0 if there is none.
  given = 0;
  price = 0;

  /** @param {Chains} chains Of a position with no box on offer. */
  read({ strings, sides }) {
    let next = FIRST_JUNCTION;
    const junctions = sides.map(open => (open > 2 ? next++ : GROUND));
    this.count = strings.length;
    this.boxes = sides.filter(Boolean).length;
    strings.forEach(({ ends, kinds, length }, k) => {
      const [a, b] = kinds.map((kind, side) => (kind === LOOP ? RING : kind === BORDER ? GROUND : junctions[ends[side]]));
      this.strings[k] = pack(a, b, length);
    });
    this.#finish();
  }

  /**
   * Becomes what is left of another skeleton once one of its strings is cut, and its boxes are taken.
   * @type {(before: Skeleton, which: number) => void}
   */
  cut(before, which) {
    const { strings } = this;
    for (let k = 0; k < before.count; k++) strings[k] = before.strings[k];
    this.count = before.count;
    const string = this.#remove(which), a = lowerEnd(string), b = higherEnd(string);
    this.given = lengthOf(string);
    this.price = a === RING ? LOOP_PRICE : this.given >= LONG ? CHAIN_PRICE : 0;
    const stem = this.#settle(b);
    if (stem >= 0) {
      // The string was a noose. Its junction falls too, and the stem that it hung from.
      const fallen = this.#remove(stem);
      this.given += 1 + lengthOf(fallen);
      this.#settle(lowerEnd(fallen) + higherEnd(fallen) - b);
    } else if (a !== b) this.#settle(a);
    this.boxes = before.boxes - this.given;
    this.#finish();
  }

  /** @param {number} which */
  #remove(which) {
    const string = this.strings[which];
    this.strings[which] = this.strings[--this.count];
    return string;
  }

  /**
   * Joins up a junction that has only two strings left. Returns the place of its string if it has only one, or else -1.
   * @param {number} junction
   */
  #settle(junction) {
    if (junction < FIRST_JUNCTION) return -1;
    const { strings } = this;
    let ways = 0, first = -1, last = -1;
    for (let k = 0; k < this.count; k++) {
      const here = Number(lowerEnd(strings[k]) === junction) + Number(higherEnd(strings[k]) === junction);
      if (!here) continue;
      ways += here;
      last = k;
      if (first < 0) first = k;
    }
    if (ways !== 2) return ways === 1 ? first : -1;
    const one = strings[first], other = strings[last];
    if (first === last) strings[first] = pack(RING, RING, lengthOf(one) + 1);
    else {
      const near = lowerEnd(one) + higherEnd(one) - junction, far = lowerEnd(other) + higherEnd(other) - junction;
      strings[first] = pack(near, far, lengthOf(one) + 1 + lengthOf(other));
      this.#remove(last);
    }
    return -1;
  }

  // Separate short chains go two by two, since whoever gives one is given its twin. The keys are sums over the rest.
  #finish() {
    const { strings } = this;
    let kept = 0, shorts = 0;
    for (let k = 0; k < this.count; k++) {
      const length = lengthOf(strings[k]);
      if (higherEnd(strings[k]) !== GROUND || length >= LONG) strings[kept++] = strings[k];
      else if (!((shorts ^= 1 << length) & (1 << length))) this.boxes -= 2 * length;
    }
    for (let length = 1; length < LONG; length++) if (shorts & (1 << length)) strings[kept++] = pack(GROUND, GROUND, length);
    let key = 0, check = 0;
    for (let k = 0; k < kept; k++) {
      key = (key + scramble(strings[k], 0x3c6ef372)) | 0;
      check = (check + scramble(strings[k], 0x5be0cd19)) | 0;
    }
    this.count = kept;
    this.key = key;
    this.check = check;
  }

  /** Whether only separate long chains and loops are left. */
  get isSimple() {
    for (let k = 0; k < this.count; k++) {
      if (higherEnd(this.strings[k]) >= FIRST_JUNCTION || lengthOf(this.strings[k]) < LONG) return false;
    }
    return true;
  }

  /**
   * The mover's margin in a simple skeleton. The shortest chain or the shortest loop is the best to open,
   * so `values[j]` runs through the positions made of the longest chains so far and the j longest loops.
   */
  get simpleValue() {
    const strings = [...this.strings.subarray(0, this.count)].sort((a, b) => b - a);
    const [chains, loops] = [GROUND, RING].map(end => strings.filter(string => lowerEnd(string) === end).map(lengthOf));
    const values = [0];
    loops.forEach((loop, j) => values.push(-gain(loop, LOOP_PRICE, values[j])));
    for (const chain of chains) {
      values[0] = -gain(chain, CHAIN_PRICE, values[0]);
      loops.forEach((loop, j) => {
        values[j + 1] = Math.max(-gain(chain, CHAIN_PRICE, values[j + 1]), -gain(loop, LOOP_PRICE, values[j]));
      });
    }
    return values[loops.length];
  }
}

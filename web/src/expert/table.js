// What the solver remembers: bounds on the margins of positions, by a key of two 32-bit words.

const ENTRIES = 1 << 20;
const UNBOUNDED = 30_000;
export const OUT_OF_TIME = Symbol("out of time");

/**
 * Mixes the bits of a number. Each salt gives an unrelated mixing.
 * @type {(x: number, salt: number) => number}
 */
export function scramble(x, salt) {
  x = Math.imul(x ^ salt ^ (x >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return x ^ (x >>> 16);
}

export class Table {
  keys = new Int32Array(2 * ENTRIES);
  lows = new Int16Array(ENTRIES).fill(-UNBOUNDED);
  highs = new Int16Array(ENTRIES).fill(UNBOUNDED);
  deadline = Infinity;
  nodes = 0;

  /** Counts a node, and throws `OUT_OF_TIME` once the deadline has passed. */
  tick() {
    if (++this.nodes % 64 === 0 && performance.now() > this.deadline) throw OUT_OF_TIME;
  }

  /**
   * Whether a position's mover is known to net `goal`: 1 if so, -1 if known not to, and else 0.
   * @type {(key: number, check: number, goal: number) => number}
   */
  recall(key, check, goal) {
    const slot = key & (ENTRIES - 1);
    if (this.keys[2 * slot] !== key || this.keys[2 * slot + 1] !== check) return 0;
    return this.lows[slot] >= goal ? 1 : this.highs[slot] < goal ? -1 : 0;
  }

  /**
   * Notes whether a position's mover can net `goal`, in place of any other position in its slot.
   * @type {(key: number, check: number, goal: number, reached: boolean) => boolean}
   */
  remember(key, check, goal, reached) {
    const slot = key & (ENTRIES - 1);
    if (this.keys[2 * slot] !== key || this.keys[2 * slot + 1] !== check) {
      this.keys[2 * slot] = key;
      this.keys[2 * slot + 1] = check;
      this.lows[slot] = -UNBOUNDED;
      this.highs[slot] = UNBOUNDED;
    }
    if (reached) this.lows[slot] = goal;
    else this.highs[slot] = goal - 1;
    return reached;
  }
}

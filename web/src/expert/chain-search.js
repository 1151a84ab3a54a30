// Exact search under the classic rules: null-window alpha-beta over skeletons. Captures never appear as moves.

import { Chains } from "../chains.js";
/** @import { Game } from "../game.js" */
import { range } from "../lists.js";
import { MAX_STRINGS, Skeleton } from "./skeleton.js";
import { scramble, Table } from "./table.js";

// Cuts are tried in order of a rank, the lowest first: those that leave little, give little, and have worked before.
const STRING_RANK = 1024, BOX_RANK = 1024, HISTORY_RANK = 2048;
const HISTORY_SLOTS = 1 << 12;

export class ChainSearch {
  table = new Table();
  #root = new Skeleton();
  #children = range(MAX_STRINGS).map(() => range(MAX_STRINGS).map(() => new Skeleton()));
  #orders = range(MAX_STRINGS).map(() => new Int32Array(MAX_STRINGS));
  #history = new Int32Array(HISTORY_SLOTS);

  /**
   * How many strings are left once the boxes on offer are taken.
   * @param {Game} game
   */
  size(game) {
    return this.#quiet(game).chains.strings.length;
  }

  /**
   * Whether the mover can net `goal` or more from the boxes that are left.
   * @type {(game: Game, goal: number) => boolean}
   */
  reaches(game, goal) {
    const { chains, boxes, price } = this.#quiet(game);
    this.#root.read(chains);
    Object.assign(this.#root, { given: boxes, price });
    return this.#offerReaches(this.#root, goal, 0);
  }

  /** @param {Game} game */
  #quiet({ board, drawn }) {
    const chains = new Chains(board, drawn);
    const { boxes, price, drawnAfter } = chains.offer;
    return { chains: boxes ? new Chains(board, drawnAfter) : chains, boxes, price };
  }

  /**
   * Whether a player who is offered boxes can net `goal`, by taking them all or by a double-deal.
   * @type {(left: Skeleton, goal: number, depth: number) => boolean}
   */
  #offerReaches(left, goal, depth) {
    const { given, price } = left;
    if (price && given - price >= goal) return true; // one of the two is always worth this much
    return this.#moverReaches(left, goal - given, depth) || (price > 0 && !this.#moverReaches(left, given - 2 * price - goal + 1, depth));
  }

  /** @type {(here: Skeleton, goal: number, depth: number) => boolean} */
  #moverReaches(here, goal, depth) {
    const { table } = this;
    const { key, check, boxes, count, strings } = here;

    // 1. The boxes left, the table or the formula may tell.
    goal += (goal + boxes) & 1; // a margin has the parity of the boxes
    if (goal > boxes || goal <= -boxes) return goal <= -boxes;
    const known = table.recall(key, check, goal);
    if (known) return known > 0;
    table.tick();
    if (here.isSimple) return table.remember(key, check, goal, here.simpleValue >= goal);

    // 2. Make every cut. The table may know of one that works; put those that it leaves in doubt in order.
    const children = this.#children[depth], order = this.#orders[depth];
    let listed = 0;
    for (let which = 0; which < count; which++) {
      const child = children[which];
      child.cut(here, which);
      if (child.price && child.price - child.given < goal) continue;
      const replied = table.recall(child.key, child.check, 1 - goal - child.given);
      if (replied > 0) continue;
      if (replied < 0 && !child.price) return table.remember(key, check, goal, true);
      const rank = STRING_RANK * child.count + BOX_RANK * child.given - this.#history[slotOf(strings[which], depth)];
      const move = rank * MAX_STRINGS + which;
      let place = listed++;
      for (; place && order[place - 1] > move; place--) order[place] = order[place - 1];
      order[place] = move;
    }

    // 3. Search them. A cut works if the opponent cannot make enough of what it offers.
    for (let k = 0; k < listed; k++) {
      const which = order[k] & (MAX_STRINGS - 1), slot = slotOf(strings[which], depth);
      const works = !this.#offerReaches(children[which], 1 - goal, depth + 1);
      this.#history[slot] += ((works ? HISTORY_RANK : -HISTORY_RANK) - this.#history[slot]) >> 5;
      if (works) return table.remember(key, check, goal, true);
    }
    return table.remember(key, check, goal, false);
  }
}

/** @type {(string: number, depth: number) => number} */
const slotOf = (string, depth) => scramble(string, depth & 1) & (HISTORY_SLOTS - 1);

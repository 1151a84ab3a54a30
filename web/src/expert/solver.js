// Exact answers about the games of one board and its rules. Any may throw `OUT_OF_TIME`.

import { isClassic, leadOf } from "../game.js";
/** @import { Game } from "../game.js" */
import { ChainSearch } from "./chain-search.js";
import { LineSearch } from "./line-search.js";

// In strings, or in lines where chains do not count. A `leaf` is solved sooner than the network has judged it, an
// `easy` position needs no search to order its lines, and one beyond `reach` takes longer than any player would wait.
const CLASSIC_SIZES = { leaf: 16, easy: 22, reach: 34 };
const VARIANT_SIZES = { leaf: 11, easy: 15, reach: 24 };

export class Solver {
  /** @param {Game} game */
  constructor(game) {
    this.search = isClassic(game) ? new ChainSearch() : new LineSearch();
    this.sizes = isClassic(game) ? CLASSIC_SIZES : VARIANT_SIZES;
  }

  /** @param {number} time As `performance.now` counts. */
  stopAt(time) {
    this.search.table.deadline = time;
  }

  /** Lets other work stop at the same time. */
  tick = () => this.search.table.tick();

  /** @type {(game: Game, limit: "leaf" | "easy" | "reach") => boolean} */
  isWithin(game, limit) {
    return this.search.size(game) <= this.sizes[limit];
  }

  /**
   * Whether a seat can finish at least `margin` boxes better than the other.
   * @type {(game: Game, seat: number, margin: number) => boolean}
   */
  secures(game, seat, margin) {
    if (seat !== game.toPlay) return !this.secures(game, game.toPlay, 1 - margin);
    return this.search.reaches(game, margin - leadOf(game) * (game.rules.misere ? -1 : 1));
  }

  /**
   * A seat's result with perfect play: 1 for a win, 0 for a draw and -1 for a loss.
   * @type {(game: Game, seat: number) => number}
   */
  result(game, seat) {
    return this.secures(game, seat, 1) ? 1 : this.secures(game, seat, 0) ? 0 : -1;
  }
}

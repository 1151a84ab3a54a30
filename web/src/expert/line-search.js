// Exact search under misère or with no extra turn, where chains do not count: null-window alpha-beta over lines.

/** @import { Game } from "../game.js" */
import { sum } from "../lists.js";
import { scramble, Table } from "./table.js";

export class LineSearch {
  table = new Table();

  /** @param {Game} game */
  size(game) {
    return game.legal.length;
  }

  /**
   * Whether the mover can net `goal` or more from the boxes that are left. Under misère a box counts against its owner.
   * @type {(game: Game, goal: number) => boolean}
   */
  reaches({ board, drawn, legal, rules }, goal) {
    const { table } = this;
    const isDrawn = [...drawn];
    const sides = [...board.cellLines.map(lines => sum(lines, line => !drawn[line])), -1]; // the outside never closes
    const worth = rules.misere ? -1 : 1;
    const [keys, checks] = [0x3c6ef372, 0x5be0cd19].map(salt => drawn.map((_, line) => scramble(line, salt)));
    const safety = (/** @type {number} */ line) => Math.min(...board.lineCells[line].map(cell => (sides[cell] < 0 ? 4 : sides[cell])));
    const lines = legal.sort((a, b) => safety(b) - safety(a));

    /** @type {(goal: number, boxes: number, key: number, check: number) => boolean} */
    const search = (goal, boxes, key, check) => {
      goal += (goal + boxes) & 1; // a margin has the parity of the boxes
      if (goal > boxes || goal <= -boxes) return goal <= -boxes;
      const known = table.recall(key, check, goal);
      if (known) return known > 0;
      table.tick();
      for (const capturing of [!rules.misere, rules.misere]) { // first where boxes are wanted, and else last
        for (const line of lines) {
          const [a, b] = board.lineCells[line];
          const closed = Number(sides[a] === 1) + Number(sides[b] === 1);
          if (isDrawn[line] || closed > 0 !== capturing) continue;
          isDrawn[line] = true;
          sides[a]--, sides[b]--;
          const again = closed > 0 && rules.extraTurn, rest = goal - worth * closed;
          const works = search(again ? rest : 1 - rest, boxes - closed, key ^ keys[line], check ^ checks[line]) === again;
          sides[a]++, sides[b]++;
          isDrawn[line] = false;
          if (works) return table.remember(key, check, goal, true);
        }
      }
      return table.remember(key, check, goal, false);
    };
    const [key, check] = [keys, checks].map(terms => lines.reduce((total, line) => total ^ terms[line], 0));
    return search(goal, sum(sides, open => open > 0), key, check);
  }
}

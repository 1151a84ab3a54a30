// Strings, which are runs of open lines through cells with two open sides, and the boxes on offer.

/** @import { Board } from "../static/doublecross.mjs" */
import { range, sum } from "./lists.js";

export const [CAPTURABLE, BORDER, THREE_WAY, FOUR_WAY, LOOP] = range(5); // what a string ends at
const KIND_BY_SIDES = [BORDER, CAPTURABLE, LOOP, THREE_WAY, FOUR_WAY];
export const LONG = 3;
export const CHAIN_PRICE = 2; // the boxes that a double-deal hands over
export const LOOP_PRICE = 4;

/** The open lines of a position, read as strings and as boxes on offer. */
export class Chains {
  /**
   * @param {Board} board
   * @param {boolean[]} drawn
   */
  constructor(board, drawn) {
    this.board = board;
    this.drawn = drawn;
    this.outside = board.cells.length;
    /** The open sides of each cell, and 0 for the outside. */
    this.sides = [...board.cellLines.map(lines => sum(lines, line => !drawn[line])), 0];
    this.strings = this.findStrings();
    this.offer = this.findOffer();
  }

  /** @type {(line: number, cell: number) => number} */
  across = (line, cell) => this.board.lineCells[line][0] + this.board.lineCells[line][1] - cell;

  /** @type {(drawn: boolean[], cell: number, line: number) => number} */
  otherLine = (drawn, cell, line) => this.board.cellLines[cell].find(other => other !== line && !drawn[other]) ?? -1;

  /** @param {number} line */
  closes(line) {
    return !this.drawn[line] && this.board.lineCells[line].some(cell => this.sides[cell] === 1);
  }

  /** @param {number} line */
  isSafe(line) {
    return this.board.lineCells[line].every(cell => this.sides[cell] !== 1 && this.sides[cell] !== 2);
  }

  findStrings() {
    const { drawn, sides } = this;
    const seen = [...drawn];
    const strings = [];
    for (let first = 0; first < drawn.length; first++) {
      if (seen[first]) continue;
      // Walk back to one end (or once round a loop), then forward to the other.
      let line = first;
      let start = this.board.lineCells[first][0];
      while (sides[start] === 2) {
        line = this.otherLine(drawn, start, line);
        start = this.across(line, start);
        if (line === first) break;
      }
      const lines = [];
      let end = start;
      while (line >= 0 && !seen[line]) {
        seen[line] = true;
        lines.push(line);
        end = this.across(line, end);
        line = sides[end] === 2 ? this.otherLine(drawn, end, line) : -1;
      }
      const middle = lines[lines.length >> 1];
      const ends = [start, end];
      if (KIND_BY_SIDES[sides[end]] < KIND_BY_SIDES[sides[start]]) {
        ends.reverse();
        lines.reverse();
      }
      const kinds = ends.map(cell => KIND_BY_SIDES[sides[cell]]);
      strings.push({ lines, ends, kinds, middle, length: lines.length - Number(kinds[0] !== LOOP) });
    }
    return strings;
  }

  // Any line that would fall in the capturing, yet closes nothing now, can be saved as the deal.
  findOffer() {
    const { outside } = this;
    const drawn = [...this.drawn];
    const sidesLeft = [...this.sides];
    const taken = [];
    for (let first = 0; first < outside; first++) {
      for (let cell = first; sidesLeft[cell] === 1; ) {
        const line = this.otherLine(drawn, cell, -1);
        taken.push(line);
        drawn[line] = true;
        sidesLeft[cell] = 0;
        cell = this.across(line, cell);
        if (cell !== outside) sidesLeft[cell]--;
      }
    }
    const boxes = sum(range(outside), cell => this.sides[cell] > 0 && sidesLeft[cell] === 0);
    const deals = taken.filter(line => !this.closes(line));
    const leadsOut = deals.find(line => this.board.lineCells[line].some(cell => cell === outside || sidesLeft[cell] > 0));
    const price = leadsOut !== undefined ? CHAIN_PRICE : deals.length ? LOOP_PRICE : 0;
    return { boxes, price, deal: leadsOut ?? deals.at(-1) ?? -1, sidesLeft, drawnAfter: drawn };
  }

  // One capture that keeps the double-deal in hand; else the capture and the deal; else a line of each string.
  pruned() {
    const { boxes, price, deal, sidesLeft } = this.offer;
    if (!boxes) return this.strings.map(string => string.middle).sort((a, b) => a - b);
    const captures = range(this.drawn.length).filter(line => this.closes(line));
    const dealt = price ? this.board.lineCells[deal].filter(cell => this.sides[cell] && !sidesLeft[cell]) : [];
    const needed = dealt.map(cell => this.otherLine(this.drawn, cell, deal));
    const free = captures.find(line => !needed.includes(line));
    return free === undefined ? [captures[0], deal] : [free];
  }
}

// The rules, and one game played by them.

/** @import { Board, Game as Declared, GameOptions, GameRecord, Start } from "../static/doublecross.mjs" */
import { makeBoard } from "./board.js";
import { check, options, shown } from "./checks.js";
import { range, sum } from "./lists.js";

const STARTS = ["empty", "swedish", "icelandic"];
const RECORD_VERSION = 1;

/** @implements {Declared} */
export class Game {
  /**
   * @param {string} [board]
   * @param {GameOptions} [given]
   */
  constructor(board = "5x5", given = {}) {
    const defaults = { misere: false, extraTurn: true, start: /** @type {Start} */ ("empty"), moves: [] };
    const { moves, ...rules } = options(given, defaults, "rule");
    check(typeof board === "string", "The board", 'a name like "5x5"', board);
    check(typeof rules.misere === "boolean", "misere", "true or false", rules.misere);
    check(typeof rules.extraTurn === "boolean", "extraTurn", "true or false", rules.extraTurn);
    check(Array.isArray(moves), "moves", "an array of lines", moves);
    if (!STARTS.includes(rules.start)) throw new Error(`Unknown start ${shown(rules.start)}. Choose from: ${STARTS.join(", ")}.`);
    /** @type {Board} */
    this.board = makeBoard(board, rules.start);
    this.rules = rules;
    this.drawn = this.board.lines.map((_, line) => this.board.drawnAtStart.includes(line));
    this.owners = this.board.cells.map(() => -1);
    /** @type {number[]} */
    this.moves = [];
    this.toPlay = 0;
    for (const line of moves) this.draw(line);
  }

  get legal() {
    return range(this.drawn.length).filter(line => !this.drawn[line]);
  }

  get over() {
    return !this.drawn.includes(false);
  }

  get score() {
    return [0, 1].map(seat => sum(this.owners, owner => owner === seat));
  }

  get winner() {
    const [first, second] = this.score;
    return this.over && first !== second ? Number(first < second !== this.rules.misere) : null;
  }

  /** @param {number | string} line */
  draw(line) {
    const { names, cellLines, lineCells } = this.board;
    if (typeof line === "string" && /^\s*\d+\s*$/.test(line)) {
      throw new Error(`The line "${line}" is a string. Give the number ${Number(line)}, or a name like ${names[0]}.`);
    }
    const number = typeof line === "string" ? names.indexOf(line.toLowerCase().split("-").sort(byDot).join("-")) : line;
    if (!Number.isInteger(number) || !names[number]) {
      throw new Error(`There is no line ${shown(line)}. Give a number from 0 to ${names.length - 1}, or a name like ${names[0]}.`);
    }
    if (this.drawn[number]) throw new Error(`Line ${number} (${names[number]}) is already drawn.`);
    this.drawn[number] = true;
    this.moves.push(number);
    const closed = lineCells[number].filter(cell => cellLines[cell]?.every(side => this.drawn[side]));
    for (const cell of closed) this.owners[cell] = this.toPlay;
    if (!(closed.length && this.rules.extraTurn)) this.toPlay = 1 - this.toPlay;
    return closed.length;
  }

  undo() {
    const line = this.moves.pop();
    if (line === undefined) throw new Error("There is no move to undo.");
    this.drawn[line] = false;
    const closed = this.board.lineCells[line].filter(cell => this.owners[cell] >= 0);
    for (const cell of closed) this.owners[cell] = -1;
    if (!(closed.length && this.rules.extraTurn)) this.toPlay = 1 - this.toPlay;
    return line;
  }

  /** @returns {Game} */
  copy() {
    const own = { drawn: [...this.drawn], owners: [...this.owners], moves: [...this.moves] };
    return Object.assign(Object.create(Object.getPrototypeOf(this)), this, own);
  }

  /** @returns {GameRecord} */
  toJSON() {
    const { misere, extraTurn, start } = this.rules;
    const moves = this.moves.map(line => this.board.names[line]);
    return { version: RECORD_VERSION, board: this.board.name, misere, extra_turn: extraTurn, start, moves };
  }

  /** @param {GameRecord | string} record */
  static fromJSON(record) {
    const fields = typeof record === "string" ? JSON.parse(record.replace(/^\ufeff/, "")) : record;
    if (typeof fields?.board !== "string" || !fields.moves) {
      throw new Error("A record needs a board's name and moves. Save or post game.toJSON(), not the game itself.");
    }
    if (fields.version > RECORD_VERSION) {
      throw new Error(`The record has format version ${fields.version}, and this module reads up to ${RECORD_VERSION}.`);
    }
    // Python's records also name the players, and one who forfeited.
    const keys = { ...new Game("1x1").toJSON(), players: null, forfeit: null };
    const { board, misere, extra_turn: extraTurn, start, moves } = options(fields, keys, "key");
    return new this(board, { misere, extraTurn, start, moves });
  }
}

/**
 * Puts a line's dots in the order of its name: the upper first, then the left.
 * @type {(a: string, b: string) => number}
 */
function byDot(a, b) {
  const [rowA, rowB] = [a, b].map(dot => Number(dot.replace(/\D/g, "")));
  return rowA - rowB || a.length - b.length || (a < b ? -1 : 1);
}

/**
 * Whether the theory of chains holds: boxes are wanted, and earn another move.
 * @param {Game} game
 */
export const isClassic = ({ rules }) => rules.extraTurn && !rules.misere;

/**
 * The mover's boxes less the opponent's.
 * @param {Game} game
 */
export const leadOf = ({ score, toPlay }) => score[toPlay] - score[1 - toPlay];

/** @param {Game} game */
export function checkUnfinished(game) {
  if (!(game instanceof Game)) throw new Error(`A player needs a Game, not ${shown(game)}. Game.fromJSON makes one from a record.`);
  if (game.over) throw new Error("The game is over, so there is no line to choose.");
}

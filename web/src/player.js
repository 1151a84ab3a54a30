// A tier: a network, and a way to sample a line from it.

/** @import { Header, Player as Declared, Sampling, Tensors } from "../static/doublecross.mjs" */
import { Chains } from "./chains.js";
import { encode } from "./features.js";
import { checkUnfinished, isClassic, leadOf } from "./game.js";
/** @import { Game } from "./game.js" */
import { sum } from "./lists.js";
import { makeNetwork } from "./network.js";
import { search } from "./search.js";

const VARIED_BOARD = 60; // variety fades out over a third of the lines, counting at most this many
const COLDEST = 1e-4; // at temperature 0, ties still fall at random
const PLAIN = { narrow: true, temperature: 0, variety: 0, greed: 0, caution: 0, lapse: 0 };

/**
 * Returns a source of numbers from 0 up to 1: a counter, hashed.
 * @param {number} seed
 */
export function seeded(seed) {
  /** @param {number} x */
  const hash = x => {
    x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return (x ^ (x >>> 16)) >>> 0;
  };
  let counter = hash(seed ^ hash(seed / 2 ** 32));
  return () => hash((counter = (counter + 0x9e3779b9) | 0)) / 2 ** 32;
}

/** @implements {Declared} */
export class Player {
  #network;

  /**
   * @param {Header} header
   * @param {Tensors} tensors
   * @param {() => number} random
   */
  constructor(header, tensors, random, visits = 0) {
    this.visits = visits;
    this.header = header;
    /** @type {Sampling} */
    this.sampling = { ...PLAIN, ...header.sampling };
    this.#network = makeNetwork(tensors, header.shape);
    this.random = random;
  }

  /** @param {Game} game */
  choose(game) {
    const chances = this.chances(game);
    let luck = this.random();
    return game.legal.find(line => (luck -= chances[line]) < 0) ?? chances.indexOf(Math.max(...chances));
  }

  /** @param {Game} game */
  chances(game) {
    const { narrow, temperature, variety, greed, caution, lapse } = this.sampling;
    checkUnfinished(game);
    const { board, legal, moves } = game;
    const chains = new Chains(board, game.drawn);
    const lines = narrow && isClassic(game) ? chains.pruned() : legal;
    const faded = (3 * moves.length) / Math.min(board.lines.length - board.drawnAtStart.length, VARIED_BOARD);
    const heat = Math.max(temperature, variety * (1 - faded));
    const logits = lines.length < 2 ? [] : this.visits ? search(this, game, this.visits, heat) : this.evaluate(game).logits;
    const liking = lines.map(line => {
      const bonus = chains.isSafe(line) ? greed + caution : chains.closes(line) ? greed : 0;
      return (logits[line] ?? 0) + bonus;
    });
    const most = Math.max(...liking);
    const weights = liking.map(logit => Math.exp((logit - most) / Math.max(heat, COLDEST)));
    const total = sum(weights, weight => weight);
    const chances = game.drawn.map(isDrawn => (isDrawn ? 0 : lapse / legal.length));
    lines.forEach((line, k) => (chances[line] += ((1 - lapse) * weights[k]) / total));
    return chances;
  }

  /**
   * @param {Game} game
   * @param {() => void} [tick] It is called often, and may throw to stop the work.
   */
  evaluate(game, tick) {
    checkUnfinished(game);
    const { logits, value } = this.#network(encode(new Chains(game.board, game.drawn), leadOf(game)), tick);
    return { logits: logits.map((logit, line) => (game.drawn[line] ? -Infinity : logit)), value };
  }
}

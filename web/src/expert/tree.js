// Monte Carlo tree search (PUCT) over the network, with the solver at the small leaves.

import { Chains } from "../chains.js";
import { isClassic } from "../game.js";
/** @import { Game } from "../game.js" */
import { sum } from "../lists.js";
/** @import { Player } from "../player.js" */

/** @typedef {Pick<import("./solver.js").Solver, "isWithin" | "result" | "tick">} Solver */
/** @typedef {{line: number, prior: number, visits: number, node: Node | null}} Branch */

const EXPLORATION = 1;
const POLICY_TEMPERATURE = 1.5; // a trained policy is surer than a search should be
const LEAST_PRIOR = 1e-3;
export const SUREST = 0.85; // a proven win counts for more than the network's surest guess
const UNTRIED = 0.1; // how much worse than its position a line is taken to be, until it is tried

/**
 * The lines worth choosing among.
 * @param {Game} game
 */
export const choices = (game, prune = true) => (prune && isClassic(game) ? new Chains(game.board, game.drawn).pruned() : game.legal);

/** A position where there is a choice. Its values are for the mover at the root, from -1 to 1. */
export class Node {
  /** @type {Branch[]} */
  branches = [];
  visits = 1;
  guess = 0; // the network's value
  value = 0;
  proven = false;

  /**
   * @param {Game} game
   * @param {number} seat The mover at the root.
   */
  constructor(game, seat, prune = true) {
    this.prune = prune;
    this.game = game;
    this.seat = seat;
    this.sign = game.toPlay === seat ? 1 : -1;
  }

  /** @type {(player: Player, tick?: () => void) => number[]} */
  expand(player, tick) {
    const { logits, value } = player.evaluate(this.game, tick);
    const lines = choices(this.game, this.prune);
    const most = Math.max(...lines.map(line => logits[line]));
    const weights = lines.map(line => Math.exp((logits[line] - most) / POLICY_TEMPERATURE));
    const total = sum(weights, weight => weight);
    this.branches = lines.map((line, k) => ({ line, prior: weights[k] / total + LEAST_PRIOR, visits: 0, node: null }));
    this.value = this.guess = this.sign * SUREST * Math.min(1, Math.max(-1, value));
    return logits;
  }

  /**
   * Goes down the most promising lines, adds a leaf, and brings the values on the way up to date.
   * @type {(player: Player, solver: Solver, branch?: Branch) => void}
   */
  visit(player, solver, branch = this.#mostUrgent()) {
    if (!branch.node) branch.node = this.#leaf(branch.line, player, solver);
    else if (!branch.node.proven) branch.node.visit(player, solver);
    branch.visits++;
    this.visits++;
    this.#backUp();
  }

  #mostUrgent() {
    const { sign, branches } = this;
    const urgencies = branches.map(({ prior, node }) => {
      const value = node ? sign * node.value : sign * this.value - UNTRIED;
      return node?.proven ? -Infinity : value + (EXPLORATION * prior * Math.sqrt(this.visits)) / (1 + (node?.visits ?? 0));
    });
    return branches[urgencies.indexOf(Math.max(...urgencies))];
  }

  /** @type {(line: number, player: Player, solver: Solver) => Node} */
  #leaf(line, player, solver) {
    const game = this.game.copy();
    for (let lines = [line]; lines.length === 1; lines = choices(game, this.prune)) game.draw(lines[0]);
    const leaf = new Node(game, this.seat, this.prune);
    leaf.proven = solver.isWithin(game, "leaf");
    if (leaf.proven) leaf.value = solver.result(game, this.seat);
    else leaf.expand(player, solver.tick);
    return leaf;
  }

  // The value is the mean over the lines still in doubt, unless a proven line is better.
  #backUp() {
    const nodes = this.branches.flatMap(({ node }) => node ?? []);
    const doubtful = nodes.filter(node => !node.proven);
    const sure = Math.max(...nodes.filter(node => node.proven).map(node => this.sign * node.value));
    const mean = (this.guess + sum(doubtful, node => node.visits * node.value)) / (1 + sum(doubtful, node => node.visits));
    this.proven = sure === 1 || (!doubtful.length && nodes.length === this.branches.length);
    this.value = this.sign * (this.proven ? sure : Math.max(sure, this.sign * mean));
  }

  /** The lines, best liked first: a proven one that is as good as the position, then by visits and the policy. */
  get ranking() {
    /** @param {Branch} branch */
    const liking = ({ prior, node }) => {
      if (!node?.proven) return prior + (node?.visits ?? 0);
      return prior + (this.sign * node.value >= this.sign * this.value ? 1e9 : this.sign * node.value - 2);
    };
    return [...this.branches].sort((a, b) => liking(b) - liking(a)).map(({ line }) => line);
  }
}

// The strongest player: the network, a tree search and the solver, within a time.

/** @import { Analysis, Budget, Expert as Declared } from "../../static/doublecross.mjs" */
import { Chains } from "../chains.js";
import { check, options } from "../checks.js";
import { checkUnfinished, leadOf } from "../game.js";
/** @import { Game } from "../game.js" */
import { Player } from "../player.js";
import { Solver } from "./solver.js";
import { OUT_OF_TIME } from "./table.js";
import { choices, Node, SUREST } from "./tree.js";

const TREE_SHARE = 0.35; // of the time, where the rest may be enough for a proof
const KNOWN_BOXES = 144; // the network trained on no more, and is wildly sure of itself beyond
const FADING = 8; // how steeply the lead then takes the place of its value
const SLOWER = 2; // a visit is begun only if it can take this many times as long as they have so far

/** @implements {Declared} */
export class Expert {
  #player;
  /** @type {{variant: string, solver: Solver} | null} */
  #last = null;

  /** @param {Player} player */
  constructor(player) {
    check(player instanceof Player, "An expert's player", "one from loadPlayer", player);
    this.#player = player;
  }

  /** @type {(game: Game, budget?: Budget) => number} */
  choose(game, budget = {}) {
    timeOf(budget);
    checkUnfinished(game);
    const lines = choices(game);
    return lines.length === 1 ? lines[0] : this.analyse(game, budget).line;
  }

  /** @type {(game: Game, budget?: Budget) => Analysis} */
  analyse(game, budget = {}) {
    const start = performance.now(), time = timeOf(budget);
    checkUnfinished(game);
    const solver = this.#solverFor(game);
    solver.stopAt(start + time);
    const root = new Node(game, game.toPlay);
    const left = game.board.cells.length - game.score[0] - game.score[1];
    inTime(() => root.expand(this.#player, left > KNOWN_BOXES ? solver.tick : undefined));
    const byLead = Math.max(-1, Math.min(1, (leadOf(game) * (game.rules.misere ? -1 : 1)) / left)) * SUREST;
    if (!root.branches.length) return { line: plainLine(game), chance: (1 + byLead) / 2, exact: false };

    const provable = solver.isWithin(game, "reach");
    const end = start + time * (solver.isWithin(game, "easy") ? 0 : provable ? TREE_SHARE : 1);
    inTime(() => {
      for (let now = performance.now(); !root.proven && now + (SLOWER * (now - start)) / root.visits < end; now = performance.now()) {
        root.visit(this.#player, solver);
      }
    });
    const trust = root.proven ? 1 : Math.min(1, KNOWN_BOXES / left) ** FADING;
    const found = { line: root.ranking[0], chance: (1 + trust * root.value + (1 - trust) * byLead) / 2, exact: root.proven };
    if (provable) inTime(() => prove(game, root.ranking, solver, found));
    return found;
  }

  /**
   * The solver's table is kept from move to move, while the board and the rules stay the same.
   * @param {Game} game
   */
  #solverFor(game) {
    const variant = String([game.board.name, game.rules.misere, game.rules.extraTurn]);
    if (this.#last?.variant !== variant) this.#last = { variant, solver: new Solver(game) };
    return this.#last.solver;
  }
}

/**
 * Proves what it can of some lines, best liked first. `found` always holds the best answer so far.
 * @type {(game: Game, lines: number[], solver: Solver, found: Analysis) => void}
 */
function prove(game, lines, solver, found) {
  /** @type {(line: number, margin: number) => boolean} */
  const secures = (line, margin) => {
    const after = game.copy();
    after.draw(line);
    return solver.secures(after, game.toPlay, margin);
  };

  // 1. The result. If time runs out, a sure draw is the answer, or else the best-liked line that may not lose.
  let result = -1;
  for (const line of lines) {
    if (result < 0 && !found.exact) found.line = line;
    if (secures(line, 1)) result = 1;
    else if (result < 0 && secures(line, 0)) result = 0;
    else continue;
    found.line = line;
    found.chance = Math.max(found.chance, 0.5);
    if (result === 1) break;
  }
  Object.assign(found, { line: result < 0 ? lines[0] : found.line, chance: (1 + result) / 2, exact: true });

  // 2. With the time left, the most boxes.
  let margin = result;
  while (!secures(found.line, margin)) margin--;
  for (const line of new Set([found.line, ...lines])) {
    for (; secures(line, margin + 1); margin++) found.line = line;
  }
}

/**
 * For when there is no time to ask the network: a box, else a safe line, else the shortest string.
 * @param {Game} game
 */
function plainLine(game) {
  const chains = new Chains(game.board, game.drawn);
  const lengths = new Map(chains.strings.flatMap(({ lines, length }) => lines.map(line => [line, length])));
  const cost = (/** @type {number} */ line) => (chains.closes(line) ? (game.rules.misere ? Infinity : -1) : (lengths.get(line) ?? 0));
  return choices(game).reduce((best, line) => (cost(line) < cost(best) ? line : best));
}

/** @param {() => void} work */
function inTime(work) {
  try {
    work();
  } catch (error) {
    if (error !== OUT_OF_TIME) throw error;
  }
}

/** @param {Budget} budget */
function timeOf(budget) {
  const { milliseconds } = options(budget, { milliseconds: 500 });
  check(Number.isFinite(milliseconds) && milliseconds > 0, "milliseconds", "a number above 0", milliseconds);
  return milliseconds;
}

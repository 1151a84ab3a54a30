// Thinking ahead with no solver: sequential halving among the likeliest lines, as Python does it.

import { Node } from "./expert/tree.js";
/** @import { Game } from "./game.js" */
import { sum } from "./lists.js";
/** @import { Player } from "./player.js" */

const FREE_VISITS = 50; // even one visit's values are trusted as if there had been this many more
const DROPPED = 0.1; // how far a line that was dropped stays under the one that is left

// In the place of a solver, this knows the results of finished games alone.
const RULES = {
  isWithin: (/** @type {Game} */ game) => game.over,
  result: (/** @type {Game} */ { winner }, /** @type {number} */ seat) => (winner === null ? 0 : winner === seat ? 1 : -1),
  tick() {},
};

/**
 * Returns each line's logit, as so many visits have improved it.
 * @type {(player: Player, game: Game, visits: number, heat: number) => number[]}
 */
export function search(player, game, visits, heat) {
  const root = new Node(game, game.toPlay, player.sampling.narrow);
  const logits = root.expand(player);
  const improved = () => {
    const tried = root.branches.filter(({ node }) => node), all = sum(tried, ({ visits }) => visits);
    const searched = sum(tried, ({ prior, node }) => prior * (node?.value ?? 0)) / sum(tried, ({ prior }) => prior);
    const untried = (root.guess + all * searched) / (1 + all);
    const scale = (FREE_VISITS + Math.max(...tried.map(({ visits }) => visits))) / (1 + 2 * heat);
    const better = [...logits];
    for (const { line, node } of root.branches) better[line] += scale * (node?.value ?? untried);
    return better;
  };

  let running = root.branches, scores = logits;
  const keep = (/** @type {number} */ count) => (running = [...running].sort((a, b) => scores[b.line] - scores[a.line]).slice(0, count));
  let width = Math.min(visits, Math.max(2, Math.round(Math.sqrt(visits))));
  for (let left = Math.max(1, Math.ceil(Math.log2(width))); left > 0; left--, width = Math.ceil(width / 2)) {
    keep(width);
    const passes = Math.min(Math.max(1, Math.floor(visits / (left * width))), Math.floor(visits / width));
    for (let pass = 0; pass < passes; pass++) for (const branch of running) root.visit(player, RULES, branch);
    visits -= passes * width;
    scores = improved();
  }
  const most = scores[keep(1)[0].line];
  return scores.map(score => (score > most ? most - DROPPED : score));
}

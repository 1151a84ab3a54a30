// From a file, and a level of it, to a player.

/** @import { PlayerOptions, Source } from "../static/doublecross.mjs" */
import { check, options } from "./checks.js";
import { beside, readTier } from "./files.js";
import { Player, seeded } from "./player.js";

const MASTER_VISITS = 64;
const MAX_VISITS = 4096;

/**
 * @param {Source} source
 * @param {PlayerOptions} [given]
 */
export async function loadPlayer(source, given = {}) {
  const asked = options(given, /** @type {PlayerOptions} */ ({ seed: undefined, level: undefined, visits: undefined }));
  const master = asked.level === "master";
  const { seed, visits = master ? MASTER_VISITS : 0 } = asked, level = master ? "hard" : asked.level;
  check(Number.isInteger(visits) && visits >= 0 && visits <= MAX_VISITS, "visits", `a whole number from 0 to ${MAX_VISITS}`, visits);
  check(seed === undefined || Number.isSafeInteger(seed), "seed", "a whole number", seed);
  const name = typeof level === "number" ? `level${level}` : String(level);
  check(level === undefined || /^(easy|medium|hard|level([1-9]|10))$/.test(name), "level", '1 to 10, "easy", "medium", "hard" or "master"', level);

  let { header, tensors } = await readTier(source);
  // A card lists the tiers and levels that share this network. Any other has a file of its own.
  const sampling = header.card?.levels?.[name];
  if (sampling) header = { ...header, sampling, card: { tier: name } };
  else if (level !== undefined) {
    ({ header, tensors } = await readTier(beside(source, `${name}.safetensors`)).catch(error => {
      throw new Error(`${name} is not in that file, nor in one beside it. Export it again with --web. ${error.message}`);
    }));
  }
  return new Player(header, tensors, seed === undefined ? Math.random : seeded(seed), visits);
}

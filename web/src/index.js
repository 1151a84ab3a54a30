// What `npm run build` joins into web/static/doublecross.mjs. The types beside that file describe it.
//
// A position flows one way: board, game, chains, features, network, player. The expert searches over them.

import { Expert } from "./expert/expert.js";
import { Game } from "./game.js";
import { loadPlayer } from "./load.js";
import { Player } from "./player.js";

export { Expert, Game, loadPlayer, Player };

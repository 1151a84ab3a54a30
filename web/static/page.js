// Plays the tiers in this folder, with no server but for the files.

import { Board } from "./board.js";
import { Game, loadPlayer } from "./doublecross.mjs";

const TIERS = ["easy", "medium", "hard", ...Array.from({ length: 10 }, (_, k) => `level${k + 1}`)];
const BOARDS = ["3x3", "4x4", "5x5", "7x7", "9x9", "tri5"];
const PACE = 350; // milliseconds before each of the computer's lines

const $ = id => document.getElementById(id);
const setup = $("setup").elements;
const board = new Board($("board"), { onDraw: draw, onChoose: name => ($("status").textContent = name) });
let match = null; // the game, its player, and the person's seat
let requests = 0;

function status({ game, name, you }) {
  if (!game.over) return game.toPlay === you ? "Your turn." : `${name} is to play.`;
  return game.winner === null ? "A draw." : game.winner === you ? "You win." : `${name} wins.`;
}

function show() {
  const { game, name, you } = match;
  const names = you ? [name, "You"] : ["You", name];
  const initials = names.map(text => text[0].toUpperCase());
  const state = { moves: game.moves, owners: game.owners, toPlay: game.over ? null : game.toPlay, you, initials };
  board.show(state);
  game.score.forEach((boxes, seat) => ($("score").children[Number(seat !== you)].textContent = `${names[seat]} ${boxes}`));
  $("status").textContent = status(match);
}

function playOn() {
  const current = match;
  show();
  if (current.game.over || current.game.toPlay === current.you) return;
  setTimeout(() => current === match && draw(current.player.choose(current.game)), PACE);
}

function draw(line) {
  match.game.draw(line);
  playOn();
}

async function start() {
  const request = ++requests;
  const name = setup.tier.value;
  $("status").textContent = `Loading ${name}…`;
  try {
    const player = await loadPlayer(`${name}.safetensors`);
    if (request !== requests) return;
    const { header } = player;
    if (!setup.board.length) {
      for (const size of new Set([...BOARDS, header.board])) setup.board.add(new Option(size));
      setup.board.value = header.board;
    }
    const game = new Game(setup.board.value, { misere: header.misere, extraTurn: header.extra_turn, start: header.start });
    match = { game, player, name, you: Number(setup.seat.value) };
    $("rules").textContent = `Take turns to join two dots. Whoever draws a box's last side owns it${
      header.extra_turn ? ", and must draw again" : ""}. The ${header.misere ? "fewest" : "most"} boxes win.`;
    board.build(game.board);
    playOn();
  } catch (error) {
    $("status").textContent = error.message;
  }
}

for (const tier of TIERS) setup.tier.add(new Option(tier, tier, false, tier === "medium"));
$("setup").onsubmit = event => {
  event.preventDefault();
  start();
};
// Before the person has drawn a line, a new setting needs no button.
$("setup").onchange = () => (!match || match.game.moves.length <= match.you) && start();
start();

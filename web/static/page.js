// Plays the tiers in this folder, with no server but for the files.

import { Board } from "./board.js";
import { Game } from "./doublecross.js";
import { ShapePicker } from "./shapes.js";
import { boardInWords, playerInWords } from "./words.js";

const OPPONENTS = ["easy", "medium", "hard", "master", "expert", ...Array.from({ length: 10 }, (_, k) => `level${k + 1}`)];
const BOARDS = ["3x3", "4x4", "5x5", "7x7", "9x9", "tri5"];
const PACE = 350; // milliseconds before each of the computer's lines, at least
const OTHER_TAB = 3000; // milliseconds that are left to the tab that made a move, to answer it
const STORED = `doublecross ${new URL(".", location.href).pathname}`;
const STORED_VERSION = 2; // which added `opponent`

const $ = id => document.getElementById(id);
const setup = $("setup").elements;
const board = new Board($("board"), { onDraw: draw, onChoose: name => ($("spoken").textContent = name) });
const picker = new ShapePicker($("shape"), settingsChanged);
const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
let rules, game, you, opponent;
let known = null; // the stored text that this tab last read or wrote
let changes = 0; // an answer to a question from before the latest change is dropped

function ask(question) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(question, [port2]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data.found));
  });
}

function fail({ message }) {
  $("status").textContent = message ?? "The computer could not start. Check that worker.js is in this folder.";
}

async function think(wanted, use, pause = 0) {
  const asked = changes;
  const question = { wanted, record: game.toJSON(), opponent };
  const [found] = await Promise.all([ask(question), new Promise(resolve => setTimeout(resolve, pause))]);
  if (asked === changes) use(found);
}

const chosenBoard = () => (setup.board.value === "shape" ? picker.name : setup.board.value);

// The game as it was before the person's last line, or null if they have drawn none.
function beforeYourLine() {
  const earlier = game.copy();
  while (earlier.moves.length) {
    earlier.undo();
    if (earlier.toPlay === you) return earlier;
  }
  return null;
}

function status() {
  const name = playerInWords(opponent);
  if (!game.over) return game.toPlay === you ? "Your turn." : `${name} is to play.`;
  return game.winner === null ? "A draw." : game.winner === you ? "You win." : `${name} wins.`;
}

function show(hint = null) {
  const names = you ? [playerInWords(opponent), "You"] : ["You", playerInWords(opponent)];
  const initials = names.map(text => text[0].toUpperCase());
  const toPlay = game.over ? null : game.toPlay;
  board.show({ moves: game.moves, owners: game.owners, toPlay, you, initials }, { marked: hint });
  game.score.forEach((boxes, seat) => ($("score").children[Number(seat !== you)].textContent = `${names[seat]}: ${boxes}`));
  $("status").textContent = status();
  $("hint").disabled = toPlay !== you;
  $("undo").disabled = !beforeYourLine();
  $("shape").hidden = setup.board.value !== "shape";
  const next = new Game(chosenBoard()).board.name, seat = Number(setup.seat.value);
  $("waiting").hidden = next === game.board.name && seat === you && setup.tier.value === opponent;
  $("waiting").textContent = `Press New game to move ${seat ? "second" : "first"} against ${playerInWords(setup.tier.value)} on ${boardInWords(next)}.`;
}

// A browser may refuse storage, as in another site's frame. The game then lasts as long as the page.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const read = () => withStorage(storage => storage.getItem(STORED));

// After any change: keep it, and play on. A tab that has missed another's changes takes those instead.
function changed() {
  if (read() !== known && resume(PACE)) return;
  const settings = { tier: setup.tier.value, board: setup.board.value, seat: setup.seat.value };
  withStorage(storage => storage.setItem(STORED, JSON.stringify({ version: STORED_VERSION, settings, shape: picker.name, game, you, opponent })));
  known = read();
  playOn(PACE);
}

function playOn(pause) {
  changes++;
  show();
  if (!game.over && game.toPlay !== you) think("line", draw, pause).catch(fail);
}

function draw(line) {
  game.draw(line);
  changed();
}

function begin() {
  [game, you, opponent] = [new Game(chosenBoard(), rules), Number(setup.seat.value), setup.tier.value];
  board.build(game.board);
  changed();
}

// Once the person has drawn a line, the settings wait for New game.
function settingsChanged() {
  if (game) (beforeYourLine() ? changed : begin)();
}

function showHint({ line, chance, exact }) {
  show(line);
  const proven = { 1: "It wins", 0.5: "It draws", 0: "Every line loses" }[chance];
  const outlook = exact ? `${proven}, with perfect play.` : `That is a guess, with a chance of about ${Math.round(100 * chance)}%.`;
  $("status").textContent = `Try the green line. ${outlook}`;
}

// Takes up the stored game, and returns whether there was one that can be played here.
function resume(pause) {
  known = read();
  let stored, kept;
  try {
    stored = JSON.parse(known);
    kept = Game.fromJSON(stored.game);
  } catch {
    return false;
  }
  if (stored.version > STORED_VERSION || JSON.stringify(kept.rules) !== JSON.stringify(rules)) return false;
  for (const name in stored.settings) setup[name].value = stored.settings[name];
  [picker.name, game, you, opponent] = [stored.shape, kept, stored.you, stored.opponent ?? stored.settings.tier];
  board.build(game.board);
  playOn(pause);
  return true;
}

async function start() {
  $("status").textContent = "Loading…";
  const header = await ask({ wanted: "header" });
  rules = { misere: header.misere, extraTurn: header.extra_turn, start: header.start };
  for (const name of new Set([...BOARDS, header.board])) setup.board.add(new Option(boardInWords(name), name, false, name === header.board));
  setup.board.add(new Option("A shape…", "shape"));
  $("rules").textContent = `Take turns to join two dots. Whoever draws a box's last side owns it${
    header.extra_turn ? ", and must draw again" : ""}. The ${header.misere ? "fewest" : "most"} boxes win.`;
  if (!resume(PACE)) begin();
}

for (const name of OPPONENTS) setup.tier.add(new Option(playerInWords(name), name, false, name === "medium"));
$("setup").onchange = settingsChanged;
$("setup").onsubmit = event => {
  event.preventDefault();
  if (game && (game.over || !beforeYourLine() || confirm("Give up this game, and start a new one?"))) begin();
};
$("hint").onclick = () => {
  $("status").textContent = "Thinking…";
  $("hint").disabled = true;
  think("hint", showHint).catch(fail);
};
$("undo").onclick = () => {
  game = beforeYourLine();
  changed();
};
addEventListener("storage", () => game && read() !== known && resume(OTHER_TAB));
worker.onerror = fail;
addEventListener("error", fail); // such as a shape that the rules' start does not suit
start().catch(fail);

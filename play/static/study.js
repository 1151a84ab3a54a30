// The analysis board: step through a game, see what its moves cost, and try other lines.

import { Board } from "./board.js";
import { Game } from "./doublecross.mjs";
import { drawGraph } from "./graph.js";
import { $, make, notify, say, showing, showSeats, view } from "./screen.js";

let record, side; // the game, and whose it is: { mine, you }
let line, at; // the moves being looked at, which may leave the record's; and how many are shown
let findings; // of the record, once the server has them
let best = new Map(); // each position's best lines, by its moves
let asking = false;
let openings = 0;
const board = new Board($("study-board"), { onDraw: tryLine, onChoose: say });

async function ask(what, body, options = {}) {
  const response = await fetch(`study/${what}?${new URLSearchParams(options)}`, { method: "POST", body })
    .catch(() => Promise.reject(new Error("The server does not answer. Try again.")));
  const answer = await response.json().catch(() => ({ error: "The server had a problem. See its terminal." }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

// A player's name in mid-sentence.
const called = seat => (seat === side.you || record.players[seat] === "You" ? "you" : record.players[seat]);

function asText(moves) {
  const { board, misere, extra_turn, start } = record;
  return JSON.stringify({ board, misere, extra_turn, start, players: [0, 1].map(called), moves });
}

export const studyEmpty = variant => studyRecord(JSON.stringify({ ...variant, moves: [] }));

export async function studyRecord(body, { mine = 0, you = null, ...options } = {}) {
  let opening = null;
  try {
    const opened = await ask("open", body, options);
    opening = ++openings;
    [record, side, line, at, findings, best] = [opened, { mine, you }, opened.moves, opened.moves.length, null, new Map()];
    notify("");
    board.build(record.geometry);
    view("study");
    scrollTo(0, 0);
    $("opening").hidden = you !== null;
    $("thinking").textContent = line.length ? "Analysing the game…" : "";
    show();
    if (!line.length) return;
    const found = await ask("game", asText(line));
    if (opening === openings) takeFindings(found);
  } catch (error) {
    notify(error.message);
  }
  if (opening === openings) $("thinking").textContent = "";
}

function takeFindings(found) {
  findings = found;
  const costly = found.stages.filter(stage => stage.verdict);
  $("graph-title").textContent = `The chance for ${called(side.mine)}`;
  $("decision").textContent = found.decision;
  $("costly-key").textContent = costly.length ? "Pick one to see the board as it stood. Pink was played, and green is better." : "None was found.";
  $("costly").replaceChildren(...costly.map(stage => make("button", {
    className: `seat${Number(stage.player !== side.mine)}`,
    value: stage.move - 1,
    onclick() {
      goTo(stage.move - 1, record.moves);
      scrollTo(0, 0);
    },
  }, stage.verdict)));
  const worst = costly.filter(stage => side.you === null || stage.player === side.you)
    .sort((a, b) => b.cost - a.cost || b.boxes_lost - a.boxes_lost)[0];
  const untouched = line === record.moves && at === line.length;
  goTo(untouched && worst ? worst.move - 1 : at);
}

function goTo(move, moves = line) {
  [line, at] = [moves, Math.max(0, Math.min(moves.length, move))];
  show();
}

// How many of the moves being looked at are the record's.
function shared() {
  const first = line.findIndex((move, k) => move !== record.moves[k]);
  return first < 0 ? line.length : first;
}

function tryLine(move) {
  const inGame = at <= shared() && move === record.moves[at];
  goTo(at + 1, inGame ? record.moves : move === line[at] ? line : [...line.slice(0, at), move]);
}

function status(game, next) {
  const { moves, forfeit } = record;
  if (next?.verdict) return next.verdict;
  if (!line.length) return "Draw a line to begin, or open a record below.";
  const where = line !== moves && at > shared() ? `Your own line, move ${at}.` : `Move ${at} of ${moves.length}.`;
  if (game.over) return `${where} ${game.winner === null ? "A draw." : `A win for ${called(game.winner)}.`}`;
  return `${where} ${forfeit && line === moves && at === moves.length ? `${forfeit}.` : `It is for ${called(game.toPlay)} to play.`}`;
}

function show() {
  const game = new Game(record.board, { misere: record.misere, extraTurn: record.extra_turn, start: record.start });
  const moves = line.slice(0, at);
  for (const move of moves) game.draw(move);
  const next = line === record.moves ? findings?.stages[at + 1] : null;
  const lines = game.over ? [] : best.get(String(moves));
  const toPlay = game.over ? null : game.toPlay;
  const letters = record.players.map(name => [...name.trim().toUpperCase()][0] ?? "");
  const initials = letters[0] === letters[1] ? ["A", "B"] : letters;
  const marks = next?.verdict ? { marked: next.best, played: next.line } : { marked: lines?.[0]?.line };
  board.show({ moves, owners: game.owners, toPlay, you: toPlay, initials }, { ...marks, labelled: true, mine: side.mine });
  showSeats($("study-seats"), { names: record.players, initials, score: game.score, toPlay, ...side });
  $("study-status").textContent = status(game, next);

  Object.assign($("move"), { max: line.length, value: at });
  $("mainline").hidden = line === record.moves || !record.moves.length;
  $("findings").hidden = !findings;
  if (findings) {
    const onPick = move => goTo(move, record.moves);
    drawGraph($("graph"), findings.stages, { move: Math.min(at, shared()), decided: findings.decided, seat: side.mine, onPick });
    for (const button of $("costly").children) button.classList.toggle("current", Boolean(next) && Number(button.value) === at);
  }
  $("best").hidden = game.over;
  $("best-lines").replaceChildren(...(lines?.map(found => make("button", { onclick: () => tryLine(found.line) },
    `${record.geometry.names[found.line]}: ${found.chance} for ${called(game.toPlay)}, margin ${found.margin}`,
  )) ?? [make("p", { className: "quiet" }, "Thinking…")]));
  if (!lines) findBest(moves);
}

// One position at a time, so that stepping quickly queues up nothing.
async function findBest(moves) {
  if (asking || showing() !== "study") return;
  asking = true;
  const known = best;
  try {
    known.set(String(moves), (await ask("position", asText(moves))).lines);
  } catch (error) {
    return notify(error.message);
  } finally {
    asking = false;
  }
  show();
}

$("move").oninput = () => goTo(Number($("move").value));
$("previous").onclick = () => goTo(at - 1);
$("next").onclick = () => goTo(at + 1);
$("mainline").onclick = () => goTo(Math.min(at, shared()), record.moves);
addEventListener("resize", () => showing() === "study" && show());

const form = $("opening").elements;
for (const [prefix, first, last] of [["", 2, 12], ["tri", 3, 8]]) {
  for (let n = first; n <= last; n++) form.board.add(new Option(prefix ? prefix + n : `${n}x${n}`));
}
form.text.oninput = () => (form.file.value = "");
form.file.onchange = () => {
  form.text.value = "";
  $("opening").requestSubmit();
};
$("opening").onsubmit = event => {
  event.preventDefault();
  const [file] = form.file.files;
  studyRecord(file ?? form.text.value, { game: form.game.value || 1, board: form.board.value, ...(file && { name: file.name }) });
};

// The analysis board: step through a game, see what its moves cost, and try other lines.

import { address, setAddress } from "./address.js";
import { Board } from "./board.js";
import { Game } from "./doublecross.mjs";
import { drawGraph } from "./graph.js";
import { $, download, make, notify, rulesInWords, say, showing, showSeats, view } from "./screen.js";

const KEPT_VERSION = 1;

// All that a reload brings back: the `record` and whose it is (`mine`, `you`); the person's `own` line of moves, if
// any; whether that is being looked at (`aside`); how many moves are shown (`at`); and the server's `findings`.
let study;
let best; // each position's best lines, by its moves
let asking = false, trouble = null;
const board = new Board($("study-board"), { onDraw: tryLine, onChoose: say });

async function ask(what, body, options = {}) {
  const response = await fetch(`study/${what}?${new URLSearchParams(options)}`, { method: "POST", body })
    .catch(() => Promise.reject(new Error("The server does not answer.")));
  const answer = await response.json().catch(() => ({ error: "The server had a problem. See its terminal." }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

// A player's name in mid-sentence.
const called = seat => (seat === study.you || study.record.players[seat] === "You" ? "you" : study.record.players[seat]);
const line = () => (study.aside ? study.own : study.record.moves);

function asRecord(moves, players = [0, 1].map(called)) {
  const { board, misere, extra_turn, start, forfeit, geometry } = study.record;
  const ended = forfeit && moves === study.record.moves ? { forfeit } : {};
  return JSON.stringify({ version: 1, board, misere, extra_turn, start, players, moves: moves.map(move => geometry.names[move]), ...ended });
}

// A typed board has no moves that lead to it, so the server is given the board and the moves since.
const questionOn = moves => (study.record.typed ? [study.record.typed.text, { moves: moves.join(" ") }] : [asRecord(moves)]);

export async function studyRecord(body, { mine = 0, you = null, place, variant, ...options } = {}) {
  try {
    const record = await ask("open", body, options);
    setAddress(place ?? (showing() === "study" ? address() : "study"));
    begin({ version: KEPT_VERSION, address: address(), variant, record, mine, you, own: [], aside: false, at: record.moves.length });
  } catch (error) {
    notify(error.message);
  }
}

// The tab keeps one study and one review.
const keptAs = place => (place === "study" ? "study" : "review");

function kept(place) {
  const found = JSON.parse(sessionStorage[keptAs(place)] ?? "null");
  return found?.version === KEPT_VERSION && found.address === place ? found : null;
}

// Goes back to what was being studied, unless the menu has another board now.
export function studyBoard(chosen) {
  const variant = JSON.stringify(chosen);
  if (kept("study")?.variant !== variant) return studyRecord(JSON.stringify({ ...chosen, moves: [] }), { variant });
  setAddress("study");
  resumeStudy();
}

// Shows what this tab has kept for the present address, and returns whether there was anything.
export function resumeStudy() {
  const found = kept(address());
  if (found) begin(found);
  else if (address() === "study") studyBoard({ board: "4x4" });
  return Boolean(found);
}

function begin(next) {
  next.variant ??= study?.variant;
  [study, best] = [next, new Map()];
  board.build(study.record.geometry);
  view("study");
  notify("");
  scrollTo(0, 0);
  $("opening").hidden = $("clear").hidden = study.you !== null;
  $("study-rules").textContent = rulesInWords(study.record);
  if (study.findings) listFindings();
  analyse();
}

async function analyse() {
  const asked = study;
  trouble = null;
  show();
  if (study.findings || !study.record.moves.length) return;
  const found = await ask("game", asRecord(study.record.moves)).catch(error => error);
  if (asked !== study) return;
  if (found instanceof Error) return fail(found);
  study.findings = found;
  listFindings();
  const untouched = !study.aside && study.at === line().length;
  if (untouched && found.costly.length) goTo(found.costly[0] - 1);
  else show();
}

function fail({ message }) {
  trouble = message;
  show();
}

function listFindings() {
  const { stages, costly, decision, reach } = study.findings;
  $("graph-title").textContent = `The chance for ${called(study.mine)}`;
  $("decision").textContent = decision;
  $("costly-key").textContent = costly.length ? `${reach} Pick one to see the board as it stood. Pink was played, and green is better.` : reach;
  $("costly").replaceChildren(...costly.map(move => make("button", {
    className: `seat${Number(stages[move].player !== study.mine)}`,
    value: move - 1,
    onclick: watching(() => goTo(move - 1, false)),
  }, stages[move].verdict)));
}

// For a button that changes the board, which on a phone may have scrolled away.
const watching = act => () => {
  act();
  scrollTo(0, 0);
};

function goTo(move, aside = study.aside) {
  study.aside = aside;
  study.at = Math.max(0, Math.min(line().length, move));
  show();
}

// How many of the moves being looked at are the record's.
function shared() {
  const first = line().findIndex((move, k) => move !== study.record.moves[k]);
  return first < 0 ? line().length : first;
}

function tryLine(move) {
  const { at, record } = study;
  if (at <= shared() && move === record.moves[at]) return goTo(at + 1, false);
  const moves = [...line().slice(0, at), move];
  if (moves.some((made, k) => made !== study.own[k])) study.own = moves;
  goTo(at + 1, true);
}

function status(game) {
  const { at, aside, record: { moves, forfeit, typed } } = study;
  if (!line().length && !typed) return "Draw a line to begin, or open a record below.";
  const where = aside && at > shared() ? `Your own line, move ${at}.` : typed ? "The typed board." : `Move ${at} of ${moves.length}.`;
  if (game.over) return `${where} ${game.winner === null ? "A draw." : `A win for ${called(game.winner)}.`}`;
  return `${where} ${forfeit && !aside && at === moves.length ? `${forfeit}.` : `It is for ${called(game.toPlay)} to play.`}`;
}

function gameAfter(moves) {
  const { board, misere, extra_turn: extraTurn, start, typed } = study.record;
  const game = new Game(board, { misere, extraTurn, start });
  if (typed) Object.assign(game, { drawn: [...typed.drawn], owners: [...typed.owners], toPlay: typed.toPlay });
  for (const move of moves) game.draw(move);
  return game;
}

function show() {
  const { record, findings, at, aside, own, mine, you } = study;
  sessionStorage[keptAs(study.address)] = JSON.stringify(study);
  const moves = line().slice(0, at), game = gameAfter(moves);
  const judged = !aside && findings?.stages[at + 1]?.verdict ? findings.stages[at + 1] : null;
  const lines = game.over ? [] : best.get(String(moves));
  const toPlay = game.over ? null : game.toPlay;
  const letters = record.players.map(name => [...name.trim().toUpperCase()][0] ?? "");
  const initials = letters[0] === letters[1] ? ["A", "B"] : letters;
  const marks = judged ? { marked: judged.best === judged.line ? null : judged.best, played: judged.line } : { marked: lines?.[0]?.line };
  board.show({ moves, drawn: game.drawn, owners: game.owners, toPlay, you: toPlay, initials }, { ...marks, labelled: true, mine });
  showSeats($("study-seats"), { names: record.players, initials, score: game.score, toPlay, mine, you });
  $("study-status").textContent = judged?.verdict ?? status(game);

  Object.assign($("move"), { max: line().length, value: at });
  $("mainline").disabled = !own.length || !record.moves.length;
  $("mainline").textContent = aside || !own.length ? "To the game" : "To your line";
  $("thinking").textContent = trouble ?? (record.moves.length && !findings ? "Analysing the game…" : "");
  $("retry").hidden = !trouble;
  $("findings").hidden = !findings;
  if (findings) showFindings(judged);
  $("best").hidden = game.over || Boolean(trouble && !lines);
  $("best-lines").replaceChildren(...(lines?.map(found => bestLine(found, judged, game)) ?? [make("p", { className: "quiet" }, "Thinking…")]));
  if (!lines && !trouble) findBest(moves);
}

// A verdict is shown on the board as it stood before its move.
function showFindings(judged) {
  const { findings: { stages, decided }, at, mine } = study;
  const onPick = move => goTo(stages[move].verdict ? move - 1 : move, false);
  drawGraph($("graph"), stages, { move: judged?.move ?? Math.min(at, shared()), decided, seat: mine, onPick });
  for (const button of $("costly").children) button.classList.toggle("current", Boolean(judged) && Number(button.value) === at);
}

// The two lines that a verdict names have its figures, so that the screen says one thing of each.
function bestLine(found, judged, { toPlay }) {
  const said = { [judged?.best]: judged?.change[0], [judged?.line]: judged?.change[1] }[found.line];
  const figures = `${said ?? found.chance} for ${called(toPlay)}${said ? "" : `, margin ${found.margin}`}`;
  return make("button", { onclick: watching(() => tryLine(found.line)) }, `${study.record.geometry.names[found.line]}: ${figures}`);
}

// One position at a time, so that stepping quickly queues up nothing.
async function findBest(moves) {
  if (asking || showing() !== "study") return;
  asking = true;
  const known = best, found = await ask("position", ...questionOn(moves)).catch(error => error);
  asking = false;
  if (!(found instanceof Error)) known.set(String(moves), found.lines);
  else if (known === best) trouble = found.message;
  show();
}

// What is on the board, as text that the form below opens again.
async function asText() {
  if (!study.record.typed) return asRecord(line(), study.record.players);
  return (await ask("open", ...questionOn(line().slice(0, study.at)))).typed.text;
}

async function copy(text) {
  // Browsers give the clipboard only to pages served by HTTPS or from localhost.
  if (!navigator.clipboard) return prompt("Copy this:", text);
  await navigator.clipboard.writeText(text);
  $("thinking").textContent = "Copied.";
}

$("move").oninput = () => goTo(Number($("move").value));
$("previous").onclick = () => goTo(study.at - 1);
$("next").onclick = () => goTo(study.at + 1);
$("mainline").onclick = () => (study.aside ? goTo(Math.min(study.at, shared()), false) : goTo(study.own.length, true));
$("retry").onclick = analyse;
$("save").onclick = () => asText().then(text => download(study.record.typed ? "board.txt" : "game.json", text), fail);
$("copy").onclick = () => asText().then(copy).catch(fail);
$("clear").onclick = () => {
  if (confirm("Clear the board and its moves?")) studyRecord(asRecord([], ["A", "B"]));
};
addEventListener("resize", () => showing() === "study" && show());

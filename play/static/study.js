// The analysis board: step through a game, see what its moves cost, and try other lines.

import { address, setAddress } from "./address.js";
import { Board } from "./board.js";
import { Game } from "./doublecross.mjs";
import { drawGraph } from "./graph.js";
import { on } from "./link.js";
import { $, download, make, notify, removable, rulesInWords, say, showing, showSeats, unbroken, view, write } from "./screen.js";
import { keep, keepNew, keptAt } from "./studies.js";
import { follow, outline, shared } from "./variations.js";
import { boardInWords, count, playerInWords } from "./words.js";

const NO_ANSWER = "The server does not answer.";
const NAMED_MOVES = 4; // of a variation, in its button

let study; // as `studies.js` keeps it
let asking = null, trouble = null;
const board = new Board($("study-board"), { onDraw: tryLine, onChoose: say });

async function ask(what, body, options = {}) {
  const response = await fetch(`study/${what}?${new URLSearchParams(options)}`, { method: "POST", body })
    .catch(() => Promise.reject(new Error(NO_ANSWER)));
  const answer = await response.json().catch(() => ({ error: "The server had a problem. See its terminal." }));
  if (answer.error) throw Object.assign(new Error(answer.error), answer);
  return answer;
}

// A player's name in mid-sentence.
const called = seat => (seat === study.you || study.record.players[seat] === "You" ? "you" : playerInWords(study.record.players[seat]));
const line = () => study.variations[study.current];
const onRecord = () => shared(line(), study.record.moves); // how many of these moves are the record's
const nameOf = move => study.record.geometry.names[move];

function asRecord(moves, players = [0, 1].map(called)) {
  const { board, misere, extra_turn, start, forfeit } = study.record;
  const ended = forfeit && String(moves) === String(study.record.moves) ? { forfeit } : {};
  return JSON.stringify({ version: 1, board, misere, extra_turn, start, players, moves: moves.map(nameOf), ...ended });
}

// A typed board has no moves that lead to it, so the server is given the board and the moves since.
const questionOn = moves => (study.record.typed ? [study.record.typed.text, { moves: moves.join(" ") }] : [asRecord(moves)]);

// What replacing a study would lose, in words.
function workIn({ record, variations }) {
  const opened = record.typed ? "the typed board" : record.moves.length && `the game of ${count(record.moves.length, "move")}`;
  return [opened, variations.length > 1 && `your ${count(variations.length - 1, "variation")}`].filter(Boolean).join(" and ");
}

const fresh = (record, about) => ({ mine: 0, you: null, record, variations: [record.moves], current: 0, at: record.moves.length, ...about });

// Puts a record on the analysis board. If that holds any work, the person must agree.
export async function studyRecord(body, options = {}, { variant, needsMoves = false, agreed = false } = {}) {
  try {
    const record = await ask("open", body, options), earlier = keptAt("study"), work = earlier && workIn(earlier);
    if (needsMoves && work && !record.typed && !record.moves.length) throw new Error("That text holds no moves.");
    const what = record.typed ? "this typed board" : record.moves.length ? `this game of ${count(record.moves.length, "move")}` : "an empty board";
    if (work && !agreed && !confirm(`Replace ${work} with ${what}, on ${boardInWords(record.geometry.name)}?`)) return;
    begin(fresh(record, { address: "study", variant: variant ?? earlier?.variant }));
    const more = record.games > 1 ? `This is game ${options.game} of the ${record.games} in that record. To see another, change the number after Game.` : "";
    $("more-games").textContent = more;
    notify(more);
  } catch (error) {
    if (!error.unclear) return notify(error.message);
    const format = confirm(`${error.message} Is it from Dabble? Cancel opens it as KSquares’.`) ? "dabble" : "ksquares";
    return studyRecord(body, { ...options, format }, { variant, needsMoves, agreed });
  }
}

// Opens a finished game, with any variations that were tried in it before.
export async function reviewGame(body, about) {
  try {
    const record = await ask("open", body), earlier = keptAt(about.address);
    begin(earlier && String(earlier.record.moves) === String(record.moves) ? earlier : fresh(record, about));
  } catch (error) {
    notify(error.message);
  }
}

// Goes back to what was being studied. If the menu has another board now, it offers that.
export function studyBoard(chosen, inWords) {
  const variant = JSON.stringify(chosen), earlier = keptAt("study"), work = earlier && workIn(earlier);
  const isNew = () => !work || (earlier.variant && confirm(`Replace ${work} with an empty board of ${inWords}? Cancel goes back to your analysis.`));
  if (earlier?.variant !== variant && isNew()) studyRecord(JSON.stringify({ ...chosen, moves: [] }), {}, { variant, agreed: true });
  else begin({ ...earlier, variant });
}

// Shows what this tab has kept for the present address, and returns whether there was anything.
export function resumeStudy() {
  const found = keptAt(address());
  if (found && (showing() !== "study" || study.address !== found.address)) begin(found);
  else if (!found && address() === "study") studyRecord(JSON.stringify({ board: "4x4", moves: [] }));
  return Boolean(found);
}

function begin(next) {
  study = { best: {}, ...next };
  keepNew(study);
  setAddress(study.address);
  board.build(study.record.geometry);
  view("study");
  notify("");
  scrollTo(0, 0);
  $("opening").hidden = $("clear").hidden = study.address !== "study";
  $("study-rules").textContent = rulesInWords(study.record);
  if (study.findings) listFindings();
  analyse();
}

async function analyse(look = "game") {
  const asked = study;
  trouble = null;
  show();
  if ((study.findings && look === "game") || !study.record.moves.length) return;
  const found = await ask(look, asRecord(study.record.moves)).catch(error => error);
  Object.assign($("deeper"), { disabled: false, textContent: "Analyse the game for longer" });
  if (asked !== study) return;
  if (found instanceof Error) return fail(found);
  study.findings = found;
  listFindings();
  const untouched = !study.current && study.at === line().length;
  if ((untouched || look !== "game") && found.costly.length) goTo(found.costly[0] - 1, 0);
  else show();
}

function fail({ message }) {
  trouble = message;
  show();
}

function listFindings() {
  const { stages, costly, decision, reach, solved } = study.findings;
  $("deeper").hidden = solved;
  $("graph-title").textContent = `The chance for ${called(study.mine)}`;
  $("decision").textContent = decision;
  $("costly-key").textContent = costly.length ? `${reach} Pick one to see the board as it stood. Purple was played, and green is better.` : reach;
  $("costly").replaceChildren(...costly.map(move => make("button", {
    className: `seat${Number(stages[move].player !== study.mine)}`,
    value: move - 1,
    onclick: watching(() => goTo(move - 1, 0)),
  }, ...unbroken(stages[move].verdict))));
}

// For a button that changes the board, which on a phone may have scrolled away.
const watching = act => () => {
  act();
  scrollTo(0, 0);
};

function goTo(move, variation = study.current) {
  study.current = variation;
  study.at = Math.max(0, Math.min(line().length, move));
  show();
}

function tryLine(move) {
  goTo(study.at + 1, follow(study.variations, study.current, [...line().slice(0, study.at), move]));
}

function status(game, found) {
  const { at, current, record: { moves, forfeit, winner, typed } } = study;
  if (!line().length && !typed) return "Draw a line to begin, or open a record below.";
  const tried = at > onRecord();
  const where = tried ? `Your own line, move ${at}.` : typed ? "The typed board." : `Move ${at} of ${moves.length}.`;
  if (game.over) return `${where} ${game.winner === null ? "A draw." : `A win for ${called(game.winner)}.`}`;
  if (forfeit && !current && at === moves.length) return `${where} ${forfeit}.${winner === undefined ? "" : ` A win for ${called(winner)}.`}`;
  const turn = `It is for ${called(game.toPlay)} to play.`;
  if (!tried) return `${where} ${turn}`;
  const drawer = gameAfter(line().slice(0, at - 1)).toPlay;
  const outlook = found ? `${found.outlooks[drawer]}.` : "…";
  return `${where} For ${called(drawer)}, ${nameOf(line()[at - 1])} is ${outlook} ${turn}`;
}

function gameAfter(moves) {
  const { board, misere, extra_turn: extraTurn, start, typed } = study.record;
  const game = new Game(board, { misere, extraTurn, start });
  if (typed) Object.assign(game, { drawn: [...typed.drawn], owners: [...typed.owners], toPlay: typed.toPlay });
  for (const move of moves) game.draw(move);
  return game;
}

function show() {
  const { record, findings, at, current, mine, you } = study;
  keep(study);
  const moves = line().slice(0, at), game = gameAfter(moves), found = study.best[moves];
  const stage = current ? null : findings?.stages[at + 1];
  // A longer look at the position replaces an estimate from the look at the whole game.
  const judged = stage?.verdict && (stage.cost_exact || !found?.longer) ? stage : null;
  const ended = game.over || (record.forfeit && !current && at === record.moves.length);
  const toPlay = ended ? null : game.toPlay;
  const letters = record.players.map(name => [...name.trim().toUpperCase()][0] ?? "");
  const initials = letters[0] === letters[1] ? ["A", "B"] : letters;
  const marks = judged ? { marked: judged.best === judged.line ? null : judged.best, played: judged.line } : { marked: found?.lines[0]?.line };
  board.show({ moves, drawn: game.drawn, owners: game.owners, toPlay, you: toPlay, initials }, { ...marks, labelled: true, mine });
  showSeats($("study-seats"), { names: record.players.map(playerInWords), initials, score: game.score, toPlay, mine, you });
  write("study-status", judged?.verdict ?? status(game, found));

  Object.assign($("move"), { max: line().length, value: at });
  $("longer").disabled = !found || found.solved || asking !== null;
  $("thinking").textContent = trouble ?? (asking === "longer" ? "Looking longer…" : record.moves.length && !findings ? "Analysing the game…" : "");
  $("retry").hidden = !trouble;
  showVariations();
  $("findings").hidden = !findings;
  if (findings) showFindings(judged);
  $("best").hidden = game.over || Boolean(trouble && !found);
  $("best-lines").replaceChildren(...(found?.lines.map(each => bestLine(each, game)) ?? [make("p", { className: "quiet" }, "Thinking…")]));
  if (!found && !game.over && !trouble) findBest("position");
}

function showVariations() {
  const { variations, current, record } = study;
  const button = (number, at, text) => make("button", { className: number === current ? "current" : "", onclick: watching(() => goTo(at, number)) }, ...unbroken(text));
  const rows = outline(variations).map(({ number, from, depth }) => {
    const own = variations[number].slice(from), more = own.length > NAMED_MOVES ? ` and ${own.length - NAMED_MOVES} more` : "";
    const text = `From move ${from + 1}: ${own.slice(0, NAMED_MOVES).map(nameOf).join(" ")}${more}`;
    const row = removable(button(number, variations[number].length, text), "Delete this variation", () => deleteVariation(number));
    row.style.marginLeft = `${Math.min(depth, 5)}rem`;
    return row;
  });
  $("variations").replaceChildren(...(record.moves.length ? [button(0, Math.min(study.at, onRecord()), "The game")] : []), ...rows);
  $("tree").hidden = !rows.length;
}

function deleteVariation(number) {
  if (!confirm("Delete this variation?")) return;
  const { current, at } = study, branching = Math.min(at, onRecord());
  study.variations.splice(number, 1);
  if (number === current) goTo(branching, 0);
  else goTo(at, current - (number < current));
}

// A verdict is shown on the board as it stood before its move.
function showFindings(judged) {
  const { findings: { stages, decided }, at, mine } = study;
  const onPick = move => goTo(stages[move].verdict ? move - 1 : move, 0);
  drawGraph($("graph"), stages, { move: judged?.move ?? Math.min(at, onRecord()), decided, seat: mine, onPick });
  for (const button of $("costly").children) button.classList.toggle("current", Boolean(judged) && Number(button.value) === at);
}

function bestLine(found, { toPlay }) {
  const figures = `${found.chance} for ${called(toPlay)}, margin ${found.margin}`;
  return make("button", { onclick: watching(() => tryLine(found.line)) }, `${nameOf(found.line)}: ${figures}`);
}

// One position at a time, so that stepping quickly queues up nothing.
async function findBest(look) {
  if (asking || showing() !== "study") return;
  asking = look;
  const known = study.best, moves = line().slice(0, study.at);
  const found = await ask(look, ...questionOn(moves)).catch(error => error);
  asking = null;
  if (!(found instanceof Error)) known[moves] = { ...found, longer: look === "longer" };
  else if (known === study.best) trouble = found.message;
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
$("longer").onclick = () => {
  findBest("longer");
  show();
};
$("retry").onclick = () => analyse();
$("deeper").onclick = () => {
  Object.assign($("deeper"), { disabled: true, textContent: "Analysing for half a minute…" });
  analyse("longer-game");
};
$("save").onclick = () => asText().then(text => download(study.record.typed ? "board.txt" : "game.json", text), fail);
$("copy").onclick = () => asText().then(copy).catch(fail);
$("clear").onclick = () => studyRecord(asRecord([], ["A", "B"]));
on("beat", () => {
  if ($("notice").textContent === NO_ANSWER) notify("");
  if (trouble === NO_ANSWER && showing() === "study") analyse();
});
addEventListener("resize", () => showing() === "study" && show());

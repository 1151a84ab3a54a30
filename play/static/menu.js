// The menu: what to start, the games to go back to, and the results.

import { setAddress } from "./address.js";
import { join } from "./game.js";
import { startLesson } from "./lesson.js";
import { giveUp, on, sendSoon } from "./link.js";
import { $, make, notify, removable } from "./screen.js";
import { ShapePicker } from "./shapes.js";
import { allStudies } from "./studies.js";
import { resumeStudy, studyBoard } from "./study.js";
import { boardInWords, count, playerInWords } from "./words.js";

const TIERS = ["easy", "medium", "hard", "master", "expert"];
const BOTS = ["random", "careless", "greedy", "doublecross", "chainrule", "solver", "perfect"];
const MAX_SIDE = 12;
const KEPT_VERSION = 1;
const KEPT_FIELDS = { board: "value", rows: "value", columns: "value", start: "value", misere: "checked", extra_turn: "checked" };

const form = $("solo").elements;
const picker = new ShapePicker($("shape"), choicesChanged);
const from = (first, last) => Array.from({ length: last - first + 1 }, (_, k) => first + k);
const levelOf = name => name.match(/^level(\d+)$/)?.[1];
let suggestion = "level2", picked = null; // the suggestion holds until the person picks
let watched = {};

function chip(name, value, ...text) {
  return make("label", {}, make("input", { type: "radio", name, value }), make("span", {}, ...text));
}

function variant() {
  const board = { other: `${form.rows.value}x${form.columns.value}`, shape: picker.name }[form.board.value] ?? form.board.value;
  return { board, misere: form.misere.checked, extra_turn: form.extra_turn.checked, start: form.start.value };
}

function describe({ board, misere, extra_turn, start }) {
  const [rows, columns] = board.match(/\d+/g).map(Number);
  const size = columns && !board.startsWith("shape") ? `${rows}×${columns} boxes (${rows + 1}×${columns + 1} dots)` : boardInWords(board);
  const starts = { swedish: "Swedish start", icelandic: "Icelandic start" };
  return [size, misere && "misère", !extra_turn && "no extra turn", starts[start]].filter(Boolean).join(", ");
}

const opponent = () => picked ?? suggestion;

function showPlan() {
  if (form.opponent) form.opponent.value = opponent();
  $("shape").hidden = form.board.value !== "shape";
  $("plan").textContent = `${describe(variant())}, against ${playerInWords(opponent())}`;
  for (const node of document.querySelectorAll(".variant")) node.textContent = describe(variant());
}

function choicesChanged() {
  const fields = Object.fromEntries(Object.entries(KEPT_FIELDS).map(([name, key]) => [name, form[name][key]]));
  localStorage.menu = JSON.stringify({ version: KEPT_VERSION, fields, shape: picker.name, picked, watched });
  notify("");
  showPlan();
}

function restoreChoices() {
  const kept = JSON.parse(localStorage.menu ?? "null");
  if (kept?.version !== KEPT_VERSION) return;
  for (const [name, key] of Object.entries(KEPT_FIELDS)) form[name][key] = kept.fields[name];
  [picker.name, picked, watched] = [kept.shape, kept.picked, kept.watched ?? {}];
}

function showResults(section, rows) {
  const cells = row => [playerInWords(row.opponent), boardInWords(row.board), row.wins, row.draws, row.losses];
  section.querySelector("tbody").replaceChildren(...rows.map(row => make("tr", {}, ...cells(row).map(cell => make("td", {}, cell)))));
  section.hidden = !rows.length;
}

on("welcome", ({ opponents }) => {
  for (const input of document.querySelectorAll("[name=opponent]")) input.parentNode.remove();
  for (const name of opponents) {
    const group = $(levelOf(name) ? "levels" : TIERS.includes(name) ? "tiers" : BOTS.includes(name) ? "bots" : "yours");
    group.append(chip("opponent", name, levelOf(name) ?? name));
    group.hidden = false;
  }
  if (!opponents.includes(picked)) picked = null;
  const own = $("yours").querySelector("input")?.value;
  for (const [select, usual] of [[$("watching").elements.first, own ?? "hard"], [$("watching").elements.second, "doublecross"]]) {
    const chosen = opponents.includes(watched[select.name]) ? watched[select.name] : usual;
    select.replaceChildren(...opponents.map(name => new Option(playerInWords(name), name, false, name === chosen)));
  }
  showPlan();
});

on("results", message => {
  showResults($(message.personal ? "results" : "earlier"), message.rows);
  if (!message.personal) return;
  showResults($("helped"), message.helped);
  ({ suggestion } = message);
  $("suggestion").textContent = `: ${message.rows.length ? "your results suggest" : "to begin with, try"} ${levelOf(suggestion)}`;
  showPlan();
});

function gameEntry({ code, board, others, moves, over, timed, score, rematch, played }) {
  const aim = rematch ? "A rematch is on offer" : over ? "See how it ended" : "Back to your game";
  const words = others.length === 2 ? `Watch ${others.join(" v ")}` : others.length ? `${aim} against ${others[0]}` : `Back to your room ${code}`;
  const when = played && new Date(1000 * played).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const details = [boardInWords(board), count(moves, "move"), score.join("–"), when, timed && "its clock is running"];
  const button = make("button", { onclick: () => join(code) }, words, make("small", {}, details.filter(Boolean).join(", ")));
  const question = timed ? "Leave that game, and lose it?" : moves && !over && "Remove that game? It will not be kept.";
  return removable(button, "Remove this game", () => (!question || confirm(question)) && giveUp(code));
}

function reviewEntry({ address, record, variations }) {
  const onclick = () => {
    setAddress(address);
    resumeStudy();
  };
  const details = `${record.players.map(playerInWords).join(" v ")}, ${count(variations.length - 1, "variation")}`;
  return make("button", { onclick }, "Back to your review", make("small", {}, details));
}

on("games", ({ games }) => {
  const reviews = allStudies().filter(study => study.address !== "study" && study.variations.length > 1);
  $("running-list").replaceChildren(...games.map(gameEntry), ...reviews.map(reviewEntry));
  $("running").hidden = !$("running-list").children.length;
});

$("sizes").append(...from(2, 9).map(n => chip("board", `${n}x${n}`, `${n}×${n}`, make("small", {}, `${n + 1}×${n + 1} dots`))));
$("triangles").append(...from(3, 8).map(n => chip("board", `tri${n}`, n)));
for (const [select, usual] of [[form.rows, 4], [form.columns, 6]]) {
  select.append(...from(1, MAX_SIDE).map(n => new Option(n, n, false, n === usual)));
}
form.board.value = "4x4";
$("solo").onchange = ({ target }) => {
  if (target === form.rows || target === form.columns) form.board.value = "other";
  if (target.name === "opponent") picked = target.value;
  choicesChanged();
};
$("watching").onchange = ({ target }) => {
  watched[target.name] = target.value;
  choicesChanged();
};
restoreChoices();
showPlan();

const named = message => sendSoon({ ...message, name: $("name").value });
$("solo").onsubmit = $("instead").onclick = event => {
  event.preventDefault();
  named({ type: "solo", opponent: opponent(), ...variant() });
};
$("create").onclick = () => named({ type: "create", ...variant() });
$("find").onclick = () => named({ type: "find" });
$("join").onsubmit = event => {
  event.preventDefault();
  join(event.target.elements.code.value);
};
$("watch").onclick = () => sendSoon({ type: "watch", players: [...$("watching").elements].map(select => select.value), ...variant() });
$("analyse").onclick = () => studyBoard(variant(), describe(variant()));

$("name").value = localStorage.name ?? "";
$("name").oninput = () => (localStorage.name = $("name").value);

function introduce(shown) {
  $("intro").hidden = !shown;
  if (!shown) localStorage.introduced = true;
}
introduce(!localStorage.introduced);
$("help").onclick = () => {
  introduce($("intro").hidden);
  scrollTo(0, 0);
};
$("understood").onclick = () => introduce(false);
$("learn").onclick = () => {
  introduce(false);
  startLesson();
};
